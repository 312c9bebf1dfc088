"""One drill: files are let go a few at a time, and something is killed while each few are in flight."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import structlog
from aiohttp import ClientSession

from drill.checker import Finding, check
from drill.customer import Customer
from drill.deployment import OwnTemporal, Records, Victim, doors_of
from drill.evidence import Evidence, File
from drill.operators import REVIEWED, Operators
from drill.outbox import Tms
from drill.sinks import Sinks
from drill.stage import staged
from drill.traffic import plan

log = structlog.get_logger()

OUTAGES = 0.15  # the share of rounds for which every sink is down


@dataclass(frozen=True, kw_only=True)
class Drill:
    clustered: bool = False
    seed: int = 1
    documents: int = 5000
    kills: int = 50
    patience: float = 120  # seconds without progress, after the last kill, before what is owed counts as lost
    linger: float = 30  # and then for a late double, which is longer than an activity takes to time out


@dataclass
class Result:
    evidence: Evidence
    findings: list[Finding] = field(default_factory=list)
    kills: Counter[str] = field(default_factory=Counter)
    crashes: list[str] = field(default_factory=list)  # of processes that nobody killed
    failovers: int = 0
    retries: int = 0
    sink_failures: int = 0
    recovery_seconds: float = 0


async def run(drill: Drill, folder: Path) -> Result:
    staging = staged(folder, clustered=drill.clustered, seed=drill.seed, reviewed=[REVIEWED], outbox=folder / "outbox")
    async with staging as stage, ClientSession() as http, asyncio.TaskGroup() as tasks:
        evidence, sinks, result = stage.evidence, stage.sinks, Result(stage.evidence)
        sending: list[asyncio.Task[None]] = []

        tms = Tms(evidence, folder / "outbox", drill.seed)
        correcting = tasks.create_task(tms.correct())

        customer = Customer(evidence, http, doors_of(stage.victims), drill.seed)

        def release(file: File) -> None:
            sending.append(tasks.create_task(stage.carriers.send(file)))
            tms.drop()
            if file.carrier == REVIEWED:  # with a third of the files
                sending.append(tasks.create_task(customer.send()))

        operators = await Operators.at(stage, http, drill.seed)
        working = tasks.create_task(operators.work())
        sinks.flaky = True
        await _rounds(drill, stage.victims, sinks, release, result)
        sinks.flaky = sinks.down = False
        began = time.monotonic()
        await _settle(evidence, sending, drill.patience)
        result.recovery_seconds = time.monotonic() - began
        operators.stop()
        await asyncio.wait([working], timeout=drill.patience)
        await _settle(evidence, sending, drill.patience)
        await asyncio.sleep(drill.linger)
        heard = {*evidence.receipted, *(file for file, _ in evidence.refused)}
        evidence.refused += [(file, "no receipt ever came") for file in evidence.sent if file not in heard]
        result.crashes += [name for name, role in stage.roles.items() if not role.is_running]
        result.failovers = sum(one.failovers for one in stage.victims.values() if isinstance(one, Records))
        for task in (*sending, working, correcting):
            task.cancel()
    result.findings, result.retries, result.sink_failures = check(evidence), stage.carriers.retries, sinks.failures
    return result


async def _rounds(
    drill: Drill, victims: dict[str, Victim], sinks: Sinks, release: Callable[[File], None], result: Result
) -> None:
    """A restart is not waited for, so in a cluster several things are often down together."""
    random, files, receipted = Random(drill.seed), plan(drill.seed, drill.documents), result.evidence.receipted
    restarts: dict[str, asyncio.Task[None]] = {}
    order = [name for _ in range(drill.kills) for name in random.sample(sorted(victims), len(victims))]
    rounds = max(drill.kills, 1)
    for number in range(rounds):
        few = files[number * len(files) // rounds : (number + 1) * len(files) // rounds]
        enough = number * len(files) // rounds + random.randint(0, len(few))
        sinks.down = random.random() < OUTAGES
        for file in few:
            release(file)
        if not drill.kills:
            return
        name = order[number]
        victim = victims[name]
        await asyncio.gather(*(task for other, task in restarts.items() if other in (name, "up")))
        await _until(lambda: len(receipted) >= enough, 20, 0.01)  # noqa: B023 (it is awaited here)
        await asyncio.sleep(random.uniform(0, 0.5))
        if not isinstance(victim, OwnTemporal) and not victim.is_running:
            result.crashes.append(name)
        else:
            await victim.kill()
            result.kills[name] += 1
        log.info("killed", number=number + 1, victim=name, receipted_files=len(receipted), of=len(files))
        restarts[name] = asyncio.create_task(_restart(victim, random.uniform(0, 2)))
    await asyncio.gather(*restarts.values())


async def _settle(evidence: Evidence, sending: list[asyncio.Task[None]], patience: float) -> None:
    """A slow machine is no fault, so patience runs from the last new thing that anybody saw."""
    seen, since = 0, time.monotonic()
    while time.monotonic() < since + patience:
        await asyncio.sleep(1)
        # Repeats count for nothing, or a site that only repeated itself would be waited for without end.
        count = len(evidence.receipted) + len({call.body for call in evidence.calls}) + len(set(evidence.answers))
        count += len(set(evidence.tenders)) + len(set(evidence.replies))
        if count > seen:
            seen, since = count, time.monotonic()
        elif all(task.done() for task in sending) and not check(evidence):  # only at a lull, since it is slow
            return


async def _restart(victim: Victim, delay: float) -> None:
    await asyncio.sleep(delay)
    await victim.start()


async def _until(holds: Callable[[], bool], seconds: float, interval: float) -> None:
    deadline = time.monotonic() + seconds
    while not holds() and time.monotonic() < deadline:  # noqa: ASYNC110 (many things change the answer)
        await asyncio.sleep(interval)
