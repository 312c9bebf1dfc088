"""A spec's fields compiled to one function from a document's tree to its business object."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache, partial
from sys import intern
from typing import Any, NamedTuple

from msgspec.structs import replace

from crossdock.files.yaml_file import Place, PlacedError
from crossdock.mapping.definition import Field, Source
from crossdock.mapping.generated import Code, RowCode
from crossdock.mapping.scope import Candidates, Cell, Needs, PathError, Scope, Select
from crossdock.mapping.values import FIELD_TYPES, Convert, MisreadError
from crossdock.syntax.envelope import COMPONENT
from crossdock.syntax.issues import Fault, quoted

Data = dict[str, Any]
Read = Callable[[Any], Any]


class MappingError(Exception):
    def __init__(self, fault: Fault, message: str) -> None:
        super().__init__(message)
        self.fault = fault


class _Column(NamedTuple):
    name: str  # of its field
    cell: Cell
    convert: Convert | None


class _Lookup(NamedTuple):
    """The values that lie in one segment."""

    needs: Needs
    columns: list[_Column]


class _Inner(NamedTuple):
    """One path to the objects within a field. With no `select`, the object is read from the same node."""

    needs: Needs
    select: Select | None
    reader: _ObjectReader


def compile_object(fields: tuple[Field, ...], scope: Scope, prefix: str = "") -> Callable[[Any], Data]:
    reader = _ObjectReader(fields, scope, prefix)
    return lambda node: reader.read(node)


class _ObjectReader:
    """Its paths are checked at once. Its function is generated on first use, since most objects are rare."""

    def __init__(self, fields: tuple[Field, ...], scope: Scope, prefix: str) -> None:
        self._fields, self._scope, self._prefix = fields, scope, prefix
        self._values = _lookups([field for field in fields if field.is_value], scope, prefix)
        self._gathered: dict[str, list[_Lookup]] = {}
        self._inner: dict[str, list[_Inner]] = {}
        for field in fields:
            if field.fields is not None:
                self._inner[field.name] = _inner(field, field.fields, scope, prefix)
            elif not field.is_value:
                self._gathered[field.name] = _gathered(field, scope, prefix)
        # Interned, as the names in code are, so that a look-up need not compare their text.
        self._blank = {intern(field.name): None if field.sources else _default(field) for field in fields}
        self._defaults = {one.name: _default(one) for one in fields if one.default is not None and one.sources}

    @cached_property
    def read(self) -> Callable[[Any], Data]:
        code = _ReaderCode(self._blank)
        for lookup in self._values:
            code.read_values(lookup)
        for field in self._fields:
            if field.name in self._gathered:
                code.gather(field, self._gathered[field.name])
            elif field.name in self._inner:
                code.read_objects(field, self._inner[field.name])
        for name, default in self._defaults.items():
            code.fill(name, default)
        for field in self._fields:
            if field.required:
                code.require(field.name, partial(_lacking, field, self._prefix))
        return code.finished(self._scope, f"fields {self._prefix}")


class _ReaderCode(Code):
    """The function from a `node` to its `data`. Segments that are absent cost next to nothing."""

    def __init__(self, blank: Data) -> None:
        super().__init__("node")
        self._needs: list[frozenset[str]] = []
        self._candidates: dict[str, str] = {}  # the variable that holds each path's rows, once they are found
        self._read: set[str] = set()  # the fields to which an earlier path may have given a value
        self.add(f"data = {self.name_for(blank)}.copy()")

    def read_values(self, lookup: _Lookup) -> None:
        names = [column.name for column in lookup.columns]
        is_wanted = " or ".join(map(self._is_empty, names)) if self._read.issuperset(names) else ""
        with self._rows(lookup, is_wanted):
            self.add("row = rows[0]")
            row = RowCode(self)
            for column in lookup.columns:
                value = self._value(row, column)
                with self.provided(self._is_empty(column.name) if column.name in self._read else ""):
                    self.add(f"{self._field(column.name)} = {value}")
                self._read.add(column.name)

    def gather(self, field: Field, lookups: list[_Lookup]) -> None:
        self.add("values = []")
        for lookup in lookups:
            with self._rows(lookup), self.block("for row in rows"):
                row = RowCode(self)
                for column in lookup.columns:
                    with self.provided(f"(value := {self._value(row, column)}) is not None", "value != ''"):
                        self.add("values.append(value)")
        target = self._field(field.name)
        self.add(f"{target} = values" if field.take == "all" else f"if values: {target} = ' '.join(map(str, values))")

    def read_objects(self, field: Field, paths: list[_Inner]) -> None:
        target = self._field(field.name)
        if field.each:
            self.add(f"{target} = items = []")
        for rank, (needs, select, reader) in enumerate(paths):
            read = f"{self.name_for(reader)}.read"
            found = f"found := {self.name_for(select)}(node)" if select else ""
            with self.provided(self._may_have(needs), "not items" if rank and field.fallback else "", found):
                if field.each:
                    self.add(f"for inner in found: items.append({read}(inner))")
                else:
                    self.add(f"{target} = {read}({'found[0]' if select else 'node'})")

    def fill(self, name: str, default: object) -> None:
        with self.provided(self._is_empty(name)):
            self.add(f"{self._field(name)} = {self.name_for(default)}")

    def require(self, name: str, error: Callable[[], MappingError]) -> None:
        with self.provided(f"not {self._field(name)}", f"{self._field(name)} != 0"):
            self.add(f"raise {self.name_for(error)}()")

    def finished(self, scope: Scope, title: str) -> Callable[[Any], Data]:
        every = self._needs

        @lru_cache(maxsize=256)
        def needs_met(*keys: str) -> list[bool]:
            return [not needs.isdisjoint(keys) for needs in every]

        if every:
            self.begin_with(f"met = {self.name_for(needs_met)}(*{self.name_for(scope.keys)}(node))")
        if self._candidates:
            self.begin_with(" = ".join([*self._candidates.values(), "None"]))
        self.add("return data")
        return self.compiled(title)

    @contextmanager
    def _rows(self, lookup: _Lookup, is_wanted: str = "") -> Iterator[None]:
        """A block that runs if the lookup finds any `rows`. Paths that differ only in a qualifier share the search."""
        cell = lookup.columns[0].cell
        among = cell.among or Candidates(cell.rows, cell.select)
        narrowed = f"rows := {self.name_for(cell.narrow)}(rows)" if cell.narrow else ""
        if among.key:
            key = self.name_for(among.key)
            with self.provided(f"{key} in node", is_wanted, f"rows := node[{key}]", narrowed):
                yield
            return
        rows = self._candidates.setdefault(among.name, f"candidates{len(self._candidates)}")
        with self.provided(self._may_have(lookup.needs), is_wanted):
            self.add(f"if {rows} is None: {rows} = {self.name_for(among.select)}(node) or ()")
            with self.provided(f"rows := {rows}", narrowed):
                yield

    def _value(self, row: RowCode, column: _Column) -> str:
        _, cell, convert = column
        if not convert and cell.component is not None:
            return f"{row.text(cell.column, cell.component)} or None"
        value = f"{self.name_for(convert)}(text)" if convert else f"({self.name_for(cell.pick)}(text) or None)"
        return f"{value} if width > {cell.column} and (text := row[{cell.column}]) else None"

    def _may_have(self, needs: Needs) -> str:
        if needs is None:
            return ""
        self._needs.append(needs)
        return f"met[{len(self._needs) - 1}]"

    def _field(self, name: str) -> str:
        return f"data[{self.name_for(name)}]"

    def _is_empty(self, name: str) -> str:
        return f"{self._field(name)} is None"


@lru_cache(maxsize=4096)
def compile_alone(field: Field, scope: Scope) -> Read:
    """One field by itself, with no default. Where it would fail a mapping, it has no value."""
    read = compile_object((replace(field, required=False, default=None),), scope)

    def read_alone(node: Any) -> Any:
        try:
            return read(node)[field.name]
        except MappingError:
            return None

    return read_alone


@contextmanager
def placed(place: Place) -> Iterator[None]:
    try:
        yield
    except PathError as error:
        raise PlacedError(place, str(error)) from None


def _lookups(fields: list[Field], scope: Scope, prefix: str) -> list[_Lookup]:
    """Each field's first path comes before any field's second, and so on."""
    by_segment: dict[tuple[int, str], _Lookup] = {}
    for field in fields:
        for rank, (needs, column) in enumerate(_columns(field, scope, prefix)):
            by_segment.setdefault((rank, column.cell.rows), _Lookup(needs, [])).columns.append(column)
    return [by_segment[key] for key in sorted(by_segment)]


def _gathered(field: Field, scope: Scope, prefix: str) -> list[_Lookup]:
    """Every value that the paths find. Those of one segment stay together, as the lines of an address do."""
    by_segment: dict[str, _Lookup] = {}
    for needs, column in _columns(field, scope, prefix):
        by_segment.setdefault(column.cell.rows, _Lookup(needs, [])).columns.append(column)
    return list(by_segment.values())


def _columns(field: Field, scope: Scope, prefix: str) -> Iterator[tuple[Needs, _Column]]:
    with placed(field.place):
        for source in field.sources:
            cell = scope.cell(source.path)
            yield scope.needs(source.path), _Column(field.name, cell, conversion(source, cell, prefix + field.name))


def _inner(field: Field, fields: tuple[Field, ...], scope: Scope, prefix: str) -> list[_Inner]:
    label, found = f"{prefix}{field.name}.", []
    with placed(field.place):
        for path in field.each or ([] if field.within is None else [field.within]):
            select, inner = scope.enter(path)
            found.append(_Inner(scope.needs(path), select, _ObjectReader(fields, inner, label)))
        return found or [_Inner(None, None, _ObjectReader(fields, scope, label))]


def needs_of(field: Field, scope: Scope) -> Needs:
    if field.fields is not None and not field.paths:
        return None
    each = list(map(scope.needs, field.paths))
    return None if None in each else frozenset().union(*filter(None, each))


def _lacking(field: Field, prefix: str) -> MappingError:
    message = f"{prefix}{field.name} is required, and there is no {' or '.join(field.paths)}"
    return MappingError(Fault.FIELD_MISSING, message)


def conversion(source: Source, cell: Cell, label: str) -> Convert | None:
    """From the text in a cell to the field's value: by the standard's type, the code table, then the field's.

    None where it is plain text.
    """
    standard = None if source.type == "text" else cell.convert
    decode = None if source.codes is None else _decoding(source.codes, source.unknown)
    steps = [step for step in (standard, decode, source.convert) if step]
    pick = cell.pick

    @lru_cache(maxsize=512)  # codes and dates recur
    def convert(text: str) -> Any:
        value: Any = pick(text) or None
        try:
            for step in steps:
                if value is not None:
                    value = step(value)
        except MisreadError as error:
            shown = quoted(pick(text).replace(COMPONENT, ":"))
            raise MappingError(error.fault, f"{label}: {source.path} is {shown}, which {error.reason}") from None
        return value

    return convert if steps else None


def _decoding(codes: dict[str, str], unknown: str) -> Convert:
    """A code that the table maps to nothing says nothing, so the next path or the default applies."""

    folded = {code.casefold(): meaning for code, meaning in codes.items()}

    def decode(code: str) -> str | None:
        meaning = codes[code] if code in codes else folded.get(code.casefold(), codes.get("*"))
        if meaning is None and unknown == "fail":
            raise MisreadError(Fault.INVALID_CODE, "is not in the spec's table of codes")
        return (code if meaning is None and unknown == "keep" else meaning) or None

    return decode


def _default(field: Field) -> Any:
    convert = FIELD_TYPES[field.type or "text"]
    try:
        return convert(field.default) if convert and field.default else field.default
    except MisreadError as error:
        raise PlacedError(field.place, f"the default {error.reason}") from None
