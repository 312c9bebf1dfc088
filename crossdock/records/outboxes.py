"""What outboxes have sent, by which a second drop is known, and the files that lie in their failed/ folders."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from msgspec import Struct, convert
from msgspec.structs import asdict
from sqlalchemy import Connection, bindparam, func, select

from crossdock.records.bulk import among, insert_all, update_all
from crossdock.records.schema import outbound, outbox_documents, outbox_failures, outbox_files


class Taken(Struct, kw_only=True):
    """A document that has gone from an outbox. It has a row for each source that has given it."""

    outbound: str
    content: str  # a hash of what it says
    source: str  # and of what the file said, before the transform
    origin: str  # and of which of that source's results it is
    number: str
    last_file_failed: bool = False  # of those that held it
    # The rest is the outbound document's.
    serial: int
    partner: str
    type: str
    test: bool
    state: str = "pending"
    verdict: str | None = None


class TakenFile(Struct):
    """What one run has queued from a file, or found to have gone."""

    file: str
    run: str
    name: str
    marks: str  # of those documents' places in it, with spaces between


class Failure(Struct):
    outbox: str
    name: str
    reason: str
    at: datetime


_TAKEN = select(outbox_documents, *outbound.c["serial", "partner", "type", "test", "state", "verdict"]).join_from(
    outbox_documents, outbound, outbound.c.id == outbox_documents.c.outbound
)
_ALIKE = _TAKEN.where(among(outbox_documents.c.content, "contents") | among(outbox_documents.c.source, "sources"))
_SINCE = _TAKEN.where(
    outbound.c.partner == bindparam("whose"), outbound.c.serial > bindparam("after"), outbound.c.type == bindparam("of")
)
_SINCE_WITH_NUMBER = _SINCE.where(among(outbox_documents.c.number, "numbers"))


def alike(connection: Connection, contents: Sequence[str], sources: Sequence[str]) -> list[Taken]:
    rows = connection.execute(_ALIKE, {"contents": contents, "sources": sources})
    return convert(rows.all(), list[Taken], from_attributes=True)


def since(connection: Connection, partner: str, kind: str, serial: int, numbers: Sequence[str] | None) -> list[Taken]:
    """Those of one type that a partner has been sent later, under these numbers or under any."""
    given = {"whose": partner, "of": kind, "after": serial, "numbers": numbers}
    rows = connection.execute(_SINCE if numbers is None else _SINCE_WITH_NUMBER, given)
    return convert(rows.all(), list[Taken], from_attributes=True)


def next_serial(connection: Connection) -> int:
    return (connection.scalar(select(func.max(outbound.c.serial))) or 0) + 1


def takings_of(connection: Connection, files: Sequence[str]) -> dict[str, list[TakenFile]]:
    rows = connection.execute(select(outbox_files).where(among(outbox_files.c.file, "files")), {"files": files})
    found: dict[str, list[TakenFile]] = {}
    for one in convert(rows.all(), list[TakenFile], from_attributes=True):
        found.setdefault(one.file, []).append(one)
    return found


def add(connection: Connection, taken: Collection[Taken], files: Collection[TakenFile]) -> None:
    columns = outbox_documents.c.keys()
    insert_all(connection, outbox_documents, [{name: getattr(one, name) for name in columns} for one in taken])
    insert_all(connection, outbox_files, [asdict(one) for one in files])


def note_failures(connection: Connection, last_file_failed: Mapping[str, bool]) -> None:
    rows = [{"outbound": name, "last_file_failed": has} for name, has in last_file_failed.items()]
    update_all(connection, outbox_documents, rows, "outbound")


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
