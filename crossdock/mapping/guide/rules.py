"""What a rule may say, and a guide's section read into rules. docs/guides.md describes the language."""

import re
import sys
from functools import lru_cache
from typing import Any, Literal, NamedTuple
lazy from difflib import get_close_matches

from msgspec import Struct
from msgspec.structs import fields

from crossdock.files.yaml_file import Place, PlacedError, Table
from crossdock.mapping.validation import checked

UNLIMITED = sys.maxsize
USAGES = ("required", "optional", "forbidden")

_RANGE = re.compile(r"(\d{1,9})|(\d{0,9}) *\.\. *(\d{0,9})")
_RELEASE = re.compile(r"\d{6}|D\d\d[A-C]")
_CHOICES = {
    "usage": USAGES,
    "checkDigit": ("gtin", "gln", "sscc"),
    "otherElements": ("allowed", "forbidden"),
    "severity": ("error", "warning"),
}
# What other tools' guides say, with how it is said here.
_ELSEWHERE = {
    "required mandatory optional forbidden use": "usage: required",
    "min max minOccurs maxOccurs maxUse repeat": "occurs: 1..5",
    "minLength maxLength": "length: 2..30",
    "regex format": "pattern: '\\d{4}'",
    "enum values code": "codes: [SA, DS]",
    "if condition unless": "when: BEG02 = DS",
    "message description": "note: text",
}


class RuleEntry(Struct, forbid_unknown_fields=True, kw_only=True, rename="camel"):
    """One rule, as it is written."""

    usage: Literal["required", "optional", "forbidden"] = "optional"
    occurs: str = ""
    each: dict[str, Any] = {}
    other_elements: Literal["allowed", "forbidden"] = "allowed"
    levels: dict[str, list[str]] = {}

    type: str = ""
    length: str = ""
    codes: str | list[str] | dict[str, str] | None = None
    pattern: str = ""
    check_digit: Literal["gtin", "gln", "sscc"] | None = None
    unique: bool = False
    equals: str = ""
    at_least: str = ""
    at_most: str = ""
    tolerance: str = ""

    syntax: str | list[str] = ""
    exactly_one: list[str] = []
    all_or_none: list[str] = []
    one_or_more: list[str] = []
    one_or_none: list[str] = []
    if_first_then_all: list[str] = []
    if_first_then_one_or_more: list[str] = []
    if_first_then_none: list[str] = []

    when: str | list[str] = ""
    since: str = ""
    before: str = ""
    severity: Literal["error", "warning"] = "error"
    name: str = ""
    note: str = ""


_KEYS = [field.encode_name for field in fields(RuleEntry)]
VALUE_KEYS = ("type", "length", "codes", "pattern", "checkDigit", "unique", "equals", "atLeast", "atMost")


class Range(NamedTuple):
    least: int = 0
    most: int = UNLIMITED

    def __str__(self) -> str:
        if self.least == self.most:
            return str(self.least)
        if self.most == UNLIMITED:
            return f"at least {self.least}"
        return f"{self.least} to {self.most}" if self.least else f"at most {self.most}"


class Rule(Struct, frozen=True, eq=False):
    path: str
    place: Place
    says: RuleEntry
    written: Table
    occurs: Range
    length: Range
    codes: dict[str, str] | None  # each with its meaning, where that is given
    each: list[Rule]

    @property
    def required(self) -> bool:
        """With `usage: optional`, `occurs` counts only what is there."""
        return self.occurs.least > 0 and self.written.get("usage") != "optional"

    @property
    def forbidden(self) -> bool:
        return self.occurs.most == 0

    @property
    def condition(self) -> str:
        return self.says.when if isinstance(self.says.when, str) else " and ".join(self.says.when)

    def is_for(self, release: str) -> bool:
        """`release` is as `release_order` gives it."""
        return release_order(self.says.since) <= release < (release_order(self.says.before) or "~")

    def mistake(self, key: str, problem: str) -> PlacedError:
        return PlacedError(self.written.place_of(key), problem)


