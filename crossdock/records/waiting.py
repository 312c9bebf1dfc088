"""What waits for a person: one condition for each `Wait`. Reviews, alerts, acts and pruning all ask here."""

from datetime import timedelta
from typing import Any
from zlib import crc32

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, and_, bindparam, exists, literal_column, or_, select, text, union

from crossdock.lifecycle.states import RELEASED, Reply
from crossdock.lifecycle.waits import Wait
from crossdock.records import stalls
from crossdock.records.database import equalities
from crossdock.records.deliveries import NOT_DONE
from crossdock.records.schema import deliveries, documents, envelopes, now, outbound, releases, sends, stoppages
from crossdock.records.sends import ABOUT

MOST_IDS_SHOWN = 10

_UNREACHED = (
    select(releases.c.destination)
    .outerjoin_from(releases, sends, sends.c.id == releases.c.send)
    .where(releases.c.document == documents.c.id, ~releases.c.withdrawn, releases.c.awaited.is_not(False))
    .where(sends.c.state.is_distinct_from("sent"))
    .correlate(documents)
)
# Values are spelt out, not bound, so that the database can see that its partial indexes apply.
_UNWRITTEN_REPLY = and_(text("documents.reply IN ('due', 'owed')"), documents.c.status.in_(RELEASED))
READY_REPLY = and_(_UNWRITTEN_REPLY, ~_UNREACHED.exists())
# It waits for a destination that is failing. The failed send is what waits for a person.
BLOCKED_REPLY = and_(_UNWRITTEN_REPLY, _UNREACHED.where(sends.c.last_error.is_not(None)).exists())

HELD = documents.c.status == literal_column("'review'")
OWED_ACKNOWLEDGEMENT = and_(text("(documents.acknowledgement = 'none' AND documents.wants_answer)"))
OWED_REPLY = and_(READY_REPLY, documents.c.reply == Reply.OWED)
OWED_TA1 = envelopes.c.partner.is_not(None)
SEND_FAILED = sends.c.state == "failed"
UNREADABLE = and_(
    NOT_DONE,
    deliveries.c.error.is_not(None),
    deliveries.c.status != "dismissed",
    ~exists().where(stoppages.c.driver == deliveries.c.workflow_id),
)


def anything_about(delivery: ColumnElement[Any]) -> ColumnElement[bool]:
    """Whether any of a delivery's documents, answers or sends waits."""
    return or_(
        *(
            exists().where(documents.c.delivery == delivery, waits)
            for waits in (HELD, OWED_ACKNOWLEDGEMENT, OWED_REPLY)
        ),
        exists().where(envelopes.c.delivery == delivery, OWED_TA1),
        exists().where(sends.c.delivery == delivery, SEND_FAILED),
    )


_ITS = documents.c.delivery == bindparam("of")
_HELD = select(*documents.c["id", "cause", "partner"]).where(_ITS, HELD).order_by(documents.c.serial)
_OWED = union(
    *(select(documents.c.serial, documents.c.id).where(_ITS, owed) for owed in (OWED_ACKNOWLEDGEMENT, OWED_REPLY))
)
_FAILED = select(sends.c.id, sends.c.attempts).where(ABOUT, SEND_FAILED).order_by(sends.c.serial)
_UNREADABLE = select(exists().where(deliveries.c.id == bindparam("of"), UNREADABLE))
_ANYTHING = select(anything_about(bindparam("of")))
_PARTNER = union(*(select(table.c.partner).where(table.c.id == bindparam("of")) for table in (deliveries, outbound)))


class Several(Struct):
    count: int
    first: list[str]


class Waiting(Struct, kw_only=True):
    """Whatever waits in one delivery, or for one document of our own."""

    partner: str = ""  # whose connection it came over, or whom it is for
    senders: list[str] = []  # of what is held
    approvers: list[str] = []
    held: dict[str, Several] = {}  # by cause
    failed_sends: Several | None = None
    owed: Several | None = None
    unreadable: bool = False
    stopped: bool = False
    stuck: bool = False

    @property
    def waits(self) -> list[Wait]:
        found = {
            Wait.HELD: self.held,
            Wait.SEND_FAILED: self.failed_sends,
            Wait.ANSWER_OWED: self.owed,
            Wait.UNREADABLE: self.unreadable,
            Wait.STOPPED: self.stopped,
            Wait.STUCK: self.stuck,
        }
        return [wait for wait, holds in found.items() if holds]


def look(connection: Connection, subject: str, stuck_after: timedelta) -> Waiting:
    held: dict[str, list[str]] = {}
    senders = set()
    for name, cause, partner in connection.execute(_HELD, {"of": subject}):
        held.setdefault(cause, []).append(name)
        senders.add(partner)
    return Waiting(
        partner=connection.scalar(_PARTNER, {"of": subject}) or "",
        senders=sorted(filter(None, senders)),
        held={cause: Several(len(ids), ids[:MOST_IDS_SHOWN]) for cause, ids in held.items()},
        failed_sends=_several(failed_sends(connection, subject)),
        owed=_several(owed_answers(connection, subject)),
        unreadable=bool(connection.scalar(_UNREADABLE, {"of": subject})),
        stopped=bool(stalls.stopped(connection, subject)),
        stuck=bool(stalls.stalled_drivers(connection, now() - stuck_after, subject)),
    )


def anything_in(connection: Connection, delivery: str) -> bool:
    """All that a delivery which went well needs to ask."""
    return bool(connection.scalar(_ANYTHING, {"of": delivery}))


def failed_sends(connection: Connection, subject: str) -> list[str]:
    return list(connection.scalars(_FAILED, {"of": subject}))


def owed_answers(connection: Connection, delivery: str) -> list[str]:
    """The documents whose sender is owed an acknowledgement or a turnaround, after the delivery if it owes a TA1."""
    owed = [name for _, name in sorted(connection.execute(_OWED, {"of": delivery}))]
    return [delivery, *owed] if owing_ta1(connection, None, delivery) else owed


def revision_of(connection: Connection, subject: str) -> int:
    """A number that changes with a delivery's or an outbound document's failed sends, owed answers or failure."""
    failed = [tuple(row) for row in connection.execute(_FAILED, {"of": subject})]
    broken = connection.scalar(_UNREADABLE, {"of": subject}), stalls.stopped(connection, subject)
    return crc32(repr((failed, owed_answers(connection, subject), broken)).encode())


def owing_ta1(connection: Connection, partner: str | None, delivery: str | None) -> list[str]:
    """The deliveries that do."""
    query = select(envelopes.c.delivery).where(OWED_TA1, *equalities(envelopes, partner=partner, delivery=delivery))
    return sorted(set(connection.scalars(query)))


def owes_one_answer(connection: Connection, delivery: str) -> bool:
    """Whether it owes no turnaround, and the acknowledgement of one group at most, for however many documents."""
    groups = select(documents.c.interchange, documents.c.group).where(_ITS, OWED_ACKNOWLEDGEMENT).distinct().limit(2)
    replies = select(exists().where(_ITS, or_(OWED_REPLY, BLOCKED_REPLY)))
    its = {"of": delivery}
    return not connection.scalar(replies, its) and len(connection.execute(groups, its).all()) < 2


def _several(ids: list[str]) -> Several | None:
    return Several(len(ids), ids[:MOST_IDS_SHOWN]) if ids else None
