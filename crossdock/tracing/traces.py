"""The one query behind `crossdock trace`, its API call and its page."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.json import decode
from sqlalchemy import Connection

from crossdock.bills.numbers import comparable
from crossdock.errors import CrossdockError
from crossdock.mapping.fields import Data
from crossdock.mapping.spec import Spec
from crossdock.records import documents, expectations, ties, timeline
from crossdock.records.outbound import Outgoing
from crossdock.records.schema import now
from crossdock.records.timeline import Entry
from crossdock.site import Settings
from crossdock.site.read_back import mapped_again, spec_of_sent
from crossdock.ties import CARRIED_ORDER, ORDER, subject_of
from crossdock.tracing.links import KINDS, Key, Walk, walks

MOST_DOCUMENTS = 500


class TracedNumber(Struct, frozen=True):
    partner: str | None
    kind: Literal["order", "load", "invoice"]
    number: str


class Traced(Struct, kw_only=True):
    """A document in a trace."""

    id: str
    direction: Literal["received", "sent"]
    type: str
    at: datetime  # when it was received, or written
    partner: str | None
    test: bool
    title: str | None
    number: str | None
    kind: str | None
    says: list[str]  # such as a 990's answer, a 214's statuses or a bill's total
    status: str  # of one that was sent, its state
    note: str | None
    dispatch: str | None
    acknowledgement: str | None  # the state of ours, or the partner's verdict
    timeline: list[Entry]


class Trace(Struct, kw_only=True):
    of: TracedNumber
    test: bool
    followed: list[TracedNumber]
    not_followed: list[TracedNumber]  # which other orders or loads have too
    earlier_left_out: bool
    documents: list[Traced]  # oldest first


def find(connection: Connection, settings: Settings, number: str, partner: str | None = None) -> list[Trace]:
    """A trace for each order, load or invoice that has this number. A document's id stands for its own number."""
    if walk := _walk_from_document(connection, settings, number.strip()):
        return [_trace(connection, settings, walk)]
    starts = _starts(connection, number, partner)
    return [_trace(connection, settings, walk) for walk in walks(connection, settings.config, starts)]


def exists(connection: Connection, number: str, partner: str | None = None) -> bool:
    return bool(_starts(connection, number, partner))


def _starts(connection: Connection, number: str, partner: str | None) -> list[tuple[Key, bool]]:
    wanted = comparable(number) or ""
    scopes = (one for one in ties.scopes_of(connection, wanted) if partner in (None, one.partner))
    return [(Key(one.partner, one.kind, wanted), one.test) for one in scopes]


def _walk_from_document(connection: Connection, settings: Settings, name: str) -> Walk | None:
    """By its subject. One that has none, such as a remittance, starts from all that it names of one kind."""
    rows = ties.rows_of(connection, name)
    if not rows:
        return None
    subject = ties.subject_of_document(connection, name)
    lowest = max((row.kind for row in rows), key=KINDS.index)
    chosen = [row for row in rows if subject_of(row.kind, row.number) == subject]
    chosen = chosen or [row for row in rows if row.kind == lowest]
    start = [Key(row.partner, row.kind, row.number) for row in chosen[:MOST_DOCUMENTS]]
    return Walk(connection, settings.config, start, test=rows[0].test).run()


def _trace(connection: Connection, settings: Settings, walk: Walk) -> Trace:
    latest = sorted(walk.documents.values(), key=lambda one: (one.at, one.direction, one.serial))[-MOST_DOCUMENTS:]
    received = [one.id for one in latest if one.direction == "received"]
    sent = [one.id for one in latest if one.direction == "sent"]
    found = [*_received(connection, settings, received), *_sent(connection, settings, sent)]
    _add_overdue(connection, settings, found, {one.subject for one in latest if one.subject})
    numbers = {key: _number(key, text) for key, text in walk.followed.items()}
    return Trace(
        of=numbers.pop(walk.start[0]),
        test=walk.test,
        followed=[number for key, number in numbers.items() if key not in walk.not_followed],
        not_followed=[number for key, number in numbers.items() if key in walk.not_followed],
        earlier_left_out=len(walk.documents) > len(latest),
        documents=sorted(found, key=lambda one: one.at),
    )


def _add_overdue(connection: Connection, settings: Settings, found: list[Traced], subjects: set[str]) -> None:
    by_id = {one.id: one for one in found}
    for partner in {one.partner for one in found if one.partner in settings.config.partners and one.partner}:
        since = min(one.at for one in found)
        for expected in settings.config.partners[partner].expects:
            for missed in expectations.overdue(connection, partner, expected, since, now(), subjects):
                if document := by_id.get(missed.id):
                    text = f"{'its' if expected.sent else 'our'} {expected.answer} was due, and is overdue"
                    late = Entry(missed.at + expected.within, text, bad=True)
                    document.timeline = sorted([*document.timeline, late], key=lambda entry: entry.at)


def _number(key: Key, text: str) -> TracedNumber:
    return TracedNumber(key.partner or None, ORDER if key.kind == CARRIED_ORDER else key.kind, text)


def _received(connection: Connection, settings: Settings, ids: list[str]) -> Iterator[Traced]:
    """With the adjustments that were linked to these bills by what they look like, and not by a number."""
    rows = documents.by_ids(connection, documents.with_their_chains(connection, ids))
    timelines = timeline.of_documents(connection, rows)
    for row in rows:
        spec = _spec(settings, row.spec)
        amount = [f"{row.total} {row.currency or ''}".strip()] if row.total else []
        yield Traced(
            id=row.id,
            direction="received",
            type=row.type,
            at=row.received_at,
            partner=row.partner,
            test=row.test,
            title=spec.file.title or None if spec else None,
            number=row.number,
            kind=row.kind,
            says=amount + (spec.says(decode(row.data)) if spec and spec.file.ties.shows and row.data else []),
            status=row.status,
            note=row.note,
            dispatch=row.dispatch,
            acknowledgement=row.acknowledgement,
            timeline=timelines[row.id],
        )


def _sent(connection: Connection, settings: Settings, ids: list[str]) -> Iterator[Traced]:
    rows = ties.sent_by_ids(connection, ids)
    timelines = timeline.of_all_outbound(connection, rows)
    for written in rows:
        spec = spec_of_sent(settings.config, settings.specs, written)
        yield Traced(
            id=written.id,
            direction="sent",
            type=written.type,
            at=written.created_at,
            partner=written.partner,
            test=written.test,
            title=spec.file.title or None if spec else None,
            number=written.number,
            kind=written.kind,
            says=_said_by(written, spec) if spec else [],
            status=written.state,
            note=written.verdict_reason,
            dispatch=None,
            acknowledgement=written.verdict,
            timeline=timelines[written.id],
        )


def _said_by(written: Outgoing, spec: Spec) -> list[str]:
    if not (spec.file.ties.shows or spec.has_total) or not (mapped := mapped_again(spec, written.data)):
        return []
    amount = [f"{mapped.total} {mapped.currency or ''}".strip()] if mapped.total else []
    return amount + (spec.says(decode(mapped.data, type=Data)) if mapped.data else [])


def _spec(settings: Settings, name: str | None) -> Spec | None:
    with suppress(CrossdockError):  # a broken spec is reported where it is used
        return settings.specs.get(name or "")
    return None
