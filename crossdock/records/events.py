"""What happened to a delivery or a document after its first verdict."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct, convert, field
from msgspec.structs import asdict
from sqlalchemy import Connection, select

from crossdock.records.bulk import among, insert_all
from crossdock.records.schema import events, now

SYSTEM = "crossdock"


class Event(Struct, kw_only=True):
    at: datetime = field(default_factory=now)
    delivery: str | None = None
    document: str | None = None
    actor: str = SYSTEM
    action: str
    detail: str
    note: str | None = None
    command: str | None = None
    done: bool = True
    override: str | None = None


def add(connection: Connection, happened: Sequence[Event]) -> None:
    insert_all(connection, events, [asdict(event) for event in happened])


def of(connection: Connection, delivery: str, document: str | None = None) -> list[Event]:
    """A delivery's own events, and those of one of its documents."""
    query = select(events).where(events.c.document == document, events.c.delivery == delivery)
    rows = connection.execute(query.order_by(events.c.serial))
    return convert(rows.all(), list[Event], from_attributes=True)


def latest_done(connection: Connection, names: Sequence[str]) -> dict[str, Event]:
    """By document: the last thing that was done to it."""
    query = select(events).where(among(events.c.document, "ids"), events.c.done).order_by(events.c.serial)
    found = convert(connection.execute(query, {"ids": names}).all(), list[Event], from_attributes=True)
    return {event.document: event for event in found if event.document}


def latest_in(connection: Connection, delivery: str, actions: Sequence[str]) -> Event | None:
    """The last of these acts that was done on anything in a delivery."""
    query = select(events).where(events.c.delivery == delivery, events.c.action.in_(actions), events.c.done)
    row = connection.execute(query.order_by(events.c.serial.desc()).limit(1)).first()
    return convert(row, Event, from_attributes=True) if row else None


def of_command(connection: Connection, command: str) -> list[Event]:
    rows = connection.execute(select(events).where(events.c.command == command).order_by(events.c.serial))
    return convert(rows.all(), list[Event], from_attributes=True)
