"""One cell read as text, a number or a date. What it does not settle by itself, the partner's settings do."""

import re

from crossdock.syntax.date_forms import date_pattern
from crossdock.syntax.tables.dates import date_readings, order_of
from crossdock.syntax.tables.numbers import PLAIN, number_in, shortest

UNCALCULATED = "#FORMULA!"  # stands for a formula whose result the workbook does not hold
_SHORTENED = re.compile(r"-?\d(?:[.,]\d+)?[Ee]\+\d\d")
_ERROR = re.compile(r"#{3,}|#N/A|#NV|#[A-Z/0]{3,10}[!?]")
_SERIAL = re.compile(r"[3-6]\d{4}(?:[.,]\d+)?")


class CellError(ValueError):
    """Its message goes on from "which", as in "Total is '1.234', which ..."."""


def text(cell: str) -> str:
    """The cell, unless a spreadsheet has ruined it."""
    if cell == UNCALCULATED:
        raise CellError("is a formula with no result: have the workbook opened and saved in a spreadsheet")
    if cell[:1] == "#" and _ERROR.fullmatch(cell):
        raise CellError("is a spreadsheet's error in the place of a value")
    if "+" in cell and _SHORTENED.fullmatch(cell):
        raise CellError("is a long number whose digits a spreadsheet has dropped: have the column saved as text")
    return cell


def number(cell: str, decimal_mark: str | None = None, *, is_money: bool = False) -> str:
    """With a point, a minus in front, and nothing else."""
    if PLAIN.fullmatch(cell):
        return shortest(str(cell))
    if (found := number_in(cell)) is None:
        text(cell)
        raise CellError("is not a number")
    if is_money and found.is_percentage:
        raise CellError("is not an amount")
    values = set(found.readings.values())
    if len(values) == 1:
        return shortest(values.pop())
    if decimal_mark:
        return shortest(found.readings[decimal_mark])
    either = " or ".join(map(shortest, found.readings.values()))
    raise CellError(f"could be {either}: give the partner a `decimal_mark`")


def date(cell: str, date_format: str | None = None) -> str:
    """In ISO 8601, with its time if it has one."""
    readings = date_readings(text(cell))
    if not readings and date_format and (found := date_pattern(date_format).fullmatch(cell)):
        readings = date_readings("/".join(found[part] for part in order_of(date_format)))
        readings = {order: day for order, day in readings.items() if order == order_of(date_format)}
    elif not readings and len(cell) == len("YYYYMMDD") and cell.startswith(("19", "20")):
        readings = date_readings(f"{cell[:4]}-{cell[4:6]}-{cell[6:]}")
    days = list(dict.fromkeys(readings.values()))
    if len(days) == 1:
        return days[0]
    if not days:
        advice = ": if it is a spreadsheet's count of days, have the column formatted as dates"
        raise CellError("is not a date" + (advice if _SERIAL.fullmatch(cell) else ""))
    if date_format and (day := readings.get(order_of(date_format))):
        return day
    advice = f"the partner's `date_format` is {date_format}" if date_format else "give the partner a `date_format`"
    raise CellError(f"could be {' or '.join(days)}: {advice}")
