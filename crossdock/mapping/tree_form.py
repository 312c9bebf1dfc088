"""XML and JSON as a spec sees them. The types of its fields are the rules for their values."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

from crossdock.mapping.definition import Field
from crossdock.mapping.fields import MappingError, needs_of, placed
from crossdock.mapping.scope import Cell, Needs, Scope, Select
from crossdock.mapping.values import MisreadError
from crossdock.syntax.envelope import Document
from crossdock.syntax.issues import Fault, Issue, quoted

Find = Callable[[Any], list[Any]]

_CONDITION = re.compile(r"\[[^\[\]]*\]")
_NAME = re.compile(r"[^\W\d][\w-]*")


class Paths(Protocol):
    """A kind of tree, and the paths that lead through it."""

    def open(self, text: str) -> Any: ...

    def compile(self, path: str) -> Find: ...

    def keys(self, node: Any) -> Iterable[str]: ...

    def needs(self, path: str) -> Needs: ...

    def text(self, node: Any) -> str: ...

    def is_value(self, node: Any) -> bool: ...

    def lines(self, root: Any) -> Callable[[Any], int | None]: ...


class _Finding(NamedTuple):
    fault: Fault
    message: str
    path: str
    node: Any
    value: str | None = None


_Check = Callable[[Any], Iterator[_Finding]]


class TreeScope(Scope):
    """A path means the same from any node, so one scope serves the whole document."""

    def __init__(self, paths: Paths) -> None:
        self._paths = paths

    def keys(self, node: Any) -> Iterable[str]:
        return self._paths.keys(node)

    def needs(self, path: str) -> Needs:
        return self._paths.needs(path)

    def cell(self, path: str) -> Cell:
        find, text = self._paths.compile(path), self._paths.text
        return Cell(path, lambda node: [(value,) for found in find(node) if (value := text(found))], 0, str)

    def enter(self, path: str) -> tuple[Select, Scope]:
        return self._paths.compile(path), self


class TreeForm:
    def __init__(self, paths: Paths, fields: tuple[Field, ...]) -> None:
        self.scope, self.paths = TreeScope(paths), paths
        self._check = self._together(self._field_checks(fields))

    def open(self, document: Document, nesting: int) -> Any:
        return self.paths.open(document.text)

    def root(self, opened: Any) -> Any:
        return opened

    def misread(self, opened: Any) -> Iterator[Issue]:
        """The values that are not what their fields take them for."""
        try:
            findings = list(self._check(opened))
        except MappingError as error:
            findings = [_Finding(error.fault, str(error), "", opened)]
        if findings:
            line_of = self.paths.lines(opened)
            for fault, message, path, node, value in findings:
                yield Issue("error", "conformance", fault, message, last_name(path), line_of(node), value=value)

    def _field_checks(self, fields: tuple[Field, ...]) -> list[tuple[Needs, _Check]]:
        checks = []
        for field in fields:
            with placed(field.place):
                if field.fields is not None:
                    if inner := self._field_checks(field.fields):
                        paths, check = field.each or (field.within or ".",), self._together(inner)
                        checks += [(self.paths.needs(path), self._within(path, check)) for path in paths]
                elif is_decisive(field) or any(source.convert for source in field.sources):
                    checks.append((needs_of(field, self.scope), self._values(field)))
        return checks

    def _together(self, checks: list[tuple[Needs, _Check]]) -> _Check:
        """Those whose paths can find nothing in a node are not tried on it."""
        keys_of = self.paths.keys

        @lru_cache(maxsize=256)
        def checks_for(*keys: str) -> list[_Check]:
            return [check for needs, check in checks if needs is None or not needs.isdisjoint(keys)]

        return lambda node: (finding for check in checks_for(*keys_of(node)) for finding in check(node))

    def _within(self, path: str, check: _Check) -> _Check:
        find = self.paths.compile(path)
        return lambda node: (finding for found in find(node) for finding in check(found))

    def _values(self, field: Field) -> _Check:
        paths, single = self.paths, field.take == "first"
        sources = [(source, paths.compile(source.path)) for source in {one.path: one for one in field.sources}.values()]
        decisive = single and is_decisive(field)

        def check(node: Any) -> Iterator[_Finding]:
            for source, find in sources:
                values = [(found, text) for found in find(node) if (text := paths.text(found))]
                convert = None if source.codes else source.convert
                for found, text in values:
                    try:
                        if not paths.is_value(found):
                            raise MisreadError(Fault.INVALID_CODE, "is not a single value")
                        if decisive and text != values[0][1]:
                            raise MisreadError(Fault.SEGMENT_REPEATED, f"contradicts {quoted(values[0][1])} before it")
                        if convert:
                            convert(text)
                    except MisreadError as error:
                        message = f"{source.path} is {quoted(text)}, which {error.reason}"
                        yield _Finding(error.fault, message, source.path, found, text[:99])
                if values and single and not source.codes:
                    return

        return check


def is_decisive(field: Field) -> bool:
    """Whether it would be wrong to take the first of two values, as with a total or a type code."""
    return field.required or any(source.codes and source.unknown == "fail" for source in field.sources)


def last_name(path: str) -> str | None:
    """What a finding is filed under, and so what `rules.relax` names."""
    while (bare := _CONDITION.sub("", path)) != path:
        path = bare
    names = _NAME.findall(path.partition("|")[0])
    return str(names[-1]) if names else None
