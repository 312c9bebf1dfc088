"""What happened to a delivery or a document after its first verdict."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct, convert, field
from msgspec.structs import asdict
from sqlalchemy import Connection, select

from crossdock.records.bulk import among, insert_all
from crossdock.records.schema import documents, events, now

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


def last_changes(connection: Connection, names: Sequence[str]) -> dict[str, Event]:
    """By document: the event of the last act that changed it. An act on a whole send may have none on the document."""
    revised = select(documents.c.id, documents.c.revised_by).where(among(documents.c.id, "ids"))
    acts = {name: act for name, act in connection.execute(revised, {"ids": names}) if act}
    query = select(events).where(among(events.c.document, "ids")).order_by(events.c.serial)
    found = {
        event.document: event
        for event in convert(connection.execute(query, {"ids": names}).all(), list[Event], from_attributes=True)
        if event.document and (event.command == acts[event.document] if event.document in acts else event.done)
    }
    elsewhere = {
        act: of_command(connection, act, limit=1) for act in {acts[name] for name in acts.keys() - found.keys()}
    }
    return {name: event for name, act in acts.items() for event in elsewhere.get(act, ())} | found


def latest_in(connection: Connection, delivery: str, actions: Sequence[str]) -> Event | None:
    """The last of these acts that was done on anything in a delivery."""
    query = select(events).where(events.c.delivery == delivery, events.c.action.in_(actions), events.c.done)
    row = connection.execute(query.order_by(events.c.serial.desc()).limit(1)).first()
    return convert(row, Event, from_attributes=True) if row else None


def of_command(connection: Connection, command: str, limit: int | None = None) -> list[Event]:
    rows = connection.execute(select(events).where(events.c.command == command).order_by(events.c.serial).limit(limit))
    return convert(rows.all(), list[Event], from_attributes=True)
