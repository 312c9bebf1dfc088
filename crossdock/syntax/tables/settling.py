"""Cells with two meanings, such as 03/04/2026 and 1,234, settled by the others in their table.

They are written again in a form with one meaning, so that each row can then be read by itself.
"""

import re
from collections.abc import Callable, Collection
from decimal import Decimal

from crossdock.syntax.envelope import UnreadableError
from crossdock.syntax.issues import quoted
from crossdock.syntax.tables.dates import date_readings, order_of
from crossdock.syntax.tables.numbers import Exact, Rounded, number_in
from crossdock.syntax.tables.table import Table

_FLOAT_NOISE = re.compile(r"-?\d+[.,]\d\d(?:0{7}|9{7})\d*")

type _Readings = Callable[[str], dict[str, str]]


def settle_dates(table: Table, columns: Collection[int], date_format: str | None) -> None:
    """In place. A cell that stays open is refused when it is read."""
    stated = order_of(date_format) if date_format else None
    _settle(table, columns, date_readings, stated, f"`date_format` {date_format}", lambda cell, day: day)


def settle_numbers(table: Table, columns: Collection[int], decimal_mark: str | None) -> None:
    """In place. A cell that stays open is refused when it is read."""
    keep_exact(table, columns)
    _settle(table, columns, _number_readings, decimal_mark, f"`decimal_mark` {decimal_mark!r}", _respelt)


def round_as_shown(table: Table, columns: Collection[int]) -> None:
    """In place. Money is what its sender saw: to the decimals of its format, and without binary arithmetic's error."""
    for row in table.rows:
        for at in columns:
            if isinstance(cell := row[at], Rounded):
                row[at] = cell.shown
            elif _FLOAT_NOISE.fullmatch(cell):
                row[at] = Exact(f"{Decimal(cell.replace(',', '.')):.2f}")


def keep_exact(table: Table, columns: Collection[int]) -> None:
    """A workbook's own 1.234 would have two meanings as text."""
    for row in table.rows if table.sheet else ():
        for at in columns:
            if isinstance(row[at], Exact) and _is_open(readings := _number_readings(str(row[at]))):
                row[at] = Exact(_respelt(row[at], readings["."]))


def _settle(
    table: Table,
    columns: Collection[int],
    readings_of: _Readings,
    stated: str | None,
    setting: str,
    respelt: Callable[[str, str], str],
) -> None:
    texts = {
        at: dict.fromkeys(row[at] for row in table.rows if not isinstance(row[at], Exact)) for at in sorted(columns)
    }
    read = {at: {cell: found for cell in cells if (found := readings_of(cell))} for at, cells in texts.items()}
    for at, own in read.items():
        if not (unsettled := {cell: found for cell, found in own.items() if _is_open(found)}):
            continue
        if stated and (odd := next((cell for cell, found in own.items() if stated not in found), None)):
            raise UnreadableError(
                f"the column {quoted(table.columns[at])} has {quoted(odd)}, which is not by the partner's {setting}, "
                f"so {quoted(next(iter(unsettled)))} in it could mean two things"
            )
        forms = {stated} if stated else _common(own.values())
        if len(forms) > 1:
            forms = _common([found for others in read.values() for found in others.values()])
        if len(forms) == 1:
            form = forms.pop()
            for row in table.rows:
                if row[at] in unsettled:
                    row[at] = respelt(row[at], unsettled[row[at]][form])


def _common(readings: Collection[dict[str, str]]) -> set[str]:
    return set.intersection(*map(set, readings))


def _is_open(readings: dict[str, str]) -> bool:
    return len(readings) > 1 and len(set(readings.values())) > 1


def _number_readings(cell: str) -> dict[str, str]:
    found = number_in(cell)
    return found.readings if found else {}


def _respelt(cell: str, value: str) -> str:
    """A fourth decimal shows that the other three are no thousands."""
    found = number_in(cell)
    assert found
    return f"{value}{'0' * ('.' in value)}{'%' * found.is_percentage} {found.currency}".rstrip()
