"""Dates and numbers in JSON and XML, as a partner has stated that it writes them. Neither is ever guessed."""

import re
from datetime import date
from functools import cache, partial

from crossdock.files.yaml_file import PlacedError, Table
from crossdock.mapping.values import FIELD_TYPES, Convert, MisreadError
from crossdock.syntax.date_forms import date_pattern
from crossdock.syntax.issues import Fault
lazy from crossdock.mapping import cell_values

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_GROUPING = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_WITH_A_POINT = ("ubl", "cii", "cxml")  # a number that is written as their schemas ask means what they say
_STANDARD = re.compile(r"[-+]?\d*\.?\d*")
_LAST_CENTURY = 69
_NUMBERS = ("decimal", "amount", "integer")


def conversion(kind: str, spec: Table) -> Convert | None:
    """How a field of this type is read. X12 and EDIFACT have forms of their own."""
    convert, formats = FIELD_TYPES[kind], spec.get("formats") or {}
    is_table = spec.get("standard") == "csv"
    numbers = cell_values.NUMBERS if is_table else _NUMBERS
    if convert is None or kind not in (*numbers, "date", "datetime") or spec.get("standard") in ("x12", "edifact"):
        return convert
    form, mark = formats.get("date"), formats.get("decimal")
    if mark not in (None, ".", ","):
        raise PlacedError(spec.place_of("formats", "decimal"), "the decimal mark is . or ,")
    try:
        pattern = date_pattern(form) if form else None
    except ValueError as error:
        raise PlacedError(spec.place_of("formats", "date"), str(error)) from None
    if is_table:
        return cell_values.conversion(kind, convert, form, mark)
    if kind in _NUMBERS:
        return partial(_number, mark, spec.get("standard") in _WITH_A_POINT, convert)
    return partial(_date, pattern, form, convert)


def _date(pattern: re.Pattern[str] | None, form: str | None, convert: Convert, text: str) -> object:
    if found := pattern and pattern.fullmatch(text):
        year = int(found["Y"])
        year += 0 if len(found["Y"]) == 4 else 1900 if year >= _LAST_CENTURY else 2000
        try:
            month = int(found["M"]) if found["M"].isdigit() else _MONTHS.index(found["M"].lower()) + 1
            day = date(year, month, int(found["D"])).isoformat()
        except ValueError:
            raise MisreadError(Fault.INVALID_DATE, f"is not a date in the form {form}") from None
        return convert(f"{day}T{found['time']}" if found["time"] else day)
    if _ISO.match(text) or (not form and len(text) == len("YYYYMMDD") and text.isdigit()):
        return convert(text)
    advice = "" if form else ": if the partner always writes so, give it a `date_format`"
    raise MisreadError(Fault.INVALID_DATE, f"is not a date in the form {form or 'YYYY-MM-DD'}{advice}")


def _number(mark: str | None, has_standard_form: bool, convert: Convert, text: str) -> object:
    if mark is None or (has_standard_form and _STANDARD.fullmatch(text)):
        if "," in text:
            advice = "if the partner always writes so, give it a `decimal_mark`"
            raise MisreadError(Fault.INVALID_NUMBER, f"is not a number: {advice}")
        return convert(text)
    found = _grouped(mark).fullmatch(text)
    if not found:
        raise MisreadError(Fault.INVALID_NUMBER, f"is not a number with the decimal mark {mark!r}")
    digits = "".join(filter(str.isdigit, found["whole"]))
    return convert(found["sign"] + digits + found["rest"].replace(mark, "."))


@cache
def _grouped(mark: str) -> re.Pattern[str]:
    """The other mark, a space or an apostrophe may stand between thousands, and nowhere else."""
    other = "," if mark == "." else "."
    whole = rf"[1-9]\d{{0,2}}(?:[{other}{_GROUPING}]\d{{3}})+|\d*"
    return re.compile(rf"(?P<sign>[-+]?)(?P<whole>{whole})(?P<rest>(?:[{mark}]\d*)?(?:[Ee][-+]?\d+)?)", re.ASCII)
