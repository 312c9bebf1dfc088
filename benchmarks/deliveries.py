"""Deliveries over the webhook, from the first post until the last workflow has finished its work."""

import time
from collections.abc import AsyncIterator
from datetime import timedelta
from pathlib import Path
from tempfile import mkdtemp

from temporalio import activity, workflow
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from benchmarks import inputs
from benchmarks.commands import CROSSDOCK, FOR_BOTS, bots_rate
from benchmarks.results import Row
from benchmarks.stack import CALLERS, Up, load, serving, up
from crossdock.config.site import Config
from crossdock.simulation.ports import free_listen
from workers.client import connect
from workers.temporal_server import temporal_server

SINGLES, BARE, BURST, WARM_UP = 1000, 250, 5000, 50


@activity.defn
async def nothing() -> None:
    return None


@workflow.defn
class Bare:
    @workflow.run
    async def run(self) -> None:
        for _ in range(7):
            await workflow.execute_activity(nothing, start_to_close_timeout=timedelta(minutes=1))


async def bare_rate(folder: Path) -> float:
    """On the same server with the same settings as `up`."""
    config = Config.model_validate({"organization": {"name": "Bare", "ids": {"id": "BARE"}}, "listen": free_listen()})
    async with temporal_server(config, Path(mkdtemp(dir=folder))):
        client = await connect(config)
        runner = UnsandboxedWorkflowRunner()
        async with Worker(client, task_queue="bare", workflows=[Bare], activities=[nothing], workflow_runner=runner):

            async def run(number: int) -> None:
                await client.execute_workflow(Bare.run, id=f"bare-{number}", task_queue="bare")

            await load(run, range(-WARM_UP, 0))
            began = time.perf_counter()
            await load(run, range(BARE))
            return BARE / (time.perf_counter() - began)


async def post_singles(site: Up, first: int, count: int, callers: int = CALLERS) -> tuple[float, str]:
    files = [(f"event-{number}", inputs.x12(1, first=number)) for number in range(first, first + count)]
    began = time.perf_counter()
    replies, latency = await load(lambda pair: site.carrier.post(*pair), files, callers)
    receipted = time.perf_counter() - began
    await site.drained()
    seconds = time.perf_counter() - began
    assert {reply.status for reply in replies} == {202}
    assert site.count("documents WHERE status = 'accepted' AND acknowledgement = 'sent'") == first + count - 1
    return count / seconds, f"all receipted in {receipted:.1f} s, {latency}; peak {site.peak_megabytes} MB"


async def singles(folder: Path) -> AsyncIterator[Row]:
    bare = await bare_rate(folder)
    for dispatch, job, target in ((False, "stored and acknowledged", 4), (True, "dispatched too", 2.5)):
        async with up(folder, dispatch=dispatch) as site:
            await post_singles(site, 1, WARM_UP)
            rate, notes = await post_singles(site, WARM_UP + 1, SINGLES)
            assert len(site.audit.documents()) == (WARM_UP + SINGLES) * dispatch
        yield Row(f"Single invoices, {job}", "a second", rate, "seven empty activities", bare, target, notes)


async def burst(folder: Path) -> str:
    async with up(folder, dispatch=True) as site:
        rate, notes = await post_singles(site, 1, BURST, callers=500)
        assert len(site.audit.documents()) == BURST
    return f"A burst of {BURST:,} webhooks from 500 callers: no error; {notes}; drained in {BURST / rate:.0f} s."


async def second_worker(folder: Path) -> str:
    async with up(folder, dispatch=True) as site:
        worker = [*CROSSDOCK, "worker", "--site", site.root]
        async with serving(worker, site.root / "worker.log", site.http, f"{site.url}/readyz"):
            await post_singles(site, 1, 4 * WARM_UP)
            rate, _ = await post_singles(site, 4 * WARM_UP + 1, SINGLES)
    return f"With a second worker process: {rate:.1f} single invoices a second, dispatched too."


async def one_file(folder: Path) -> AsyncIterator[Row]:
    peer, seconds = bots_rate(folder), []
    async with up(folder, dispatch=True) as site:
        for run in range(3):
            data = inputs.x12(FOR_BOTS, first=1 + run * FOR_BOTS)
            began = time.perf_counter()
            assert (await site.carrier.post(f"file-{run}", data)).status == 202
            await site.drained()
            seconds.append(time.perf_counter() - began)
        assert len(site.audit.documents()) == site.count("documents WHERE acknowledgement = 'sent'") == 3 * FOR_BOTS
        notes = f"the first after start-up {seconds[0]:.1f} s; peak {site.peak_megabytes} MB"
    job = "A 10,000-invoice file, stored, acknowledged and dispatched"
    yield Row(job, "documents/s", FOR_BOTS / sorted(seconds)[1], "Bots, parsing alone", peer, 2, notes)
