"""Which rows of an outbox's table are totals. A label is not enough, since a customer may be called Total Wine."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal

from crossdock.errors import CrossdockError
from crossdock.syntax.tables.numbers import number_in
from crossdock.syntax.tables.table import Table
from crossdock.syntax.tables.totals import classify_rows, has_only_numbers, is_label, is_long_label


def totals_in(table: Table, key_columns: Sequence[int]) -> set[int]:
    """By row number. Raises for a row that does not add up, and is not filled in like a document either."""
    rows = dict(zip(table.row_numbers, table.rows, strict=True))
    labelled = {table.row_numbers[at] for at in classify_rows(table, key_columns).totals}
    labelled |= {number for number, row in rows.items() if _has_a_label(row)}
    if not labelled:
        return set()
    others = [row for number, row in rows.items() if number not in labelled and sum(map(bool, row)) > 1]
    always_filled = [at for at in range(len(table.columns)) if others and all(row[at] for row in others)]
    found, whole, above, since_the_last = set(), _Sums(others), _Sums(), _Sums()
    for number, row in rows.items():
        if number in labelled:
            is_plainly_so = any(map(is_label, row))
            not_summed = key_columns if is_plainly_so else ()  # as in 7001,Total,900
            figures = ["" if at in not_summed else cell for at, cell in enumerate(row)]
            has_figures = is_plainly_so or any(map(number_in, filter(None, figures)))
            if has_figures and any(sums.agree_with(figures) for sums in (since_the_last, above, whole)):
                found.add(number)
                since_the_last = _Sums()
                continue
            if key_columns and not is_plainly_so and not any(row[at] for at in key_columns):
                continue  # which is refused for its lack of a key
            if is_plainly_so or not all(row[at] for at in always_filled):
                raise CrossdockError(
                    f"{table.place(number)} looks like a row of totals, but the other rows do not add up to it: "
                    "see whether any are missing, and correct or delete it"
                )
        above.add(row)
        since_the_last.add(row)
    return found


def _has_a_label(row: list[str]) -> bool:
    label, *rest = filter(None, row)
    return is_long_label(label) and has_only_numbers(rest)


class _Sums:
    """Of each column of some rows, under each decimal mark."""

    def __init__(self, rows: Iterable[list[str]] = ()) -> None:
        self._sums = defaultdict[tuple[int, str], Decimal](Decimal)
        self._cells, self._rows = defaultdict[int, set[str]](set), 0
        for row in rows:
            self.add(row)

    def add(self, row: list[str]) -> None:
        self._rows += 1
        for at, cell in enumerate(row):
            if cell:
                self._cells[at].add(cell)
                for mark, value in _readings(cell).items():
                    self._sums[at, mark] += value

    def agree_with(self, row: list[str]) -> bool:
        """Each of its numbers is its column's sum, or a count of the rows or of that column's values."""
        return self._rows > 0 and all(
            any(value in (self._sums[at, mark], self._rows, len(self._cells[at])) for mark, value in readings.items())
            for at, readings in enumerate(map(_readings, row))
            if readings
        )


def _readings(cell: str) -> dict[str, Decimal]:
    found = number_in(cell) if cell else None
    return {mark: Decimal(text) for mark, text in found.readings.items()} if found else {}
