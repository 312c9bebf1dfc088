"""A stored act carried out, a batch of lines at a time.

A line's result is committed with what was done for it. So the handler can run again after a crash, or beside itself,
and each line is still dealt with once.
"""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, zip_longest
from operator import attrgetter
from typing import Protocol

from sqlalchemy import Connection

from crossdock.acts import approving, on_answers, on_deliveries, on_documents, on_sends
from crossdock.acts.signals import MOST_REASONS, Tally
from crossdock.assessment.batches import SMALL_BYTES, apply
from crossdock.assessment.plan import Plan, with_plans
from crossdock.assessment.stages import Assessment, assess
from crossdock.errors import CrossdockError
from crossdock.intake import turnarounds
from crossdock.intake.shaping import Shaper
from crossdock.lifecycle.waits import VERBS
from crossdock.records import acts, deliveries, documents, shared_drivers
from crossdock.records.acts import Act, Line, Progress
from crossdock.records.database import in_batches
from crossdock.records.deliveries import Job
from crossdock.records.shared_drivers import Drivers
from crossdock.runtime.workflow_ids import is_shared
from crossdock.site import Settings, Site
from crossdock.syntax.envelope import Document

BATCH = 500


class Worker(Protocol):
    """What only the process that runs the handler can do."""

    async def on_another_core[T](self, work: Callable[[], T]) -> T: ...

    async def read_again(self, job: Job) -> None: ...

    async def require_readable(self, subject: str) -> None: ...

    async def start(self, driver: str) -> bool:
        """False if it is running already."""


