"""Rows of a CSV file whose money may stand in the wrong column, though they are no longer than the header."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from crossdock.syntax.issues import quoted
from crossdock.syntax.tables.layout import Layout
from crossdock.syntax.tables.numbers import has_cents, number_in, value_in
from crossdock.syntax.tables.table import Table, column_key

_FOR_WORDS = re.compile("note|comment|remark|description|memo")
_THOUSANDS = re.compile(r"\d{3}\.\d\d\D*")  # what follows the comma in 1,245.00


def shifted_rows(table: Table, layout: Layout) -> Iterator[tuple[int, str]]:
    """A row that has both a total and an amount is left to the bill's arithmetic."""
    if not table.separator:
        return
    totals, amounts, columns = table.all_of(layout.totals), table.all_of(layout.amounts), _Columns(table, layout)
    for at, row in enumerate(table.rows):
        if any([row[column] for column in totals]) and any([row[column] for column in amounts]):  # noqa: C419
            continue
        place, missing = table.row_numbers[at], table.missing_cells.get(table.row_numbers[at], 0)
        for column in columns.money:
            if not row[column]:
                continue
            if table.separator == "," and columns.may_be_split(row, column):
                name, both = quoted(table.columns[column]), quoted(",".join(row[column : column + 2]))
                yield at, f"row {place} has {both} at the column {name}, which may be one number that lacks its quotes"
            elif missing and columns.may_have_moved(row, column, missing):
                name, cell = quoted(table.columns[column]), quoted(row[column])
                yield at, f"row {place} has fewer cells than the header, so {cell} may not belong under {name}"


class _Columns:
    def __init__(self, table: Table, layout: Layout) -> None:
        self._table, self._numbers = table, set(table.all_of(layout.numbers))
        self.money = table.all_of(layout.money)
        self._holds_words, self._shows_both = cache(self._has_words), cache(self._has_both)

    def may_be_split(self, row: list[str], at: int) -> bool:
        """As `1,245.00` under `Total,Notes`, from a writer that leaves off empty cells at the end."""
        if at + 1 == len(row) or not row[at + 1][:1].isdigit():
            return False
        left, right = row[at : at + 2]
        if self._holds_words(at + 1):  # a comma further to the left pushes the money there too
            return bool(number_in(f"{left},{right}") or (number_in(right) and has_cents(right)))
        if not _looks_split(left, right):
            return False
        is_smaller_part = at + 1 in self.money and abs(value_in(left) or Decimal()) >= (value_in(right) or 0)
        return not is_smaller_part and not self._shows_both(at)

    def may_have_moved(self, row: list[str], at: int, missing: int) -> bool:
        """If the missing cells are not the last, the cell belongs further right, and the money stands to its left."""
        later = [one for one in range(at + 1, min(at + 1 + missing, len(row))) if not self._holds_words(one)]
        earlier = [cell for cell in row[max(at - missing, 0) : at] if cell and number_in(cell)]
        if not later:
            return False
        if any(map(has_cents, earlier)):
            return True
        is_bare = row[at].isdigit()
        return is_bare and bool(earlier or self._numbers.intersection(later))

    def _has_words(self, at: int) -> bool:
        if at in self._numbers:
            return False
        filled = [row[at] for row in self._table.rows if row[at]]
        is_named_so = _FOR_WORDS.search(column_key(self._table.columns[at]))
        return bool(is_named_so) or 2 * sum(not number_in(cell) for cell in filled) >= max(len(filled), 1)

    def _has_both(self, at: int) -> bool:
        """Whether other rows show that this column has whole numbers, and that the next has decimals."""
        pairs = [row[at : at + 2] for row in self._table.rows if not _looks_split(row[at], row[at + 1])]
        return any(left and "." not in left for left, _ in pairs) and any("." in right for _, right in pairs)


def _looks_split(left: str, right: str) -> bool:
    return bool(_THOUSANDS.fullmatch(right) and number_in(f"{left},{right}"))
