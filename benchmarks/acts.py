"""An operator's act across many deliveries, with the dispatch that follows: `python -m benchmarks.acts`.

Each delivery has one invoice, came by webhook, and has its review running. The clock starts before the command does.
"""

import argparse
import asyncio
import sys
import time
from collections.abc import AsyncIterator, Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs
from temporalio.client import Client

from benchmarks import inputs
from benchmarks.stack import Up, up
from benchmarks.wide.bench import DISPATCHED, Config, command, post, route
from crossdock.site import Site
from workers.client import connect

# A review has its state once it has run, so these leave Temporal nothing to do.
RESTING_REVIEWS = "WorkflowType = 'ReviewWorkflow' AND ExecutionStatus = 'Running' AND CrossdockState IS NOT NULL"
BUSY = "ExecutionStatus = 'Running' AND WorkflowType != 'ReviewWorkflow'"


def _one_attempt(config: Config) -> None:
    """So that a delivery fails as soon as it can, with no timer."""
    config["destinations"]["audit"]["attempts"] = 1


async def _until(temporal: Client, query: str, count: int) -> None:
    async with asyncio.timeout(900):
        while (await temporal.count_workflows(query)).count != count:  # noqa: ASYNC110 (another process does the work)
            await asyncio.sleep(0.5)


async def _timed(site: Up, count: int, *act: str) -> str:
    with closing(Site(site.root)) as opened:
        temporal = await connect(await opened.config())
    site.audit.statuses["/"] = 500
    await post(site, *(inputs.x12(1, first=number + 1) for number in range(count)))
    await site.drained()
    await _until(temporal, RESTING_REVIEWS, count)
    await _until(temporal, BUSY, 0)
    site.audit.statuses.clear()
    site.audit.calls.clear()

    began = time.perf_counter()
    await command(site.root, *act)
    await site.until_none("documents WHERE dispatch = 'pending'")
    dispatched = time.perf_counter() - began
    await _until(temporal, RESTING_REVIEWS, 0)
    closed = time.perf_counter() - began
    assert site.count(DISPATCHED) == len(site.audit.calls) == count
    return f"| `{act[0]}` across {count:,} deliveries | {dispatched:.1f} s | {closed:.0f} s |"


async def report(folder: Path, approvals: int, retries: int) -> AsyncIterator[str]:
    yield "| Act | All dispatched | All reviews closed |\n|---|---|---|"
    jobs: list[tuple[int, Callable[[Config], None], str]] = [
        (approvals, partial(route, action="review", on_approve="audit"), "approve --partner abcd"),
        (retries, _one_attempt, "retry --all"),
    ]
    for count, adapt, act in jobs:
        if count:
            async with up(folder, dispatch=True, adapt=adapt) as site:
                yield await _timed(site, count, *act.split())


async def _main(approvals: int, retries: int) -> None:
    # Not the system's temporary folder, which may be in memory, where a sync costs nothing.
    with TemporaryDirectory(dir=platformdirs.user_cache_path("crossdock", ensure_exists=True)) as scratch:
        async for row in report(Path(scratch), approvals, retries):
            sys.stdout.write(f"{row}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.acts")
    parser.add_argument("--approve", type=int, default=200, help="held deliveries; 0 leaves the job out")
    parser.add_argument("--retry", type=int, default=2000, help="failed deliveries; 0 leaves the job out")
    sizes = parser.parse_args()
    asyncio.run(_main(sizes.approve, sizes.retry))
