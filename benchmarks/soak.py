"""Whether memory, open files and latency stay flat over many single invoices: `python -m benchmarks.soak [COUNT]`."""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs
import uvloop

from benchmarks.deliveries import post_singles
from benchmarks.stack import up
from drill.servers import children_of

INVOICES, STRETCHES = 50_000, 10


def _usage(pid: int) -> str:
    process = Path(f"/proc/{pid}")
    megabytes = int((process / "status").read_text().partition("VmRSS:")[2].split()[0]) * 1024 // 10**6
    return f"{megabytes} MB, {len([*(process / 'fd').iterdir()])} files"


def _temporal_of(pid: int) -> int:
    return next(child for child in children_of(pid) if Path(f"/proc/{child}/comm").read_text() == "temporal\n")


async def soak(folder: Path, count: int) -> None:
    each, dispatched = count // STRETCHES, Counter[str]()
    async with up(folder, dispatch=True) as site:
        pid = site.process.pid
        for done in range(0, each * STRETCHES, each):
            rate, notes = await post_singles(site, done + 1, each, flood=False)
            dispatched.update(document["data"]["invoiceNumber"] for document in site.audit.documents())
            site.audit.calls.clear()
            used = f"Crossdock {_usage(pid)}; Temporal {_usage(_temporal_of(pid))}"
            sys.stdout.write(f"{done + each:,}: {rate:.1f} a second; {notes}; {used}\n")
            sys.stdout.flush()
    assert len(dispatched) == dispatched.total() == each * STRETCHES
    sys.stdout.write("Each was acknowledged, and dispatched once.\n")


if __name__ == "__main__":
    with TemporaryDirectory(dir=platformdirs.user_cache_path("crossdock", ensure_exists=True)) as scratch:
        uvloop.run(soak(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else INVOICES))
