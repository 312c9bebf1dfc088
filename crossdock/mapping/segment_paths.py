"""Paths into X12 and EDIFACT.

B307                  element 07 of B3
DTM01.2(01.1=137|3)   a component, in a segment chosen by its qualifier
N1(01=SH)/N401        within a loop
PO1(pairs=06)         each qualifier and value from element 06 on, as if it stood at 06 and 07
^HL(03=P)/MAN02       within the nearest such level above this one
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import methodcaller
from typing import NamedTuple

from crossdock.mapping.dictionary import Dictionary
from crossdock.mapping.hierarchy import ancestors_key
from crossdock.mapping.layout import Node, Row, Slot, loop_key
from crossdock.mapping.scope import Cell, PathError, Select
from crossdock.syntax.envelope import BLANKS, component, element

_TAG = r"(?P<up>\^?)(?P<tag>[A-Z][A-Z0-9]{1,2})"
_WHERE = r"(?:\((?P<where>[^()]+)\))?"
_STEP = re.compile(_TAG + _WHERE)
_VALUE = re.compile(_TAG + r"(?P<index>\d\d)(?:\.(?P<part>[1-9]\d?))?" + _WHERE)
_CONDITION = re.compile(r"(\d\d)(?:\.([1-9]\d?))?(!?)=(.*)")


class Condition(NamedTuple):
    element: int
    component: int
    codes: tuple[str, ...]
    negated: bool

    def holds(self, row: Row) -> bool:
        return (component(element(row, self.element), self.component) in self.codes) != self.negated


class Step(NamedTuple):
    tag: str
    upwards: bool
    conditions: tuple[Condition, ...]
    pairs_from: int | None
    element: int
    component: int | None


def parse(path: str, *, to_value: bool) -> list[Step]:
    *leading, last = path.split("/")
    return [*(_step(text, _STEP) for text in leading), _step(last, _VALUE if to_value else _STEP)]


def _step(text: str, pattern: re.Pattern[str]) -> Step:
    found = pattern.fullmatch(text.strip())
    if not found:
        example = "an element, such as B307, DTM01.2 or N902(01=PO)" if pattern is _VALUE else "a segment or loop"
        raise PathError(f"{text!r} does not name {example}")
    conditions, pairs_from = [], None
    for clause in filter(None, (found["where"] or "").replace(" ", "").split("&")):
        if pairs := re.fullmatch(r"pairs=(\d\d)", clause):
            pairs_from = int(pairs[1])
        elif test := _CONDITION.fullmatch(clause):
            conditions.append(Condition(int(test[1]), int(test[2] or 1), tuple(test[4].split("|")), bool(test[3])))
        else:
            raise PathError(f"{clause!r} is not a condition, such as 01=SH|SF, 01.1!=137 or pairs=06")
    parts = found.groupdict()
    index, part = int(parts.get("index") or 0), int(parts["part"]) if parts.get("part") else None
    return Step(found["tag"], bool(found["up"]), tuple(conditions), pairs_from, index, part)


@dataclass(frozen=True)
class SegmentScope:
    """Inside one of these loops. A layout may have the same loop in several places."""

    loops: tuple[Slot, ...]
    dictionary: Dictionary
    hierarchy: str | None
    composites_everywhere: bool  # in EDIFACT any element may have components; in X12 only declared ones do

    def enter(self, path: str) -> tuple[Select, "SegmentScope"]:
        return self._follow(parse(path, to_value=False))

    def cell(self, path: str) -> Cell:
        *leading, last = steps = parse(path, to_value=True)
        select = self._rows(last)
        if leading:
            nodes, scope = self._follow(leading)
            select = _chain(nodes, scope._rows(last))
        rows = repr([step[:4] for step in steps])
        segment = self.dictionary.get(last.tag)
        elements, composites = (segment.elements, segment.composites) if segment else ({}, frozenset())
        whole = elements.get((last.element, None))
        if whole and whole.type == "dtm" and last.component is None:
            return Cell(rows, select, last.element, str, whole.convert)
        if not self.composites_everywhere and last.element not in composites:
            if last.component:
                raise PathError(f"{last.tag}{last.element:02} is no composite: declare its parts under `segments`")
            return Cell(rows, select, last.element, methodcaller("strip", BLANKS), whole.convert if whole else None)
        part = last.component or 1
        simple = part == 1 and last.element not in composites
        known = whole if simple else elements.get((last.element, part))
        return Cell(rows, select, last.element, partial(component, index=part), known.convert if known else None)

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
        narrow = _narrowing(step)

        def select(node: Node) -> list[Node]:
            found: list[Node] = node.get(key, [])
            if alone and tag in node:
                found = found + [{tag: [row]} for row in node[tag]]
            if narrow:
                return [{**inner, tag: [row]} for inner in found for row in narrow(inner[tag])]
            return found

        return select, scope

    def _rows(self, step: Step) -> Select:
        own = any(loop.tag == step.tag for loop in self.loops) and not step.upwards
        plain = methodcaller("get", step.tag)
        if self._inner_loops(step.tag) and not own:
            return _chain(self._nodes(step)[0], plain)
        narrow = _narrowing(step)
        return (lambda node: narrow(plain(node) or [])) if narrow else plain


def _chain(first: Select, then: Select) -> Select:
    return lambda node: [found for inner in first(node) or () for found in then(inner) or ()]


def _narrowing(step: Step) -> Callable[[list[Row]], list[Row]] | None:
    conditions, start = step.conditions, step.pairs_from
    if not conditions and start is None:
        return None

    def narrow(rows: list[Row]) -> list[Row]:
        if start is not None:
            pairs = ((row, at) for row in rows for at in range(start, len(row) - 1, 2))
            rows = [row[:start] + row[at : at + 2] for row, at in pairs if row[at + 1]]
        for condition in conditions:
            rows = list(filter(condition.holds, rows))
        return rows

    return narrow
