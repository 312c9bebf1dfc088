"""What order within a subject costs: `python -m benchmarks.order BASELINE`.

BASELINE is a checkout from before there was any, which runs the same jobs in turn with this one.
"""

import asyncio
import os
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, chdir
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import inputs
from benchmarks.deliveries import post_singles
from benchmarks.outboxes import cpu_seconds
from benchmarks.stack import Up, up

ROUNDS, SINGLES, IN_A_FILE = 5, 200, 5000
HERE = Path(__file__).parent.parent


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


async def report(folder: Path, baseline: Path) -> AsyncIterator[str]:
    async with AsyncExitStack() as stack:
        sites = []
        for checkout in (baseline, HERE):
            os.environ["PYTHONPATH"] = str(checkout)
            with chdir(checkout):
                sites.append(await stack.enter_async_context(up(folder, dispatch=True)))
        for name, job in (("Single invoices", _singles), (f"A file of {IN_A_FILE:,} invoices", _one_file)):
            _warm_up, *rounds = [[await _timed(job, site) for site in sites] for _ in range(ROUNDS + 1)]
            for index, clock in enumerate(("CPU time", "time")):
                without, with_order = (median(one[side][index] for one in rounds) for side in (0, 1))
                cost = 1 - median(ours[index] / theirs[index] for theirs, ours in rounds)
                yield f"{name}, a second of {clock}: {without:,.1f} without, {with_order:,.1f} with. Cost: {cost:.1%}"
        assert all(len(site.audit.documents()) == site.count("documents") for site in sites)


async def _main(baseline: Path) -> None:
    with TemporaryDirectory() as scratch:
        async for row in report(Path(scratch), baseline):
            sys.stdout.write(f"{row}\n")


if __name__ == "__main__":
    asyncio.run(_main(Path(sys.argv[1]).resolve()))
