"""The one search of documents, received and sent: by part of a number or by amount, filtered and sorted.

No index serves every mix of filters and order, and neither database can tell how common a fragment is. So a page is
found in up to three steps.

1. Read the next few thousand entries in the order that is asked for. If enough of them match, that is the page.
2. Otherwise look for a condition that few entries meet, and sort only those.
3. Otherwise go through the index by time, which holds every column that a filter tests.
"""

from collections.abc import Sequence
from datetime import date, tzinfo
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, FromClause, Text, and_, cast, func, or_, select, tuple_

from crossdock.errors import CrossdockError
from crossdock.records import documents, schema
from crossdock.records.bulk import among
from crossdock.records.documents import Filter
from crossdock.records.period import Period
from crossdock.records.schema import search_entries as entries
from crossdock.records.search_entries import LARGEST, day_number, microseconds, scaled
from crossdock.records.search_text import Sought, amount_of, without_label

Direction = Literal["received", "sent", "both"]
Sort = Literal["time", "number", "partner", "amount", "invoice_date"]
Order = Literal["descending", "ascending"]
type Condition = ColumnElement[bool]

NONE = "(none)"  # as a partner or a currency: the documents that have none
NEAREST = 4000  # entries that the first step reads
FEW = 25_000  # entries that are quick to fetch from all over the table
SAMPLE = 200

_ORDERS = {
    "time": ("at", "place"),
    "number": ("number", "place"),
    "partner": ("partner", "at", "place"),
    "amount": ("amount", "place"),
    "invoice_date": ("invoice_date", "place"),
}
# These change as a received document is worked on, or are its delivery's, so they are not in its entry.
_STATES = ("status", "cause", "dispatch", "acknowledgement", "delivery")


class Search(Filter, frozen=True, kw_only=True):
    """Here `search` is a part of a number, or an amount. A range takes in both of its ends."""

    direction: Direction = "both"
    test: bool | None = None
    currency: str | None = None
    min_amount: Decimal | None = None
    max_amount: Decimal | None = None
    invoiced_since: date | None = None
    invoiced_until: date | None = None
    sort: Sort = "time"
    order: Order = "descending"  # either way, those that have no such value come last

    @classmethod
    def as_typed(cls, zone: tzinfo, **typed: Any) -> Search:
        """Its times, dates and amounts are given as text."""
        read: dict[str, Any] = Period.of(typed.get("since"), typed.get("until"), zone)._asdict()
        for what, reader, ends in (
            ("amounts", amount_of, ("min_amount", "max_amount")),
            ("invoice dates", _date_of, ("invoiced_since", "invoiced_until")),
        ):
            values: list[Any] = [reader(typed[name]) if typed.get(name) else None for name in ends]
            if None not in values and values[0] > values[1]:
                raise CrossdockError(f"the range of {what} from {values[0]} to {values[1]} ends before it starts")
            read |= zip(ends, values, strict=True)
        return cls(**typed | read)

    @property
    def alone(self) -> Search:
        """With no filter."""
        return Search(search=self.search, sort=self.sort, order=self.order)

    @property
    def is_filtered(self) -> bool:
        return self != self.alone


class _Range(NamedTuple):
    """Of an indexed column's values."""

    least: Any
    most: Any

    def on(self, value: ColumnElement[Any]) -> list[Condition]:
        if self.least == self.most:
            return [value.is_(None) if self.least == NONE else value == self.least]
        lower = [] if self.least is None else [value >= self.least]
        return lower + ([] if self.most is None else [value <= self.most])


def places(
    connection: Connection, search: Search, *, after: int | None = None, limit: int | None = None
) -> Sequence[int]:
    """Of the next entries, past the one whose place is `after`. `found.at_places` gives their documents."""
    # A word such as INV may be part of the number, so it is taken for a label only if no document has it.
    if (number := without_label(search.search or "")) and not _places(
        connection, Search(search=search.search), None, 1
    ):
        search = replace(search, search=number)
    return _places(connection, search, after, limit)


