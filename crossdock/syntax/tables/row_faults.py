"""Rows that their sender may not have meant as they stand. Each holds the document that it is in."""

import re
from collections.abc import Iterator

from crossdock.syntax.issues import Fault, Issue, quoted
from crossdock.syntax.tables.grouping import Grouped
from crossdock.syntax.tables.layout import Layout
from crossdock.syntax.tables.remarks import under_headings
from crossdock.syntax.tables.shifted_cells import shifted_rows
from crossdock.syntax.tables.table import Table, column_key

_ENDS_WHOLE = re.compile(r".*(?:[.,]\d\d|[^\d.,])")


def row_faults(table: Table, layout: Layout, rows: Grouped, lines: dict[int, str]) -> dict[int, Issue]:
    """By the rows' places. The `lines` are the rows that have only words."""
    found = (
        (Fault.STRAY_TEXT, under_headings(table, layout, rows, lines)),
        (Fault.COUNT_MISMATCH, shifted_rows(table, layout)),
        (Fault.STRAY_TEXT, _left_out_rows(table)),
        (Fault.TRAILER_MISSING, _cut_row(table, layout)),
    )
    return {at: Issue("error", "document", fault, message) for fault, its in found for at, message in its}


def _left_out_rows(table: Table) -> Iterator[tuple[int, str]]:
    for at, number in enumerate(table.row_numbers if table.hidden or table.struck else ()):
        if number in table.hidden or number in table.struck:
            how = "hidden" if number in table.hidden else "struck through"
            yield at, f"{table.place(number)} is {how}, so its sender may have meant to leave it out"


def _cut_row(table: Table, layout: Layout) -> Iterator[tuple[int, str]]:
    if table.ends_openly and table.rows and _may_be_cut(table, layout):
        last = quoted(table.rows[-1][-1])
        yield len(table.rows) - 1, f"the file ends with no line end after {last}, which may be cut short"


def _may_be_cut(table: Table, layout: Layout) -> bool:
    """Money that lacks its cents, or a number or date that is shorter than all above it."""
    key, (*others, last) = column_key(table.columns[-1]), (row[-1] for row in table.rows)
    if key in layout.totals or key in layout.amounts:
        return not _ENDS_WHOLE.fullmatch(last) and (bool(last) or all(others))
    is_telling = key in layout.dates or any(key in names for names in (layout.split_by, *layout.group_by))
    return is_telling and len(last) < min(map(len, others), default=0) - (key in layout.dates)
