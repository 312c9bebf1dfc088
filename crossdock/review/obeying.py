"""One command carried out: whom it is about, each in turn, and the record of what came of it.

It may be run again after a crash. What it has recorded under its id is not done a second time.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from crossdock import workflow_ids
from crossdock.decision.assessment import Assessment, assess
from crossdock.decision.plan import with_plans
from crossdock.records import deliveries, documents, events, pause, replying
from crossdock.records.database import in_batches
from crossdock.records.documents import Stored
from crossdock.records.events import Event
from crossdock.records.recording import Job
from crossdock.records.schema import documents as document_rows
from crossdock.records.schema import now
from crossdock.review import resending, waiting
from crossdock.review.commands import MOST_REASONS, Command, Outcome, RefusedError, Result
from crossdock.review.desk import Desk
from crossdock.review.owed import Answerer
from crossdock.site import Settings, Site

BATCH = 200
UNNAMED = "a signal"

# What only the caller can do for the delivery as a whole: read it again, or start its workflows again.
Whole = Callable[[Job], Awaitable[Result]]


class Prepared(NamedTuple):
    assessments: dict[str, Assessment]
    drafts: replying.Drafts


class Obedience:
    def __init__(self, site: Site, settings: Settings, command: Command) -> None:
        self._site, self._settings, self._command = site, settings, command
        self.job = Job(command.subject, workflow_ids.send_workflow(command.subject, command.id), by_operator=True)
        self.touched: set[str] = set()  # other deliveries, whose reviews may now be over
        self._reasons: list[str] = []

    async def run(self, reread: Whole, resume: Whole) -> Outcome:
        records, command = self._site.records, self._command
        before = await records.read(events.of_command, command.id)
        try:
            names = (
                []
                if before and not (command.request.documents or command.request.all)
                else await records.read(self._targets)
            )
        except RefusedError as refusal:
            names = []
            if not before:
                await records.write(self._note, [(None, Result(False, str(refusal)))])
        settled = {event.document or command.subject for event in before}
        names = [name for name in names if name not in settled]
        if command.subject in names and (whole := {"replay": reread, "retry": resume}.get(command.act)):
            names.remove(command.subject)
            await records.write(self._note, [(command.subject, await whole(self.job))])
        for batch in in_batches(names, BATCH):
            rows = [row for row in await records.read(documents.by_ids, batch) if row.delivery == command.subject]
            await records.write(self._act, batch, await self._prepare(rows))
        recorded = await records.read(events.of_command, command.id)
        done = sum(event.done for event in recorded)
        return Outcome(done, len(recorded) - done, self._reasons[:MOST_REASONS])

    def _targets(self, connection: Connection) -> list[str]:
        command, subject = self._command, self._command.subject
        if command.problem:
            raise RefusedError(f"nothing was done: {command.problem}")
        if command.act == "answer" and pause.reason(connection):
            raise RefusedError("sends are paused after a restore: see `crossdock resume`")
        delivery = deliveries.find(connection, subject)
        if delivery and delivery.pruned_at:
            raise RefusedError("the content of this delivery has been pruned")
        if command.request.documents:
            return list(dict.fromkeys(command.request.documents))
        if command.act == "retry":
            found = waiting.failed_sends(connection, subject)
            found += [subject] * bool(waiting.stalled_drivers(connection, now(), subject))
        elif command.act == "answer":
            found = waiting.owed_answers(connection, subject)
        else:
            found = waiting.held_documents(connection, subject)
            found += [subject] * bool(command.act != "approve" and delivery and delivery.status == "failed")
        if not found:
            raise RefusedError(f"nothing here waits for `{command.act}`")
        if (
            len(found) > 1
            and not command.request.all
            and not (command.act == "answer" and _one_answer(connection, subject))
        ):
            raise RefusedError(f"nothing was done: {len(found)} wait for `{command.act}`, so name them or say `all`")
        return found

    async def _prepare(self, rows: list[Stored]) -> Prepared:
        """The slow part, which needs no transaction."""
        if not rows or self._command.act == "retry":
            return Prepared({}, {})
        if self._command.act == "answer":
            return Prepared({}, await asyncio.to_thread(replying.drafts, rows, self._settings))
        delivery = await self._site.records.read(deliveries.get, self._command.subject)
        planned = with_plans(map(documents.document_of, rows), partial(self._settings.plan, delivery))
        assessed = await asyncio.to_thread(lambda: [assess(*pair) for pair in planned])
        return Prepared({row.id: assessment for row, assessment in zip(rows, assessed, strict=True)}, {})

    def _act(self, connection: Connection, names: Sequence[str], prepared: Prepared) -> None:
        command = self._command
        if command.act == "retry":
            self._note(connection, [(name, result) for name in names for result in self._retry(connection, name)])
            return
        rows = [row for row in documents.by_ids(connection, names) if row.delivery == command.subject]
        results: dict[str, Result] = {}
        if rows and command.act == "answer":
            answerer = Answerer(connection, self._settings.config, self.job, prepared.drafts)
            results = {row.id: answerer.act(row) for row in rows}
        elif rows:
            desk = Desk(connection, command, self.job.driver, prepared.assessments)
            results = {row.id: desk.act(row) for row in rows}
            self.touched |= desk.close() - {command.subject}
        self._note(connection, [(name, results.get(name) or self._on_other(connection, name)) for name in names])

    def _retry(self, connection: Connection, name: str) -> list[Result]:
        found = resending.failed_for(connection, self._command.subject, name)
        if not found and resending.is_driven_by(connection, name, self.job.driver):
            return [Result(True, "its send is tried once more")]
        retried = [resending.retry(connection, send, self.job.driver) for send in found]
        return retried or [Result(False, "it has no send that has failed")]

    def _on_other(self, connection: Connection, name: str) -> Result:
        """An id that is no document's. `reject` closes the matter of an unreadable file or a failed answer."""
        subject = self._command.subject
        if self._command.act == "reject":
            if name == subject and deliveries.dismiss(connection, subject):
                return Result(True, "the unreadable delivery is dismissed")
            for send in resending.failed_for(connection, subject, name):
                return resending.give_up(connection, send)
        return Result(False, f"{subject} has nothing with this id to {self._command.act}")

    def _note(self, connection: Connection, results: Sequence[tuple[str | None, Result]]) -> None:
        command = self._command
        happened = [
            Event(
                delivery=command.subject,
                document=None if name == command.subject else name,
                actor=command.request.by or UNNAMED,
                action=command.act,
                detail=f"{result.summary} ({result.detail})" if result.detail else result.summary,
                note=command.request.note or None,
                command=command.id,
                done=result.done,
            )
            for name, result in results
        ]
        events.add(connection, happened)
        self._reasons += [
            ": ".join(filter(None, (name, result.summary))) for name, result in results if not result.done
        ]


def _one_answer(connection: Connection, delivery: str) -> bool:
    """Whether all that is owed is one acknowledgement, for however many documents."""
    ours = document_rows.c.delivery == delivery
    groups = select(document_rows.c.interchange, document_rows.c.group).where(ours, *waiting.OWED_ACKNOWLEDGEMENT)
    replies = connection.scalar(select(func.count()).where(ours, *waiting.OWED_REPLY))
    return not replies and len(connection.execute(groups.distinct().limit(2)).all()) == 1
