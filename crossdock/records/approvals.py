"""Requests that wait for a second person."""

from collections.abc import Collection, Sequence
from datetime import datetime

from msgspec import Struct, convert
from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Connection, case, exists, or_, select, true

from crossdock.records.bulk import among, insert_all
from crossdock.records.database import equalities
from crossdock.records.schema import acts, deliveries, documents, outbound, sends
from crossdock.records.schema import approval_requests as requests


class Request(Struct, kw_only=True):
    target: str
    send: str  # empty, unless the act is on a failed send
    subject: str
    act: str
    named: bool
    seen: int | None
    digest: str
    why: str
    would: str


class Standing(Request, kw_only=True):
    """With what its act says."""

    verb: str
    actor: str
    person: str | None
    note: str | None
    force: bool
    redispatch: bool
    made_at: datetime


_IS_UNCHANGED = case(
    (
        requests.c.send != "",
        exists().where(sends.c.id == requests.c.send, sends.c.state == "failed", sends.c.attempts == requests.c.seen),
    ),
    (exists().where(outbound.c.id == requests.c.target), true()),  # what we have written never changes
    (
        requests.c.target == requests.c.subject,
        exists().where(deliveries.c.id == requests.c.target, deliveries.c.status == "failed"),
    ),
    else_=exists().where(documents.c.id == requests.c.target, documents.c.revision == requests.c.seen),
)
_STANDING = (
    select(requests, *acts.c["verb", "actor", "person", "note", "force", "redispatch", "made_at"])
    .join_from(requests, acts, acts.c.id == requests.c.act)
    .where(_IS_UNCHANGED)
    .order_by(acts.c.made_at, *requests.c["act", "named", "target"])
)


def standing(connection: Connection, target: str | None = None) -> list[Standing]:
    """Oldest first. A request lapses when anything else is done to its target."""
    rows = connection.execute(_STANDING.where(*equalities(requests, target=target)))
    return convert(rows.all(), list[Standing], from_attributes=True)


def standing_on(connection: Connection, keys: Collection[str]) -> list[Standing]:
    """`keys` are the ids of sends, and of documents and deliveries on which the act itself is."""
    rows = connection.execute(_STANDING.where(_on_keys()), {"keys": list(keys)})
    return convert(rows.all(), list[Standing], from_attributes=True)


def add(connection: Connection, new: Sequence[Request]) -> None:
    insert_all(connection, requests, [asdict(one) for one in new])


def remove(connection: Connection, keys: Collection[str]) -> None:
    connection.execute(requests.delete().where(_on_keys()), {"keys": list(keys)})


def remove_all_by(connection: Connection, person: str) -> int:
    """Gives how many of them still stood."""
    count = len(connection.execute(_STANDING.where(acts.c.person == person)).all())
    connection.execute(requests.delete().where(exists().where(acts.c.id == requests.c.act, acts.c.person == person)))
    return count


def _on_keys() -> ColumnElement[bool]:
    return or_(among(requests.c.send, "keys"), among(requests.c.target, "keys") & (requests.c.send == ""))
