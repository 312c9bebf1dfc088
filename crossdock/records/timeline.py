"""The story of a delivery or a document, put together from the rows that tell parts of it."""

from datetime import datetime

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, select

from crossdock.records import deliveries, events, outbound
from crossdock.records.documents import Stored
from crossdock.records.events import Event
from crossdock.records.outbound import Outgoing
from crossdock.records.schema import attempts, documents, envelopes, releases, sends
from crossdock.records.schema import outbound as outbound_table

MOST_ENTRIES = 200  # of each kind


class Entry(Struct):
    at: datetime
    text: str
    link: str | None = None  # the id of another record
    bad: bool = False
    by: str | None = None  # whose act it was


def of_delivery(connection: Connection, delivery: str) -> list[Entry]:
    answers = _answers(connection, outbound_table.c.delivery == delivery)
    return _ordered(connection, delivery, None, answers + _attempts(connection, sends.c.delivery == delivery))


def of_outbound(connection: Connection, written: Outgoing) -> list[Entry]:
    happened = (
        events.of(connection, written.delivery, written.id) if written.delivery else events.of(connection, written.id)
    )
    entries = _answers(connection, outbound_table.c.id == written.id)
    entries += _attempts(connection, sends.c.outbound == written.carrier)
    return sorted([*entries, *map(of_event, happened)], key=lambda entry: entry.at)


def of_event(event: Event) -> Entry:
    note = f" ({event.note})" if event.note else ""
    override = f" with an override ({event.override})" if event.override else ""
    text = f"{event.action}{override} by {event.actor}: {event.detail}{note}"
    return Entry(event.at, text, bad=not event.done, by=event.actor)


def of_document(connection: Connection, row: Stored) -> list[Entry]:
    answered_by = select(envelopes.c.answered_by).where(
        envelopes.c.delivery == row.delivery,
        envelopes.c.interchange == row.interchange,
        envelopes.c.group.in_([0, row.group]),
    )
    names = [*filter(None, connection.scalars(answered_by)), outbound.turnaround_id(row.id)]
    carrying = [*connection.scalars(select(releases.c.send).where(releases.c.document == row.id))]
    entries = _answers(connection, outbound_table.c.id.in_(names))
    entries += _attempts(connection, sends.c.id.in_(carrying) | sends.c.outbound.in_(names))
    copies = select(documents.c.received_at, documents.c.id).where(documents.c.duplicate_of == row.id)
    entries += [Entry(at, "a duplicate came", name) for at, name in connection.execute(copies.limit(MOST_ENTRIES))]
    return _ordered(connection, row.delivery, row.id, entries)


def _ordered(connection: Connection, delivery: str, document: str | None, entries: list[Entry]) -> list[Entry]:
    found = deliveries.get(connection, delivery)
    repeats = f", and {found.repeats} more times since" if found.repeats else ""
    received = f"received from {found.partner} by {found.transport}{repeats}"
    entries = [Entry(found.received_at, received, document and delivery), *entries]
    entries += map(of_event, events.of(connection, delivery, document))
    return sorted(entries, key=lambda entry: entry.at)


def _answers(connection: Connection, which: ColumnElement[bool]) -> list[Entry]:
    entries = []
    for answer in outbound.where(connection, which, limit=MOST_ENTRIES):
        name = f"{answer.type} number {answer.interchange_control}"
        place = f"put in the mailbox of {answer.mailbox}" if answer.mailbox else f"written for {answer.partner}"
        entries.append(Entry(answer.created_at, f"{name} {place}", answer.id))
        if answer.collected_at:
            entries.append(Entry(answer.collected_at, f"{name} collected", answer.id))
        if answer.verdict_at:
            verdict = "is overdue for its acknowledgement" if answer.verdict == "overdue" else f"is {answer.verdict}"
            text = f"{name} {verdict}" + (f": {answer.verdict_reason}" if answer.verdict_reason else "")
            entries.append(Entry(answer.verdict_at, text, answer.verdict_in, bad=answer.verdict != "accepted"))
    return entries


def _attempts(connection: Connection, which: ColumnElement[bool]) -> list[Entry]:
    query = select(attempts.c.at, attempts.c.error, sends.c.purpose, sends.c.endpoint).where(which)
    query = query.join_from(sends, attempts, attempts.c.send == sends.c.id).order_by(attempts.c.serial.desc())
    return [
        Entry(row.at, f"{row.purpose} to {row.endpoint}: {row.error or 'delivered'}", bad=bool(row.error))
        for row in connection.execute(query.limit(MOST_ENTRIES))
    ]
