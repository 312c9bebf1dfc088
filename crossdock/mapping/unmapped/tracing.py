"""A spec's fields followed as `fields.py` follows them, to note which values they read.

The two are apart so that mapping, which every document goes through, does no bookkeeping.
"""

from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple, Protocol

from crossdock.mapping.definition import Field, Source
from crossdock.mapping.fields import MappingError, conversion
from crossdock.mapping.scope import Cell

Used = set[Hashable]
# Each thing that a path finds, with the values that are used if it is: its own, and the qualifiers that chose it.
type Follow[T] = Callable[[Any], list[tuple[T, list[Hashable]]]]
Trace = Callable[[Any, Used], None]

_FAULTY = object()  # a value that fails the mapping has a finding, so it is not dropped in silence


class Left(NamedTuple):
    """A value that nothing has read."""

    path: str
    text: str
    is_secret: bool = False
    note: str = ""


class Tracer(Protocol):
    """A `Scope` that tells where it found things."""

    def enter(self, path: str) -> tuple[Follow[Any], Tracer]: ...

    def cell(self, path: str) -> tuple[Follow[str], Cell]: ...


def compile_trace(fields: tuple[Field, ...], tracer: Tracer) -> Trace:
    traces = [_values(field, tracer) if field.fields is None else _nested(field, tracer) for field in fields]

    def trace(node: Any, used: Used) -> None:
        for one in traces:
            one(node, used)

    return trace


def paths_of(fields: tuple[Field, ...]) -> Iterator[str]:
    for field in fields:
        yield from field.paths
        yield from paths_of(field.fields or ())


def _nested(field: Field, tracer: Tracer) -> Trace:
    fields = field.fields or ()
    if not field.paths:
        return compile_trace(fields, tracer)
    lists = [(follow, compile_trace(fields, inner)) for follow, inner in map(tracer.enter, field.paths)]
    most = None if field.each else 1

    def trace(node: Any, used: Used) -> None:
        for follow, trace_inner in lists:
            found = follow(node)
            for inner, qualifiers in found[:most]:
                used.update(qualifiers)
                trace_inner(inner, used)
            if found and field.fallback:
                return

    return trace


def _values(field: Field, tracer: Tracer) -> Trace:
    sources = [_reading(source, *tracer.cell(source.path)) for source in field.sources]
    most = 1 if field.take == "first" else None

    def trace(node: Any, used: Used) -> None:
        taken = None
        for follow, read in sources:
            for text, places in follow(node)[:most]:
                value, understood = read(text)
                # A later path that agrees with the first loses nothing. A second value at one path may: two payments.
                if understood and (taken is None or value is None or value == taken):
                    used.update(places)
                    taken = value if most and taken is None else taken

    return trace


def _reading(source: Source, follow: Follow[str], cell: Cell) -> tuple[Follow[str], Callable[[str], tuple[Any, bool]]]:
    convert = conversion(source, cell, "") or cell.pick

    def read(text: str) -> tuple[Any, bool]:
        """A code that the table lists as saying nothing is understood. One that it passes over is not."""
        try:
            value = convert(text) if text else None
        except MappingError:
            return _FAULTY, True
        return (None, cell.pick(text) in (source.codes or ())) if value in (None, "") else (value, True)

    return follow, read
