"""The story of a delivery or a document, put together from the rows that tell parts of it."""

from datetime import datetime

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, select

from crossdock.records import deliveries, events, outbound, outbound_history
from crossdock.records.documents import Stored
from crossdock.records.events import Event
from crossdock.records.outbound import Outgoing, Verdict
from crossdock.records.outbound_history import Happening
from crossdock.records.schema import attempts, documents, envelopes, mdns, releases, sends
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


def of_outbound(connection: Connection, written: Outgoing, *, notes: bool = True) -> list[Entry]:
    happened = (
        events.of(connection, written.delivery, written.id) if written.delivery else events.of(connection, written.id)
    )
    entries = _answers(connection, outbound_table.c.id == written.id)
    entries += _attempts(connection, sends.c.outbound == written.carrier, most=None)
    return sorted([*entries, *(of_event(one, notes=notes) for one in happened)], key=lambda entry: entry.at)


def of_event(event: Event, *, notes: bool = True) -> Entry:
    """Without `notes`, what operators wrote for each other is left out."""
    note = f" ({event.note})" if event.note and notes else ""
    override = f" with an override ({event.override})" if event.override else ""
    text = f"{event.action}{override} by {event.actor}: {event.detail}{note}"
    return Entry(event.at, text, bad=not event.done, by=event.actor)


def answers_to(connection: Connection, row: Stored) -> list[str]:
    """The ids of our acknowledgements of its interchange and its group."""
    answered_by = select(envelopes.c.answered_by).where(
        envelopes.c.delivery == row.delivery,
        envelopes.c.interchange == row.interchange,
        envelopes.c.group.in_([0, row.group]),
    )
    return list(dict.fromkeys(filter(None, connection.scalars(answered_by.order_by(envelopes.c.group)))))


def of_document(connection: Connection, row: Stored, *, notes: bool = True) -> list[Entry]:
    names = [*answers_to(connection, row), outbound.turnaround_id(row.id)]
    carrying = [*connection.scalars(select(releases.c.send).where(releases.c.document == row.id))]
    entries = _answers(connection, outbound_table.c.id.in_(names))
    entries += _attempts(connection, sends.c.id.in_(carrying) | sends.c.outbound.in_(names))
    entries += _attempts(connection, (sends.c.delivery == row.delivery) & (sends.c.purpose == "receipt"))
    copies = select(documents.c.received_at, documents.c.id).where(documents.c.duplicate_of == row.id)
    entries += [Entry(at, "a duplicate came", name) for at, name in connection.execute(copies.limit(MOST_ENTRIES))]
    return _ordered(connection, row.delivery, row.id, entries, notes)


def _ordered(
    connection: Connection, delivery: str, document: str | None, entries: list[Entry], notes: bool = True
) -> list[Entry]:
    found = deliveries.get(connection, delivery)
    repeats = f", and {found.repeats} more times since" if found.repeats else ""
    received = f"received from {found.partner} by {found.transport}{repeats}"
    entries = [Entry(found.received_at, received, document and delivery), *entries]
    entries += (of_event(one, notes=notes) for one in events.of(connection, delivery, document))
    return sorted(entries, key=lambda entry: entry.at)


def _answers(connection: Connection, which: ColumnElement[bool]) -> list[Entry]:
    answers = outbound.where(connection, which, limit=MOST_ENTRIES)
    queued = set(connection.scalars(select(sends.c.id).where(sends.c.id.in_({one.carrier for one in answers}))))
    names, entries = {one.id: f"{one.type} number {one.interchange_control}" for one in answers}, []
    for answer in answers:
        # One that went straight to a mailbox has no send under its own id.
        place = "written for" if answer.carrier in queued else "put in the mailbox for"
        entries.append(Entry(answer.created_at, f"{names[answer.id]} {place} {answer.partner}", answer.id))
    for one in outbound_history.of(connection, list(names)):
        is_bad = one.event in (Verdict.REJECTED, Verdict.OVERDUE, Verdict.ACCEPTED_WITH_ERRORS)
        entries.append(Entry(one.at, f"{names[one.outbound]} {told(one)}", one.acknowledgement or one.outbound, is_bad))
    return entries


def told(one: Happening) -> str:
    """As the rest of a sentence about the document."""
    detail = one.detail or ""
    match one.event:
        case outbound_history.IN_MAILBOX:
            return f"put in the mailbox of {detail}"
        case outbound_history.COLLECTED:
            return "collected"
        case outbound_history.REPEATED:
            return f"is named in a duplicate acknowledgement, as {detail.replace('_', ' ')}"
        case Verdict.OVERDUE:
            return "is overdue for its acknowledgement"
    said = one.event.replace("_", " ")
    detail = detail.removeprefix(said).lstrip("; ")
    return f"is {said}: {detail}" if detail else f"is {said}"


def _attempts(connection: Connection, which: ColumnElement[bool], most: int | None = MOST_ENTRIES) -> list[Entry]:
    """With the MDNs that answered them."""
    query = select(attempts.c.at, attempts.c.error, sends.c.purpose, sends.c.endpoint).where(which)
    query = query.join_from(sends, attempts, attempts.c.send == sends.c.id).order_by(attempts.c.serial.desc())
    entries = [
        Entry(row.at, f"{row.purpose} to {row.endpoint}: {row.error or 'delivered'}", bad=bool(row.error))
        for row in connection.execute(query.limit(most))
    ]
    answers = select(mdns.c.at, mdns.c.disposition, mdns.c.failure, mdns.c.signer, sends.c.endpoint).where(which)
    answers = answers.join_from(sends, mdns, mdns.c.send == sends.c.id).order_by(mdns.c.at.desc())
    for row in connection.execute(answers.limit(most)):
        text = f"{'signed' if row.signer else 'unsigned'} MDN from {row.endpoint}: {row.failure or row.disposition}"
        entries.append(Entry(row.at, text, bad=bool(row.failure)))
    return entries
