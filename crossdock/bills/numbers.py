"""Invoice, PRO and bill of lading numbers, as they are compared."""

import re
from collections.abc import Collection, Iterable

LONGEST = 80  # characters that count

_PUNCTUATION = re.compile(r"[\W_]+")
_LEADING_ZEROS = re.compile(r"(\D*)0+(\d.*)")
_PLACEHOLDER = re.compile(
    r"0*|X+|9{5,}|NA|NS|NIL|NULL|NONE|TB[ACD]|UNK|UNKNOWN|MISC|MULTI|MULTIPLE|VARIOUS|PENDING|DEFAULT|BLANK"
    r"|NO(BOL|BL|PRO|PO|REF|LOAD|NUM|NUMBER)?|(NOT|NONE|UN)(AVAILABLE|APPLICABLE|PROVIDED|SUPPLIED|GIVEN|ASSIGNED)"
    r"|SEE(ATTACHED|BELOW|DETAILS?)"
)
# 1001A, 1001-REV2 and 1001/2. Digits that follow with nothing between make another number.
_SUFFIXED = re.compile(r"(.*\d)[\W_]*[A-Z]{1,12}(?:[\W_]*[A-Z]{1,12})??[\W_]*\d{0,2}|(.*[^\W_])[\W_]+\d{1,3}")
_REVISED = re.compile(r"(?:REV(?:ISED|ISION)?|CORR?(?:ECTED|ECTION)?|REBILL(?:ED)?|REISSUED?|AMENDED)\d{0,2}")
_LETTERS_AFTER_DIGIT = re.compile(r"\d[A-Z]+$")


def plain(text: str) -> str:
    """Without case or punctuation."""
    text = text.upper()
    return (text if text.isalnum() else _PUNCTUATION.sub("", text))[:LONGEST]


def scacs_among(ids: Iterable[str]) -> tuple[str, ...]:
    """Those that could be a Standard Carrier Alpha Code."""
    return tuple({one.upper(): None for one in ids if 2 <= len(one) <= 4 and one.isalpha()})


def comparable(text: str, scacs: Iterable[str] = (), placeholders: Collection[str] = ()) -> str | None:
    """Without case, punctuation, leading zeros or a SCAC in front. None for a placeholder such as N/A."""
    number = plain(text)
    if number in placeholders or _PLACEHOLDER.fullmatch(number):
        return None
    for scac in scacs:
        # A short code could be the start of a word.
        if number.startswith(scac) and (rest := number[len(scac) :]) and (len(scac) == 4 or rest[0].isdigit()):
            return comparable(rest, (), placeholders)
    return without_leading_zeros(number)


def without_leading_zeros(number: str) -> str:
    """Those before its first digits, as in INV0042."""
    return "".join(zeros.groups()) if (zeros := _LEADING_ZEROS.fullmatch(number)) else number


def without_suffix(text: str) -> str | None:
    """The number that this one would be a re-issue of."""
    found = _SUFFIXED.fullmatch(text.strip()[:LONGEST].upper())
    return found and (found[1] or found[2])


def ends_in_letters(number: str) -> bool:
    """As 1001A does, where 2026-1 could be the first of a series."""
    return bool(_LETTERS_AFTER_DIGIT.search(number))


def says_revised(number: str, stem: str) -> bool:
    """As 1001REV does, where 1001A could be a further bill."""
    return bool(_REVISED.fullmatch(number.removeprefix(stem)))
