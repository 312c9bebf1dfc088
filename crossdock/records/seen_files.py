"""What a poll has seen before: since when each item has been as it is, and whether it has been taken."""

from collections.abc import Mapping
from datetime import datetime

from msgspec import Struct, convert
from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Connection, select

from crossdock.records.bulk import among, insert_all
from crossdock.records.schema import now, seen_files


class SeenFile(Struct, kw_only=True):
    partner: str
    poll: str
    item: str
    version: str
    since: datetime
    times: int = 1
    taken: bool = False


def observe(connection: Connection, partner: str, poll: str, versions: Mapping[str, str]) -> list[SeenFile]:
    """Take note of a whole listing, and give what is still to be taken, in its order. A changed item starts afresh."""
    ours = (seen_files.c.partner == partner) & (seen_files.c.poll == poll)
    connection.execute(seen_files.update().where(ours, ~seen_files.c.taken).values(times=seen_files.c.times + 1))
    before = convert(connection.execute(select(seen_files).where(ours)).all(), list[SeenFile], from_attributes=True)
    same = {seen.item: seen for seen in before if versions.get(seen.item) == seen.version}
    gone = [seen.item for seen in before if seen.item not in same]
    connection.execute(seen_files.delete().where(ours, among(seen_files.c.item, "gone")), {"gone": gone})
    fresh = {
        item: SeenFile(partner=partner, poll=poll, item=item, version=version, since=now())
        for item, version in versions.items()
        if item not in same
    }
    insert_all(connection, seen_files, list(map(asdict, fresh.values())), unless_there=True)
    return [seen for seen in map((same | fresh).__getitem__, versions) if not seen.taken]


def untaken(connection: Connection, partner: str, poll: str) -> list[SeenFile]:
    query = select(seen_files).where(seen_files.c.partner == partner, seen_files.c.poll == poll, ~seen_files.c.taken)
    return convert(connection.execute(query.order_by(seen_files.c.since)).all(), list[SeenFile], from_attributes=True)


def mark_taken(connection: Connection, seen: SeenFile) -> None:
    connection.execute(seen_files.update().where(_is(seen)).values(taken=True))


def forget(connection: Connection, seen: SeenFile) -> None:
    connection.execute(seen_files.delete().where(_is(seen)))


def _is(seen: SeenFile) -> ColumnElement[bool]:
    columns = seen_files.c
    where = (columns.partner == seen.partner) & (columns.poll == seen.poll)
    return where & (columns.item == seen.item) & (columns.version == seen.version)
