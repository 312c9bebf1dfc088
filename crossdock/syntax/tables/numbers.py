"""Numbers as people and spreadsheets write them in a cell. One with two meanings is never guessed at."""

import re
from decimal import Decimal
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from crossdock.syntax.tables.currencies import CURRENCY, SIGNS

PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]{1,2})?")
_CENTS = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:[.,]\d{3})++|\d++)[.,]\d\d(?![\d.,])")
_DOLLARS = re.compile(r"(\$?)([1-9][0-9]{0,2}(?:,[0-9]{3})*\.[0-9][0-9])")  # for speed alone
_SCIENTIFIC = re.compile(r"-?[0-9]\.([0-9]{1,20})[Ee]([-+][0-9][0-9])")
_PARTS = re.compile(
    rf"(?P<before>(?:[-+( ]|{CURRENCY})*+)(?P<digits>[0-9.,](?:[0-9.,']| (?=[0-9]))*+)?"
    rf"(?P<after>(?:[-)% ]|CR|{CURRENCY})*+)"
)
_RESPELT = str.maketrans("\u2212\u2013\xa0\u202f\u2009\u2019", "--   '")
_BY_MARK = {
    mark: re.compile(
        rf"([1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+|[1-9]\d?(?:{other}\d\d)+{other}\d{{3}}|\d*)(?:[{mark}](\d*))?"
    )
    for mark, other in ((".", ","), (",", r"\."))
}
_SIGNED = {"": "", "+": "", "-": "-", "()": "-", "CR": "-"}


class Exact(str):
    """A workbook's own number, whose decimal mark is a point whatever its sender writes in text."""

    __slots__ = ()


class Rounded(Exact):
    """One whose format shows fewer decimals than it has."""

    __slots__ = ("shown",)
    shown: Exact


class Number(Struct, frozen=True, gc=False):
    readings: dict[str, str]  # its value by each decimal mark under which it is a number
    currency: str = ""  # a code or a sign
    is_percentage: bool = False


def number_in(cell: str) -> Number | None:
    found = _number_in(str(cell))
    if found and isinstance(cell, Exact):
        return replace(found, readings=dict.fromkeys(".,", found.readings["."]))
    return found


@lru_cache(maxsize=4096)
def _number_in(text: str) -> Number | None:
    if PLAIN.fullmatch(text):
        return Number({".": text} if "." in text else {".": text, ",": text})
    if usual := _DOLLARS.fullmatch(text):
        return Number({".": usual[2].replace(",", "")}, usual[1])
    if (usual := _SCIENTIFIC.fullmatch(text)) and len(usual[1]) - int(usual[2]) >= 2:  # it has kept its cents
        return Number({".": f"{Decimal(text):f}"})
    if not (parts := len(text) < 60 and _PARTS.fullmatch(text.translate(_RESPELT))):
        return None
    around = parts["before"] + " " + parts["after"]
    currencies = re.findall(CURRENCY, around)
    signs, currency = re.sub(f"{CURRENCY}|[ %]", "", around), max(currencies, key=len, default="")
    if not parts["digits"]:  # an accountant's zero
        return Number({".": "0", ",": "0"}, currency) if signs == "-" else None
    if signs not in _SIGNED or not parts["digits"].strip(".,"):
        return None
    if any(one != currency and currency not in SIGNS.get(one, ()) for one in currencies):
        return None
    readings = {
        mark: _SIGNED[signs] + (re.sub(r"\D", "", found[1]) or "0") + (f".{found[2]}" if found[2] else "")
        for mark, pattern in _BY_MARK.items()
        if (found := pattern.fullmatch(parts["digits"]))
    }
    return Number(readings, currency, "%" in around) if readings else None


def value_in(cell: str) -> Decimal | None:
    """Of a number with one meaning."""
    values = set(found.readings.values()) if (found := number_in(cell)) else set()
    return Decimal(values.pop()) if len(values) == 1 else None


def has_cents(text: str) -> bool:
    return _CENTS.search(text) is not None


def shortest(number: str) -> str:
    """Without the zeros after its decimals, which a spreadsheet adds and drops."""
    return number.rstrip("0").removesuffix(".") if "." in number else number
