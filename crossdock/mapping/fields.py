"""A spec's fields compiled to one function from a document's tree to its business object."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from crossdock.files.yaml_file import Place, PlacedError
from crossdock.mapping.definition import Field, Source
from crossdock.mapping.scope import Cell, Needs, PathError, Scope, Select
from crossdock.mapping.values import FIELD_TYPES, Convert, MisreadError
from crossdock.syntax.envelope import COMPONENT
from crossdock.syntax.issues import Fault, quoted

Data = dict[str, Any]
Read = Callable[[Any], Any]


class MappingError(Exception):
    def __init__(self, fault: Fault, message: str) -> None:
        super().__init__(message)
        self.fault = fault


class _Lookup(NamedTuple):
    """The values that lie in one segment: for each its field's name, its column, and how it is read."""

    needs: Needs
    select: Select
    columns: list[tuple[str, int, Callable[[str], str], Convert | None]]


class _Nested(NamedTuple):
    """An object, or a list of objects or values."""

    needs: Needs
    name: str
    read: Read
    is_list: bool


def compile_object(fields: tuple[Field, ...], scope: Scope, prefix: str = "") -> Callable[[Any], Data]:
    """Values that lie in the same segment are fetched together, and segments that are absent cost nothing."""
    lookups = _lookups([field for field in fields if field.is_value], scope, prefix)
    nested = [_nested(field, scope, prefix + field.name) for field in fields if not field.is_value]
    blank = {field.name: None if field.sources else _default(field) for field in fields}
    defaults = [(field.name, _default(field)) for field in fields if field.default is not None and field.sources]
    required = [field for field in fields if field.required]
    keys_of = scope.keys

    @lru_cache(maxsize=256)
    def steps_for(*keys: str) -> tuple[list[Any], list[tuple[str, Read]], list[str]]:
        def applies(needs: Needs) -> bool:
            return needs is None or not needs.isdisjoint(keys)

        present = [(one.select, one.columns) for one in lookups if applies(one.needs)]
        inner = [(one.name, one.read) for one in nested if applies(one.needs)]
        return present, inner, [one.name for one in nested if one.is_list and not applies(one.needs)]

    def read(node: Any) -> Data:
        data = blank.copy()
        present, inner, empty = steps_for(*keys_of(node))
        for select, columns in present:
            row = None
            for name, column, pick, convert in columns:
                if data[name] is not None:  # an earlier path has given it
                    continue
                if row is None:
                    if not (rows := select(node)):
                        break
                    row = rows[0]
                    width = len(row)
                if column < width and (text := row[column]):
                    data[name] = convert(text) if convert else pick(text) or None
        for name, read_nested in inner:
            data[name] = read_nested(node)
        for name in empty:
            data[name] = []
        for name, default in defaults:
            if data[name] is None:
                data[name] = default
        for field in required:
            if not (value := data[field.name]) and value != 0:
                raise _lacking(field, prefix)
        return data

    return read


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
        with placed(field.place):
            for rank, source in enumerate(field.sources):
                cell = scope.cell(source.path)
                lookup = by_segment.setdefault((rank, cell.rows), _Lookup(scope.needs(source.path), cell.select, []))
                lookup.columns.append(
                    (field.name, cell.column, cell.pick, conversion(source, cell, prefix + field.name))
                )
    return [by_segment[key] for key in sorted(by_segment)]


def _nested(field: Field, scope: Scope, label: str) -> _Nested:
    with placed(field.place):
        if field.fields is None:
            read = _compile_gathered(field, scope, label)
        else:
            read = _compile_nested(field, field.fields, scope, label)
        return _Nested(needs_of(field, scope), field.name, read, field.is_list)


def needs_of(field: Field, scope: Scope) -> Needs:
    if field.fields is not None and not field.paths:
        return None
    each = list(map(scope.needs, field.paths))
    return None if None in each else frozenset().union(*filter(None, each))


def _lacking(field: Field, prefix: str) -> MappingError:
    message = f"{prefix}{field.name} is required, and there is no {' or '.join(field.paths)}"
    return MappingError(Fault.FIELD_MISSING, message)


def _compile_nested(field: Field, fields: tuple[Field, ...], scope: Scope, label: str) -> Read:
    if field.each:
        lists = [(select, compile_object(fields, inner, label + ".")) for select, inner in map(scope.enter, field.each)]
        return partial(_read_each, lists, field.fallback)
    if field.within is None:
        return compile_object(fields, scope, label + ".")
    select, inner = scope.enter(field.within)
    read = compile_object(fields, inner, label + ".")
    return lambda node: read(found[0]) if (found := select(node)) else None


def _read_each(lists: list[tuple[Select, Read]], fallback: bool, node: Any) -> list[Data]:
    items: list[Data] = []
    for select, read in lists:
        if found := select(node):
            items += map(read, found)
        if fallback and items:
            break
    return items


def _compile_gathered(field: Field, scope: Scope, label: str) -> Read:
    """Every value that the paths find. Those of one segment stay together, as the lines of an address do."""
    by_segment: dict[str, tuple[Select, list[tuple[int, Convert]]]] = {}
    for source in field.sources:
        cell = scope.cell(source.path)
        by_segment.setdefault(cell.rows, (cell.select, []))[1].append(
            (cell.column, conversion(source, cell, label) or cell.pick)
        )
    lookups = list(by_segment.values())

    def gather(node: Any) -> list[Any]:
        return [
            value
            for select, columns in lookups
            for row in select(node) or ()
            for column, convert in columns
            if column < len(row) and row[column] and (value := convert(row[column])) not in (None, "")
        ]

    return gather if field.take == "all" else lambda node: " ".join(map(str, gather(node))) or None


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
