"""Which rows of a table make one document."""

from bisect import bisect
from decimal import Decimal
from typing import NamedTuple

from crossdock.syntax.tables.layout import Layout
from crossdock.syntax.tables.numbers import value_in
from crossdock.syntax.tables.table import Table
from crossdock.syntax.tables.totals import classify_rows


class Grouped(NamedTuple):
    """Rows are given by their places in the table's list."""

    documents: list[list[int]]
    totals: list[int]
    notes: list[int]


def grouped(table: Table, layout: Layout) -> Grouped:
    """The rows of a document need not be adjacent. One with no key and no total goes on from the row above it."""
    key_columns = [table.first_of(names) or 0 for names in layout.group_by]
    needed = [table.first_of(names) or 0 for names in layout.needs]
    total = table.first_of(layout.totals)
    kinds = classify_rows(table, key_columns, needed)
    found = Grouped([], kinds.totals, kinds.notes)
    by_key: dict[tuple[str, ...], list[int]] = {}
    above: list[int] = []
    for at in kinds.entries:
        row = table.rows[at]
        key = tuple([row[column].casefold() for column in key_columns])
        goes_on = bool(key and above) and not any(key) and (total is None or not row[total])
        if goes_on and bisect(kinds.totals, above[-1]) == bisect(kinds.totals, at):  # with no totals row between
            above.append(at)
        elif key in by_key:
            (above := by_key[key]).append(at)
        else:
            found.documents.append(above := [at])
            if any(key):
                by_key[key] = above
    if total is None:
        return found
    bills = _Bills(table, total, table.first_of(layout.split_by), table.all_of(layout.amounts))
    return found._replace(documents=[one for rows in found.documents for one in bills.among(rows)])


class _Bills(NamedTuple):
    """Rows under one number are several bills if each shipment has a total of its own, or a whole bill is repeated."""

    table: Table
    total: int
    shipment: int | None
    amounts: list[int]

    def among(self, rows: list[int]) -> list[list[int]]:
        if len(rows) == 1:
            return [rows]
        parts = self._by_shipment(rows)
        totals = list(map(self._stated, parts))
        is_split = None not in totals and (len(set(totals)) > 1 or totals == list(map(self._sum, parts)))
        return [bill for part in (parts if is_split else [rows]) for bill in self._copies(part)]

    def _by_shipment(self, rows: list[int]) -> list[list[int]]:
        parts: dict[str, list[int]] = {}
        shipment = ""
        for at in rows:
            if self.shipment is not None:
                shipment = self.table.rows[at][self.shipment].casefold() or shipment
            parts.setdefault(shipment, []).append(at)
        return list(parts.values())

    def _copies(self, rows: list[int]) -> list[list[int]]:
        first = self.table.rows[rows[0]]
        is_repeated = all(self.table.rows[at] == first for at in rows) and first[self.total]
        if is_repeated and self._sum(rows[:1]) in (None, self._stated(rows)):
            return [[at] for at in rows]
        return [rows]

    def _stated(self, rows: list[int]) -> Decimal | None:
        return value_in(next(filter(None, (self.table.rows[at][self.total] for at in rows)), ""))

    def _sum(self, rows: list[int]) -> Decimal | None:
        values = [value_in(self.table.rows[at][column]) for at in rows for column in self.amounts]
        return sum(filter(None, values), Decimal()) if any(values) else None
