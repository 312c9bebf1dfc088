"""A document's rows as a spec sees them. What a table leaves to the eye is settled here, or fails the mapping."""

from collections.abc import Iterator
from functools import lru_cache

from crossdock.files.yaml_file import Table
from crossdock.mapping.cell_values import MONEY
from crossdock.mapping.definition import Field, SpecFile, resolve_fields
from crossdock.mapping.fields import Data, MappingError, compile_alone
from crossdock.mapping.tables.bills import TableBills
from crossdock.mapping.tables.layouts import layout_of, readings
from crossdock.mapping.tables.paths import ColumnPaths, Header, Node, TableScope, choices
from crossdock.mapping.tree_form import TreeForm, is_decisive
from crossdock.mapping.values import Convert, MisreadError
from crossdock.syntax.issues import Fault, Issue, quoted
from crossdock.syntax.tables import cells
from crossdock.syntax.tables.table import column_key

_READ_BESIDE = ("adjustment", "figures")


class TableForm(TreeForm):
    def __init__(self, file: SpecFile, table: Table, fields: tuple[Field, ...]) -> None:
        self.paths = paths = ColumnPaths()
        self.scope = TableScope(paths)  # type: ignore[assignment]
        beside = (field for name in _READ_BESIDE if table.get(name) for field in resolve_fields(table[name], table))
        found = [*readings(fields), *readings(beside, "beside.")]
        self.layout = layout_of(file, table, fields, found)
        for one in found:
            if one.source and one.source.convert and not one.source.codes:
                paths.readers.setdefault(column_key(one.column), one.source.convert)
        self._readers = paths.readers
        self._singles = [field for field in fields if field.is_value and field.sources]
        self._bills = TableBills(self.layout, file.table.ignore) if file.shape else None
        self._checks_for = lru_cache(maxsize=64)(self._checks)
        self._singles_for = lru_cache(maxsize=64)(self._singles_in)

    def misread(self, opened: Node) -> Iterator[Issue]:
        checks = self._checks_for(opened.header)
        for line, row in enumerate(opened.rows, 2):
            for at, read in checks:
                if (cell := row[at]) and (read or "+" in cell or cell[0] == "#"):
                    try:
                        (read or _text)(cell)
                    except MisreadError as error:
                        name = opened.header.names[at]
                        message = f"the column {quoted(name)} has {quoted(cell)}, which {error.reason}"
                        yield Issue("error", "conformance", error.fault, message, name[:60], line, value=cell[:99])

    def settle(self, root: Node, data: Data, currency: str | None) -> None:
        """In place, once the fields are read. `currency` is the partner's."""
        text = "".join(map("".join, root.rows))
        if ("+" in text or "#" in text) and (fault := next(self.misread(root), None)):
            raise MappingError(fault.code, fault.message)
        if len(root.rows) > 1:
            self._agree(root, data)
        if self._bills:
            self._bills.settle(root, data, currency)

    def _agree(self, root: Node, data: Data) -> None:
        """A document's own value may stand on each of its rows, or on one. Where they differ, it has none."""
        for field, places in self._singles_for(root.header):
            rows = {tuple([row[at] for at in places]): row for row in root.rows}
            rows.pop(("",) * len(places), None)
            if len(rows) < 2:
                continue
            read = compile_alone(field, self.scope)
            values = {
                str(read(Node(root.header, [row])) or field.default).casefold(): texts for texts, row in rows.items()
            }
            if len(values) > 1 and (is_decisive(field) or field.type in MONEY or field.name == "currency"):
                (first, second, *_), name = values.values(), root.header.names[places[0]]
                raise MappingError(
                    Fault.VALUE_MISMATCH,
                    f"{field.name}: its rows disagree, since the column {quoted(name)} has both "
                    f"{quoted(' '.join(first).strip())} and {quoted(' '.join(second).strip())}",
                )
            if len(values) > 1:
                data[field.name] = None

    def _checks(self, header: Header) -> list[tuple[int, Convert | None]]:
        return [(at, self._readers.get(key)) for at, key in enumerate(header.keys) if key in self.layout.columns]

    def _singles_in(self, header: Header) -> list[tuple[Field, list[int]]]:
        def places(field: Field) -> list[int]:
            paths = (source.path for source in field.sources)
            keys = (column_key(one.column) for path in paths for one in choices(path) if one.column and not one.by_row)
            return [header.places[key] for key in keys if key in header.places]

        return [(field, found) for field in self._singles if (found := places(field))]


def _text(cell: str) -> str:
    try:
        return cells.text(cell)
    except cells.CellError as error:
        raise MisreadError(Fault.INVALID_CHARACTER, str(error)) from None
