"""Dates as people and spreadsheets write them in a cell."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache

_MONTHS = ("january", "february", "march", "april", "may", "june", "july", "august", "september", "october")
_MONTH_NUMBERS = {
    name[:length]: str(number)
    for number, name in enumerate((*_MONTHS, "november", "december"), 1)
    for length in (3, 4, len(name))
}
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?([-/. ]) ?(\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ] ?(\d{1,4})"
    r"(?:(?:,? |t)(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?) ?(am|pm)?(z|[-+]\d\d:?\d\d)?)?",
    re.ASCII,
)
_LAST_CENTURY = 69
ORDERS = ("DMY", "MDY", "YMD")


@lru_cache(maxsize=4096)
def date_readings(cell: str) -> dict[str, str]:
    """In ISO 8601, by each order of day, month and year under which it is a date. Most have one meaning in all."""
    if not (found := len(cell) < 60 and _DATE.fullmatch(" ".join(cell.lower().split()))):
        return {}
    first, separator, second, third, hour, minutes, half, zone = found.groups()
    if half:
        hour = str(int(hour) % 12 + (12 if half == "pm" else 0))
    time = f"T{hour:0>2}{minutes}{(zone or '').upper()}" if hour else ""
    if len(first) == 4 and first.isdigit():
        return _in_every_order(_day(first, second, third), time)
    if first.isalpha():
        return _in_every_order(_day(third, first, second), time)
    if second.isalpha():
        return _in_every_order(_day(third, second, first), time)
    days = {"DMY": _day(third, second, first), "MDY": _day(third, first, second)}
    if len(third) <= 2 and separator != ".":
        days["YMD"] = _day(first, second, third)
    return {order: day + time for order, day in days.items() if day}


def order_of(date_format: str) -> str:
    return "".join(dict.fromkeys(letter for letter in date_format.upper() if letter in "DMY"))


def _in_every_order(day: str | None, time: str) -> dict[str, str]:
    return dict.fromkeys(ORDERS, day + time) if day else {}


def _day(year: str, month: str, day: str) -> str | None:
    with suppress(ValueError):
        century = 0 if len(year) == 4 else 1900 if int(year) >= _LAST_CENTURY else 2000
        if len(year) in (2, 4):
            return date(century + int(year), int(_MONTH_NUMBERS.get(month, month)), int(day)).isoformat()
    return None
