"""A partner's numbers, dates and times to ours. Mapping and conformance share these, so they agree."""

import re
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any

from crossdock.syntax.envelope import component
from crossdock.syntax.issues import Fault

Convert = Callable[[str], Any]

_DECIMAL = re.compile(r"[-+]?(?:\d{1,40}\.?\d{0,40}|\.\d{1,40})(?:[Ee][-+]?\d{1,2})?", re.ASCII)
_PLAIN = re.compile(r"-?(?:0|[1-9]\d{0,39})(?:\.\d{1,40})?", re.ASCII)  # as we would write it
_WHOLE = re.compile(r"[-+]?\d{1,40}", re.ASCII)
_TIME = re.compile(r"([01]\d|2[0-3]|24(?=0+$))([0-5]\d)(?:([0-5]\d)\d{0,2})?", re.ASCII)
_MOMENT = re.compile(r"(\d{8})(\d{4}|\d{6})?(?:([-+]\d\d)(\d\d)?|(UTC|GMT|Z)|[A-Z]{2,3}|)", re.ASCII)
# Two-digit years from here on are taken for the 1900s, as POSIX does.
_LAST_CENTURY = "69"

# Most documents repeat the same few dates, weights and amounts.
_remembered = lru_cache(maxsize=4096)


class MisreadError(Exception):
    """A value that does not mean what its type says. The reason completes "B307 is '1.5', which ..."."""

    def __init__(self, fault: Fault, reason: str) -> None:
        super().__init__(fault, reason)
        self.fault, self.reason = fault, reason


@_remembered
def decimal(text: str) -> str:
    if _PLAIN.fullmatch(text):
        return text
    if not _DECIMAL.fullmatch(text):
        raise MisreadError(Fault.INVALID_NUMBER, "is not a number")
    return f"{Decimal(text):f}"


def with_point(text: str) -> str:
    """For a partner that writes a point where the standard implies one, and might yet send the standard's form."""
    number = decimal(text)
    if "." not in text and number.strip("-0"):
        raise MisreadError(Fault.INVALID_NUMBER, "has no decimal point: it could mean two amounts")
    return number


def comma_or_point(text: str) -> str:
    """EDIFACT has no separator for thousands, so either mark can only be the decimal one."""
    return decimal(text.replace(",", "."))


@_remembered
def implied(places: int, text: str) -> str:
    if not _WHOLE.fullmatch(text):
        ambiguous = f"has a decimal point, though {places} decimal places are implied: it could mean two amounts"
        raise MisreadError(Fault.INVALID_NUMBER, ambiguous if _DECIMAL.fullmatch(text) else "is not a number")
    return f"{Decimal(f'{text}E-{places}'):f}"


@_remembered
def amount(text: str) -> str:
    """Money: at least two decimal places, and more only where they count."""
    whole, _, fraction = decimal(text).partition(".")
    written = f"{whole}.{fraction.rstrip('0').ljust(2, '0')}"
    return "0.00" if written == "-0.00" else written


@_remembered
def whole(text: str) -> str:
    digits, _, fraction = decimal(text).partition(".")
    if fraction.strip("0"):
        raise MisreadError(Fault.INVALID_NUMBER, "is not a whole number")
    return digits


@_remembered
def day(text: str) -> str:
    """CCYYMMDD, or the YYMMDD of older releases."""
    digits = _with_century(text) if len(text) == 6 else text
    try:
        if len(digits) == 8 and digits.isdigit():
            return date.fromisoformat(digits).isoformat()
    except ValueError:
        pass
    raise MisreadError(Fault.INVALID_DATE, "is not a date in the form CCYYMMDD")


@_remembered
def time_of_day(text: str) -> str:
    found = _TIME.fullmatch(text)
    if not found:
        raise MisreadError(Fault.INVALID_TIME, "is not a time in the form HHMM or HHMMSS")
    return ":".join(filter(None, found.groups()))


@_remembered
def edifact_moment(composite: str) -> str | None:
    """The value of a DTM, by the format code beside it. A period or duration is left as it is."""
    text, form = component(composite, 2), component(composite, 3)
    if not text:
        return None
    if form in ("101", "201", "202", "301", "302") and len(text) != 8:
        return _moment(_with_century(text))
    if form in ("718", "719"):
        digits = text.replace("-", "")
        return f"{_moment(digits[: len(digits) // 2])}/{_moment(digits[len(digits) // 2 :])}"
    if form in ("401", "402"):
        return time_of_day(text)
    if form in ("101", "102", "203", "204", "205", "303", "304") or (not form and len(text) in (8, 12, 14)):
        return _moment(text)
    return day(text) if not form and len(text) == 6 else text


def _moment(text: str) -> str:
    found = _MOMENT.fullmatch(text)
    if not found:
        raise MisreadError(Fault.INVALID_DATE, "is not a date in the format that its code names")
    digits, clock, hours, minutes, utc = found.groups()
    if not clock:
        return day(digits)
    zone = f"{hours}:{minutes or '00'}" if hours else "Z" if utc else ""
    return f"{day(digits)}T{time_of_day(clock)}{zone}"


def _with_century(text: str) -> str:
    return ("19" if text >= _LAST_CENTURY else "20") + text


@_remembered
def calendar_date(text: str) -> str:
    """The date of an ISO 8601 date or time, as its sender wrote it: no time zone moves it."""
    if text.isdigit():
        return day(text)
    try:
        return date.fromisoformat(text[:10]).isoformat()
    except ValueError:
        raise MisreadError(Fault.INVALID_DATE, "is not a date in the form YYYY-MM-DD") from None


def moment(text: str) -> str:
    if len(text) <= len("YYYY-MM-DD"):
        return calendar_date(text)
    try:
        return datetime.fromisoformat(text).isoformat()
    except ValueError:
        raise MisreadError(Fault.INVALID_DATE, "is not an ISO 8601 date and time") from None


# What a standard's dictionary may say an element is. None is plain text.
ELEMENT_TYPES: dict[str, Convert | None] = {
    "AN": None,
    "ID": None,
    "R": decimal,
    "RP": with_point,
    "N0": whole,
    **{f"N{places}": partial(implied, places) for places in range(1, 10)},
    "DT": day,
    "TM": time_of_day,
    "an": None,
    "n": comma_or_point,
    "dtm": edifact_moment,
}

# What a spec may ask a field to be, once its element has been read.
FIELD_TYPES: dict[str, Convert | None] = {
    "text": None,
    "decimal": decimal,
    "amount": amount,
    "integer": lambda text: int(whole(text)),
    "date": calendar_date,
    "datetime": moment,
}