def read_rules(section: Table, code_lists: Table) -> list[Rule]:
    """A path has one rule or a list of them. An empty value has removed an inherited one."""
    return [
        _rule(path, one, section.places[path], code_lists)
        for path, written in section.items()
        for one in (written if isinstance(written, list) else [written])
        if one != ""
    ]


def usage_table(usage: str, place: Place) -> Table:
    table = Table(place)
    table["usage"], table.places["usage"] = usage, place
    return table


@lru_cache(maxsize=64)
def release_order(release: str) -> str:
    """Text that sorts as releases do: 004010 for X12, and 1996A for EDIFACT's D96A or D:96A:UN."""
    if found := re.match(r"[DS]:?(\d\d)([A-C])", release):
        return ("19" if found[1] > "80" else "20") + found[1] + found[2]
    return release[:6]


def _rule(path: str, written: Any, place: Place, code_lists: Table) -> Rule:
    written = usage_table(written, place) if written in USAGES else written
    if not isinstance(written, Table):
        example = "{usage: required, length: 1..30} or {codes: [SA, DS]}"
        raise PlacedError(place, f"write `required`, `optional`, `forbidden`, or settings such as {example}")
    for key in written:
        if key not in _KEYS:
            raise PlacedError(written.places[key], _unknown(key))
    for key, choices in _CHOICES.items():
        if written.get(key, choices[0]) not in choices:
            raise PlacedError(written.places[key], f"write {', '.join(choices[:-1])} or {choices[-1]}")
    says = checked(written, RuleEntry)
    for key in ("since", "before"):
        if written.get(key) and not _RELEASE.fullmatch(written[key]):
            raise PlacedError(written.places[key], 'name a release, such as "005010" or D01B')
    if says.before and release_order(says.since) >= release_order(says.before):
        raise PlacedError(written.places["before"], "no release is left: `since` must be the earlier one")
    occurs, length = _occurs(says, written), _range(written, "length")
    each = read_rules(written["each"], code_lists) if says.each and occurs.most else []  # none in what is forbidden
    return Rule(path, written.place, says, written, occurs, length, _codes(says, written, code_lists), each)


def _unknown(key: str) -> str:
    advice = next((ours for theirs, ours in _ELSEWHERE.items() if key in theirs.split()), None)
    if advice or (advice := next(iter(get_close_matches(key, _KEYS, cutoff=0.75)), None)):
        return f"a rule has no setting `{key}`: write `{advice}`"
    return f"a rule has no setting `{key}`. If that is a path, put it under `each`. The settings are {', '.join(_KEYS)}"


def _occurs(says: RuleEntry, written: Table) -> Range:
    least, most = _range(written, "occurs")
    least, most = max(least, says.usage == "required"), 0 if says.usage == "forbidden" else most
    if least > most:
        raise PlacedError(written.place_of("occurs"), f"this contradicts `usage: {says.usage}`: remove one of them")
    return Range(int(least), most)


def _range(written: Table, key: str) -> Range:
    if not written.get(key):
        return Range()
    if found := _RANGE.fullmatch(written[key]):
        stated = Range(int(found[1] or found[2] or 0), int(found[1] or found[3] or UNLIMITED))
        if stated.least <= stated.most:
            return stated
    raise PlacedError(written.places[key], "write a number, or the least and the most: `4`, `1..30`, `..30` or `2..`")


def _codes(says: RuleEntry, written: Table, code_lists: Table) -> dict[str, str] | None:
    codes = says.codes
    if isinstance(codes, str):
        if codes not in code_lists:
            advice = f"for the codes themselves, write [{', '.join(re.split(r'[ ,|]+', codes))}]"
            raise PlacedError(written.places["codes"], f"there is no {codes!r} under `codeLists`: {advice}")
        codes = code_lists[codes]
    if codes is not None and not codes:
        raise PlacedError(written.places["codes"], "list at least one code, or write `usage: forbidden`")
    if any("|" in code for code in codes or ()):
        raise PlacedError(written.places["codes"], "write commas between codes, as in [SA, DS]")
    return dict.fromkeys(codes, "") if isinstance(codes, list) else codes
