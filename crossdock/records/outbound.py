"""What we have written for partners, with its control numbers, and the mailboxes that some of it lies in."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum

from msgspec import Struct, convert
from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Connection, bindparam, exists, func, select

from crossdock.records import outbound_history
from crossdock.records.bulk import among, insert_all, update_all
from crossdock.records.outbound_history import COLLECTED, IN_MAILBOX, Happening
from crossdock.records.schema import now, outbound

TURNAROUND_SUFFIX = "-reply"
UNCOLLECTED = outbound.c.mailbox.is_not(None) & outbound.c.collected_at.is_(None)
_BY_ID = select(outbound).where(outbound.c.id == bindparam("written"))
_COLLECT = outbound.update().where(outbound.c.id == bindparam("written"), UNCOLLECTED)
_CARRIED = select(outbound.c.id).where(
    (outbound.c.id == bindparam("written")) | (outbound.c.interchange == bindparam("written"))
)
_CARRIER = outbound.alias("carrier")
_DELIVERED = (
    select(*outbound.c["id", "verdict", "verdict_within"])
    .join_from(outbound, _CARRIER, _CARRIER.c.id == func.coalesce(outbound.c.interchange, outbound.c.id))
    .where(among(outbound.c.id, "ids") | among(outbound.c.interchange, "ids"))
    .where(_CARRIER.c.state == "sent", _CARRIER.c.mailbox.is_(None) | _CARRIER.c.collected_at.is_not(None))
)


class Verdict(StrEnum):
    UNDELIVERED = "undelivered"  # being sent, failed, or not collected, so the partner cannot answer yet
    AWAITED = "awaited"
    OVERDUE = "overdue"
    ACCEPTED = "accepted"
    ACCEPTED_WITH_ERRORS = "accepted_with_errors"
    REJECTED = "rejected"


ACCEPTING = (Verdict.ACCEPTED, Verdict.ACCEPTED_WITH_ERRORS)
UNANSWERED = (Verdict.UNDELIVERED, Verdict.AWAITED, Verdict.OVERDUE)


class Outgoing(Struct, kw_only=True):
    serial: int = 0
    id: str
    partner: str
    delivery: str | None
    purpose: str
    standard: str
    type: str
    test: bool
    interchange_control: int
    group_control: int | None
    group_type: str
    request: str | None
    filename: str
    data: bytes
    state: str = "pending"
    created_at: datetime
    mailbox: str | None = None
    collected_at: datetime | None = None
    verdict: str | None = None
    verdict_due_at: datetime | None = None
    verdict_at: datetime | None = None
    verdict_reason: str | None = None
    verdict_in: str | None = None
    accepted_at: datetime | None = None
    interchange: str | None = None  # where it shares one: the id of the first document in it
    document_control: int = 1

    @property
    def carrier(self) -> str:
        """The id of the document whose bytes are sent for it."""
        return self.interchange or self.id

    @property
    def is_rejected(self) -> bool:
        """A partner that has accepted it may reject a repeat as a duplicate, and has it all the same."""
        return self.verdict == "rejected" and not self.accepted_at


def turnaround_id(document: str) -> str:
    return document + TURNAROUND_SUFFIX


def add(connection: Connection, new: Sequence[tuple[Outgoing, dict[str, object]]]) -> None:
    """Each comes with the columns that say where it is, and by when it should be acknowledged."""
    rows = [asdict(written) | route for written, route in new]
    for row in rows:
        del row["serial"]
    insert_all(connection, outbound, rows)


def existing(connection: Connection, ids: Sequence[str]) -> set[str]:
    return set(connection.scalars(select(outbound.c.id).where(among(outbound.c.id, "ids")), {"ids": ids}))


def in_interchange(connection: Connection, written: Outgoing) -> list[Outgoing]:
    """All that travel together with it, itself included."""
    return where(connection, outbound.c.interchange == written.interchange) if written.interchange else [written]


def reroute(connection: Connection, name: str, route: dict[str, object]) -> None:
    connection.execute(outbound.update().where(outbound.c.id == name).values(route))


def where(connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Outgoing]:
    """Oldest first."""
    rows = connection.execute(select(outbound).where(*conditions).order_by(outbound.c.serial).limit(limit))
    return convert(rows.all(), list[Outgoing], from_attributes=True)


def find(connection: Connection, name: str) -> Outgoing | None:
    row = connection.execute(_BY_ID, {"written": name}).first()
    return convert(row, Outgoing, from_attributes=True) if row else None


def with_number(connection: Connection, partner: str, key: str | None, limit: int | None = None) -> list[Outgoing]:
    """With None, those whose number has not been read yet."""
    return where(connection, outbound.c.partner == partner, outbound.c.number_key == key, limit=limit)


def number_key_of(connection: Connection, name: str) -> str | None:
    key: str | None = connection.scalar(select(outbound.c.number_key).where(outbound.c.id == name))
    return key


def has_unread_numbers(connection: Connection, partner: str) -> bool:
    return bool(
        connection.scalar(select(exists().where(outbound.c.partner == partner, outbound.c.number_key.is_(None))))
    )


def file_numbers(connection: Connection, keys: dict[str, str]) -> None:
    update_all(connection, outbound, [{"id": name, "number_key": key} for name, key in keys.items()], "id")


def in_mailbox(connection: Connection, partner: str) -> list[Outgoing]:
    return where(connection, UNCOLLECTED, outbound.c.mailbox == partner)


def put_in_mailbox(connection: Connection, name: str, partner: str) -> None:
    connection.execute(outbound.update().where(outbound.c.id == name).values(mailbox=partner, collected_at=None))
    note(connection, name, IN_MAILBOX, partner)


def note(connection: Connection, carrier: str, event: str, detail: str | None = None) -> None:
    """In the history of each document in an interchange."""
    ids = connection.scalars(_CARRIED, {"written": carrier})
    outbound_history.add(connection, [Happening(outbound=name, event=event, detail=detail) for name in ids])


def start_waiting(connection: Connection, carriers: Sequence[str]) -> None:
    """The time for an acknowledgement runs from delivery: when the send succeeds, or the file is collected."""
    moment = now()
    rows = [
        {
            "id": name,
            "verdict": Verdict.AWAITED,
            "verdict_due_at": moment + timedelta(seconds=within),
            "verdict_at": None,
        }
        for name, verdict, within in connection.execute(_DELIVERED, {"ids": carriers})
        if verdict in UNANSWERED
    ]
    update_all(connection, outbound, rows, "id")


def mark_collected(connection: Connection, name: str) -> None:
    if connection.execute(_COLLECT, {"written": name, "collected_at": now()}).rowcount:
        note(connection, name, COLLECTED)
        start_waiting(connection, [name])
