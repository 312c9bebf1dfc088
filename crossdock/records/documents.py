"""Recorded documents, read back."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from operator import attrgetter
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, Row, Select, bindparam, func, literal_column, or_, select

from crossdock.assessment.reports import NO_DATA, Recorded
from crossdock.errors import CrossdockError
from crossdock.lifecycle.states import Status
from crossdock.lifecycle.transitions import AnswerEvent
from crossdock.records.bulk import among
from crossdock.records.database import equalities, paged
from crossdock.records.period import Period
from crossdock.records.schema import contents, deliveries, documents, envelopes, identifiers
from crossdock.records.waiting import HELD
from crossdock.syntax import passwords
from crossdock.syntax.as_json import envelope_of
from crossdock.syntax.envelope import Document, Group
from crossdock.syntax.issues import Issue

ALL = 2**31 - 1  # as a limit
COMMON = 10_000
LONGEST_IDENTIFIER = 200

_ISSUES = Decoder(list[Issue])
_GROUP = Decoder(Group)

IN_ENVELOPE = (
    (envelopes.c.delivery == documents.c.delivery)
    & (envelopes.c.interchange == documents.c.interchange)
    & (envelopes.c.group == documents.c.group)
)
# Spelt out, not bound, so that the database can see that its partial index applies.
_NOT_ACCEPTED = documents.c.status != literal_column("'accepted'")
_PLAIN = tuple(name for name in Recorded.__struct_fields__ if name in documents.c)
REPORTED = (
    select(deliveries.c.filename, envelopes.c.headers, contents.c.issues, contents.c.data, *documents.c[_PLAIN])
    .join_from(documents, contents, contents.c.document == documents.c.id)
    .join(envelopes, IN_ENVELOPE)
    .join(deliveries, deliveries.c.id == documents.c.delivery)
)
_WHOLE = REPORTED.add_columns(contents.c.text, contents.c.bill, *(one for one in documents.c if one.name not in _PLAIN))

_BY_IDS = _WHOLE.where(among(documents.c.id, "ids"))
# No index has this order, so the few that are asked for are found first, and then sorted.
_BY_RECEIPT = (func.coalesce(documents.c.received_at, documents.c.received_at), documents.c.serial)
_PLACES = select(*documents.c["id", "delivery", "revision"]).order_by(*_BY_RECEIPT)
_EXISTING = select(documents.c.id).where(among(documents.c.id, "ids"))
_MARK = documents.update().where(documents.c.id == bindparam("document"))
_STATUSES = select(documents.c.status, func.count()).where(documents.c.delivery == bindparam("of")).group_by("status")

Stored = Row[*tuple[Any, ...]]


class Filter(Struct, frozen=True, kw_only=True):
    """Which documents. Whatever is None does not narrow the choice."""

    search: str | None = None
    partner: str | None = None
    type: str | None = None
    status: str | None = None
    cause: str | None = None
    dispatch: str | None = None
    acknowledgement: str | None = None
    delivery: str | None = None
    since: datetime | None = None
    until: datetime | None = None

    def conditions(self) -> list[ColumnElement[bool]]:
        names = ("partner", "type", "status", "cause", "dispatch", "acknowledgement", "delivery")
        found = equalities(documents, **{name: getattr(self, name) for name in names})
        if self.cause:
            found.append(HELD)
        if self.search:
            found.append(documents.c.id.in_(_found_by(self.search)))
        return found + Period(self.since, self.until).on(documents.c.received_at)


def page(
    connection: Connection, which: Filter, *, after: int | None = None, limit: int, newest_first: bool = False
) -> Sequence[Stored]:
    """The next documents, by the time of their receipt, past the one whose `serial` is given as `after`."""
    return _rows(connection, _WHOLE, _serials(connection, which, after, limit, newest_first))


def brief_page(connection: Connection, which: Filter, *, after: int | None = None, limit: int) -> Sequence[Stored]:
    """The same, newest first and without their contents."""
    return _rows(connection, select(documents), _serials(connection, which, after, limit, True))


def serials(connection: Connection, which: Filter) -> Sequence[int]:
    """Of all that match, newest first."""
    return _serials(connection, which, None, ALL, True)


def _serials(connection: Connection, which: Filter, after: int | None, limit: int, backwards: bool) -> Sequence[int]:
    return connection.scalars(listed(connection, which, after, limit, backwards=backwards)).all()


def listed(connection: Connection, which: Filter, after: int | None, limit: int, *, backwards: bool) -> Select[int]:
    """A query for serials. It steers the database to the narrowest index, which SQLite has no statistics to choose."""
    moment, serial = documents.c.received_at, documents.c.serial
    steered: list[ColumnElement[bool]] = []
    last = connection.execute(select(moment, serial).where(serial == after)).first() if after else None
    if after and not last:
        raise CrossdockError(f"{after} is not the place of any document")
    if which.search and _is_common(connection, which.search):
        steered.append(_found_by(which.search).where(identifiers.c.document == documents.c.id).exists())
        which = replace(which, search=None)
    few = which.search or which.delivery or which.cause
    if which.partner and (few or which.type or which.status or which.dispatch or which.acknowledgement):
        steered.append(documents.c.partner.concat("") == which.partner)
        which = replace(which, partner=None)
    if which.status and which.status != Status.ACCEPTED and not few:
        steered.append(_NOT_ACCEPTED)
    query = select(serial).where(*which.conditions(), *steered)
    order: list[Any] = list(_BY_RECEIPT) if few else [moment, serial]
    return paged(query, order, last, limit, backwards)


def _rows(connection: Connection, query: Select[*tuple[Any, ...]], serials: Sequence[int]) -> list[Stored]:
    rows = connection.execute(query.where(among(documents.c.serial, "serials")), {"serials": serials})
    found = {row.serial: row for row in rows}
    return [found[serial] for serial in serials]


def search_form(value: str) -> str:
    """People leave out leading zeros, and do not mind case."""
    return value.strip()[:LONGEST_IDENTIFIER].casefold().lstrip("0") or "0"


def _found_by(search: str) -> Select[str]:
    return select(identifiers.c.document).where(identifiers.c.value == search_form(search))


def _is_common(connection: Connection, search: str) -> bool:
    """Such as the control number 0001. It is quicker to test the latest documents for it than to sort all its own."""
    return connection.scalar(_found_by(search).offset(COMMON).limit(1)) is not None


def by_ids(connection: Connection, ids: Sequence[str]) -> list[Stored]:
    """Oldest first."""
    return sorted(connection.execute(_BY_IDS, {"ids": ids}), key=attrgetter("serial"))


def with_their_chains(connection: Connection, ids: Sequence[str]) -> list[str]:
    """These, with the bills that they adjust and all the adjustments of those."""
    chains = select(func.coalesce(documents.c.chain, documents.c.id)).where(among(documents.c.id, "ids"))
    roots = set(connection.scalars(chains, {"ids": ids}))
    members = select(documents.c.id).where(among(documents.c.chain, "roots"), documents.c.chain.is_not(None))
    return list({*ids, *roots, *connection.scalars(members, {"roots": list(roots)})})


def existing(connection: Connection, ids: Sequence[str]) -> set[str]:
    return set(connection.scalars(_EXISTING, {"ids": ids}))


def places(connection: Connection, ids: Sequence[str]) -> list[Stored]:
    """The `id`, `delivery` and `revision` of those that exist, oldest first."""
    return list(connection.execute(_PLACES.where(among(documents.c.id, "ids")), {"ids": ids}))


def places_where(connection: Connection, *conditions: ColumnElement[bool]) -> list[Stored]:
    return list(connection.execute(_PLACES.where(*conditions)))


def revisions(connection: Connection, which: Filter, limit: int) -> list[tuple[int, int]]:
    """The `serial` and `revision` of the oldest that match."""
    query = select(documents.c.serial, documents.c.revision).where(*which.conditions())
    return [(serial, revision) for serial, revision in connection.execute(query.order_by(*_BY_RECEIPT).limit(limit))]


def later_namesakes(connection: Connection, rows: Sequence[Stored]) -> dict[str, str]:
    """By document: one from a later delivery of its partner that has its type and number, and is held or released."""
    found = documents.c.id.in_(select(identifiers.c.document).where(among(identifiers.c.value, "numbers")))
    query = select(*documents.c["id", "serial", "delivery", "partner", "type", "test", "number"]).where(
        found, or_(documents.c.has_claims, documents.c.status == Status.REVIEW)
    )
    numbered = [row for row in rows if row.number]

    def name_of(row: Stored) -> tuple[object, ...]:
        return row.partner, row.type, row.test, search_form(row.number or "")

    others = connection.execute(query.order_by("serial"), {"numbers": [search_form(row.number) for row in numbered]})
    latest = {name_of(other): other for other in others}
    pairs = ((row, latest.get(name_of(row))) for row in numbered)
    return {
        row.id: other.id
        for row, other in pairs
        if other and other.serial > row.serial and other.delivery != row.delivery
    }


def ids_by_serial(connection: Connection, serials: Sequence[int]) -> dict[int, str]:
    query = select(documents.c.serial, documents.c.id).where(among(documents.c.serial, "serials")).order_by("serial")
    return dict(connection.execute(query, {"serials": serials}).all())


def numbers(connection: Connection, ids: Sequence[str]) -> dict[str, str | None]:
    query = select(documents.c.id, documents.c.number).where(among(documents.c.id, "ids"))
    return dict(connection.execute(query, {"ids": ids}).all())


def numbers_of_rivals(connection: Connection, rows: Iterable[Stored]) -> dict[str, str | None]:
    return numbers(connection, [name for row in rows if (name := row.related_to or row.adjusts)])


def mark(connection: Connection, name: str, event: AnswerEvent) -> None:
    connection.execute(_MARK, {"document": name, **event.value})


def count_by_status(connection: Connection, delivery: str) -> dict[str, int]:
    return dict(connection.execute(_STATUSES, {"of": delivery}).all())


@lru_cache(maxsize=256)
def group_from(headers: bytes) -> Group:
    return passwords.in_group(_GROUP.decode(headers))


def issues_of(stored: bytes | None) -> list[Issue]:
    return _ISSUES.decode(stored) if stored else []


def document_of(row: Stored) -> Document:
    """The document as the reader gave it."""
    own = [issue for issue in issues_of(row.issues) if issue.level == "document"]
    return Document(group_from(row.headers), row.type, row.control, row.version, row.text.decode(), own)


def report_of(row: Stored) -> Recorded:
    """Of a row that begins with the columns of `REPORTED`."""
    file, headers, issues, data, *plain = row
    return Recorded(
        file=file,
        envelope=_envelope_from(headers),
        issues=issues_of(issues),
        data=Raw(data) if data else NO_DATA,
        **dict(zip(_PLAIN, plain, strict=False)),
    )


@lru_cache(maxsize=256)
def _envelope_from(headers: bytes) -> dict[str, Any]:
    return envelope_of(group_from(headers))
