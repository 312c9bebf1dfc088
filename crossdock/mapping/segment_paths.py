"""Paths into X12 and EDIFACT.

B307                  element 07 of B3
DTM01.2(01.1=137|3)   a component, in a segment chosen by its qualifier
N1(01=SH)/N401        within a loop
PO1(pairs=06)         each qualifier and value from element 06 on, as if it stood at 06 and 07
W01(pairs=04,06,15)   the same, where the pairs do not follow one another
PIA(repeats=02)       each single element from 02 on, as if it stood at 02
HL(has=LIN|SN1)       a loop that holds one of these segments
^HL(03=P)/MAN02       within the nearest such level above this one
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from crossdock.mapping.layout import Row
from crossdock.mapping.scope import PathError
from crossdock.syntax.envelope import BLANKS, picking

_TAG = r"(?P<up>\^?)(?P<tag>[A-Z][A-Z0-9]{1,2})"
_WHERE = r"(?:\((?P<where>[^()]+)\))?"
_STEP = re.compile(_TAG + _WHERE)
_VALUE = re.compile(_TAG + r"(?P<index>\d\d)(?:\.(?P<part>[1-9]\d?))?" + _WHERE)
_CONDITION = re.compile(r"(\d\d)(?:\.([1-9]\d?))?(!?)=(.*)")

Narrow = Callable[[Sequence[Row]], list[Row]]


class Condition(NamedTuple):
    element: int
    component: int
    codes: tuple[str, ...]
    negated: bool

    def holds(self, row: Row) -> bool:
        return bool(meeting(self)([row]))


@cache
def meeting(condition: Condition) -> Narrow:
    """From segments to those that meet the condition."""
    index, part, codes, negated = condition
    pick = picking(part)
    if part > 1 or negated or "" in codes:
        return lambda rows: [
            row for row in rows if ((pick(row[index]) if index < len(row) else "") in codes) != negated
        ]
    starts = (*codes, *BLANKS)  # most segments are ruled out by these, with no need to take the element apart
    return lambda rows: [
        row for row in rows if index < len(row) and row[index].startswith(starts) and pick(row[index]) in codes
    ]


class Step(NamedTuple):
    tag: str
    upwards: bool = False
    conditions: tuple[Condition, ...] = ()
    pairs: tuple[int, ...] = ()
    width: int = 2  # of what `pairs` lists: 1 for `repeats`
    having: tuple[str, ...] = ()
    element: int = 0
    component: int | None = None

    @property
    def rows(self) -> tuple[object, ...]:
        """Equal for steps that choose the same segments."""
        return self.tag, self.upwards, self.conditions, self.pairs, self.width, self.having


@cache
def parse(path: str, *, to_value: bool) -> list[Step]:
    *leading, last = path.split("/")
    return [*(_step(text, _STEP) for text in leading), _step(last, _VALUE if to_value else _STEP)]


def first_step(path: str) -> Step:
    text = path.partition("/")[0]
    return _step(text, _STEP if _STEP.fullmatch(text.strip()) else _VALUE)


def _step(text: str, pattern: re.Pattern[str]) -> Step:
    found = pattern.fullmatch(text.strip())
    if not found:
        example = "an element, such as B307, DTM01.2 or N902(01=PO)" if pattern is _VALUE else "a segment or loop"
        raise PathError(f"{text!r} does not name {example}")
    conditions, pairs, width, having = [], tuple[int, ...](), 2, tuple[str, ...]()
    for clause in filter(None, (found["where"] or "").replace(" ", "").split("&")):
        if listed := re.fullmatch(r"(pairs|repeats)=(?!00)(\d\d(?:,\d\d)*)", clause):
            pairs, width = tuple(map(int, listed[2].split(","))), 2 if listed[1] == "pairs" else 1
        elif clause.startswith("has=") and pattern is _STEP:
            having = tuple(clause.removeprefix("has=").split("|"))
        elif test := _CONDITION.fullmatch(clause):
            conditions.append(Condition(int(test[1]), int(test[2] or 1), tuple(test[4].split("|")), bool(test[3])))
        else:
            raise PathError(f"{clause!r} is not a condition, such as 01=SH|SF, 01.1!=137 or pairs=06")
    parts = found.groupdict()
    index, part = int(parts.get("index") or 0), int(parts["part"]) if parts.get("part") else None
    return Step(found["tag"], bool(found["up"]), tuple(conditions), pairs, width, having, index, part)
