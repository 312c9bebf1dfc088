"""What a workbook's number format adds to a number: zeros in front, a currency, a sign, or a percent sign."""

import re
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import NamedTuple
from unicodedata import category

from crossdock.syntax.tables.currencies import CODES, SIGNS
from crossdock.syntax.tables.numbers import Exact, Rounded

_DIGITS = 15  # all that a spreadsheet keeps of a number
_MOST_DECIMALS = 10  # beyond them is only what is left of a subtraction
_TOKEN = re.compile(r'"[^"]*"?|\[[^\]]*\]?|[\\_*].|.', re.DOTALL)
_WORD = re.compile(r"[^\s\d.,()+/%#?@-]+")
_PADDED = re.compile(r"0[0 -]*0")
_AS_NEGATIVE = re.compile(r"\([#0,.]+\)|-[#0,.]+|[#0,.]+-")
_DECIMALS = re.compile(r"[#0,]*\.(0[0#]+)")
# Signs that are too short or too common to be read in a cell's text.
_LOCAL_SIGNS = {"Ft": "HUF", "R": "ZAR", "RM": "MYR", "Rp": "IDR", "lei": "RON", "Fr": "CHF", "TL": "TRY", "￥": "¥"}
# Whose dollar or peso each locale means. Spreadsheets put the United States on any, so that stays a bare $.
_DOLLARS = {
    "$": ("", "409", "540A", "EN-US", "ES-US"),
    "CAD": ("1009", "C0C", "EN-CA", "FR-CA"),
    "MXN": ("80A", "ES-MX"),
    "AUD": ("C09", "EN-AU"),
    "NZD": ("1409", "EN-NZ"),
    "SGD": ("1004", "4809", "EN-SG"),
}


class _Section(NamedTuple):
    padding: str
    unit: str  # a currency or, as it is written, a sign that is not known
    side: str  # CR or DR
    is_negative: bool  # it shows a minus or brackets
    is_percentage: bool
    decimals: int | None  # if it shows cents or more


def text_of(value: float, number_format: str) -> str:
    """What contradicts itself or is in an unknown currency is given as it is shown, and so is not read as a number."""
    if abs(value) >= 10**_DIGITS:
        return f"{value:.5E}"
    form = _sections(number_format)[value < 0]
    exact = round(Decimal(f"{value:.{_DIGITS}g}"), _MOST_DECIMALS) * (100 if form.is_percentage else 1)
    if exact > 0 and (form.side == "CR" or form.is_negative):
        exact = -exact
    text = f"{exact.normalize() + 0:f}"
    if form.padding and text.isdigit() and len(text) <= form.padding.count("0"):
        digits = iter(text.zfill(form.padding.count("0")))
        return "".join(next(digits) if sign == "0" else sign for sign in form.padding)
    if form.is_percentage:
        return Exact(f"{text}%")
    if form.side == "CR/DR" or (value < 0 and form.side == "DR"):
        return f"{value} {form.side}"
    if form.unit and form.unit not in CODES and form.unit not in SIGNS:
        return f"{text} [{form.unit}]"
    if form.decimals is None or len(text.partition(".")[2]) <= form.decimals:
        return Exact(f"{text} {form.unit}".rstrip())
    cell = Rounded(f"{text} {form.unit}".rstrip())
    cell.shown = Exact(f"{exact.quantize(Decimal(10) ** -form.decimals, ROUND_HALF_UP):f} {form.unit}".rstrip())
    return cell


@lru_cache(maxsize=256)
def _sections(number_format: str) -> tuple[_Section, _Section]:
    """For a positive number, and for a negative one."""
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    sections = list(map(_section, parts[:3]))
    positive, negative = sections[0], sections[len(sections) > 1]
    if any(token.startswith(("[<", "[>", "[=")) for part in parts for token in part):  # any section may apply
        side = "CR/DR" if any(section.side for section in sections) else ""
        positive = negative = positive._replace(side=side, is_negative=False, decimals=None)
    return positive, negative._replace(unit=negative.unit or positive.unit)


def _section(tokens: list[str]) -> _Section:
    shown = "".join(token.strip('"').removeprefix("\\") for token in tokens if token[0] not in "[_*")
    words = _WORD.findall(shown)
    units = [*(_bracketed(token) for token in tokens if token.startswith("[$")), *filter(_is_currency, words)]
    unit = max(units, key=len, default="")  # USD says more than the $ beside it
    digits = "".join(_WORD.sub("", shown).split())
    decimals = _DECIMALS.fullmatch(digits.strip("()-"))
    return _Section(
        padding=shown if _PADDED.fullmatch(shown) else "",
        unit=_LOCAL_SIGNS.get(unit, unit),
        side=next((side for side in ("CR", "DR") if side in map(str.upper, words)), ""),
        is_negative=bool(_AS_NEGATIVE.fullmatch(digits)) and all(map(_is_currency, words)),
        is_percentage="%" in tokens,
        decimals=min(len(decimals[1]), _MOST_DECIMALS) if decimals and "E" not in tokens else None,
    )


def _bracketed(token: str) -> str:
    """Of `[$€-407]`, which is a currency's sign and a locale."""
    sign, _, locale = token[2:].removesuffix("]").partition("-")
    if sign != "$":
        return sign.strip(" .")
    locale = locale.upper() if "-" in locale else locale[-4:].lstrip("0").upper()
    return next((meant for meant, locales in _DOLLARS.items() if locale in locales), f"$-{locale}")


def _is_currency(word: str) -> bool:
    return word in CODES or word in SIGNS or word in _LOCAL_SIGNS or "Sc" in map(category, word)
