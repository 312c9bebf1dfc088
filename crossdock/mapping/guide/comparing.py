"""A rule's figures, read and compared by what they are: numbers, dates, times of day or text."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import Context as Precision
from decimal import Decimal
from functools import lru_cache
from typing import Any

from crossdock.mapping.dates import calendar_date
from crossdock.mapping.guide.targets import Value
from crossdock.mapping.guide.value_tests import is_numeric
from crossdock.mapping.scope import PathError
from crossdock.mapping.values import Convert, MisreadError, decimal
from crossdock.syntax.issues import Fault, quoted

EXACT = Precision(prec=1000)
NUMBER = re.compile(r"-?\d{1,40}(?:\.\d{1,40})?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T\S+)?")
_TIME = re.compile(r"\d\d:\d\d(?::\d\d(?:\.\d+)?)?")
_LEADING_ZERO = re.compile(r"0\d")
_EXAMPLES = dict.fromkeys(("DT", "dtm", "date", "datetime"), "2027-01-04") | {"TM": "10:30"}

type Figure = Decimal | str | None  # None: the document does not have it


class Untyped(str):
    """A value in XML, JSON or a table. What it is compared with shows whether it is a date or a number."""

    __slots__ = ("conversions",)
    conversions: Mapping[str, Convert]


def constant(text: str) -> Figure:
    """None if the text is no number, date or time."""
    if NUMBER.fullmatch(text):
        return Decimal(text)
    if _DATE.fullmatch(text):
        try:
            calendar_date(text[: len("YYYY-MM-DD")])
        except MisreadError:
            raise PathError(f"there is no such day as {text}") from None
        return text
    return text if _TIME.fullmatch(text) else None


def require_comparable(value: Value, written: str) -> None:
    """A constant of the wrong kind would be a finding in every document."""
    example = "100" if is_numeric(value.type) else _EXAMPLES.get(value.type)
    if example and (ours := constant(example)) and (theirs := constant(written)) is not None:
        try:
            comparable(ours, theirs)
        except MisreadError:
            raise PathError(f"{value.name} cannot be compared with {written}: write one like {example}") from None


def reader(value: Value) -> Callable[[str], Figure]:
    """By its type, so that an N2 has its decimal places and a date compares as one."""
    convert, numeric = value.convert, is_numeric(value.type)

    @lru_cache(maxsize=512)
    def read(raw: str) -> Figure:
        if not (texts := value.texts(raw)):
            return None
        if not convert:
            return _untyped(texts[0], value.conversions) if value.conversions else texts[0]
        try:
            converted: Figure = Decimal(convert(raw)) if numeric else convert(raw)
        except MisreadError as error:
            raise MisreadError(error.fault, f"{value.name} is {quoted(texts[0])}, which {error.reason}") from None
        return converted

    return read


def number(found: Decimal | str) -> Decimal:
    if isinstance(found, Decimal):
        return found
    try:
        return Decimal(found.conversions["decimal"](str(found)) if isinstance(found, Untyped) else decimal(found))
    except MisreadError:
        raise MisreadError(Fault.INVALID_NUMBER, f"{quoted(found)} is not a number") from None


def comparable(left: Decimal | str, right: Decimal | str) -> tuple[Any, Any]:
    """Two dates or two times, as far as both go. Or else two numbers."""
    if isinstance(left, Decimal) and isinstance(right, Decimal):
        return left, right
    for read in (_as_date, _as_time):
        if (second := read(right)) and (first := read(left)):
            shorter = min(len(first), len(second))
            return first[:shorter], second[:shorter]
    return number(left), number(right)


def are_equal(left: Decimal | str, right: Decimal | str, *, is_text: bool = False) -> bool:
    """With `is_text`, 007 is not 7."""
    if isinstance(left, str) and isinstance(right, str):
        with suppress(MisreadError):
            left, right = (left, right) if is_text else comparable(left, right)
    else:
        left, right = comparable(left, right)
    return left == right


def is_text(value: Value) -> bool:
    return bool(value.type) and not value.convert


def code_test(value: Value, codes: set[str]) -> Callable[[str], bool]:
    """Whether an element's text is one of the codes, or is the number, date or time that one of them is."""
    read, numeric = reader(value), is_numeric(value.type)
    if not value.convert:
        stated = [code for code in codes if value.conversions and not _LEADING_ZERO.match(code)]
    elif value.type == "dtm":  # its first component is a qualifier, such as 137
        stated = [code for code in codes if _as_date(constant(code) or "")]
    else:
        stated = list(codes)
    for code in stated:
        require_comparable(value, code)
    figures = [figure for code in stated if (figure := constant(code)) is not None]

    @lru_cache(maxsize=256)
    def is_listed(raw: str) -> bool:
        if not (numeric and figures) and not codes.isdisjoint(value.texts(raw)):
            return True
        if not figures or (found := read(raw)) is None:
            return False
        return any(_is_the_figure(found, figure) for figure in figures)

    return is_listed


def _is_the_figure(found: Decimal | str, figure: Decimal | str) -> bool:
    if isinstance(found, Untyped) and _LEADING_ZERO.match(found) and not _as_date(found):
        return False
    try:
        return are_equal(found, figure)
    except MisreadError:
        return False


def _untyped(text: str, conversions: Mapping[str, Convert]) -> Untyped:
    untyped = Untyped(text)
    untyped.conversions = conversions
    return untyped


def _as_date(found: Decimal | str) -> str | None:
    text = str(found)
    if _DATE.fullmatch(text):
        return text
    with suppress(MisreadError):
        if isinstance(found, Untyped):
            day: str | None = found.conversions["date"](text)
            return day
        if len(text) == len("YYYYMMDD") and text.isdecimal():
            return calendar_date(text)
    return None


def _as_time(found: Decimal | str) -> str | None:
    """A rule may write one as X12 does, 0830."""
    if isinstance(found, str):
        return found if _TIME.fullmatch(found) else None
    digits = str(found).zfill(4 if found < 2400 else 6)
    return ":".join(re.findall("..", digits)) if re.fullmatch(r"[0-2]\d(?:[0-5]\d){1,2}", digits) else None
