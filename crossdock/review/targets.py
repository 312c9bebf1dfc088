"""What a command is about: the ids that it names, or else whatever waits for its act."""

from sqlalchemy import Connection, func, select

from crossdock.records import deliveries, pause
from crossdock.records.schema import documents, now
from crossdock.review import waiting
from crossdock.review.commands import Command, RefusedError
from crossdock.review.stalled import stalled_drivers


def targets_of(connection: Connection, command: Command) -> list[str]:
    """Ids of documents and sends. The subject's own id stands for the delivery as a whole."""
    _require_possible(connection, command)
    if command.request.documents:
        return list(dict.fromkeys(command.request.documents))
    found = _waiting_for(connection, command.act, command.subject)
    if not found:
        raise RefusedError(f"nothing here waits for `{command.act}`")
    only_one = len(found) == 1 or (command.act == "answer" and _owes_one_answer(connection, command.subject))
    if not (only_one or command.request.all):
        raise RefusedError(f"nothing was done: {len(found)} wait for `{command.act}`, so name them or say `all`")
    return found


def _require_possible(connection: Connection, command: Command) -> None:
    if command.problem:
        raise RefusedError(f"nothing was done: {command.problem}")
    if command.act == "answer" and pause.reason(connection):
        raise RefusedError("sends are paused after a restore: see `crossdock resume`")
    delivery = deliveries.find(connection, command.subject)
    if delivery and delivery.pruned_at:
        raise RefusedError("the content of this delivery has been pruned")


def _waiting_for(connection: Connection, act: str, subject: str) -> list[str]:
    if act == "answer":
        return waiting.owed_answers(connection, subject)
    if act == "retry":
        found = waiting.failed_sends(connection, subject)
        as_a_whole = bool(stalled_drivers(connection, now(), subject))
    else:
        found, delivery = waiting.held_documents(connection, subject), deliveries.find(connection, subject)
        as_a_whole = act != "approve" and delivery is not None and delivery.status == "failed"
    return [*found, subject] if as_a_whole else found


def _owes_one_answer(connection: Connection, delivery: str) -> bool:
    """Whether all that is owed is the acknowledgement of one group, for however many documents."""
    ours = documents.c.delivery == delivery
    groups = select(documents.c.interchange, documents.c.group).where(ours, *waiting.OWED_ACKNOWLEDGEMENT)
    replies = connection.scalar(select(func.count()).where(ours, *waiting.OWED_REPLY))
    return not replies and len(connection.execute(groups.distinct().limit(2)).all()) == 1
