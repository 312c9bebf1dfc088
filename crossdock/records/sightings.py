"""What a poll has seen before: since when each item has been as it is, and whether it has been taken."""

from collections.abc import Mapping
from datetime import datetime

from msgspec import Struct, convert
from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Connection, select

from crossdock.records.bulk import among, insert_all
from crossdock.records.schema import now, sightings


class Sighting(Struct, kw_only=True):
    partner: str
    poll: str
    item: str
    version: str
    since: datetime
    times: int = 1
    taken: bool = False


def observe(connection: Connection, partner: str, poll: str, versions: Mapping[str, str]) -> list[Sighting]:
    """Take note of a whole listing, and give what is still to be taken, in its order. A changed item starts afresh."""
    ours = (sightings.c.partner == partner) & (sightings.c.poll == poll)
    connection.execute(sightings.update().where(ours, ~sightings.c.taken).values(times=sightings.c.times + 1))
    before = convert(connection.execute(select(sightings).where(ours)).all(), list[Sighting], from_attributes=True)
    same = {seen.item: seen for seen in before if versions.get(seen.item) == seen.version}
    gone = [seen.item for seen in before if seen.item not in same]
    connection.execute(sightings.delete().where(ours, among(sightings.c.item, "gone")), {"gone": gone})
    fresh = {
        item: Sighting(partner=partner, poll=poll, item=item, version=version, since=now())
        for item, version in versions.items()
        if item not in same
    }
    insert_all(connection, sightings, list(map(asdict, fresh.values())), unless_there=True)
    return [seen for seen in map((same | fresh).__getitem__, versions) if not seen.taken]


def untaken(connection: Connection, partner: str, poll: str) -> list[Sighting]:
    query = select(sightings).where(sightings.c.partner == partner, sightings.c.poll == poll, ~sightings.c.taken)
    return convert(connection.execute(query.order_by(sightings.c.since)).all(), list[Sighting], from_attributes=True)


def mark_taken(connection: Connection, seen: Sighting) -> None:
    connection.execute(sightings.update().where(_is(seen)).values(taken=True))


def forget(connection: Connection, seen: Sighting) -> None:
    connection.execute(sightings.delete().where(_is(seen)))


def _is(seen: Sighting) -> ColumnElement[bool]:
    columns = sightings.c
    where = (columns.partner == seen.partner) & (columns.poll == seen.poll)
    return where & (columns.item == seen.item) & (columns.version == seen.version)
