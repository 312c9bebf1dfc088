"""Deliveries over the webhook, from the first post until the last workflow has finished its work."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import mkdtemp
from uuid import uuid4

from sqlalchemy import text
from temporalio import activity, workflow

from benchmarks import inputs
from benchmarks.commands import CROSSDOCK, FOR_BOTS, bots_rate
from benchmarks.results import Row
from benchmarks.stack import CALLERS, UNFINISHED_ROWS, Up, latencies, load, serving, up
from crossdock.config.site import Config
from crossdock.simulation.ports import free_listen
from workers.client import connect
from workers.temporal_server import temporal_server
from workers.worker import new_worker

SINGLES, BURST, WARM_UP = 1000, 5000, 50
ROUNDS, IN_A_ROUND, BARE = 5, 320, 112
UNFINISHED = text(f"SELECT id FROM {UNFINISHED_ROWS}")


@activity.defn
async def nothing() -> None:
    return None


@workflow.defn
class Bare:
    @workflow.run
    async def run(self) -> None:
        for _ in range(7):
            await workflow.execute_activity(nothing, start_to_close_timeout=timedelta(minutes=1))


@asynccontextmanager
async def bare_workflows(folder: Path) -> AsyncIterator[Callable[[], Awaitable[float]]]:
    """Gives a function that measures their rate, on the same server with the same settings as `up`."""
    config = Config.model_validate({"organization": {"name": "Bare", "ids": {"id": "BARE"}}, "listen": free_listen()})

    async def run(_: int) -> None:
        await client.execute_workflow(Bare.run, id=uuid4().hex, task_queue="bare")

    async def rate() -> float:
        began = time.perf_counter()
        await load(run, range(BARE))
        return BARE / (time.perf_counter() - began)

    async with temporal_server(config, Path(mkdtemp(dir=folder))):
        client = await connect(config)
        async with new_worker(client, task_queue="bare", workflows=[Bare], activities=[nothing]):
            await load(run, range(WARM_UP))
            yield rate


class Backlog:
    """Lets callers wait for their deliveries to finish, with one query for all of them."""

    def __init__(self, site: Up) -> None:
        self._site, self._waiting = site, dict[str, asyncio.Event]()

    async def finished(self, delivery: str) -> None:
        await self._waiting.setdefault(delivery, asyncio.Event()).wait()

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(0.02)
            for delivery in self._waiting.keys() - self._site.records.read_now(lambda it: set(it.scalars(UNFINISHED))):
                self._waiting.pop(delivery).set()


async def post_singles(site: Up, first: int, count: int, *, flood: bool, callers: int = CALLERS) -> tuple[float, str]:
    """A caller posts its next invoice when the last is finished or, in a flood, as soon as that is receipted."""
    files = [(f"event-{number}", inputs.x12(1, first=number)) for number in range(first, first + count)]
    carrier, backlog, receipts = site.carrier, Backlog(site), []

    async def post(file: tuple[str, bytes]) -> None:
        posted = time.perf_counter()
        reply = await carrier.post(*file)
        receipts.append(time.perf_counter() - posted)
        assert reply.status == 202
        if not flood:
            await backlog.finished(reply.body["delivery"])

    watching, began = asyncio.create_task(asyncio.sleep(0) if flood else backlog.watch()), time.perf_counter()
    await load(post, files, callers)
    receipted = time.perf_counter() - began
    watching.cancel()
    await site.drained()
    seconds = time.perf_counter() - began
    assert site.count("documents WHERE status = 'accepted' AND acknowledgement = 'sent'") == first + count - 1
    return count / seconds, f"all receipted in {receipted:.0f} s, {latencies(receipts)}; peak {site.peak_megabytes} MB"


async def singles(folder: Path) -> AsyncIterator[Row]:
    """In turn with the peer, since a machine's speed can drift from one minute to the next."""
    async with bare_workflows(folder) as bare_rate, up(folder, dispatch=True) as site:
        await post_singles(site, 1, WARM_UP, flood=False)
        firsts = itertools.count(WARM_UP + 1, IN_A_ROUND)
        rounds = [
            (await bare_rate(), *await post_singles(site, first, IN_A_ROUND, flood=False))
            for first in itertools.islice(firsts, ROUNDS)
        ]
        flooded, _ = await post_singles(site, next(firsts), IN_A_ROUND, flood=True)
        assert len(site.audit.documents()) == next(firsts) - 1
    ratios = ", ".join(f"{ours / bare:.1f}x" for bare, ours, _ in rounds)
    bare, ours, notes = sorted(rounds, key=lambda one: one[1] / one[0])[ROUNDS // 2]
    notes += f"; the rounds: {ratios}; in a flood, {flooded:.1f} a second"
    yield Row("Single invoices, dispatched", "a second", ours, "seven empty activities", bare, 3, notes)


async def burst(folder: Path) -> str:
    async with up(folder, dispatch=True) as site:
        rate, notes = await post_singles(site, 1, BURST, flood=True, callers=500)
        assert len(site.audit.documents()) == BURST
    return f"A burst of {BURST:,} webhooks from 500 callers: no error; {notes}; drained in {BURST / rate:.0f} s."


async def second_worker(folder: Path) -> str:
    async with up(folder, dispatch=True) as site:
        worker = [*CROSSDOCK, "worker", "--site", site.root]
        async with serving(worker, site.root / "worker.log", site.http, f"{site.url}/readyz"):
            await post_singles(site, 1, 4 * WARM_UP, flood=True)
            rate, _ = await post_singles(site, 4 * WARM_UP + 1, SINGLES, flood=True)
    return f"With a second worker process: {rate:.1f} single invoices a second, dispatched too, in a flood."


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
