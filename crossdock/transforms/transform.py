"""One JSONata file: checked when it is compiled, and run within a time limit."""

import re
import time
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from jsonata2py import MISSING, JsonataError
from jsonata2py.runtime.values import JRegex

from crossdock.errors import CrossdockError
from crossdock.files.yaml_file import Place, PlacedError
from crossdock.mapping.lookups import Lookups, MissingRowError, NoRowError
from crossdock.transforms import compiler, numbers
from crossdock.transforms.columns import columns_of
from crossdock.transforms.failures import SECONDS, TooSlowError, TransformError, UnknownCodeError

_OWN = ("table", "money", "allocate")
_POSITION = re.compile(r" \(position \d+\)$")


@dataclass
class _Run:
    deadline: float
    missing: list[str] = field(default_factory=list)


_run = ContextVar[_Run]("run")


class Transform:
    def __init__(self, file: str, source: str, lookups: Lookups) -> None:
        """Raises `PlacedError` for any mistake that shows without a document."""
        self.file, self._source, self._lookups = file, source, lookups
        try:
            parts = compiler.parts_of(source)
            self._check_names(parts)
            self.columns = columns_of(parts)
            self._expression = compiler.compiled(source, self._functions())
        except JsonataError as error:
            position = getattr(error, "position", 0)
            raise self._mistake(position, _POSITION.sub("", error.message)) from None
        except RecursionError:
            raise self._mistake(0, "this is nested too deeply") from None

    def run(self, value: Any, seconds: float = SECONDS) -> Any:
        """JSON in, and JSON out whose numbers are `int` or `Decimal`. None where the expression gives nothing."""
        self._expression.set_timeout(max(1, int(seconds * 1000)))
        _run.set(run := _Run(time.monotonic() + seconds))
        try:
            result = _plain(self._expression.evaluate(value))
        except (JsonataError, CrossdockError, RecursionError) as error:
            if time.monotonic() >= run.deadline:
                raise TooSlowError(f"{self.file} ran for more than {seconds:g} s") from None
            if not run.missing:  # or else it most likely failed for want of their values
                raise TransformError(f"{self.file}: {_shortened(str(error))}") from None
        if run.missing:
            raise UnknownCodeError(list(dict.fromkeys(run.missing)))
        return result

    def _functions(self) -> dict[str, Callable[..., Any]]:
        return {
            **numbers.OPERATORS,
            compiler.NEGATIVE: numbers.negative,
            compiler.REGEX: _timed,
            compiler.KEY: _key_text,
            compiler.EXACT["number"]: numbers.number,
            compiler.EXACT["sum"]: numbers.total,
            compiler.EXACT["average"]: numbers.average,
            compiler.EXACT["round"]: numbers.rounded,
            "money": numbers.money,
            "allocate": numbers.allocate,
            "table": self._table,
        }

    def _table(self, name: Any, key: Any = MISSING, column: Any = MISSING, default: Any = MISSING) -> Any:
        """A missing row does not end the run, so that one finding names all that a document lacks."""
        table = self._lookups[str(name)]
        cells = key if isinstance(key, dict) else {table.columns[0]: key}
        wanted = column if isinstance(column, str) else table.first_beside(cells)
        try:
            return table.value({its: _key_text(cell) for its, cell in cells.items()}, wanted)
        except NoRowError as error:
            if default is MISSING or not isinstance(error, MissingRowError):
                _run.get().missing.append(str(error))
            return default

    def _check_names(self, parts: list[Any]) -> None:
        for name, hint in compiler.unknown_names(parts, _OWN):
            raise self._mistake(self._position(rf"\${re.escape(name)}\b"), f"nothing defines ${name}{hint}")
        for arguments in compiler.literal_arguments(parts, "table"):
            if not 2 <= len(arguments) <= 4:
                raise self._mistake(self._position(r"\$table\b"), "write $table(name, key, column, default)")
            table, key, column, *_ = *arguments, None
            if isinstance(table, str):
                columns = [*(key if isinstance(key, Mapping) else ()), *([column] if isinstance(column, str) else ())]
                self._check_table(table, columns)

    def _check_table(self, name: str, columns: list[str]) -> None:
        word = name
        try:
            table = self._lookups[name]
            for word in columns:
                table.place_of(word)
        except CrossdockError as error:
            call = rf"""\$table\(\s*["']{re.escape(name)}["']"""
            naming = call if word == name else rf"""{call}[^\n]*["']{re.escape(word)}["']"""
            raise self._mistake(self._position(naming) or self._position(call), str(error)) from None

    def _position(self, pattern: str) -> int:
        """The library's syntax tree has no positions."""
        found = re.search(pattern, self._source)
        return found.start() if found else 0

    def _mistake(self, position: int, problem: str) -> PlacedError:
        before = self._source.rstrip()[: max(position, 0)]
        return PlacedError(Place(self.file, before.count("\n") + 1), problem)


class _TimedPattern:
    """The library's time limit does not reach into a search, and a partner's text can make one take hours."""

    def __init__(self, pattern: Any) -> None:
        self._pattern = pattern

    def search(self, text: str, start: int = 0) -> Any:
        return self._pattern.search(text, start, timeout=max(_run.get().deadline - time.monotonic(), 0) + 0.001)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pattern, name)


def _timed(regex: JRegex) -> JRegex:
    return JRegex(regex.pattern, regex.flags, _TimedPattern(regex.compiled))


def _key_text(cell: Any) -> str:
    if isinstance(cell, list | dict):
        raise CrossdockError("$table looks up one key at a time, and was given a list or an object")
    if cell is MISSING or cell is None:
        return ""
    return cell if isinstance(cell, str) else f"{numbers.decimal_of(cell):f}"


def _plain(value: Any) -> Any:
    kind = type(value)
    if kind is str or kind is int or kind is bool or value is None:
        return value
    if isinstance(value, dict):
        return {name: its if type(its) is str else _plain(its) for name, its in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    if kind is float:
        return numbers.decimal_of(value)
    if value is MISSING:
        return None
    raise CrossdockError("its result holds a function or a regular expression, which is not JSON")


def _shortened(message: str) -> str:
    """It may quote a partner's text, of any length."""
    return message if len(message) <= 300 else f"{message[:300]}…"
