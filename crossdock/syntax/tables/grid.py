"""A sheet's cells as they were saved, and the table among them."""

import re
from collections.abc import Collection, Sequence
from itertools import compress, count, pairwise

from msgspec import Struct

from crossdock.syntax.envelope import UnreadableError
from crossdock.syntax.issues import quoted
from crossdock.syntax.tables.dates import date_readings
from crossdock.syntax.tables.numbers import number_in
from crossdock.syntax.tables.table import Table, column_key

HEADER_ROWS = 50  # the header is among the first so many that are not empty
MOST_COLUMNS = 1000
_SPLIT_NUMBER = re.compile(r"\D{0,4}\d+,(?:\d{3}(?:\.\d+)?|\d\d?)\D{0,4}")


class Grid(Struct, kw_only=True):
    rows: dict[int, list[str]]  # those that are not empty, by their numbers
    sheet: str = ""
    hidden: frozenset[int] = frozenset()
    struck: frozenset[int] = frozenset()
    charset: str = "utf-8"
    separator: str = ""
    ends_openly: bool = False


def header_among(rows: Sequence[list[str]], keys: Collection[str]) -> tuple[int, int]:
    """Where the header is, and how many of the expected columns it names. A title has fewer cells, or values."""
    named = [len({column_key(cell) for cell in row if cell}.intersection(keys)) for row in rows]
    if best := max(named, default=0):
        # Of two headers the first, so that no table above the other passes for its title.
        is_header = (found == best or found > max(2, best // 2) for found in named)
        start = next(at for at in compress(count(), is_header) if named[at] == best or _has_no_values(rows[at]))
        return start, named[start]
    filled = [[cell for cell in row if cell] for row in rows]
    widest = max(map(len, filled), default=0)
    is_header = (2 * len(row) > widest and _has_no_values(row) for row in filled)
    return next(compress(count(), is_header), 0), 0


def _has_no_values(row: list[str]) -> bool:
    return not any(number_in(cell) or date_readings(cell) for cell in row if cell)


def table_in(grid: Grid, keys: Collection[str]) -> Table:
    numbers, rows = list(grid.rows), list(grid.rows.values())
    start = header_among(rows[:HEADER_ROWS], keys)[0]
    header = rows[start]
    table = Table(
        columns=[],
        rows=[],
        row_numbers=[],
        title=[" ".join(filter(None, row)) for row in rows[:start]],
        sheet=grid.sheet,
        hidden=grid.hidden,
        struck=grid.struck,
        charset=grid.charset,
        separator=grid.separator,
        ends_openly=grid.ends_openly,
    )
    names = {spell(cell) for cell in header if cell for spell in (str, str.lower, str.upper, str.title)}
    least = max(sum(map(bool, header)) // 2, 1)
    width = len(header) if grid.separator else max(map(len, rows))
    named = max(compress(count(1), header), default=0)
    if width > MOST_COLUMNS:
        raise UnreadableError(f"the table has more than the limit of {MOST_COLUMNS:,} columns")
    for number, row in zip(numbers[start + 1 :], rows[start + 1 :], strict=True):
        if len(row) != width:
            if len(row) > width:
                _refuse_overflow(table.place(number), row, width, grid.separator)
            elif grid.ends_openly and number == numbers[-1] and not is_note(row, number - numbers[-2] > 1):
                raise UnreadableError(f"the table is cut short: its last row has {len(row)} of {width} cells")
            elif grid.separator and len(row) < named:
                table.missing_cells[number] = named - len(row)
            row = (row + [""] * width)[:width]
        if not names.isdisjoint(row) and sum(cell in names for cell in row) > least:
            if [*map(column_key, filter(None, row))] != [*map(column_key, filter(None, header))]:
                raise UnreadableError(f"{table.place(number)} is a second header, with other columns than the first")
            continue  # as at the top of each page
        table.rows.append(row)
        table.row_numbers.append(number)
    _name_columns(table, (header + [""] * width)[:width], keys)
    return table


def is_note(row: list[str], stands_apart: bool) -> bool:
    """Words by themselves, such as a greeting below the table, or a ruled line."""
    filled = [cell for cell in row if cell]
    return (
        len(filled) == 1
        and not number_in(filled[0])
        and (stands_apart or filled[0].count(" ") > 1 or not any(map(str.isalnum, filled[0])))
    )


def _refuse_overflow(place: str, row: list[str], width: int, separator: str) -> None:
    """Empty cells at the end are harmless, unless a number has been split and has pushed them there."""
    is_split = separator == "," and any(_SPLIT_NUMBER.fullmatch(f"{one},{other}") for one, other in pairwise(row))
    if is_split or (any(row[width:]) and not is_note(row, stands_apart=False)):
        raise UnreadableError(
            f"{place} has {len(row)} cells, and the header has {width}: a value with {separator!r} in it needs quotes"
        )


def _name_columns(table: Table, header: list[str], keys: Collection[str]) -> None:
    kept = [bool(name) or any(row[at] for row in table.rows) for at, name in enumerate(header)]
    seen: set[str] = set()
    for position, written in compress(enumerate(header, 1), kept):
        name = " ".join(written.split())
        if column_key(name) in seen and column_key(name) in keys:
            raise UnreadableError(f"the table has two columns named {quoted(name)}, so either could be meant")
        if column_key(name) in seen or not column_key(name):
            name = f"{name} (column {position})".lstrip()
        seen.add(column_key(name))
        table.columns.append(name)
    if not all(kept):
        table.rows = [list(compress(row, kept)) for row in table.rows]
