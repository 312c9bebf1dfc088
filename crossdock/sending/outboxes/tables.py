"""A CSV file or workbook in an outbox, as items: a row each, or a group of rows."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from crossdock.config.outboxes import CellType, Outbox
from crossdock.errors import CrossdockError
from crossdock.sending.composing import partners_spec, spec_to_write
from crossdock.sending.outboxes import field_columns
from crossdock.sending.outboxes.items import Item
from crossdock.sending.outboxes.totals import totals_in
from crossdock.site import Settings
from crossdock.syntax.issues import quoted
from crossdock.syntax.tables import cells, settling
from crossdock.syntax.tables.grid import is_note
from crossdock.syntax.tables.reading import read_tables
from crossdock.syntax.tables.table import Table, column_key

# In JSONata: a name in backquotes, or a bare one that is no variable.
_NAME = re.compile(r"`([^`]+)`|(?<![$\w])([^\W\d]\w*)")
ROWS = "rows"


def items_in_tables(content: bytes, outbox: Outbox, settings: Settings) -> list[Item]:
    """Of a workbook, the sheets that have any column which is asked for."""
    spec, names = None, [*outbox.group_by, *outbox.columns]
    if outbox.transform:
        source = settings.transforms.sources[outbox.transform].decode("utf-8-sig")
        names += [in_quotes or bare for in_quotes, bare in _NAME.findall(source)]
    elif outbox.spec:
        spec = partners_spec(
            settings.config, settings.specs, outbox.partner or "", spec_to_write(settings.specs, outbox.spec)
        )
        names += [field.name for field in spec.fields]
    else:
        raise CrossdockError("it is not JSON or EDI, and for a table the outbox needs a `transform` or a `spec`")
    tables = read_tables(content, names, settings.config.read_options(outbox.partner))
    wanted = [table for table in tables if any(table.index(name) is not None for name in names)]
    if not wanted:
        raise CrossdockError(
            f"it is not JSON or EDI, nor a table with any column that {outbox.transform or outbox.spec} reads"
        )
    items: list[Item] = []
    for table in wanted:
        if outbox.transform:
            _require_columns(table, outbox.transform, settings.transforms[outbox.transform].fields_needed - {ROWS})
        paths = field_columns.paths_of(table.columns, spec) if spec else {}
        spellings = {at: its for at, column in enumerate(table.columns) if (its := _spellings(column, names))}
        types: dict[int, CellType] = dict.fromkeys(spellings, "text")
        types |= {at: field_columns.cell_type(path, spec) for at, path in paths.items() if spec}
        types |= {_column(table, name): kind for name, kind in outbox.columns.items()}
        items += _Sheet(table, outbox, types).items(paths if spec else None, spellings)
    return items


class _Sheet:
    def __init__(self, table: Table, outbox: Outbox, types: Mapping[int, CellType]) -> None:
        self._table, self._outbox, self._types = table, outbox, types
        self._as_written = {
            number: list(map(str, row)) for number, row in zip(table.row_numbers, table.rows, strict=True)
        }
        if table.hidden:
            raise CrossdockError(f"{table.place(min(table.hidden))} is hidden: show it or delete it")
        totals = totals_in(table, [_column(table, name) for name in outbox.group_by])
        self._passed_over = dict.fromkeys(totals, "a row of totals")
        if table.ends_openly and table.rows and table.row_numbers[-1] not in totals and _may_be_cut(table, types):
            raise CrossdockError(
                f"it ends with no line end after {quoted(table.rows[-1][-1])}, which may be cut short: "
                "if it is whole, add a line end"
            )
        settling.settle_dates(table, [at for at, kind in types.items() if kind == "date"], outbox.date_format)
        settling.settle_numbers(table, [at for at, kind in types.items() if kind == "number"], outbox.decimal_mark)

    def items(self, paths: field_columns.Paths | None, spellings: Mapping[int, set[str]]) -> Iterator[Item]:
        table = self._table
        keys = list(map(column_key, table.columns))
        for group in self._groups():
            identity = [
                {key: cell for key, cell in zip(keys, self._as_written[number], strict=True) if cell}
                for number in group
            ]
            place = table.place(next(iter(group)))
            try:
                rows = [self._read(number, row) for number, row in group.items()]
                value = (
                    field_columns.data_of(rows, paths) if paths is not None else self._for_transform(rows, spellings)
                )
            except CrossdockError as error:
                yield Item(place, None, identity, str(error))
            else:
                yield Item(place, value, identity)
        for number, what in sorted(self._passed_over.items()):
            yield Item(table.place(number), None, None, passed_over=what)

    def _groups(self) -> list[dict[int, list[str]]]:
        """Each has its rows by their numbers."""
        table, groups = self._table, dict[object, dict[int, list[str]]]()
        by = [_column(table, name) for name in self._outbox.group_by]
        for number, row in zip(table.row_numbers, table.rows, strict=True):
            stands_apart = number - 1 not in self._as_written and number != table.row_numbers[0]
            if len(row) > 1 and is_note(row, stands_apart):
                self._passed_over.setdefault(number, f"the remark {quoted(''.join(row))}")
            if number in self._passed_over:
                continue
            if by and not any(row[at] for at in by):  # the document that it belongs to would go without it
                raise CrossdockError(f"{table.place(number)} has no {self._outbox.group_by[0]}: give it on every row")
            groups.setdefault(tuple(row[at].casefold() for at in by) or number, {})[number] = row
        return list(groups.values())

    def _read(self, number: int, row: list[str]) -> dict[int, str]:
        """The cells that are not empty."""
        found = {}
        for at, cell in enumerate(row):
            try:
                if cell:
                    found[at] = str(self._cell(cell, self._types.get(at)))
            except cells.CellError as error:
                column = self._table.columns[at]
                raise CrossdockError(f"{quoted(column)} in row {number} is {quoted(cell)}, which {error}") from None
        return found

    def _cell(self, cell: str, kind: CellType | None) -> str:
        if kind == "date":
            return cells.date(cell, self._outbox.date_format)
        if kind == "number":
            return cells.number(cell, self._outbox.decimal_mark)
        return cells.text(cell) if kind else cell

    def _for_transform(self, rows: list[dict[int, str]], spellings: Mapping[int, set[str]]) -> dict[str, Any]:
        """A column goes by its name as the transform spells it."""
        columns = self._table.columns
        named = [{name: cell for at, cell in row.items() for name in spellings.get(at, [columns[at]])} for row in rows]
        return named[0] | {ROWS: named}


def _require_columns(table: Table, transform: str, names: set[str]) -> None:
    """Without one that has been renamed, every document would go with that field empty."""
    if name := min((name for name in names if table.index(name) is None), default=None):
        raise CrossdockError(
            f"it has no column {name!r}, which {transform} reads, only {', '.join(map(quoted, table.columns))}"
        )


def _may_be_cut(table: Table, types: Mapping[int, CellType]) -> bool:
    """Its last cell is the start of one above it, or a number or date that is shorter than all of them."""
    *others, last = (row[-1] for row in table.rows)
    if last in others or not (others := [cell for cell in others if cell]):
        return False
    is_date = types.get(len(table.columns) - 1) == "date"  # whose day and month may each have one digit less
    is_short = last[:1].isdigit() and len(last) < min(map(len, others)) - is_date
    return is_short or any(cell.startswith(last) for cell in others)


def _spellings(column: str, names: list[str]) -> set[str]:
    alike = {name for name in names if column_key(name) == column_key(column)}
    return alike and alike | {column}


def _column(table: Table, name: str) -> int:
    if (at := table.index(name)) is None:
        raise CrossdockError(f"it has no column {name!r}, only {', '.join(map(quoted, table.columns))}")
    return at
