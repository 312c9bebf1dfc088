"""One JSONata file: checked when it is compiled, and evaluated. `running` sets the limits."""

import re
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from decimal import DecimalException
from typing import Any

from jsonata2py import MISSING, JsonataError

from crossdock.errors import CrossdockError
from crossdock.files.yaml_file import Place, PlacedError
from crossdock.mapping.lookups import Lookups, MissingRowError, NoRowError
from crossdock.transforms import compiler, dates, numbers
from crossdock.transforms.columns import columns_of
from crossdock.transforms.failures import TransformError, UnknownCodeError
from crossdock.transforms.running import Program

_OWN = ("table", "money", "moneyOrBlank", "allocate")
_POSITION = re.compile(r" \(position \d+\)$")

_missing_rows = ContextVar[list[str]]("missing rows")


class Transform:
    def __init__(self, file: str, source: str, lookups: Lookups) -> None:
        """Raises `PlacedError` for any mistake that shows without a document."""
        self.file, self._source, self._lookups = file, source, lookups
        self.program = Program(file, source, lookups)
        try:
            parts = compiler.parts_of(source)
            self._check_names(parts)
            self.columns, self.fields_needed = columns_of(parts), compiler.fields_needed(parts)
            self.fields_read = compiler.fields_read(parts)
            self._expression = compiler.compiled(source, self._functions())
        except JsonataError as error:
            position, problem = getattr(error, "position", 0), _POSITION.sub("", error.message)
            if problem.endswith("token ''"):  # the library keeps no text for punctuation
                problem = f"Unexpected {source[position : position + 1]!r}"
            if position <= 0 and "%" in problem:  # which is found in the tree, where nothing has a position
                position = self._position("%")
            raise self._mistake(position, problem) from None
        except RecursionError:
            raise self._mistake(0, "this is nested too deeply") from None

    def evaluate(self, value: Any) -> Any:
        """JSON in, and JSON out whose numbers are `int` or `Decimal`. None where the expression gives nothing."""
        missing: list[str] = []
        _missing_rows.set(missing)
        numbers.forget_fractions()
        try:
            result = _plain(self._expression.evaluate(value))
        except (JsonataError, CrossdockError) as error:
            if isinstance(error.__cause__, MemoryError):
                raise MemoryError from None
            if not missing:  # or else it most likely failed for want of their values
                raise TransformError(f"{self.file}: {_reason(error)}") from None
        if missing:
            raise UnknownCodeError(list(dict.fromkeys(missing)))
        return result

    def _functions(self) -> dict[str, Callable[..., Any]]:
        return {
            **numbers.OPERATORS,
            compiler.NEGATIVE: numbers.negative,
            **numbers.COMPARISONS,
            compiler.KEY: _key_text,
            compiler.EXACT["number"]: numbers.number,
            compiler.EXACT["sum"]: numbers.total,
            compiler.EXACT["average"]: numbers.average,
            compiler.EXACT["round"]: numbers.rounded,
            compiler.EXACT["now"]: dates.now,
            compiler.EXACT["fromMillis"]: dates.from_millis,
            compiler.EXACT["toMillis"]: dates.to_millis,
            "money": numbers.money,
            "moneyOrBlank": numbers.money_or_blank,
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
                _missing_rows.get().append(str(error))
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


def _key_text(cell: Any) -> str:
    if isinstance(cell, list | dict):
        raise CrossdockError("$table looks up one key at a time, and was given a list or an object")
    if cell is MISSING:  # a misspelt name must not send everything to the default
        raise CrossdockError(
            '$table was given no key: see how its field is spelt, or write (field ?? "") if it may be absent'
        )
    if cell is None:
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


def _reason(error: Exception) -> str:
    if isinstance(error.__cause__, DecimalException | OverflowError):
        return "a number is too large to work with"
    message = str(error)  # which may quote a partner's text, of any length
    return message if len(message) <= 300 else f"{message[:300]}…"
