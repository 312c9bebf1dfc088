"""What happened to a delivery or a document after its first verdict."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct, convert, field
from msgspec.structs import asdict
from sqlalchemy import Connection, select

from crossdock.records.bulk import insert_all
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


def add(connection: Connection, happened: Sequence[Event]) -> None:
    insert_all(connection, events, [asdict(event) for event in happened])


def of(connection: Connection, delivery: str, document: str | None = None) -> list[Event]:
    """A delivery's own events, and those of one of its documents."""
    query = select(events).where(events.c.document == document, events.c.delivery == delivery)
    rows = connection.execute(query.order_by(events.c.serial))
    return convert(rows.all(), list[Event], from_attributes=True)


def of_command(connection: Connection, command: str) -> list[Event]:
    rows = connection.execute(select(events).where(events.c.command == command).order_by(events.c.serial))
    return convert(rows.all(), list[Event], from_attributes=True)
