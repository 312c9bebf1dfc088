"""One command carried out, on each of its targets in turn, and the record of what came of it.

It may be run again after a crash. What it has recorded under its id is not done a second time.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from itertools import zip_longest

from sqlalchemy import Connection

from crossdock.assessment.batches import SMALL_BYTES, apply
from crossdock.assessment.plan import with_plans
from crossdock.assessment.stages import Assessment, assess
from crossdock.intake import turnarounds
from crossdock.intake.recording import Job
from crossdock.records import deliveries, documents, events
from crossdock.records.database import in_batches
from crossdock.records.documents import Stored
from crossdock.records.events import Event
from crossdock.review import owed, resending
from crossdock.review.commands import MOST_REASONS, Command, Outcome, RefusedError, Result
from crossdock.review.desk import Desk
from crossdock.review.targets import targets_of
from crossdock.runtime import workflow_ids
from crossdock.site import Settings, Site

BATCH = 500
UNNAMED = "a signal"

# What only the caller can do for the delivery as a whole: read it again, or start its workflows again.
Whole = Callable[[Job], Awaitable[Result]]
# Runs slow work in another process.
Elsewhere = Callable[[Callable[[], list[Assessment]]], Awaitable[list[Assessment]]]


class Obedience:
    def __init__(self, site: Site, settings: Settings, command: Command, elsewhere: Elsewhere) -> None:
        self._records, self._settings, self._command, self._elsewhere = site.records, settings, command, elsewhere
        self.job = Job(command.subject, workflow_ids.send_workflow(command.subject, command.id), by_operator=True)
        self.touched: set[str] = set()  # other deliveries, whose reviews may now be over
        self._answered: owed.Answered = {}
        self._reasons: list[str] = []

    async def run(self, reread: Whole, resume: Whole) -> Outcome:
        records, command = self._records, self._command
        names = await self._left_to_do()
        if command.subject in names and (whole := {"replay": reread, "retry": resume}.get(command.act)):
            names.remove(command.subject)
            await records.write(self._note, [(command.subject, await whole(self.job))])
        await self._carry_out([*in_batches(names, BATCH)])
        if command.act in ("approve", "replay", "answer"):
            await records.write(owed.list_ta1s, command.subject, self._settings.config)
        recorded = await records.read(events.of_command, command.id)
        done = sum(event.done for event in recorded)
        return Outcome(done, len(recorded) - done, self._reasons[:MOST_REASONS])

    async def _left_to_do(self) -> list[str]:
        records, command = self._records, self._command
        settled = {event.document or command.subject for event in await records.read(events.of_command, command.id)}
        if settled and not (command.request.documents or command.request.all):
            return []  # it was for the one thing that waited, and whatever waits now is another
        try:
            return [name for name in await records.read(targets_of, command) if name not in settled]
        except RefusedError as refusal:
            if not settled:
                await records.write(self._note, [(None, Result(False, str(refusal)))])
            return []

    async def _carry_out(self, batches: list[Sequence[str]]) -> None:
        """A transaction for each batch. Mapping and writing documents is slow, so that is done before it."""
        records, act = self._records, self._command.act
        if act in ("approve", "replay"):
            await self._decide_all(batches)
            return
        for names in batches:
            if act == "retry":
                await records.write(self._retry, names)
            elif act == "reject":
                await records.write(self._decide, names, {})
            elif rows := await records.read(self._documents, names):
                await records.write(
                    self._answer, names, await asyncio.to_thread(turnarounds.drafts, rows, self._settings)
                )
            else:
                await records.write(self._note_all, names, {})

    async def _decide_all(self, batches: list[Sequence[str]]) -> None:
        """Each batch is assessed while the one before it is committed."""
        assessed = await self._assess(batches[0]) if batches else {}
        for names, following in zip_longest(batches, batches[1:], fillvalue=()):
            writing = asyncio.create_task(self._records.write(self._decide, names, assessed))
            try:
                assessed = await self._assess(following)
            finally:
                await writing

    async def _assess(self, names: Sequence[str]) -> dict[str, Assessment]:
        rows = await self._records.read(self._documents, names) if names else []
        if not rows:
            return {}
        delivery = await self._records.read_inline(deliveries.get, self._command.subject)
        planned = with_plans(map(documents.document_of, rows), partial(self._settings.plan, delivery))
        batch = [(row.id, *pair) for row, pair in zip(rows, planned, strict=True)]
        run = self._elsewhere if sum(len(row.text) for row in rows) > SMALL_BYTES else asyncio.to_thread
        return dict(zip((row.id for row in rows), await run(partial(apply, assess, batch)), strict=True))

    def _documents(self, connection: Connection, names: Sequence[str]) -> list[Stored]:
        return [row for row in documents.by_ids(connection, names) if row.delivery == self._command.subject]

    def _decide(self, connection: Connection, names: Sequence[str], assessments: Mapping[str, Assessment]) -> None:
        rows = self._documents(connection, names if self._command.act == "reject" else list(assessments))
        desk = Desk(connection, self._command, self.job.driver, rows, assessments)
        results = {row.id: desk.act(row) for row in rows}
        self.touched |= desk.close() - {self._command.subject}
        self._note_all(connection, names, results)

    def _answer(self, connection: Connection, names: Sequence[str], drafted: turnarounds.Drafts) -> None:
        answerer = owed.Answerer(connection, self._settings.config, self.job, drafted, self._answered)
        self._note_all(connection, names, {row.id: answerer.act(row) for row in self._documents(connection, names)})

    def _retry(self, connection: Connection, names: Sequence[str]) -> None:
        for name in names:
            results = resending.retry(connection, self._command, name, self.job.driver)
            self._note(connection, [(name, result) for result in results])

    def _on_other(self, connection: Connection, name: str) -> Result:
        """An id that is no document's. `reject` closes the matter of an unreadable file or a failed answer."""
        subject = self._command.subject
        if self._command.act == "reject":
            if name == subject and deliveries.dismiss(connection, subject):
                return Result(True, "the unreadable delivery is dismissed")
            if failed := resending.failed_for(connection, subject, name):
                return resending.give_up(connection, failed[0])
        return Result(False, f"{subject} has nothing with this id to {self._command.act}")

    def _note_all(self, connection: Connection, names: Sequence[str], of_documents: Mapping[str, Result]) -> None:
        self._note(connection, [(name, of_documents.get(name) or self._on_other(connection, name)) for name in names])

    def _note(self, connection: Connection, results: Sequence[tuple[str | None, Result]]) -> None:
        events.add(connection, [_event(self._command, name, result) for name, result in results])
        for name, result in results:
            if not result.done:
                self._reasons.append(f"{name}: {result.summary}" if name else result.summary)


def _event(command: Command, name: str | None, result: Result) -> Event:
    return Event(
        delivery=command.subject,
        document=None if name == command.subject else name,
        actor=command.request.by or UNNAMED,
        action=command.act,
        detail=f"{result.summary} ({result.detail})" if result.detail else result.summary,
        note=command.request.note or None,
        command=command.id,
        done=result.done,
    )
