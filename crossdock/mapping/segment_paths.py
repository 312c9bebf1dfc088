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
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from crossdock.mapping.dictionary import Dictionary, Element
from crossdock.mapping.hierarchy import ancestors_key
from crossdock.mapping.layout import Node, Row, Slot, loop_key
from crossdock.mapping.scope import Cell, Needs, PathError, Scope, Select
from crossdock.syntax.envelope import BLANKS, element, picking

_TAG = r"(?P<up>\^?)(?P<tag>[A-Z][A-Z0-9]{1,2})"
_WHERE = r"(?:\((?P<where>[^()]+)\))?"
_STEP = re.compile(_TAG + _WHERE)
_VALUE = re.compile(_TAG + r"(?P<index>\d\d)(?:\.(?P<part>[1-9]\d?))?" + _WHERE)
_CONDITION = re.compile(r"(\d\d)(?:\.([1-9]\d?))?(!?)=(.*)")

Narrow = Callable[[list[Row]], list[Row]]


class Condition(NamedTuple):
    element: int
    component: int
    codes: tuple[str, ...]
    negated: bool

    def filter(self) -> "Narrow":
        index, part, codes, negated = self
        pick, wanted = picking(part), frozenset(codes)
        return lambda rows: [
            row for row in rows if ((pick(row[index]) if index < len(row) else "") in wanted) != negated
        ]

    def holds(self, row: Row) -> bool:
        return bool(self.filter()([row]))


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


def parse(path: str, *, to_value: bool) -> list[Step]:
    *leading, last = path.split("/")
    return [*(_step(text, _STEP) for text in leading), _step(last, _VALUE if to_value else _STEP)]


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


@dataclass(frozen=True)
class SegmentScope(Scope):
    """Inside one of these loops. A layout may have the same loop in several places."""

    loops: tuple[Slot, ...]
    dictionary: Dictionary
    hierarchy: str | None
    composites_everywhere: bool  # in EDIFACT any element may have components; in X12 only declared ones do

    keyed = True

    def needs(self, path: str) -> Needs:
        first = path.partition("/")[0]
        step = _step(first, _STEP if _STEP.fullmatch(first.strip()) else _VALUE)
        return frozenset([step.tag, loop_key(step.tag), ancestors_key(step.tag)])

    def enter(self, path: str) -> tuple[Select, "SegmentScope"]:
        return self._follow(parse(path, to_value=False))

    def cell(self, path: str) -> Cell:
        *leading, last = steps = parse(path, to_value=True)
        select = self._rows(last)
        if leading:
            nodes, scope = self._follow(leading)
            select = _chain(nodes, scope._rows(last))
        rows = repr([step.rows for step in steps])
        segment, known = self.dictionary.get(last.tag), self.element(last)
        convert = known.convert if known else None
        if known and known.type == "dtm":
            return Cell(rows, select, last.element, str, convert)
        if not self.composites_everywhere and not (segment and last.element in segment.composites):
            if last.component:
                raise PathError(f"{last.tag}{last.element:02} is no composite: declare its parts under `segments`")
            return Cell(rows, select, last.element, _trimmed, convert)
        return Cell(rows, select, last.element, picking(last.component or 1), convert)

    def element(self, step: Step) -> Element | None:
        """What the dictionary says of the value that a step ends at."""
        segment = self.dictionary.get(step.tag)
        if segment is None:
            return None
        whole, part = segment.elements.get((step.element, None)), step.component or 1
        if whole and whole.type == "dtm":
            return segment.elements.get((step.element, step.component))
        return (
            whole
            if part == 1 and step.element not in segment.composites
            else segment.elements.get((step.element, part))
        )

    def _follow(self, steps: list[Step]) -> tuple[Select, "SegmentScope"]:
        select, scope = self._nodes(steps[0])
        for step in steps[1:]:
            further, scope = scope._nodes(step)
            select = _chain(select, further)
        return select, scope

    def _inner_loops(self, tag: str) -> tuple[Slot, ...]:
        if self.dictionary.get(tag) is None:
            raise PathError(f"{tag} is not a segment that this spec knows: describe it under `segments`")
        slots = [slot for loop in self.loops for slot in loop.children or ()]
        if tag == self.hierarchy:
            slots += self.loops
        return tuple(slot for slot in slots if slot.tag == tag and slot.children is not None)

    def _nodes(self, step: Step) -> tuple[Select, "SegmentScope"]:
        """The loops that begin with this segment. Where it begins none, each segment is a loop of its own."""
        tag, loops = step.tag, self._inner_loops(step.tag)
        scope = SegmentScope(loops, self.dictionary, self.hierarchy, self.composites_everywhere)
        key = ancestors_key(tag) if step.upwards else loop_key(tag)
        alone = not step.upwards and not (loops and any(loop.tag == tag for loop in self.loops))
        narrow, wanted = _narrowing(step), {*step.having, *map(loop_key, step.having)}

        def select(node: Node) -> list[Node]:
            found: list[Node] = node.get(key, [])
            if alone and tag in node:
                found = found + [{tag: [row]} for row in node[tag]]
            if wanted:
                found = [inner for inner in found if not wanted.isdisjoint(inner)]
            if narrow is None:
                return found
            if step.pairs:
                return [{**inner, tag: [row]} for inner in found for row in narrow(inner[tag])]
            return [inner for inner in found if narrow(inner[tag])]

        return select, scope

    def _rows(self, step: Step) -> Select:
        own = any(loop.tag == step.tag for loop in self.loops) and not step.upwards
        tag, narrow = step.tag, _narrowing(step)
        if not self._inner_loops(tag) or own:
            return (lambda node: narrow(node.get(tag, []))) if narrow else lambda node: node.get(tag)
        key = ancestors_key(tag) if step.upwards else loop_key(tag)

        def select(node: Node) -> list[Row]:
            """The segments that begin such loops, and any that stand alone."""
            rows = []
            for inner in node.get(key, ()):
                rows += inner[tag]
            if tag in node and not step.upwards:
                rows += node[tag]
            return narrow(rows) if narrow else rows

        return select


def _trimmed(text: str) -> str:
    return text.strip(BLANKS)


def _chain(first: Select, then: Select) -> Select:
    return lambda node: [found for inner in first(node) or () for found in then(inner) or ()]


def _narrowing(step: Step) -> Narrow | None:
    stages = [_pairing(step.pairs, step.width)] if step.pairs else []
    stages += [condition.filter() for condition in step.conditions]
    return reduce(_composed, stages) if stages else None


def _composed(first: Narrow, then: Narrow) -> Narrow:
    return lambda rows: then(first(rows))


def _pairing(places: tuple[int, ...], width: int) -> Narrow:
    start, listed = places[0], len(places) > 1
    return lambda rows: [
        row[:start] + row[at : at + width]
        for row in rows
        for at in (places if listed else range(start, len(row), width))
        if element(row, at + width - 1)
    ]