def _places(connection: Connection, search: Search, after: int | None, limit: int | None) -> Sequence[int]:
    finder = _Finder(connection, search, after)
    if limit and len(nearest := finder.among_nearest(limit)) == limit:
        return nearest
    # A type may have no such value, as a 214 has no amount. Those come last, and their index has them in order.
    if limit and search.type and len(blank := finder.among_nearest(limit, blank=True)) == limit:
        return [*finder.among_all(limit, but_blank=True), *blank][:limit]
    return finder.among_all(limit)


class _Finder:
    def __init__(self, connection: Connection, search: Search, after: int | None) -> None:
        self._connection, self._search, self._order = connection, search, _ORDERS[search.sort]
        self._sought = Sought.of(search.search) if search.search else None
        self._descending = search.order == "descending"
        self._ranges = _ranges(search)
        self._states = Filter(**{name: getattr(search, name) for name in _STATES}).conditions()
        self._last = None
        if after:
            self._last = connection.execute(select(*entries.c[self._order]).where(entries.c.place == after)).first()
            if not self._last:
                raise CrossdockError(f"{after} is not the place of any document")

    def among_nearest(self, limit: int, *, blank: bool = False) -> Sequence[int]:
        nearest = self._nearest(NEAREST, blank=blank)
        query = select(nearest.c.place).where(*self._conditions(nearest), *self._in_state(nearest))
        return self._connection.scalars(query.order_by(*self._directed(nearest.c[self._order])).limit(limit)).all()

    def among_all(self, limit: int | None, *, but_blank: bool = False) -> Sequence[int]:
        narrowing, few = self._by_text() or self._by_range(), None
        if self._states and not narrowing and (few := self._few_in_state()) is not None:
            narrowing = [among(entries.c.place, "few")]
        order = self._sorted(entries)
        if not narrowing:
            period = self._ranges.get("at")
            narrowing = period.on(entries.c.at) if period else [entries.c.at > -LARGEST]
            order = self._directed(entries.c[self._order]) if self._search.sort == "time" else order
        query = select(*entries.c[self._order]).where(*narrowing, *self._past_last(), *self._conditions(entries))
        if but_blank:
            query = query.where(_unindexed(entries.c[self._order[0]]).is_not(None))
        query = query.order_by(*order)
        if self._states and few is None:
            # Many may be in this state, so it is tested on the first in order before it is tested on them all.
            first = query.limit(NEAREST).subquery()
            quick = select(first.c.place).where(*self._in_state(first)).order_by(*self._sorted(first))
            if limit and len(found := self._connection.scalars(quick.limit(limit)).all()) == limit:
                return found
            query = query.where(*self._in_state(entries))
        return self._connection.scalars(query.with_only_columns(entries.c.place).limit(limit), {"few": few}).all()

    def _nearest(self, count: int, *, blank: bool = False) -> FromClause:
        """The next entries by the order's index, within the ranges that it serves too. `blank` ones have no value."""
        order, last = self._order, self._last
        first, partner = entries.c[order[0]], self._ranges.get("partner")
        served = {first.name, "partner"} if first.name == "at" and partner and partner.least != NONE else {first.name}
        within = [one for name, ends in self._ranges.items() if name in served for one in ends.on(entries.c[name])]
        if self._search.direction == "received":  # our own numbers may all sort together, ahead of any of these
            within.append(_unindexed(entries.c.place) > 0)
        if last and last[0] is None:
            within += [first.is_(None), self._beyond(entries.c[order[1:]], last[1:])]
        elif blank:
            within.append(first.is_(None))
        else:
            within += [first.is_not(None), *([self._beyond(entries.c[order], last)] if last else ())]
        return select(entries).where(*within).order_by(*self._directed(entries.c[order])).limit(count).subquery()

    def _conditions(self, table: FromClause) -> list[Condition]:
        """The cheapest come first. They are written so that the database cannot choose another index for them."""
        search = self._search
        found = [table.c.type == search.type] if search.type else []
        if search.currency:
            currency, named = table.c.currency, sorted({search.currency, search.currency.upper()})
            found.append(currency.is_(None) if search.currency == NONE else or_(*(currency == one for one in named)))
        found += [condition for name, one in self._ranges.items() for condition in one.on(_unindexed(table.c[name]))]
        found += [] if search.test is None else [table.c.test == search.test]
        if search.direction != "both":
            place = _unindexed(table.c.place)
            found.append(place > 0 if search.direction == "received" else place < 0)
        if self._sought:
            found.append(self._sought.matches(_unindexed(table.c.terms), _unindexed(table.c.amount)))
        return found

    def _in_state(self, table: FromClause) -> list[Condition]:
        if not self._states:
            return []
        # As a value, so that PostgreSQL looks each document up, and does not plan a join.
        serial = schema.documents.c.serial
        meets = select(func.coalesce(and_(*self._states), False)).where(serial == table.c.place)
        return [meets.scalar_subquery().is_(True)]

    def _by_text(self) -> list[Condition]:
        """The trigram index, unless a sample shows that it would give much of the table."""
        if not self._sought:
            return []
        sample = self._nearest(SAMPLE)
        matching = select(func.count()).select_from(sample).where(self._sought.matches(sample.c.terms, sample.c.amount))
        if self._connection.execute(matching).scalar_one() > SAMPLE // 4:
            return []
        return [self._sought.by_index(self._connection.dialect)]

    def _by_range(self) -> list[Condition]:
        for name, one in self._ranges.items():
            conditions = one.on(entries.c[name])
            if not self._connection.execute(select(entries.c[name]).where(*conditions).offset(FEW).limit(1)).first():
                return conditions
        return []

    def _few_in_state(self) -> list[int] | None:
        """They come back as one text, since a driver takes microseconds over each row."""
        search = self._search
        named = {name: getattr(search, name) for name in (*_STATES, "type", "since", "until")}
        which = Filter(partner=None if search.partner == NONE else search.partner, **named)
        serial = documents.listed(self._connection, which, None, FEW + 1, backwards=True).subquery().c.serial
        found = (self._connection.scalar(select(func.aggregate_strings(cast(serial, Text), " "))) or "").split()
        return None if len(found) > FEW else sorted(map(int, found))

    def _past_last(self) -> list[Condition]:
        if not (last := self._last):
            return []
        first, *rest = map(_unindexed, entries.c[self._order])
        if last[0] is None:
            return [first.is_(None), self._beyond(rest, last[1:])]
        return [self._beyond([first, *rest], last) | first.is_(None)]

    def _beyond(self, columns: Any, values: Sequence[Any]) -> Condition:
        here, last = tuple_(*columns), tuple(values)
        return here < last if self._descending else here > last

    def _directed(self, columns: Any) -> list[Any]:
        return [column.desc() if self._descending else column.asc() for column in columns]

    def _sorted(self, table: FromClause) -> list[Any]:
        first, *rest = table.c[self._order]
        first, *rest = self._directed([_unindexed(first), *rest])
        return [first.nulls_last(), *rest]


def _date_of(typed: str) -> date:
    try:
        return date.fromisoformat(typed)
    except ValueError:
        raise CrossdockError(f"{typed[:40]!r} is not a date: write 2026-09-30") from None


def _ranges(search: Search) -> dict[str, _Range]:
    amounts = (None if amount is None else scaled(amount) for amount in (search.min_amount, search.max_amount))
    days = (day_number(str(day)) if day else None for day in (search.invoiced_since, search.invoiced_until))
    since, until = (microseconds(moment) if moment else None for moment in (search.since, search.until))
    found = {
        "amount": _Range(*amounts),
        "partner": _Range(search.partner, search.partner),
        "invoice_date": _Range(*days),
        "at": _Range(since, None if until is None else until - 1),
    }
    return {name: one for name, one in found.items() if one != (None, None)}


def _unindexed(column: ColumnElement[Any]) -> ColumnElement[Any]:
    return column.concat("") if isinstance(column.type, Text) else column + 0
