"""The story of a delivery or a document, put together from the rows that tell parts of it.

Each part is read for many documents at once, so a trace takes no more queries than one document does.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from itertools import chain
from typing import Any

from msgspec import Struct, convert
from sqlalchemy import Connection, Select, select

from crossdock.records import outbound, outbound_history, schema, waits_to_send
from crossdock.records.bulk import among
from crossdock.records.documents import Stored
from crossdock.records.events import Event
from crossdock.records.outbound import Outgoing, Verdict
from crossdock.records.outbound_history import Happening
from crossdock.records.schema import attempts, deliveries, documents, envelopes, mdns, now, releases, sends

MOST_ENTRIES = 200  # of each kind


class Entry(Struct):
    at: datetime
    text: str
    link: str | None = None  # the id of another record
    bad: bool = False
    by: str | None = None  # whose act it was


type Query = Select[*tuple[Any, ...]]
type Entries = defaultdict[str, list[Entry]]  # by the id of what they are about

_ANSWERED = (
    select(documents.c.id, envelopes.c.answered_by)
    .join(
        envelopes, (envelopes.c.delivery == documents.c.delivery) & (envelopes.c.interchange == documents.c.interchange)
    )
    .where(among(documents.c.id, "ids"), envelopes.c.group.in_([0, documents.c.group]))
    .order_by(envelopes.c.group)
)
_RELEASED = select(releases.c.document, releases.c.send).where(among(releases.c.document, "ids"))
_RECEIPTS = select(sends.c.delivery, sends.c.id).where(among(sends.c.delivery, "ids"), sends.c.purpose == "receipt")
_CARRYING = select(sends.c.outbound, sends.c.id).where(among(sends.c.outbound, "ids"))
_COPIES = select(*documents.c["duplicate_of", "received_at", "id"]).where(
    among(documents.c.duplicate_of, "ids"), documents.c.duplicate_of.is_not(None)
)
_DELIVERIES = select(deliveries).where(among(deliveries.c.id, "ids"))
_EVENTS = select(schema.events).order_by(schema.events.c.serial)
_OF_DOCUMENTS = _EVENTS.where(among(schema.events.c.document, "ids"))
# Or the database could go through the index of documents, in search of those with none.
_OF_DELIVERIES = _EVENTS.where(among(schema.events.c.delivery, "ids"), schema.events.c.document.concat("").is_(None))
_WRITTEN = select(
    *schema.outbound.c["id", "interchange", "type", "interchange_control", "partner", "created_at"]
).where(among(schema.outbound.c.id, "ids"))
_QUEUED = select(sends.c.id).where(among(sends.c.id, "ids"))
_ATTEMPTS = (
    select(*sends.c["id", "purpose", "endpoint"], *attempts.c["at", "error"])
    .join_from(sends, attempts, attempts.c.send == sends.c.id)
    .where(among(sends.c.id, "ids"))
    .order_by(attempts.c.serial)
)
_MDNS = (
    select(*sends.c["id", "endpoint"], *mdns.c["at", "disposition", "failure", "signer"])
    .join_from(sends, mdns, mdns.c.send == sends.c.id)
    .where(among(sends.c.id, "ids"))
)


def of_delivery(connection: Connection, delivery: str) -> list[Entry]:
    table = schema.outbound
    answers = select(table.c.id).where(table.c.delivery == delivery).order_by(table.c.serial)
    its_sends = (
        select(sends.c.id).where(sends.c.delivery == delivery, sends.c.attempts > 0).order_by(sends.c.serial.desc())
    )
    written = _written(connection, connection.scalars(answers.limit(MOST_ENTRIES)).all())
    tried = _attempts(connection, connection.scalars(its_sends.limit(MOST_ENTRIES)).all())
    return _in_order(
        _arrivals(connection, [delivery], linked=False)[delivery],
        *written.values(),
        _in_order(*tried.values())[-MOST_ENTRIES:],
        _events(connection, _OF_DELIVERIES, [delivery], notes=True)[delivery],
    )


def of_outbound(connection: Connection, written: Outgoing, *, notes: bool = True) -> list[Entry]:
    return of_all_outbound(connection, [written], notes=notes)[written.id]


def of_all_outbound(
    connection: Connection, written: Sequence[Outgoing], *, notes: bool = True
) -> dict[str, list[Entry]]:
    own = _written(connection, [one.id for one in written])
    carrying = _pairs(connection, _CARRYING, {one.carrier for one in written})
    tried = _attempts(connection, _all_of(carrying))
    happened = _events(connection, _OF_DOCUMENTS, [one.id for one in written if one.delivery], notes=notes)
    happened |= _events(connection, _OF_DELIVERIES, [one.id for one in written if not one.delivery], notes=notes)
    waits = _waits(connection, [one.id for one in written if one.state != "sent"])
    return {
        one.id: _in_order(
            own[one.id], *(tried[send] for send in carrying[one.carrier]), happened[one.id], waits[one.id]
        )
        for one in written
    }


def of_document(connection: Connection, row: Stored, *, notes: bool = True) -> list[Entry]:
    return of_documents(connection, [row], notes=notes)[row.id]


def of_documents(connection: Connection, rows: Sequence[Stored], *, notes: bool = True) -> dict[str, list[Entry]]:
    ids, delivered = [row.id for row in rows], {row.delivery for row in rows}
    answers = _pairs(connection, _ANSWERED, ids)
    for name in ids:
        answers[name].append(outbound.turnaround_id(name))
    written = _written(connection, _all_of(answers))
    released, receipts = _pairs(connection, _RELEASED, ids), _pairs(connection, _RECEIPTS, delivered)
    carrying = _pairs(connection, _CARRYING, list(written))
    tried = _attempts(connection, _all_of(released) | _all_of(receipts) | _all_of(carrying))
    arrivals = _arrivals(connection, delivered, linked=True)
    happened = _events(connection, _OF_DOCUMENTS, ids, notes=notes)
    waits = _waits(connection, [row.id for row in rows if row.dispatch in ("pending", "failed")])
    copies: Entries = defaultdict(list)
    for original, at, name in _rows(connection, _COPIES, ids):
        copies[original].append(Entry(at, "a duplicate came", name))

    def story(row: Stored) -> list[Entry]:
        its_sends = [
            *released[row.id],
            *receipts[row.delivery],
            *(send for name in answers[row.id] for send in carrying[name]),
        ]
        return _in_order(
            arrivals[row.delivery],
            *(written[name] for name in answers[row.id]),
            _in_order(*(tried[send] for send in its_sends))[-MOST_ENTRIES:],
            copies[row.id][:MOST_ENTRIES],
            happened[row.id],
            waits[row.id],
        )

    return {row.id: story(row) for row in rows}


def of_event(event: Event, *, notes: bool = True) -> Entry:
    """Without `notes`, what operators wrote for each other is left out."""
    note = f" ({event.note})" if event.note and notes else ""
    override = f" with an override ({event.override})" if event.override else ""
    text = f"{event.action}{override} by {event.actor}: {event.detail}{note}"
    return Entry(event.at, text, bad=not event.done, by=event.actor)


def answers_to(connection: Connection, row: Stored) -> list[str]:
    """The ids of our acknowledgements of its interchange and its group."""
    return _pairs(connection, _ANSWERED, [row.id])[row.id]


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


def _arrivals(connection: Connection, ids: Collection[str], *, linked: bool) -> dict[str, list[Entry]]:
    found = {}
    for row in _rows(connection, _DELIVERIES, ids):
        repeats = f", and {row.repeats} more times since" if row.repeats else ""
        text = f"received from {row.partner} by {row.transport}{repeats}"
        found[row.id] = [Entry(row.received_at, text, row.id if linked else None)]
    return found


def _events(connection: Connection, query: Query, ids: Collection[str], *, notes: bool) -> Entries:
    found: Entries = defaultdict(list)
    for event in convert(_rows(connection, query, ids), list[Event], from_attributes=True):
        found[event.document or event.delivery or ""].append(of_event(event, notes=notes))
    return found


def _waits(connection: Connection, ids: Collection[str]) -> Entries:
    found: Entries = defaultdict(list)
    for name in ids:
        found[name] = [Entry(now(), text, behind) for text, behind in waits_to_send.of(connection, name)]
    return found


def _written(connection: Connection, ids: Collection[str]) -> Entries:
    """Of the outbound documents with these ids, as far as they exist."""
    rows = _rows(connection, _WRITTEN, ids)
    queued = {row.id for row in _rows(connection, _QUEUED, {one.interchange or one.id for one in rows})}
    names = {one.id: f"{one.type} number {one.interchange_control}" for one in rows}
    found: Entries = defaultdict(list)
    for row in rows:
        # One that went straight to a mailbox has no send under its own id.
        place = "written for" if (row.interchange or row.id) in queued else "put in the mailbox for"
        found[row.id].append(Entry(row.created_at, f"{names[row.id]} {place} {row.partner}", row.id))
    for one in outbound_history.of(connection, list(names)):
        is_bad = one.event in (Verdict.REJECTED, Verdict.OVERDUE, Verdict.ACCEPTED_WITH_ERRORS)
        text = f"{names[one.outbound]} {told(one)}"
        found[one.outbound].append(Entry(one.at, text, one.acknowledgement or one.outbound, is_bad))
    return found


def _attempts(connection: Connection, ids: Collection[str]) -> Entries:
    """At these sends, with the MDNs that answered them."""
    found: Entries = defaultdict(list)
    for row in _rows(connection, _ATTEMPTS, ids):
        text = f"{row.purpose} to {row.endpoint}: {row.error or 'delivered'}"
        found[row.id].append(Entry(row.at, text, bad=bool(row.error)))
    for row in _rows(connection, _MDNS, ids):
        text = f"{'signed' if row.signer else 'unsigned'} MDN from {row.endpoint}: {row.failure or row.disposition}"
        found[row.id].append(Entry(row.at, text, bad=bool(row.failure)))
    return found


def _pairs(connection: Connection, query: Query, ids: Collection[str]) -> defaultdict[str, list[str]]:
    """The values of the second column by those of the first, each once."""
    found = defaultdict[str, list[str]](list)
    for name, value in dict.fromkeys(_rows(connection, query, ids)):
        if value:
            found[name].append(value)
    return found


def _all_of(pairs: dict[str, list[str]]) -> set[str]:
    return {value for values in pairs.values() for value in values}


def _rows(connection: Connection, query: Query, ids: Collection[str]) -> Sequence[Stored]:
    return connection.execute(query, {"ids": list(ids)}).all() if ids else []


def _in_order(*parts: Iterable[Entry]) -> list[Entry]:
    return sorted(chain(*parts), key=lambda entry: entry.at)
