"""The value of an EDIFACT DTM to ISO 8601 and back, by the format codes of list 2379."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import lru_cache

from crossdock.mapping.dates import day, not_a_date, time_of_day, with_century
from crossdock.mapping.misread import MisreadError
from crossdock.syntax.envelope import component
from crossdock.syntax.issues import Fault

Read = Callable[[str], str | None]

_ZONE = r"(?:(?P<hours>[-+](?:[01]\d|2[0-3]))(?P<minutes>[0-5]\d)?|(?P<utc>UTC|GMT|Z)|[A-Z]{2,4})?"
_MOMENT = re.compile(r"(?P<day>\d{8})(?P<clock>\d{4}|\d{6})?" + _ZONE, re.ASCII)
_CLOCK = re.compile(r"(?P<clock>\d{4}|\d{6})" + _ZONE, re.ASCII)
_ZONE_NAME = re.compile(r"(?<=\d)(?!UTC|GMT)[A-Z]{2,4}", re.ASCII)
_ISO = re.compile(r"(?P<day>\d{4}-\d\d-\d\d)?(?:(?(day)T)(?P<clock>\d\d:\d\d(?::\d\d)?)(?P<zone>Z|[-+]\d\d:\d\d)?)?")
_AS_SENT = re.compile(r"([^:]+):(\d|\d{3})", re.ASCII)

# For writing: the code for so many digits alone, with a zone of three characters, and with one of hours and minutes.
_CODES = {
    4: ("401", None, None),
    6: ("402", "404", "209"),
    8: ("102", None, None),
    12: ("203", "303", "205"),
    14: ("204", "304", "208"),
}
_PERIOD_CODES = {"102": "718", "203": "719", "303": "308", "401": "501", "402": "502", "404": "503", "209": "210"}


@lru_cache(maxsize=4096)
def read(composite: str) -> str | None:
    """A day, a time, or a period between two of them.

    Anything else, such as a month or a number of days, stays as `value:code`, which no field takes for a date.
    """
    text, code = component(composite, 2), component(composite, 3)
    if not text:
        return None
    if not code:
        return _moment(text) if _can_only_be_year_first(text) else text
    return _FORMATS[code](text) if code in _FORMATS else f"{text}:{code}"


def zone_name(text: str) -> str | None:
    """A name such as CET or EST stays a name: senders use them for more than one offset."""
    return "/".join(dict.fromkeys(_ZONE_NAME.findall(text))) or None


def write(value: str, *, seconds_implied: bool = False) -> tuple[str, str]:
    """The value of a DTM and its format code."""
    if (as_sent := _AS_SENT.fullmatch(value)) and as_sent[2] not in _FORMATS:
        return as_sent[1], as_sent[2]
    if re.fullmatch(r"\d{4}-\d\d-\d\d/\.\.|\.\./\d{4}-\d\d-\d\d", value):
        return "-".join("0" * 8 if end == ".." else write(end)[0] for end in value.split("/")), "718"
    if "/" in value:
        (start, code), (end, other) = map(write, value.split("/", 1))
        if code == other and code in _PERIOD_CODES:
            return f"{start}-{end}", _PERIOD_CODES[code]
    elif value and value.isascii() and (found := _ISO.fullmatch(value)):
        digits, clock, zone = (re.sub(r"(?<=\d)[-:]", "", part or "") for part in found.groups())
        if digits and not day(digits):
            raise not_a_date("stands for no date")
        digits += clock[:4] if seconds_implied and clock[4:] == "00" else clock
        zone = "UTC" if zone == "Z" else zone[:3] if zone[3:] == "00" else zone
        if chosen := _CODES[len(digits)][(0, 3, 5).index(len(zone))]:
            return digits + zone, chosen
    raise not_a_date("is not an ISO 8601 date, time or period that EDIFACT has a format for")


def with_zone_name(text: str, code: str, name: str) -> tuple[str, str]:
    """What `write` gave for a time with no offset, with the name of its zone."""
    ends, names = text.split("-"), name.split("/")
    named = {"203": "303", "204": "304", "402": "404", "719": "308", "502": "503"}.get(code)
    text = "-".join(end + names[min(at, len(names) - 1)] for at, end in enumerate(ends))
    if not named or zone_name(text) != name:
        raise MisreadError(Fault.INVALID_TIME, "must be a name such as CET, beside a time that has no offset")
    return text, named


def _can_only_be_year_first(text: str) -> bool:
    """With no code, 150126 could be three days. 20260115 is one, since no other order gives a year in use."""
    if not (text.isascii() and text.isdigit() and len(text) in (8, 12, 14)):
        return False
    also_202 = len(text) == 12 and "01" <= text[2:4] <= "12"  # YYMMDDHHMMSS
    return not text.strip("0") or (text.startswith(("19", "20")) and not also_202)


def _wrong_format() -> MisreadError:
    return not_a_date("is not a date in the format that its code names")


def _moment(text: str) -> str | None:
    """The year comes first, in four digits. Senders mix up the codes for what follows the day, which is harmless."""
    if not text.strip("0"):
        return None
    if not (found := _MOMENT.fullmatch(text)):
        raise _wrong_format()
    its_day = day(found["day"])
    return f"{its_day}T{_zoned(found)}" if its_day and found["clock"] else its_day


def _clock(text: str) -> str:
    if not (found := _CLOCK.fullmatch(text)):
        raise MisreadError(Fault.INVALID_TIME, "is not a time in the format that its code names")
    return _zoned(found)


def _zoned(found: re.Match[str]) -> str:
    offset = f"{found['hours']}:{found['minutes'] or '00'}" if found["hours"] else "Z" if found["utc"] else ""
    return time_of_day(found["clock"]) + offset


def _ordered(pattern: str, order: str) -> Read:
    """`order` puts the pattern's groups as CCYYMMDDHHMMSS has them. A year of two digits gets its century."""
    compiled = re.compile(pattern, re.ASCII)

    def read_ordered(text: str) -> str | None:
        if not text.strip("0"):
            return None
        if not (found := compiled.fullmatch(text)):
            raise _wrong_format()
        year, *rest = (found[int(group)] for group in order)
        if len(year) == 2 and year + rest[0] == "9" * 6:
            return None
        return _moment((with_century(year) if len(year) == 2 else year) + "".join(rest))

    return read_ordered


