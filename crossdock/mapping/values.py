"""A partner's numbers, dates and times to ours. Mapping and conformance share these, so they agree."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any

from crossdock.mapping import edifact_dates
from crossdock.mapping.dates import calendar_date, day, moment, time_of_day
from crossdock.mapping.misread import MisreadError
from crossdock.syntax.issues import Fault

__all__ = ["ELEMENT_TYPES", "FIELD_TYPES", "Convert", "MisreadError", "amount", "calendar_date", "day", "decimal"]

Convert = Callable[[str], Any]

_DECIMAL = re.compile(r"[-+]?(?:\d{1,40}\.?\d{0,40}|\.\d{1,40})(?:[Ee][-+]?\d{1,2})?", re.ASCII)
_PLAIN = re.compile(r"-?(?:0|[1-9]\d{0,39})(?:\.\d{1,40})?", re.ASCII)  # as we would write it
_MONEY = re.compile(r"-?[1-9]\d{0,39}\.\d\d", re.ASCII)
_WHOLE = re.compile(r"[-+]?\d{1,40}", re.ASCII)

FLAGS = ("credit", "debit")

# Most documents repeat the same few weights and amounts.
_remembered = lru_cache(maxsize=4096)


def _is_plain_whole(text: str) -> bool:
    """The usual number, which these tests recognise more quickly than a pattern does."""
    return text.isdigit() and text.isascii() and text[0] != "0" and len(text) <= 40


@_remembered
def decimal(text: str) -> str:
    if _is_plain_whole(text) or _PLAIN.fullmatch(text):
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
    if len(text) > places and _is_plain_whole(text):
        return f"{text[:-places]}.{text[-places:]}"
    if not _WHOLE.fullmatch(text):
        ambiguous = f"has a decimal point, though {places} decimal places are implied: it could mean two amounts"
        raise MisreadError(Fault.INVALID_NUMBER, ambiguous if _DECIMAL.fullmatch(text) else "is not a number")
    return f"{Decimal(f'{text}E-{places}'):f}"


def amount(text: str) -> str:
    """Money: at least two decimal places, and more only where they count."""
    if _MONEY.fullmatch(text):
        return text
    whole, _, fraction = decimal(text).partition(".")
    written = f"{whole}.{fraction.rstrip('0').ljust(2, '0')}"
    return "0.00" if written == "-0.00" else written


def flagged(kind: str, text: str) -> str:
    """An amount that a flag beside it calls a `credit` or a `debit`. A credit becomes negative."""
    size = amount(text)
    if size.startswith("-"):
        raise MisreadError(Fault.INVALID_NUMBER, f"is negative and flagged as a {kind}: it could mean either")
    return amount("-" + size) if kind == "credit" else size


def unflagged(kind: str, value: str) -> str:
    """The reverse of `flagged`. A zero is neither, so that it leaves the flag to another field."""
    if not Decimal(value) or value.startswith("-") != (kind == "credit"):
        raise MisreadError(Fault.INVALID_NUMBER, f"does not have the sign of a {kind}")
    return value.removeprefix("-")


@_remembered
def whole(text: str) -> str:
    digits, _, fraction = decimal(text).partition(".")
    if fraction.strip("0"):
        raise MisreadError(Fault.INVALID_NUMBER, "is not a whole number")
    return digits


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
    "dtm": edifact_dates.read,
}

# What a spec may ask a field to be, once its element has been read.
FIELD_TYPES: dict[str, Convert | None] = {
    "text": None,
    "decimal": decimal,
    "amount": amount,
    **{kind: partial(flagged, kind) for kind in FLAGS},
    "integer": lambda text: int(whole(text)),
    "date": calendar_date,
    "datetime": moment,
    "zone": edifact_dates.zone_name,
}
