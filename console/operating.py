"""An operator's act, from the CLI or the console, taken to the review workflows that it concerns."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import Any
from uuid import uuid4

from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, TextClause, and_, or_, select
from temporalio.client import (
    Client,
    WithStartWorkflowOperation,
    WorkflowUpdateFailedError,
    WorkflowUpdateRPCTimeoutOrCancelledError,
    WorkflowUpdateStage,
)
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.service import RPCError

from activities.starting import start_driver
from crossdock.errors import CrossdockError
from crossdock.records import deliveries, events, outbound, sends
from crossdock.records.claims import HELD
from crossdock.records.database import in_batches
from crossdock.records.documents import Filter
from crossdock.records.events import Event
from crossdock.records.schema import documents
from crossdock.review import waiting
from crossdock.review.commands import MOST_IDS, Act, Command, Outcome, Request
from crossdock.runtime import workflow_ids
from crossdock.sending import originating
from crossdock.sending.originating import Order, Queued
from crossdock.site import Site
from edge.gateway import UnavailableError

TRIES = 3
WORKER_SECONDS = 15


def by_ids(connection: Connection, act: Act, ids: Sequence[str], request: Request) -> list[Command]:
    """A delivery's id stands for what waits in it."""
    named: dict[str, list[str]] = {}
    commands = []
    for name in ids:
        subject = _subject_of(connection, name)
        if subject == name and not (act == "reject" and deliveries.find(connection, name) is None):
            commands.append(_command(act, name, replace(request, all=request.all or act in ("retry", "answer"))))
        else:
            named.setdefault(subject, []).append(name)
    return commands + _in_commands(act, named, replace(request, all=False), filtered=False)


def by_filter(connection: Connection, act: Act, which: Filter, request: Request) -> list[Command]:
    """For the documents that match and that wait for this act, oldest first."""
    named: dict[str, list[str]] = {}
    query = select(documents.c.delivery, documents.c.id).where(*which.conditions(), *_waiting_for(act))
    for delivery, name in connection.execute(query.order_by(documents.c.received_at, documents.c.serial)):
        named.setdefault(delivery, []).append(name)
    return _in_commands(act, named, replace(request, all=False), filtered=True)


async def perform(site: Site, temporal: Client, commands: Sequence[Command]) -> AsyncIterator[Event]:
    """One after another, so that of two twins the older goes first. Yields what each put on the record."""
    for command in commands:
        if command.problem:
            raise CrossdockError(command.problem)
    for command in commands:
        outcome = await _deliver(temporal, command)
        recorded = await site.records.read(events.of_command, command.id)
        for event in recorded:
            yield event
        if outcome.done + outcome.refused != len(recorded):
            raise CrossdockError(f"the command did not finish: {'; '.join(outcome.reasons)}")


async def send(site: Site, temporal: Client, order: Order | str, actor: str) -> Queued:
    """Write and queue a document of our own or, given an id, queue a stored one again."""
    settings = await site.settings()
    if isinstance(order, str):
        queued = await site.records.write(originating.send_again, settings.config, order, actor)
    else:
        drafted = await asyncio.to_thread(originating.draft, settings, order)
        queued = await site.records.write(originating.originate, settings.config, drafted, actor)
    if queued.written.state == "pending":
        await start_driver(temporal, site, queued.driver)
    return queued


async def _deliver(temporal: Client, command: Command) -> Outcome:
    """A workflow that is just closing turns an update away. The command's id makes it safe to send again."""
    attempt = 0
    while True:
        attempt += 1
        start: WithStartWorkflowOperation[Any, Any] = WithStartWorkflowOperation(
            "ReviewWorkflow",
            command.subject,
            id=workflow_ids.review_workflow(command.subject),
            task_queue=workflow_ids.INTAKE_QUEUE,
            id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
        )
        try:
            async with asyncio.timeout(WORKER_SECONDS):
                taken = await temporal.start_update_with_start_workflow(
                    "command",
                    command,
                    start_workflow_operation=start,
                    wait_for_stage=WorkflowUpdateStage.ACCEPTED,
                    id=command.id,
                    result_type=Outcome,
                )
            outcome: Outcome = await taken.result()
            return outcome
        # A RuntimeError comes from a client that has never connected.
        except (RPCError, RuntimeError, WorkflowUpdateFailedError) as error:
            if attempt == TRIES:
                raise UnavailableError(f"Temporal did not take the command: {error}") from None
            await asyncio.sleep(0.2)
        except (TimeoutError, WorkflowUpdateRPCTimeoutOrCancelledError):
            raise UnavailableError("no worker has taken the command, though one that starts now still may") from None


def _subject_of(connection: Connection, name: str) -> str:
    if delivery := connection.scalar(select(documents.c.delivery).where(documents.c.id == name)):
        return str(delivery)
    if deliveries.find(connection, name):
        return name
    if written := outbound.find(connection, name):
        return written.delivery or name
    if send := sends.find(connection, name):
        return send.delivery or send.outbound or name
    raise CrossdockError(f"no document, delivery or send has the id {name!r}")


def _waiting_for(act: Act) -> Sequence[ColumnElement[bool] | TextClause]:
    if act == "retry":
        return [or_(documents.c.dispatch == "failed", documents.c.acknowledgement == "failed")]
    if act == "answer":
        return [or_(and_(*waiting.OWED_ACKNOWLEDGEMENT), and_(*waiting.OWED_REPLY))]
    return [HELD]


def _in_commands(act: Act, named: dict[str, list[str]], request: Request, *, filtered: bool) -> list[Command]:
    return [
        _command(act, subject, replace(request, documents=list(some)), filtered=filtered)
        for subject, ids in named.items()
        for some in in_batches(ids, MOST_IDS)
    ]


def _command(act: Act, subject: str, request: Request, *, filtered: bool = False) -> Command:
    return Command(id=uuid4().hex, subject=subject, act=act, request=request, filtered=filtered)
