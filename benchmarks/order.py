"""What order within a subject costs: `python -m benchmarks.order`.

Two sites run the same jobs in turn. One is the product, and the other the same program with order taken out.
"""

import asyncio
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import inputs
from benchmarks.commands import CROSSDOCK
from benchmarks.deliveries import post_singles
from benchmarks.outboxes import cpu_seconds
from benchmarks.stack import Up, up

ROUNDS, SINGLES, IN_A_FILE = 5, 200, 5000
# No document takes a place in a queue, and no lane looks for anything ahead of it or behind it.
WITHOUT_ORDER = """
from crossdock.records import parking, places
from crossdock.sending import turns
places.take = places.pack = parking.unpark = parking.behind_unread = turns.awaited_reading = lambda *_: None
places.leave = turns.ranks_to_follow = lambda *_: {}
turns.free_to_pack = lambda connection, lane, files, config: files
from console.cli import main
main()
"""


async def _singles(site: Up) -> int:
    await post_singles(site, site.count("documents") + 1, SINGLES, flood=False)
    return SINGLES


async def _one_file(site: Up) -> int:
    first = site.count("documents") + 1
    assert (await site.carrier.post(f"file-{first}", inputs.x12(IN_A_FILE, first=first))).status == 202
    await site.drained()
    return IN_A_FILE


async def _timed(job: Callable[[Up], Awaitable[int]], site: Up) -> tuple[float, float]:
    """Documents for each second of CPU time, and for each second that passed."""
    cpu, began = cpu_seconds(site.process.pid), time.perf_counter()
    count = await job(site)
    return count / (cpu_seconds(site.process.pid) - cpu), count / (time.perf_counter() - began)


async def report(folder: Path) -> AsyncIterator[str]:
    async with AsyncExitStack() as stack:
        programs = ([sys.executable, "-c", WITHOUT_ORDER], CROSSDOCK)
        sites = [await stack.enter_async_context(up(folder, dispatch=True, program=one)) for one in programs]
        for name, job in (("Single invoices", _singles), (f"A file of {IN_A_FILE:,} invoices", _one_file)):
            _warm_up, *rounds = [[await _timed(job, site) for site in sites] for _ in range(ROUNDS + 1)]
            for index, clock in enumerate(("CPU time", "time")):
                without, with_order = (median(one[side][index] for one in rounds) for side in (0, 1))
                cost = 1 - median(ours[index] / theirs[index] for theirs, ours in rounds)
                yield f"{name}, a second of {clock}: {without:,.1f} without, {with_order:,.1f} with. Cost: {cost:.1%}"
        assert all(len(site.audit.documents()) == site.count("documents") for site in sites)


async def _main() -> None:
    with TemporaryDirectory() as scratch:
        async for row in report(Path(scratch)):
            sys.stdout.write(f"{row}\n")


if __name__ == "__main__":
    asyncio.run(_main())
