"""What a rule asks of a value by itself: its type, code, length, pattern and check digit."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

lazy import re2

from crossdock.mapping.guide.rules import Range, Rule
from crossdock.mapping.guide.targets import Value
from crossdock.mapping.values import ELEMENT_TYPES, FIELD_TYPES, Convert, MisreadError
from crossdock.syntax.issues import Fault

type Test = Callable[[str], object]  # raises MisreadError

MOST_CODES_SHOWN = 12
GS1_DIGITS = {"gtin": (8, 12, 13, 14), "gln": (13,), "sscc": (18,)}
# Characters and classes, each a fixed number of times, of which only the last may vary: `LM\d{7}` or `[A-Z]{2,4}`.
_ATOM = r"(?:[\w ]|-|\\[d.]|\[\w(?:-?\w)*+\])"
_PLAIN_PATTERN = re.compile(rf"(?:{_ATOM}(?:\{{\d\d?\}})?)*?{_ATOM}(?:\{{\d\d?(?:,\d?\d?)?\}}|[+*?])?", re.ASCII)
_DIGIT_VALUES = bytes.maketrans(b"0123456789", bytes(range(10)))
_SSCC_IDENTIFIER = "00"  # which many partners want before the 18 digits, as on the label


def _letters(text: str) -> str:
    if any(map(str.isdigit, text)):
        raise MisreadError(Fault.INVALID_CHARACTER, "has a digit, where only letters may stand")
    return text


TYPES: dict[str, Convert | None] = {
    name: convert for name, convert in (ELEMENT_TYPES | FIELD_TYPES | {"a": _letters}).items() if name != "dtm"
}


def is_numeric(kind: str) -> bool:
    return kind in ("R", "RP", "n", "decimal", "amount", "integer") or kind[:1] == "N"


def conversion_to(kind: str, value: Value) -> Convert | None:
    return value.conversions.get(kind) or TYPES.get(kind)


def value_tests(rule: Rule, value: Value) -> Iterator[Test]:
    says, known_type = rule.says, value.type
    if known_type == "ID" and isinstance(says.codes, list) and any(" " in code for code in says.codes):
        raise rule.mistake("codes", "write commas between codes, as in [SA, DS]")
    if says.type and says.type not in TYPES:
        raise rule.mistake("type", f"there is no type {says.type!r}: use one of {', '.join(TYPES)}")
    if convert := conversion_to(says.type, value):
        yield convert
    if rule.codes is not None:
        yield partial(_code, rule.codes)
    if says.length:
        yield partial(_length, rule.length, is_numeric(says.type or known_type))
    if says.pattern:
        yield partial(_match, _matcher(rule), says.pattern)
    if says.check_digit:
        yield partial(_gs1_number, says.check_digit)


def check_digit(digits: str) -> str:
    """GS1's, for the digits before it: from the right, they weigh 3, 1, 3 and so on."""
    values = digits.encode().translate(_DIGIT_VALUES)
    return "0987654321"[(sum(values) + 2 * sum(values[::-2])) % 10]


def _code(codes: dict[str, str], text: str) -> None:
    if text not in codes:
        listed = ", ".join(codes) if len(codes) <= MOST_CODES_SHOWN else f"the {len(codes)} codes that the guide allows"
        raise MisreadError(Fault.INVALID_CODE, f"is not {'one of ' * (len(codes) > 1)}{listed}")


def _length(allowed: Range, numeric: bool, text: str) -> None:
    """Neither standard counts a number's sign or decimal mark."""
    length = sum(map(str.isdigit, text)) if numeric else len(text)
    if not allowed.least <= length <= allowed.most:
        fault = Fault.ELEMENT_TOO_SHORT if length < allowed.least else Fault.ELEMENT_TOO_LONG
        unit = ("digit" if numeric else "character") + "s" * (length != 1)
        raise MisreadError(fault, f"has {length} {unit}, and must have {allowed}")


def _matcher(rule: Rule) -> Callable[[str], object]:
    """RE2 takes time in proportion to the text, whatever the pattern. So does `re` for a plain one, and sooner."""
    if _PLAIN_PATTERN.fullmatch(rule.says.pattern):
        with suppress(re.PatternError):
            return re.compile(rule.says.pattern, re.ASCII).fullmatch
    options = re2.Options()
    options.log_errors, options.never_capture = False, True
    try:
        pattern = re2.compile(rule.says.pattern.encode(), options)
    except re2.error as error:
        problem = f"this is not a pattern: {error.args[0].decode(errors='replace')}"
        raise rule.mistake("pattern", f"{problem}. Use RE2's syntax, with no look-ahead or back-reference") from None
    return lambda text: pattern.fullmatch(text.encode(errors="replace"))


def _match(matches: Callable[[str], object], written: str, text: str) -> None:
    if not matches(text):
        raise MisreadError(Fault.PATTERN_MISMATCH, f"does not match the pattern {written}")


def _gs1_number(kind: str, text: str) -> None:
    digits = text.removeprefix(_SSCC_IDENTIFIER) if kind == "sscc" and len(text) == 20 else text
    if len(digits) not in GS1_DIGITS[kind] or not (digits.isascii() and digits.isdigit()):
        lengths = " or ".join(map(str, GS1_DIGITS[kind])) + " digits" + ", or 20 that begin with 00" * (kind == "sscc")
        raise MisreadError(Fault.WRONG_CHECK_DIGIT, f"is no {kind.upper()}: that has {lengths}")
    if (right := check_digit(digits[:-1])) != digits[-1]:
        raise MisreadError(Fault.WRONG_CHECK_DIGIT, f"is no {kind.upper()}: its check digit should be {right}")
