"""Paths in a table: `Invoice No`, `rows`, `rows[Type=FSC].Amount`, `rows[Amount][no Price]`, `.` and `$column`."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from crossdock.mapping.scope import Cell, Needs, PathError, Scope, Select
from crossdock.mapping.tree_form import Find
from crossdock.mapping.values import Convert, MisreadError
from crossdock.syntax.tables.table import column_key
from crossdock.syntax.tables.text import cells_in

ITSELF, ITS_NAME = ".", "$column"
_OR = re.compile(r"\|(?![^\[]*\])")  # outside brackets
_ROWS = re.compile(r"rows((?:\[[^\[\]]+\])*)(?:\.(.+))?")


class Header(Struct, frozen=True, eq=False):
    names: list[str]
    keys: tuple[str, ...]
    places: dict[str, int]  # by key


class Node(Struct, gc=False):
    """A document's rows, one of them, or one of its cells."""

    header: Header
    rows: list[list[str]]
    column: int | None = None
    name: str = ""  # of its column, as the spec spelt it
    names_it: bool = False  # it stands for that name


class Condition(NamedTuple):
    names: tuple[str, ...]  # any will do
    value: str | None
    is_negated: bool

    def places(self, header: Header) -> list[int]:
        return [header.places[key] for key in map(column_key, self.names) if key in header.places]


class Choice(NamedTuple):
    by_row: bool
    conditions: tuple[Condition, ...]
    column: str | None  # as it was written


@lru_cache(maxsize=4096)
def choices(path: str) -> tuple[Choice, ...]:
    return tuple(_choice(one.strip()) for one in _OR.split(path))


def columns_in(path: str) -> Iterator[str]:
    """Those whose values it gives."""
    return (one.column for one in choices(path) if one.column and one.column not in (ITSELF, ITS_NAME))


def _choice(path: str) -> Choice:
    found = _ROWS.fullmatch(path)
    column = found[2] if found else path
    if column is not None and column != ITSELF and (not column_key(column) or re.match(r"rows\[", column)):
        raise PathError(f"{path!r} is not a column's name, or a path like rows, rows[Amount] or rows[Type=FSC].Amount")
    conditions = []
    for text in re.findall(r"\[([^\]]+)\]", found[1]) if found else ():
        names, has_value, value = text.removeprefix("no ").partition("=")
        wanted = value.strip().casefold() if has_value else None
        conditions.append(Condition(tuple(map(str.strip, names.split("|"))), wanted, text.startswith("no ")))
    return Choice(bool(found), tuple(conditions), column)


@lru_cache(maxsize=64)
def _header(line: str) -> Header:
    names = cells_in(line)[0]
    keys = tuple(map(column_key, names))
    return Header(names, keys, {key: at for at, key in enumerate(keys)})


class ColumnPaths:
    """A column gives each of its values once, and a path that begins with `rows` gives that of each row."""

    def __init__(self) -> None:
        self.readers: dict[str, Convert] = {}  # by key, so that a guide compares $1,245.00 as a number

    def open(self, text: str) -> Node:
        header, _, body = text.partition("\n")
        return Node(_header(header), cells_in(body))

    def compile(self, path: str) -> Find:
        finds = list(map(_finder, choices(path)))

        @lru_cache(maxsize=64)
        def finds_for(header: Header) -> list[Find]:
            needs = map(_needs, choices(path))
            return [
                find for find, keys in zip(finds, needs, strict=True) if not keys or not keys.isdisjoint(header.keys)
            ]

        if len(finds) == 1:
            return finds[0]
        return lambda node: [found for find in finds_for(node.header) for found in find(node)]

    def keys(self, node: Node) -> Iterable[str]:
        return node.header.keys

    def needs(self, path: str) -> Needs:
        each = list(map(_needs, choices(path)))
        return None if None in each else frozenset().union(*filter(None, each))

    def text(self, node: Node) -> str:
        text = written(node)
        if node.column is None or node.names_it or not (read := self.readers.get(node.header.keys[node.column])):
            return text
        try:
            return str(read(text) or "")
        except MisreadError:
            return text

    def is_value(self, node: Node) -> bool:
        return node.column is not None

    def lines(self, root: Node) -> Callable[[Node], int | None]:
        numbers = {id(row): number for number, row in enumerate(root.rows, 2)}
        return lambda node: numbers[id(node.rows[0])]


def _needs(choice: Choice) -> Needs:
    tested = next((one.names for one in choice.conditions if not one.is_negated), ())
    names = () if choice.column in (ITSELF, ITS_NAME) else (choice.column,) if choice.column else tested
    return frozenset(map(column_key, names)) or None


def written(node: Node) -> str:
    if node.column is None:
        return ",".join(node.rows[0])
    return node.name if node.names_it else node.rows[0][node.column]


def _finder(choice: Choice) -> Callable[[Node], list[Node]]:
    if choice.column == ITSELF:
        return lambda node: [node]
    if choice.column == ITS_NAME:
        return lambda node: (
            [] if node.column is None else [Node(node.header, node.rows, node.column, node.name, names_it=True)]
        )
    name = choice.column or ""
    key = column_key(name)

    @lru_cache(maxsize=64)
    def tests_for(header: Header) -> list[tuple[list[int], str | None, bool]]:
        return [(one.places(header), one.value, one.is_negated) for one in choice.conditions]

    def find(node: Node) -> list[Node]:
        header, rows = node.header, node.rows
        if key and key not in header.places:
            return []
        for places, value, is_negated in tests_for(header):
            if places or not is_negated:
                rows = [row for row in rows if _has(row, places, value) is not is_negated]
        if not key:
            return [Node(header, [row]) for row in rows]
        column = header.places[key]
        if not choice.by_row and len(rows) > 1:
            firsts: dict[str, list[str]] = {}
            rows = [row for row in rows if firsts.setdefault(row[column], row) is row]
        return [Node(header, [row], column, name) for row in rows if row[column]]

    return find


def _has(row: list[str], places: list[int], value: str | None) -> bool:
    for at in places:  # noqa: SIM110  (it runs for every row)
        if row[at] if value is None else row[at].casefold() == value:
            return True
    return False


class TableScope(Scope):
    def __init__(self, paths: ColumnPaths) -> None:
        self._paths = paths

    def keys(self, node: Node) -> Iterable[str]:
        return node.header.keys

    def needs(self, path: str) -> Needs:
        return self._paths.needs(path)

    def cell(self, path: str) -> Cell:
        find, (first, *others) = self._paths.compile(path), choices(path)
        if any(choice.column is None for choice in (first, *others)):
            raise PathError(f"{path!r} gives rows, and a value needs a column, as in rows.Amount")
        key = None if others or first.by_row or path in (ITSELF, ITS_NAME) else column_key(path)

        def select(node: Node) -> list[tuple[str]]:
            if len(node.rows) == 1 and key in node.header.places:
                return [(node.rows[0][node.header.places[key]],)]
            return [(written(found),) for found in find(node)]

        return Cell(path, select, 0, str)

    def enter(self, path: str) -> tuple[Select, Scope]:
        return self._paths.compile(path), self
