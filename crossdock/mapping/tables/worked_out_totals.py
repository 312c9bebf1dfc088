"""A table with no column of totals. Nothing checks the sum, so the rows must leave no doubt of what is to be added."""

import re
from decimal import Decimal
from itertools import accumulate

from crossdock.mapping.fields import MappingError
from crossdock.mapping.tables.paths import Node
from crossdock.mapping.tables.places import MAP_OR_IGNORE, Places
from crossdock.syntax.issues import Fault, quoted
from crossdock.syntax.tables.numbers import has_cents, number_in, value_in
from crossdock.syntax.tables.totals import is_long_label

_NO_CHARGE = re.compile(
    r"(?i)(?:net|gross)(?: amount| charges)?:?|.*\b(?:balance|amount (?:due|payable)|(?:brought|carried) forward)\b.*"
)


def require_all_parts(root: Node, places: Places) -> None:
    if places.keys and not all(any(row[at] for at in places.keys) for row in root.rows):
        raise _error(Fault.FIELD_MISSING, "a row with no invoice number may or may not be this bill's")
    if len(set(map(tuple, root.rows))) < len(root.rows):
        raise _error(Fault.VALUE_REPEATED, "two rows are alike, so one may be a copy of the other")
    if not all(any(row[at] for at in places.money) for row in root.rows):
        raise _error(Fault.FIELD_MISSING, "a row has no amount")
    if len(root.rows) > 1:
        _require_no_sums(root, places)
    for row in root.rows:
        for at in places.unread:
            if (found := number_in(row[at])) and (found.currency or has_cents(row[at])) and not found.is_percentage:
                name = quoted(root.header.names[at])
                raise _error(Fault.FIELD_MISSING, f"the column {name} may hold money too: {MAP_OR_IGNORE}")


def _require_no_sums(root: Node, places: Places) -> None:
    columns = {at: [value_in(row[at]) or Decimal() for row in root.rows] for at in places.amounts}
    for at, values in columns.items():
        name = quoted(root.header.names[at])
        if values[0] and len(set(values)) == 1:
            raise _error(Fault.VALUE_REPEATED, f"{name} is the same in each row, so it may be the total")
        if _has_a_sum(values):
            raise _error(Fault.VALUE_REPEATED, f"{name} in one row is the sum of the others, or of those beside it")
    if len(columns) > 1 and _has_a_sum([sum(row, Decimal()) for row in zip(*columns.values(), strict=True)]):
        raise _error(Fault.VALUE_REPEATED, "the amount in one row is the sum of the others, or of those beside it")
    for cells in map(dict.fromkeys, zip(*root.rows, strict=True)):
        for cell in cells if len(cells) > 1 else ():  # a firm's name, such as Total Freight, is on every row
            if is_long_label(cell) or _NO_CHARGE.fullmatch(cell):
                raise _error(Fault.VALUE_REPEATED, f"the row {quoted(cell)} may be a sum, and no charge of its own")


def _has_a_sum(values: list[Decimal]) -> bool:
    """One that is the sum of all the others, or of all above or below it. Or the first, of some that follow it."""
    if not (values := [*filter(None, values)]):
        return False
    if len(values) > 1 and sum(values, Decimal()) / 2 in values:
        return True
    pairs = (zip([*accumulate(side)][1:], side[2:], strict=False) for side in (values, values[::-1]))
    return any(run == value for side in pairs for run, value in side) or values[0] in [*accumulate(values[1:])][1:]


def _error(fault: Fault, why: str) -> MappingError:
    return MappingError(fault, f"total: the table has no column of totals, and {why}")
