"""What a bill in a table may leave unsaid: its currency, and whether a total is that of the bill or of a row."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from crossdock.mapping.arithmetic.entries import money
from crossdock.mapping.fields import Data, MappingError
from crossdock.mapping.invoice import sum_of_parts
from crossdock.mapping.tables.paths import Header, Node
from crossdock.syntax.issues import Fault, quoted
from crossdock.syntax.tables.layout import Layout
from crossdock.syntax.tables.numbers import CURRENCY_IN_NAME, SIGNS, number_in, value_in
from crossdock.syntax.tables.table import column_key

_CENTS = re.compile(r"\d[.,]\d\d(?![\d.,])")


class _Places(NamedTuple):
    keys: list[int]
    totals: list[int]
    amounts: list[int]
    money: list[int]  # those, and prices
    unread: list[int]
    currencies: frozenset[str]  # in the names of columns, as in `Total (EUR)`


class TableBills:
    def __init__(self, layout: Layout, ignored: Iterable[str]) -> None:
        self._layout, self._known = layout, layout.columns | set(map(column_key, ignored))
        self._places_for = lru_cache(maxsize=64)(self._places)

    def settle(self, root: Node, bill: Data, currency: str | None) -> None:
        places = self._places_for(root.header)
        cells = (row[at] for row in root.rows for at in places.money)
        signs = {found.currency for cell in cells if cell.strip("0123456789.,-") and (found := number_in(cell))}
        if signs := (signs | places.currencies) - {""}:
            bill["currency"] = _currency(signs, bill["currency"], currency)
        if not places.totals:
            _require_all_parts(root, places)
            if (total := sum_of_parts(bill)) is not None:
                bill["total"] = money(total)
        elif len(root.rows) > 1:
            _require_one_meaning(root, places, bill)
        if not (bill["total"] or bill.get("grossTotal")):
            raise MappingError(Fault.FIELD_MISSING, "total is required, and none of the bill's rows has one")

    def _places(self, header: Header) -> _Places:
        def among(keys: Iterable[str]) -> list[int]:
            return [header.places[key] for key in keys if key in header.places]

        layout = self._layout
        prices = (key for key in layout.numbers if "price" in key)
        money = among({*layout.totals, *layout.amounts, *prices})
        named = (found[1] for at in money if (found := CURRENCY_IN_NAME.search(header.names[at])))
        return _Places(
            keys=among(key for keys in layout.group_by for key in keys),
            totals=among(layout.totals),
            amounts=among(layout.amounts),
            money=money,
            unread=among(key for key in header.keys if key not in self._known),
            currencies=frozenset(sign if sign in SIGNS else sign.upper() for sign in named),
        )


def _currency(signs: set[str], stated: str | None, partners: str | None) -> str | None:
    """A sign such as $ stands for several, so it only has to agree with the one that is stated."""
    possible = set.intersection(*(set(SIGNS.get(sign, [sign])) for sign in signs))
    shown = " and ".join(sorted(signs))
    if not possible:
        raise MappingError(Fault.VALUE_MISMATCH, f"currency: the bill's amounts are in {shown}")
    if not stated and len(possible) == 1:
        return possible.pop()
    if (meant := stated or partners) and meant.upper() not in possible:
        whose = "its currency" if stated else "the partner's `currency`"
        raise MappingError(Fault.VALUE_MISMATCH, f"currency: the bill's amounts are in {shown}, but {whose} is {meant}")
    return stated


def _require_all_parts(root: Node, places: _Places) -> None:
    """With no total to check them by, the rows must leave no doubt of what is to be added up."""
    lead = "total: the table has no column of totals, and "
    if places.keys and not all(any(row[at] for at in places.keys) for row in root.rows):
        raise MappingError(Fault.FIELD_MISSING, lead + "a row with no invoice number may or may not be this bill's")
    if len(set(map(tuple, root.rows))) < len(root.rows):
        raise MappingError(Fault.VALUE_REPEATED, lead + "two rows are alike, so one may be a copy of the other")
    if not all(any(row[at] for at in places.money) for row in root.rows):
        raise MappingError(Fault.FIELD_MISSING, lead + "a row has no amount")
    for at in places.amounts if len(root.rows) > 1 else ():
        values, name = [value_in(row[at]) or Decimal() for row in root.rows], quoted(root.header.names[at])
        if values[0] and len(set(values)) == 1:
            raise MappingError(Fault.VALUE_REPEATED, f"{lead}{name} is the same in each row, so it may be the total")
        if (whole := sum(values, Decimal())) and whole / 2 in (values[0], values[-1]) and all(values):
            raise MappingError(Fault.VALUE_REPEATED, f"{lead}{name} in one row is the sum of the others")
    for row in root.rows:
        for at in places.unread:
            if (found := number_in(row[at])) and (found.currency or _CENTS.search(row[at])) and not found.is_percentage:
                name = quoted(root.header.names[at])
                advice = "map it, or list it under `table.ignore` in the spec"
                raise MappingError(Fault.FIELD_MISSING, f"{lead}the column {name} may hold money too: {advice}")


def _require_one_meaning(root: Node, places: _Places, bill: Data) -> None:
    """The same total on several rows is the bill's only if other amounts can show it."""
    count = sum(any(row[at] for at in places.totals) for row in root.rows)
    parts = (item for name in ("lines", "charges") for item in bill.get(name) or ())
    has_parts = any(item.get("amount") or item.get("unitPrice") or item.get("charges") for item in parts)
    if count > 1 and not has_parts and Decimal(bill["total"] or 0):
        raise MappingError(
            Fault.VALUE_MISMATCH,
            f"total: {bill['total']} stands on {count} rows, and no column of amounts shows whether it is owed "
            "once or for each",
        )
