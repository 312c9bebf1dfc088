"""What outboxes have sent, by which a second drop is known, and the files that lie in their failed/ folders."""

from collections.abc import Collection, Sequence
from datetime import datetime

from msgspec import Struct, convert
from msgspec.structs import asdict
from sqlalchemy import Connection, bindparam, func, select

from crossdock.records.bulk import among, insert_all, update_all
from crossdock.records.schema import outbound, outbox_documents, outbox_failures


class Taken(Struct, kw_only=True):
    """A document that has gone from an outbox."""

    outbound: str
    content: str  # a hash of its partner and of what it says
    origin: str  # the same, before the transform
    number: str
    last_file: str  # that held it
    last_file_failed: bool = False
    # The rest is the outbound document's.
    serial: int
    partner: str
    type: str
    test: bool
    state: str = "pending"
    verdict: str | None = None


class Failure(Struct):
    outbox: str
    name: str
    reason: str
    at: datetime


_TAKEN = select(outbox_documents, *outbound.c["serial", "partner", "type", "test", "state", "verdict"]).join_from(
    outbox_documents, outbound, outbound.c.id == outbox_documents.c.outbound
)
_ALIKE = _TAKEN.where(among(outbox_documents.c.content, "contents") | among(outbox_documents.c.origin, "origins"))
_SINCE = _TAKEN.where(
    outbound.c.partner == bindparam("whose"), outbound.c.serial > bindparam("after"), outbound.c.type == bindparam("of")
)
_SINCE_WITH_NUMBER = _SINCE.where(among(outbox_documents.c.number, "numbers"))


def alike(connection: Connection, contents: Sequence[str], origins: Sequence[str]) -> list[Taken]:
    rows = connection.execute(_ALIKE, {"contents": contents, "origins": origins})
    return convert(rows.all(), list[Taken], from_attributes=True)


def since(connection: Connection, partner: str, kind: str, serial: int, numbers: Sequence[str] | None) -> list[Taken]:
    """Those of one type that a partner has been sent later, under these numbers or under any."""
    given = {"whose": partner, "of": kind, "after": serial, "numbers": numbers}
    rows = connection.execute(_SINCE if numbers is None else _SINCE_WITH_NUMBER, given)
    return convert(rows.all(), list[Taken], from_attributes=True)


def next_serial(connection: Connection) -> int:
    return (connection.scalar(select(func.max(outbound.c.serial))) or 0) + 1


def add(connection: Connection, taken: Collection[Taken]) -> None:
    insert_all(connection, outbox_documents, _rows(taken, outbox_documents.c.keys()))


def note_files(connection: Connection, taken: Collection[Taken]) -> None:
    update_all(connection, outbox_documents, _rows(taken, ["outbound", "last_file", "last_file_failed"]), "outbound")


def _rows(taken: Collection[Taken], columns: Sequence[str]) -> list[dict[str, object]]:
    return [{name: getattr(one, name) for name in columns} for one in taken]


def failures(connection: Connection, outbox: str | None = None) -> list[Failure]:
    """Oldest first."""
    query = select(outbox_failures).order_by(outbox_failures.c.at)
    rows = connection.execute(query.where(outbox_failures.c.outbox == outbox) if outbox else query)
    return convert(rows.all(), list[Failure], from_attributes=True)


def add_failure(connection: Connection, failure: Failure) -> None:
    forget_failures(connection, failure.outbox, [failure.name])
    connection.execute(outbox_failures.insert(), asdict(failure))


def forget_failures(connection: Connection, outbox: str, names: Sequence[str]) -> None:
    theirs = (outbox_failures.c.outbox == outbox, among(outbox_failures.c.name, "names"))
    connection.execute(outbox_failures.delete().where(*theirs), {"names": names})
