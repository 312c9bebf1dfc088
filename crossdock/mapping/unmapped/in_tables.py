"""What is left of a document's rows."""

from collections.abc import Hashable, Iterator

from crossdock.mapping.definition import Field
from crossdock.mapping.scope import Cell
from crossdock.mapping.tables.paths import ColumnPaths, Node, choices, written
from crossdock.mapping.unmapped.tracing import Follow, Left, Used, compile_trace
from crossdock.syntax.envelope import Document
from crossdock.syntax.known_names import is_secret
from crossdock.syntax.tables.table import column_key

_PATHS = ColumnPaths()


class _ColumnTracer:
    """A cell is known by its column and its row or, where a column gives each value once, by its column and value."""

    def enter(self, path: str) -> tuple[Follow[Node], _ColumnTracer]:
        find = _PATHS.compile(path)
        tests = [test for choice in choices(path) for test in choice.conditions if test.value is not None]

        def follow(start: Node) -> list[tuple[Node, list[Hashable]]]:
            places = [at for test in tests for at in test.places(start.header)]
            return [(found, [(at, id(found.rows[0])) for at in places]) for found in find(start)]

        return follow, self

    def cell(self, path: str) -> tuple[Follow[str], Cell]:
        nodes, by_row = self.enter(path)[0], any(choice.by_row for choice in choices(path))

        def follow(start: Node) -> list[tuple[str, list[Hashable]]]:
            return [
                (written(node), [*chosen_by, (node.column, id(node.rows[0]) if by_row else written(node))])
                for node, chosen_by in nodes(start)
            ]

        return follow, Cell(path, follow, 0, str)


class TableValues:
    def __init__(self, fields: tuple[Field, ...]) -> None:
        self._trace = compile_trace(fields, _ColumnTracer())

    def left_in(self, document: Document, nesting: int) -> Iterator[Left]:
        root, used = _PATHS.open(document.text), Used()
        self._trace(root, used)
        for row in root.rows:
            for at, (name, cell) in enumerate(zip(root.header.names, row, strict=True)):
                if cell and (at, cell) not in used and (at, id(row)) not in used:
                    yield Left(name, cell, is_secret(name) or is_secret(column_key(name)))
