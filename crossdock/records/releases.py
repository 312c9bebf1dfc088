"""Where each document has been released to, and the versions that it has had."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec import Struct, convert
from sqlalchemy import Connection, exists, func, select

from crossdock.lifecycle.states import Release, SendState
from crossdock.lifecycle.transitions import SendEvent
from crossdock.records import places, sends
from crossdock.records.bulk import among, insert_all, update_all
from crossdock.records.schema import documents, now, releases, versions
from crossdock.records.schema import places as place_rows
from crossdock.records.schema import sends as send_rows

_OF_DOCUMENTS = (
    select(releases, func.coalesce(send_rows.c.state, SendState.PENDING).label("state"))
    .outerjoin_from(releases, send_rows, send_rows.c.id == releases.c.send)
    .where(among(releases.c.document, "ids"))
)
_IN_SENDS = (
    select(*releases.c["send", "document", "withdrawn"])
    .join_from(releases, documents, documents.c.id == releases.c.document)
    .where(among(releases.c.send, "ids"))
    .order_by(documents.c.serial)
)
_EMPTIED = select(send_rows.c.id).where(
    among(send_rows.c.id, "ids"), ~exists().where(releases.c.send == send_rows.c.id, ~releases.c.withdrawn)
)
_VERSIONS = select(versions).where(among(versions.c.document, "ids")).order_by(versions.c.number)


class Version(Struct):
    number: int
    spec: str | None
    total: str | None
    currency: str | None
    data: bytes | None
    made_at: datetime


def of_documents(connection: Connection, ids: Sequence[str]) -> defaultdict[str, list[Release]]:
    found: defaultdict[str, list[Release]] = defaultdict(list)
    for row in connection.execute(_OF_DOCUMENTS, {"ids": ids}):
        found[row.document].append(convert(row._mapping, Release))
    return found


def in_sends(connection: Connection, ids: Iterable[str]) -> defaultdict[str, dict[str, bool]]:
    """By send: its documents in order, each with whether it has been withdrawn."""
    found: defaultdict[str, dict[str, bool]] = defaultdict(dict)
    for send, document, withdrawn in connection.execute(_IN_SENDS, {"ids": list(ids)}):
        found[send][document] = withdrawn
    return found


def add(connection: Connection, new: Iterable[tuple[str, Release, str]]) -> None:
    """Each with its document, and the workflow that is to pack and send it."""
    moment, new = now(), list(new)
    rows = [
        {
            "document": document,
            "destination": release.destination,
            "driver": driver,
            "released_at": moment,
            "withdrawn": False,
            "version": release.version,
            "awaited": release.awaited,
            "part": release.part,
        }
        for document, release, driver in new
    ]
    insert_all(connection, releases, rows)
    by_lane = defaultdict(list)
    for document, release, driver in new:
        by_lane[release.destination, driver].append(document)
    for lane, ids in by_lane.items():
        places.take(connection, ids, *lane)


def withdraw(connection: Connection, taken_out: Sequence[tuple[str, Release]]) -> None:
    """Take documents out of sends that have failed, or that wait behind one. A send with nothing left is given up."""
    for name, release in taken_out:
        if release.send is None:
            for table in (releases, place_rows):
                its = (table.c.document == name, table.c.destination == release.destination, table.c.send.is_(None))
                connection.execute(table.delete().where(*its))
    if packed := [(name, release.send) for name, release in taken_out if release.send]:
        rows = [{"document": document, "send": send, "withdrawn": True} for document, send in packed]
        update_all(connection, releases, rows, "document", "send")
        places.withdraw(connection, packed)
        emptied = connection.scalars(_EMPTIED, {"ids": list({send for _, send in packed})}).all()
        sends.move(connection, SendEvent.WITHDRAWN, emptied)


def has_new_versions(connection: Connection, send: str) -> bool:
    """Whether the record of any document in a send shows another version than the send holds."""
    differs = (documents.c.id == releases.c.document) & (documents.c.data_version != releases.c.version)
    return bool(connection.scalar(select(exists().where(releases.c.send == send, ~releases.c.withdrawn, differs))))


def move_out(connection: Connection, send: str, ids: Sequence[str], driver: str) -> None:
    """Release documents of a failed send anew, to the same destination."""
    moved = [
        (name, one, driver) for name, its in of_documents(connection, ids).items() for one in its if one.send == send
    ]
    withdraw(connection, [(name, release) for name, release, _ in moved])
    add(connection, moved)


def versions_of(connection: Connection, ids: Sequence[str]) -> defaultdict[str, list[Version]]:
    """Nothing for a document that has had only one."""
    found: defaultdict[str, list[Version]] = defaultdict(list)
    for row in connection.execute(_VERSIONS, {"ids": ids}):
        found[row.document].append(convert(row._mapping, Version))
    return found
