"""A table's totals rows are its control totals. One that disagrees shows a row that is lost, added or misread."""

from bisect import bisect
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import accumulate

from crossdock.syntax.issues import Fault, Issue, quoted
from crossdock.syntax.tables.grouping import Grouped
from crossdock.syntax.tables.layout import Layout
from crossdock.syntax.tables.numbers import value_in
from crossdock.syntax.tables.table import Table

_HALF_A_CENT = Decimal("0.005")


def disagreements(table: Table, layout: Layout, rows: Grouped) -> Iterator[Issue]:
    """A row may sum up the table, all above it, what follows the one before it, or the bill above it."""
    totals = table.all_of(layout.totals)
    starts = {at: document[0] for document in rows.documents for at in document} if rows.totals else {}
    for column in sorted({*totals, *table.all_of(layout.amounts)}) if rows.totals else ():
        cells = [row[column] if at in starts else "" for at, row in enumerate(table.rows)]
        values = [value_in(cell) if cell else Decimal() for cell in cells]
        if None in values:  # its bill is held for that
            continue
        running = [_running(values)]
        if column in totals:
            once = {next((at for at in document if cells[at]), None) for document in rows.documents}
            running.append(_running(value if at in once else None for at, value in enumerate(values)))
        slack = _HALF_A_CENT * (1 + sum(value != round(value, 2) for value in values if value and abs(value) < 10**20))
        for at in rows.totals:
            earlier = rows.totals[max(bisect(rows.totals, at) - 2, 0)]
            spans = ((0, len(cells)), (0, at), (earlier, at), (starts.get(at - 1, 0), at))
            sums = [sums[end] - sums[start] for sums in reversed(running) for start, end in spans]
            stated = value_in(table.rows[at][column])
            if stated is not None and all(abs(stated - one) > slack for one in sums):
                message = (
                    f"{table.place(table.row_numbers[at])} gives {stated:,} as the sum of the column "
                    f"{quoted(table.columns[column])}, but the rows come to {sums[0]:,}"
                )
                yield Issue("error", "interchange", Fault.TOTAL_MISMATCH, message)
                break


def _running(values: Iterable[Decimal | None]) -> list[Decimal]:
    return [*accumulate((value or Decimal() for value in values), initial=Decimal())]
