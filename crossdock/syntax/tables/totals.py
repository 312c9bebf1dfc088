"""Which rows of a table are entries, which sum up the others, and which are only words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from crossdock.syntax.tables.currencies import CURRENCY
from crossdock.syntax.tables.grid import is_note
from crossdock.syntax.tables.numbers import number_in
from crossdock.syntax.tables.table import Table

_WORD = r"(?:grand |sub[- ]?|invoice |report )?totals?|sum|summe|gesamt(?:summe|betrag)?|zwischensumme|totaal|totale"
_LABEL = re.compile(rf"(?:{_WORD})(?: due| amount)? ?:?", re.IGNORECASE)
_LONGER_LABEL = re.compile(rf"(?:{_WORD})[ :(].*|.* (?:{_WORD}):?", re.IGNORECASE)
_CURRENCY = re.compile(CURRENCY)


class RowKinds(NamedTuple):
    """Rows are given by their places in the table's list."""

    entries: list[int]
    totals: list[int]
    notes: list[int]


def classify_rows(table: Table, key_columns: Sequence[int] = (), needed: Sequence[int] = ()) -> RowKinds:
    """The rows of one document share their `key_columns`. An entry that stands by itself fills those `needed`."""
    found, seen = RowKinds([], [], []), set[tuple[str, ...]]()
    for at, row in enumerate(table.rows):
        key = tuple([row[column].casefold() for column in key_columns])
        is_keyless = bool(key) and not any(key)
        is_whole = bool(needed) and all([row[column] for column in needed])  # noqa: C419  (a list is quicker)
        if not is_whole and len(row) > 1 and is_note(row, _stands_apart(table, at, found.totals)):
            found.notes.append(at)
        elif (
            (key and is_long_label(key[0]))
            or (not is_whole and is_totals_row(row))
            or (is_keyless and has_only_numbers(row))
            or (key and (is_keyless or key in seen) and any(map(is_label, row)))
        ):
            found.totals.append(at)
        else:
            found.entries.append(at)
            seen.add(key)
    return found


def _stands_apart(table: Table, at: int, totals: list[int]) -> bool:
    return at > 0 and (table.row_numbers[at] - table.row_numbers[at - 1] > 1 or totals[-1:] == [at - 1])


def is_label(cell: str) -> bool:
    return _LABEL.fullmatch(cell) is not None


def is_long_label(cell: str) -> bool:
    """Also such as `Total for January` and `INV-1 Total`."""
    return is_label(cell) or (" " in cell and _LONGER_LABEL.fullmatch(cell) is not None)


def is_totals_row(row: list[str]) -> bool:
    """It begins with a word such as Total, and has only numbers after that."""
    label, *rest = filter(None, row)
    if is_label(label):
        return has_only_numbers(rest)
    return is_long_label(label) and not all(row) and has_only_numbers(rest)


def has_only_numbers(cells: list[str]) -> bool:
    return all(not cell or cell[0] in "#=" or number_in(cell) or _CURRENCY.fullmatch(cell) for cell in cells)
