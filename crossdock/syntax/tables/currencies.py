"""Currencies as a table names them: beside a number, in a heading, or in the words around its rows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# These are hardly ever a word or a firm's initials, so they count wherever they stand.
_PLAIN_CODES = "USD|CAD|MXN|EUR|GBP|CHF|SEK|NOK|DKK|PLN|CZK|HUF|AUD|NZD|JPY|CNY|HKD|SGD|INR|KRW"
_COMMON_CODES = f"{_PLAIN_CODES}|RON|TRY|BRL|ZAR|AED|SAR|ILS|THB"
_OTHER_CODES = (  # the rest of ISO 4217's money
    "AFN|ALL|AMD|ANG|AOA|ARS|AWG|AZN|BAM|BBD|BDT|BGN|BHD|BIF|BMD|BND|BOB|BSD|BTN|BWP|BYN|BZD|CDF|CLP|COP|CRC|CUP|CVE|"
    "DJF|DOP|DZD|EGP|ERN|ETB|FJD|FKP|GEL|GHS|GIP|GMD|GNF|GTQ|GYD|HNL|HTG|IDR|IQD|IRR|ISK|JMD|JOD|KES|KGS|KHR|KMF|KPW|"
    "KWD|KYD|KZT|LAK|LBP|LKR|LRD|LSL|LYD|MAD|MDL|MGA|MKD|MMK|MNT|MOP|MRU|MUR|MVR|MWK|MYR|MZN|NAD|NGN|NIO|NPR|OMR|PAB|"
    "PEN|PGK|PHP|PKR|PYG|QAR|RSD|RUB|RWF|SBD|SCR|SDG|SHP|SLE|SOS|SRD|SSP|STN|SVC|SYP|SZL|TJS|TMT|TND|TOP|TTD|TWD|TZS|"
    "UAH|UGX|UYU|UZS|VES|VND|VUV|WST|XAF|XCD|XCG|XOF|XPF|YER|ZMW|ZWG"
)
PLAIN_CODES = frozenset(_PLAIN_CODES.split("|"))
CODES = frozenset(f"{_COMMON_CODES}|{_OTHER_CODES}".split("|"))
# The currencies that each sign may stand for.
SIGNS = {
    "US$": ("USD",),
    "CA$": ("CAD",),
    "C$": ("CAD",),
    "AU$": ("AUD",),
    "A$": ("AUD",),
    "MX$": ("MXN",),
    "R$": ("BRL",),
    "HK$": ("HKD",),
    "NZ$": ("NZD",),
    "NT$": ("TWD",),
    "S$": ("SGD",),
    "$": ("USD", "CAD", "MXN", "AUD", "NZD", "HKD", "SGD", "TWD", "ARS", "CLP", "COP"),
    "€": ("EUR",),
    "£": ("GBP",),
    "¥": ("JPY", "CNY"),
    "₹": ("INR",),
    "₩": ("KRW",),
    "₺": ("TRY",),
    "₪": ("ILS",),
    "zł": ("PLN",),
    "Kč": ("CZK",),
    "kr": ("SEK", "NOK", "DKK", "ISK"),
}
_NAMES = {
    "euro": "EUR",
    "us dollar": "USD",
    "us fund": "USD",
    "canadian dollar": "CAD",
    "canadian fund": "CAD",
    "cdn": "CAD",
    "australian dollar": "AUD",
    "mexican peso": "MXN",
    "pounds sterling": "GBP",
    "sterling": "GBP",
    "swiss franc": "CHF",
    "yen": "JPY",
    "rmb": "CNY",
}

_COMMON = "|".join([_COMMON_CODES, *map(re.escape, SIGNS)])
CURRENCY = rf"{_COMMON}|(?<![^ (\[])(?:{_OTHER_CODES})(?![^ )\]])"  # PEN12 is an item's number
CURRENCY_IN_NAME = re.compile(rf"(?<=\S)(?: (?:in )?| ?[(\[])((?i:{_COMMON})|{_OTHER_CODES})[)\]]?$")

_SOLE_SIGNS = "|".join(re.escape(sign) for sign, codes in SIGNS.items() if len(codes) == 1)
_ANY = (
    rf"(?<![^\W\d_])(?:(?i:{_PLAIN_CODES}|(?:{'|'.join(_NAMES)})s?)|{_COMMON_CODES}|{_OTHER_CODES}|{_SOLE_SIGNS})"
    r"(?![^\W\d_])(?!(?i:[- ]?pal))"  # EUR pallets are a size
)
_MONEY = r"(?i:\b(?:amount|price|value|figure|charge|invoice|bill|billed|total|statement|currency)s?)"
_STATEMENT = re.compile(
    rf"{_MONEY}(?i: (?:are|is|shown|stated|quoted))*(?i: in |[ :=(\[-]+)(?!ALL\b)({_ANY})"
    rf"|^(?!ALL\b)({_ANY})(?: {_MONEY})?$|\(({_ANY})\)$"
)
_MENTION = re.compile(rf"(?:(?<=\bin )|(?<=\bIN ))(?!ALL\b){_ANY}|(?=(?:{_PLAIN_CODES}|{_SOLE_SIGNS})){_ANY}")
_UNLESS = re.compile(r"(?i)\b(?:unless|except)\b")
_NOTE = re.compile(r" \[(in|mentions) ([A-Z]{3}(?:/[A-Z]{3})*)( unless stated)?\]$")


class CurrencyNote(NamedTuple):
    """What the words around a table say. It goes in the headings of money, since a document keeps only those."""

    codes: tuple[str, ...]
    is_stated: bool  # and not only mentioned, as in a bank's details
    has_exceptions: bool = False

    def __str__(self) -> str:
        verb, unless = "in" if self.is_stated else "mentions", " unless stated" * self.has_exceptions
        return f" [{verb} {'/'.join(self.codes)}{unless}]"


def note_from(about_all: Sequence[str], about_some: Sequence[str]) -> CurrencyNote | None:
    """From lines that speak for the whole table, such as its title, and lines among its rows."""
    stated = {(_code(found), line) for line in about_all for found in _STATEMENT.finditer(line)}
    codes = {code for code, _ in stated}
    of_parts = {_code(found) for line in about_some for found in _STATEMENT.finditer(line)}
    if len(codes) == 1 and of_parts <= codes:
        return CurrencyNote(tuple(codes), True, any(_UNLESS.search(line) for _, line in stated))
    mentioned = {_code(found) for line in (*about_all, *about_some) for found in _MENTION.finditer(line)}
    named = codes | of_parts | mentioned
    return CurrencyNote(tuple(sorted(named)), False) if named else None


def split_note(heading: str) -> tuple[str, CurrencyNote | None]:
    if not (found := _NOTE.search(heading)):
        return heading, None
    return heading[: found.start()], CurrencyNote(tuple(found[2].split("/")), found[1] == "in", bool(found[3]))


def _code(found: re.Match[str]) -> str:
    word = found[found.lastindex or 0]
    return SIGNS[word][0] if word in SIGNS else _NAMES.get(word.casefold().removesuffix("s"), word.upper())