def _short_year(clock: int) -> Read:
    return _ordered(rf"(\d\d)(\d{{4}})(\d{{{clock}}}(?:\D.*)?)", "123")


def _counted(from_year: Callable[[int, str], date]) -> Read:
    """A day that is counted from the start of its year."""

    def read_counted(text: str) -> str | None:
        if not text.strip("0"):
            return None
        if not (text.isascii() and text.isdigit() and len(text) == 5):
            raise _wrong_format()
        try:
            return from_year(int(with_century(text[:2])), text[2:]).isoformat()
        except ValueError:
            raise _wrong_format() from None

    return read_counted


def _day_of_week(year: int, digits: str) -> date:
    return date.fromisocalendar(year, int(digits[:2]), int(digits[2]))


def _day_of_year(year: int, digits: str) -> date:
    found = date(year, 1, 1) + timedelta(int(digits) - 1)
    if found.year != year:
        raise ValueError(digits)
    return found


def _period(read_end: Read) -> Read:
    """The standard leaves out the hyphen between the ends, and many senders do not. An open end is `..`."""

    def read_period(text: str) -> str | None:
        half, hyphen = divmod(len(text), 2)
        if hyphen and text[half] != "-":
            raise _wrong_format()
        ends = read_end(text[:half]), read_end(text[half + hyphen :])
        return "/".join(end or ".." for end in ends) if any(ends) else None

    return read_period


_YYMMDD = _ordered(r"(\d\d|(?:19|20)\d\d)(\d{4})", "12")  # some send the century all the same
_FORMATS: dict[str, Read] = {
    "2": _ordered(r"(\d\d)(\d\d)(\d\d)", "321"),
    "3": _ordered(r"(\d{4})(\d\d)", "21"),
    "4": _ordered(r"(\d\d)(\d\d)(\d{4})", "321"),
    "5": _ordered(r"(\d\d)(\d\d)(\d{4})(\d{4})", "3214"),
    "10": _ordered(r"(\d{4})(\d{4})T(\d{4})", "123"),
    "101": _YYMMDD,
    "103": _counted(_day_of_week),
    "105": _counted(_day_of_year),
    **dict.fromkeys(("102", "203", "204", "205", "208", "303", "304"), _moment),
    **dict.fromkeys(("201", "206", "301"), _short_year(4)),
    **dict.fromkeys(("202", "207", "302"), _short_year(6)),
    "307": _ordered(r"(\d{4})(\d{10})\d{3}", "12"),  # without its milliseconds
    **dict.fromkeys(("209", "401", "402", "404"), _clock),
    **dict.fromkeys(("210", "501", "502", "503"), _period(_clock)),
    **dict.fromkeys(("308", "711", "718", "719"), _period(_moment)),
    "713": _period(_short_year(4)),
    "717": _period(_YYMMDD),
}
