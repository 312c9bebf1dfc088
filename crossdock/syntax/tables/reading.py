"""The one way from a file's bytes to its tables."""

from collections.abc import Iterable

from crossdock.containers.detection import ZIP_ENTRY
from crossdock.syntax.document_size import LINES, check_count
from crossdock.syntax.envelope import ReadOptions, UnreadableError
from crossdock.syntax.tables import delimited
from crossdock.syntax.tables.grid import MOST_COLUMNS, Grid, table_in
from crossdock.syntax.tables.table import Table, column_key
lazy from crossdock.syntax.tables.workbook import grids_of

_DEFAULTS = ReadOptions()
OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"


def read_tables(data: bytes, expected: Iterable[str] = (), options: ReadOptions = _DEFAULTS) -> list[Table]:
    """That of a CSV file, or one for each sheet that is not empty. The `expected` columns help to find the header."""
    keys = frozenset(map(column_key, expected))
    return [table_in(grid, keys) for grid in read_grids(data, keys, options)]


def read_grids(data: bytes, keys: frozenset[str], options: ReadOptions) -> list[Grid]:
    if data.startswith(OLD_WORKBOOK):
        raise UnreadableError("this is an XLS, or a workbook with a password: have it saved as XLSX or CSV, with none")
    grids = grids_of(data, options) if data.startswith(ZIP_ENTRY) else [delimited.grid_of(data, keys, options)]
    grids = [grid for grid in grids if grid.rows]
    # Each row will be filled out to the table's width.
    cells = sum(len(grid.rows) * min(max(map(len, grid.rows.values())), MOST_COLUMNS) for grid in grids)
    check_count("the table", "cells", cells, options, LINES * 2)
    return grids
