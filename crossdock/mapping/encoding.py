"""Our values to a partner's: the reverse of `values`."""

import re
from decimal import Decimal
from typing import Any

from crossdock.mapping import edifact_dates, values
from crossdock.mapping.definition import Field, Source
from crossdock.mapping.dictionary import Element
from crossdock.mapping.fields import Data
from crossdock.mapping.values import FIELD_TYPES, MisreadError
from crossdock.syntax.envelope import BLANKS, COMPONENT
from crossdock.syntax.issues import Fault, quoted
from crossdock.syntax.writer import UnwritableError

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_CLOCK = re.compile(r"\d\d:\d\d(?::\d\d)?", re.ASCII)
_FIRST_WITH_CENTURY = "004"


def tidied(fields: tuple[Field, ...], data: Any, label: str = "") -> Data:
    """A copy of the data as mapping would give it, once its keys and types have been checked."""
    if not isinstance(data, dict):
        raise UnwritableError(f"{label or 'the data'} must be an object")
    known, prefix = {field.name: field for field in fields}, label and label + "."
    for name in data.keys() - known.keys():
        raise UnwritableError(f"{prefix}{name} is not a field of this spec, which has {', '.join(known)}")
    return {name: _tidy(known[name], value, prefix + name) for name, value in data.items()}


def _tidy(field: Field, value: Any, label: str) -> Any:
    if value is None:
        return None
    if not field.is_list:
        return _tidy_one(field, value, label)
    if not isinstance(value, list):
        raise UnwritableError(f"{label} must be a list")
    items = (_tidy_one(field, item, f"{label}[{index}]") for index, item in enumerate(value))
    return [item for item in items if item is not None]


def _tidy_one(field: Field, value: Any, label: str) -> Any:
    if field.fields is not None:
        return tidied(field.fields, value, label)
    if field.type == "integer":
        if type(value) is not int:
            raise UnwritableError(f"{label} must be a whole number")
        return value
    if type(value) in (int, Decimal):
        value = f"{Decimal(value):f}"
    if not isinstance(value, str):
        raise UnwritableError(f'{label} must be text: even a number is written in quotes, as "124.17", to stay exact')
    if _CONTROL.search(value):
        raise UnwritableError(f"{label} is {quoted(value)}, which holds a control character")
    text, convert = value.strip(BLANKS), None if field.type == "zone" else FIELD_TYPES[field.type or "text"]
    try:
        if field.type == "date" and len(text) > len("YYYY-MM-DD"):
            raise MisreadError(Fault.INVALID_DATE, "is more than a date, and the rest would be lost")
        return (convert(text) if convert else text) if text else None
    except MisreadError as error:
        raise UnwritableError(f"{label} is {quoted(text)}, which {error.reason}") from None


def encode(value: str, source: Source, element: Element | None, release: str) -> str:
    """The text of an element. That of a whole EDIFACT date has an empty first component, for its qualifier."""
    if source.codes is not None:
        value = _code_for(value, source, source.codes)
    if source.type in values.FLAGS:
        value = values.unflagged(source.type, value)
    kind = element.type if element and source.type != "text" else "AN"
    if kind == "dtm":
        return COMPONENT.join(("", *edifact_dates.write(value, seconds_implied=source.type == "datetime")))
    if kind == "DT" or source.type == "date":
        old = release[:1].isdigit() and release < _FIRST_WITH_CENTURY
        return _day(value, short=old or bool(element and element.longest == 6))
    if kind == "TM":
        if not _CLOCK.fullmatch(value):
            raise MisreadError(Fault.INVALID_TIME, "is not a time in the form HH:MM or HH:MM:SS")
        return value.replace(":", "")
    if kind[0] == "N":
        return _implied(value, int(kind[1]))
    if kind == "RP":
        return values.amount(value)
    return values.decimal(value) if kind in ("R", "n") else value


def _code_for(meaning: str, source: Source, codes: dict[str, str]) -> str:
    """Of several codes with one meaning, the table's first."""
    code = next((code for code, its in codes.items() if its == meaning and code != "*"), None)
    if code is None and source.unknown != "keep":
        known = ", ".join(dict.fromkeys(its for code, its in codes.items() if its and code != "*"))
        raise MisreadError(Fault.INVALID_CODE, f"has no code in the spec's table: use one of {known}")
    return code or meaning


def _implied(value: str, places: int) -> str:
    digits, _, fraction = values.decimal(value).partition(".")
    if fraction[places:].strip("0"):
        raise MisreadError(Fault.INVALID_NUMBER, f"has more than the {places} decimal places that the element holds")
    return str(int(digits + fraction[:places].ljust(places, "0")))


def _day(value: str, *, short: bool = False) -> str:
    if values.calendar_date(value) != value:
        raise MisreadError(Fault.INVALID_DATE, "is not a date in the form YYYY-MM-DD")
    digits = value.replace("-", "")[2 if short else 0 :]
    if values.day(digits) != value:
        raise MisreadError(Fault.INVALID_DATE, "would change its century when written with a two-digit year")
    return digits
