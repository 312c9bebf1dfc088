"""An operator's act across many deliveries, with the dispatch that follows: `python -m benchmarks.acts`.

Each delivery has one invoice, and has its review running. The clock starts before the command does. To set them up
takes the worker's own steps, but not their workflows, which would take minutes and are over by the time of the act.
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
from sqlalchemy import Connection
from temporalio.client import Client

from activities.answers import Answers
from activities.intake import Intake
from activities.starting import open_review
from activities.workspace import Cores
from benchmarks import inputs
from benchmarks.stack import Up, up
from benchmarks.wide.bench import DISPATCHED, Config, command, route
from crossdock.files.payload import Payload
from crossdock.records import deliveries, sends
from crossdock.records.deliveries import Delivery, Job
from crossdock.records.schema import now
from crossdock.records.sends import Attempt, Lane
from crossdock.runtime import workflow_ids
from crossdock.sending import outcomes, packing
from crossdock.site import Site
from workers.client import connect

# A review has a state once it has run, and Temporal then has nothing more to do for it.
RESTING_REVIEWS = "WorkflowType = 'ReviewWorkflow' AND ExecutionStatus = 'Running' AND CrossdockState IS NOT NULL"


async def _receive(site: Site, intake: Intake, number: int) -> str:
    """An invoice that is held, or else whose dispatch fails for good. Gives its delivery."""
    records, driver, moment = site.records, workflow_ids.delivery_workflow("webhook", "abcd", str(number)), now()
    job = Job(workflow_ids.delivery_id(driver), driver)
    with Payload.of(inputs.x12(1, first=number)) as payload:
        site.raw.put(payload)
    row = Delivery(
        id=job.delivery,
        workflow_id=driver,
        transport="webhook",
        partner="abcd",
        key=str(number),
        sha256=payload.sha256,
        size=payload.size,
        received_at=moment,
        progressed_at=moment,
    )
    await records.write(deliveries.admit, row)
    await intake.record(job)
    await records.write(_fail, site, job, await Answers(site).acknowledge(job))
    return job.delivery


def _fail(connection: Connection, site: Site, job: Job, lanes: list[Lane]) -> None:
    for lane in lanes:
        [ids] = packing.batches(packing.waiting(connection, lane))
        packing.pack(connection, lane, ids, site.loaded.config, site.raw)
        page, _ = sends.due(connection, lane, now(), len(ids))
        outcomes.record_attempts(connection, [Attempt(send, now(), "it is down", refused=True) for send in page])
    deliveries.finish(connection, job.delivery)


async def _until(temporal: Client, query: str, count: int) -> None:
    async with asyncio.timeout(900):
        while (await temporal.count_workflows(query)).count != count:  # noqa: ASYNC110 (another process does the work)
            await asyncio.sleep(0.5)


async def _timed(site: Up, count: int, *act: str) -> str:
    with closing(Site(site.root)) as opened, closing(Cores()) as cores:
        temporal, intake = await connect(await opened.config()), Intake(opened, cores)
        for number in range(count):
            await open_review(temporal, await _receive(opened, intake, number + 1))
    await _until(temporal, RESTING_REVIEWS, count)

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
        (retries, lambda _: None, "retry --all"),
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
