"""Paths followed through the tree that a layout makes of a document."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import methodcaller
from typing import Any

from crossdock.mapping.dictionary import Dictionary, Element
from crossdock.mapping.hierarchy import ancestors_key
from crossdock.mapping.layout import Node, Row, Slot, loop_key
from crossdock.mapping.scope import Candidates, Cell, Needs, PathError, Scope, Select
from crossdock.mapping.segment_paths import Narrow, Step, first_step, meeting, parse
from crossdock.syntax.envelope import BLANKS, element, picking

_trimmed = methodcaller("strip", BLANKS)


@dataclass(frozen=True)
class SegmentScope(Scope):
    """Inside one of these loops. A layout may have the same loop in several places."""

    loops: tuple[Slot, ...]
    dictionary: Dictionary
    hierarchy: str | None
    composites_everywhere: bool  # in EDIFACT any element may have components; in X12 only declared ones do

    def keys(self, node: Node) -> Iterable[str]:
        return node

    def needs(self, path: str) -> Needs:
        step = first_step(path)
        return frozenset([step.tag, loop_key(step.tag), ancestors_key(step.tag)])

    def enter(self, path: str) -> tuple[Select, SegmentScope]:
        return self._follow(parse(path, to_value=False))

    def cell(self, path: str) -> Cell:
        *leading, last = steps = parse(path, to_value=True)
        nodes, scope = self._follow(leading) if leading else (None, self)
        reach, key = scope._rows(last)
        name = repr([*(step.rows for step in leading), last.tag, last.upwards])
        among = Candidates(name, _chain(nodes, reach)) if nodes else Candidates(name, reach, key)
        narrow = _narrowing(last)
        select = (lambda node: narrow(among.select(node) or ())) if narrow else among.select
        segment, known = self.dictionary.get(last.tag), self.element(last)
        rows, convert = repr([step.rows for step in steps]), known.read if known else None
        if known and known.type == "dtm":
            return Cell(rows, select, last.element, str, convert, among, narrow)
        if not self.composites_everywhere and not (segment and last.element in segment.composites):
            if last.component:
                raise PathError(f"{last.tag}{last.element:02} is no composite: declare its parts under `segments`")
            return Cell(rows, select, last.element, _trimmed, convert, among, narrow, 0)
        component = last.component or 1
        return Cell(rows, select, last.element, picking(component), convert, among, narrow, component)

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

    def _follow(self, steps: list[Step]) -> tuple[Select, SegmentScope]:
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

    def _nodes(self, step: Step) -> tuple[Select, SegmentScope]:
        """The loops that begin with this segment. Where it begins none, each segment is a loop of its own."""
        tag, loops = step.tag, self._inner_loops(step.tag)
        scope = SegmentScope(loops, self.dictionary, self.hierarchy, self.composites_everywhere)
        key = ancestors_key(tag) if step.upwards else loop_key(tag)
        alone = not step.upwards and not (loops and any(loop.tag == tag for loop in self.loops))
        narrow, wanted = _narrowing(step), {*step.having, *map(loop_key, step.having)}

        def select_all(node: Node) -> list[Node]:
            found: list[Node] = node.get(key, [])
            return found + [{tag: [row]} for row in node[tag]] if alone and tag in node else found

        def select(node: Node) -> list[Node]:
            if narrow and alone and not wanted and key not in node:
                return [{tag: [row]} for row in narrow(node.get(tag, ()))]
            found = select_all(node)
            if wanted:
                found = [inner for inner in found if not wanted.isdisjoint(inner)]
            if narrow is None:
                return found
            if step.pairs:
                return [{**inner, tag: [row]} for inner in found for row in narrow(inner[tag])]
            return [inner for inner in found if narrow(inner[tag])]

        return select if narrow or wanted else select_all, scope

    def _rows(self, step: Step) -> tuple[Select, str | None]:
        """All the segments with the step's tag, and their key if they are simply listed in the node."""
        tag, own = step.tag, any(loop.tag == step.tag for loop in self.loops) and not step.upwards
        if not self._inner_loops(tag) or own:
            return methodcaller("get", tag), tag
        key = ancestors_key(tag) if step.upwards else loop_key(tag)

        def select(node: Node) -> list[Row]:
            """The segments that begin such loops, and any that stand alone."""
            rows = []
            for inner in node.get(key, ()):
                rows += inner[tag]
            if tag in node and not step.upwards:
                rows += node[tag]
            return rows

        return select, None


def _chain(first: Select, then: Select) -> Select:
    def select(node: Node) -> Sequence[Any] | None:
        loops = first(node)
        if not loops or len(loops) == 1:
            return loops and then(loops[0])
        return [found for inner in loops for found in then(inner) or ()]

    return select


def _narrowing(step: Step) -> Narrow | None:
    stages = [_pairing(step.pairs, step.width)] if step.pairs else []
    stages += map(meeting, step.conditions)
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
