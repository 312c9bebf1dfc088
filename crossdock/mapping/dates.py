"""A partner's dates and times to ISO 8601. A placeholder, such as 00010101, is no date."""

import re
from datetime import date, datetime
from functools import lru_cache

from crossdock.mapping.misread import MisreadError
from crossdock.syntax.issues import Fault

_TIME = re.compile(r"([01]\d|2[0-3]|24(?=0+$))([0-5]\d)(?:([0-5]\d)\d{0,2})?", re.ASCII)
_ISO_DAY = re.compile(r"(\d{4})-(\d\d)-(\d\d)|(\d{8})$", re.ASCII)
# Two-digit years from here on are taken for the 1900s, as POSIX does.
_LAST_CENTURY = "69"
# Zeros, nines, and the empty dates of .NET, SQL Server and Excel.
_PLACEHOLDERS = frozenset({"000000", "999999", "00000000", "99999999", "00010101", "17530101", "18991230", "19000101"})


def not_a_date(reason: str) -> MisreadError:
    return MisreadError(Fault.INVALID_DATE, reason)


def with_century(text: str) -> str:
    return ("19" if text >= _LAST_CENTURY else "20") + text


@lru_cache(maxsize=4096)
def day(text: str) -> str | None:
    """CCYYMMDD, or the YYMMDD of older releases."""
    if text in _PLACEHOLDERS:
        return None
    digits = with_century(text) if len(text) == 6 else text
    try:
        if len(digits) == 8 and digits.isdigit():
            return date.fromisoformat(digits).isoformat()
    except ValueError:
        pass
    raise not_a_date("is not a date in the form CCYYMMDD")


@lru_cache(maxsize=4096)
def time_of_day(text: str) -> str:
    found = _TIME.fullmatch(text)
    if not found:
        raise MisreadError(Fault.INVALID_TIME, "is not a time in the form HHMM or HHMMSS")
    return ":".join(filter(None, found.groups()))


@lru_cache(maxsize=4096)
def calendar_date(text: str) -> str | None:
    """The date of an ISO 8601 date or time, as its sender wrote it: no time zone moves it."""
    if text in _PLACEHOLDERS:
        return None
    if text.isdigit() and len(text) == 6:
        raise not_a_date("could be year, month and day in more than one order")
    try:
        if found := _ISO_DAY.match(text):
            return day("".join(filter(None, found.groups())))
    except MisreadError:
        pass
    raise not_a_date("is not a date in the form YYYY-MM-DD")


def moment(text: str) -> str | None:
    if len(text) <= len("YYYY-MM-DD"):
        return calendar_date(text)
    if text[:10].replace("-", "") in _PLACEHOLDERS:
        return None
    try:
        return datetime.fromisoformat(text).isoformat()
    except ValueError:
        raise not_a_date("is not an ISO 8601 date and time") from None