class ActHandler:
    def __init__(self, site: Site, settings: Settings, act: Act, worker: Worker) -> None:
        self._site, self._records, self._settings = site, site.records, settings
        self._act, self._worker, self._policy = act, worker, settings.config.approvals
        self._drivers = Drivers(act.id, {})
        self.superseded_in: set[str] = set()  # deliveries whose reviews may now be over

    async def run(self) -> None:
        verb, lines = self._act.verb, await self._records.read(acts.lines_of, self._act.id, Progress.WAITING)
        if verb not in VERBS:  # the console carries these out itself
            await self.give_up("it was interrupted before it came to this one")
            return
        if verb == "decline":
            for some in _in_batches_by(lambda line: line.send or line.target, lines):
                await self._commit(some, partial(approving.decline, act=self._act))
            return
        self._drivers = await self._records.read(shared_drivers.of_act, self._act.id)
        work = partial(
            on_sends.decide, act=self._act, drivers=self._drivers, settings=self._settings, raw=self._site.raw
        )
        for some in _in_batches_by(attrgetter("send"), [line for line in lines if line.send]):
            await self._commit(some, work)
        lines = [line for line in lines if not line.send]
        if verb == "answer":
            await self._answer(lines)
        else:
            for line in (line for line in lines if line.target == line.subject):
                await self._on_delivery(line)
            await self._on_documents([*in_batches([line for line in lines if line.target != line.subject], BATCH)])
        if verb in ("approve", "replace", "replay", "answer"):
            await self._records.write(self._list_ta1s)

    async def give_up(self, reason: str) -> None:
        """On the lines that are left."""

        def refuse(_: Connection, lines: Sequence[Line]) -> None:
            for line in lines:
                line.end(False, reason)

        await self._commit(await self._records.read(acts.lines_of, self._act.id, Progress.WAITING), refuse)

    async def _commit[T](self, lines: Sequence[Line], work: Callable[..., T]) -> T | None:
        """`work` is given the connection and the `lines` that still wait, and gives each its result."""

        def transaction(connection: Connection) -> T | None:
            if not (waiting := acts.still_waiting(connection, self._act.id, lines)):
                return None
            result = work(connection, lines=waiting)
            acts.save_results(connection, self._act, waiting)
            return result

        return await self._records.write(transaction)

    async def _on_documents(self, batches: list[Sequence[Line]]) -> None:
        """Mapping is slow, so each batch is assessed while the one before it is committed."""
        assessed = await self._assess(batches[0]) if batches else {}
        for lines, following in zip_longest(batches, batches[1:], fillvalue=()):
            shaper = Shaper(*self._settings)
            work = partial(
                on_documents.decide,
                act=self._act,
                drivers=self._drivers,
                assessments=assessed,
                shaper=shaper,
                policy=self._policy,
            )
            writing = asyncio.create_task(shaper.commit(partial(self._commit, lines, work)))
            try:
                assessed = await self._assess(following)
            finally:
                self.superseded_in |= await writing or set()

    async def _assess(self, lines: Sequence[Line]) -> dict[str, Assessment]:
        if self._act.verb == "reject" or not lines:
            return {}
        batch = await self._records.read(self._planned, [line.target for line in lines])
        is_large = sum(len(document.text) for _, _, document in batch) > SMALL_BYTES
        results = await (self._worker.on_another_core if is_large else asyncio.to_thread)(partial(apply, assess, batch))
        return {name: assessment for (name, _, _), assessment in zip(batch, results, strict=True)}

    def _planned(self, connection: Connection, names: Sequence[str]) -> list[tuple[str, Plan, Document]]:
        batch = []
        for name, run in groupby(documents.by_ids(connection, names), attrgetter("delivery")):
            rows, delivery = list(run), deliveries.get(connection, name)
            if not delivery.pruned_at:
                planned = with_plans(map(documents.document_of, rows), partial(self._settings.plan, delivery))
                batch += [(row.id, *pair) for row, pair in zip(rows, planned, strict=True)]
        return batch

    async def _answer(self, lines: list[Line]) -> None:
        by_subject: dict[str, list[Line]] = {}
        for line in lines:
            by_subject.setdefault(line.subject, []).append(line)
        for subject, its in by_subject.items():
            answerer = on_answers.Answerer(self._settings, self._act.id, self._job(subject))
            for some in in_batches(its, BATCH):
                rows = await self._records.read(documents.by_ids, [line.target for line in some])
                drafted = await asyncio.to_thread(turnarounds.drafts, rows, self._settings)
                await self._commit(some, partial(answerer.answer, drafted=drafted))

    async def _on_delivery(self, line: Line) -> None:
        work: Callable[[Connection, Line], object]
        try:
            match self._act.verb:
                case "replay":
                    work = await self._read_again(line.subject)
                case "retry":
                    work = await self._resume(line.subject)
                case _:
                    work = partial(on_deliveries.dismiss, act=self._act, policy=self._policy)
        except CrossdockError as error:
            line.end(False, str(error))
            await self._commit([line], lambda _, lines: None)
        else:
            await self._commit([line], lambda connection, lines: work(connection, lines[0]))

    async def _read_again(self, subject: str) -> Callable[[Connection, Line], None]:
        if obstacle := await self._records.read(on_deliveries.why_not_reread, subject):
            raise CrossdockError(obstacle)
        await self._worker.read_again(self._job(subject))
        return partial(on_deliveries.after_rereading, config=self._settings.config)

    async def _resume(self, subject: str) -> Callable[[Connection, Line], None]:
        await self._worker.require_readable(subject)
        drivers = await self._records.write(on_deliveries.drivers_to_resume, subject)
        ours = self._job(subject).driver
        drivers = [driver for driver in drivers if driver != ours]
        # To start a shared driver that somebody has just ended would resume the other deliveries too.
        started = [driver for driver in drivers if not is_shared(driver) and await self._worker.start(driver)]
        return partial(on_deliveries.after_resuming, drivers=drivers, started=started)

    def _list_ta1s(self, connection: Connection) -> None:
        for subject in acts.subjects_of(connection, self._act.id):
            on_answers.list_ta1s(connection, subject, self._settings.config)

    def _job(self, subject: str) -> Job:
        return Job(subject, self._drivers.of(subject), by_operator=True)


def tally(connection: Connection, act: str) -> Tally:
    counts, refused = (
        acts.counts(connection, act),
        acts.lines_of(connection, act, Progress.NOT_DONE, limit=MOST_REASONS),
    )
    reasons = [line.summary if line.target == line.subject else f"{line.target}: {line.summary}" for line in refused]
    return Tally(counts[Progress.DONE], counts[Progress.NOT_DONE], reasons, counts[Progress.SENDING], act)


def _in_batches_by(key: Callable[[Line], str], lines: Iterable[Line]) -> Iterator[list[Line]]:
    """Lines that have the same key stay in one batch."""
    together: dict[str, list[Line]] = {}
    for line in lines:
        together.setdefault(key(line), []).append(line)
    batch: list[Line] = []
    for some in together.values():
        batch += some
        if len(batch) >= BATCH:
            yield batch
            batch = []
    if batch:
        yield batch
