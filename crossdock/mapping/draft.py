"""A document while it is written: the tree that reading would make of it, grown by following paths."""

from collections.abc import Iterator
from itertools import count
from operator import attrgetter
from typing import NamedTuple

from crossdock.mapping.hierarchy import ancestors_key
from crossdock.mapping.layout import Node, Row, Slot, loop_key
from crossdock.mapping.segment_paths import Condition, Step
from crossdock.syntax.envelope import COMPONENT, component, element

_is_required = attrgetter("required")


class NoRoomError(Exception):
    """A value cannot go where a path leads. The reason completes "the field is 'x', which ..."."""


class Spot(NamedTuple):
    """One segment, with the loop that it begins if it begins one."""

    node: Node
    slot: Slot

    @property
    def row(self) -> Row:
        row: Row = self.node[self.slot.tag][0]
        return row


def blank(slot: Slot) -> Spot:
    return Spot({slot.tag: [[slot.tag]]}, slot)


def held(row: Row, index: int, part: int | None) -> str:
    return component(row[index], part or 1) if index < len(row) else ""


def put(row: Row, index: int, part: int | None, text: str) -> None:
    """Set a component and, if the text has several, those after it. Nothing is overwritten."""
    row += [""] * (index + 1 - len(row))
    parts = row[index].split(COMPONENT)
    for at, piece in enumerate(text.split(COMPONENT), (part or 1) - 1):
        parts += [""] * (at + 1 - len(parts))
        if piece and parts[at] not in ("", piece):
            raise NoRoomError(f"disagrees with the {parts[at]!r} that another field puts in {row[0]}{index:02}")
        parts[at] = parts[at] or piece
    row[index] = COMPONENT.join(parts).rstrip(COMPONENT)


def qualify(row: Row, conditions: tuple[Condition, ...]) -> None:
    """Make a segment one that the conditions choose."""
    for condition in conditions:
        if not condition.negated and not held(row, condition.element, condition.component):
            put(row, condition.element, condition.component, condition.codes[0])
        if not condition.holds(row):
            raise NoRoomError(f"does not go with what {row[0]}{condition.element:02} holds")


def absorb(row: Row, other: Row) -> None:
    """Add all of another segment's values to this one, or none."""
    merged = row.copy()
    for index, text in enumerate(other[1:], 1):
        put(merged, index, None, text)
    if merged == row:
        raise NoRoomError(f"is in {row[0]} already")
    row[:] = merged


def add_pair(row: Row, pair: Row, step: Step) -> int:
    """`pair` is a segment with one pair, at the first place for one. Gives the free place in `row` that it takes."""
    start = step.pairs[0]
    for index, text in enumerate(pair[1:start], 1):
        put(row, index, None, text)
    places = step.pairs if len(step.pairs) > 1 else count(start, step.width)
    free = next((at for at in places if not any(row[at : at + step.width])), None)
    if free is None:
        raise NoRoomError(f"is one more than the {len(step.pairs)} that {row[0]} holds")
    for offset in range(step.width):
        put(row, free + offset, None, element(pair, start + offset))
    return free


class Draft:
    def __init__(self, root: Slot, hierarchy: str | None, withdrawn: set[str], last: list[str]) -> None:
        self.top = Spot({}, root)
        self._hierarchy, self._withdrawn, self._last = hierarchy, withdrawn, last
        self._numbered: dict[str, Spot] = {}

    def slot_for(self, loop: Slot, step: Step, *, to_value: bool) -> Slot | None:
        """Where the layout has a step's segment. None: the step means the loop's own first segment."""
        own = loop.tag == step.tag
        if own and step.tag == self._hierarchy and (step.upwards or not to_value):
            return loop
        slots = None if step.tag in self._withdrawn else loop.places.get(step.tag)
        if own and (to_value or not slots):
            return None
        if not slots or step.upwards:
            raise NoRoomError(f"cannot be written, since the layout has no {step.tag} there")
        return slots[-1] if step.tag in self._last else max(slots, key=_is_required)

    def found(self, at: Spot, slot: Slot, step: Step) -> Iterator[Spot]:
        for entry in at.node.get(ancestors_key(step.tag) if step.upwards else slot.key, ()):
            spot = Spot({slot.tag: [entry]} if slot.children is None else entry, slot)
            if step.pairs or all(condition.holds(spot.row) for condition in step.conditions):
                yield spot

    def reach(self, at: Spot, steps: list[Step], *, to_value: bool = False) -> Spot:
        """The first segment that the steps lead to, made if there is none yet."""
        for step in steps:
            slot = self.slot_for(at.slot, step, to_value=to_value and step is steps[-1])
            spot = next(self.found(at, slot, step), None) if slot else at
            if spot is None:
                if slot is None or step.upwards:
                    raise NoRoomError(f"belongs to a level above, and there is no such {step.tag}")
                spot = blank(slot)
                self.attach(at, spot)
            if not step.pairs:
                qualify(spot.row, step.conditions)
            at = spot
        return at

    def attach(self, holder: Spot, spot: Spot) -> None:
        entries = holder.node.setdefault(spot.slot.key, [])
        entries.append(spot.row if spot.slot.children is None else spot.node)
        if spot.slot.tag == self._hierarchy:
            if number := element(spot.row, 1):
                self._numbered[number] = spot
            entries += spot.node.get(spot.slot.key, ())
            if holder.slot.tag == self._hierarchy:
                spot.node[ancestors_key(self._hierarchy)] = [holder.node]

    def level_numbered_like(self, spot: Spot) -> Spot | None:
        """One level may be in two lists, as an order that is also a line."""
        number = element(spot.row, 1)
        return self._numbered.get(number) if spot.slot.tag == self._hierarchy else None

    def number_levels(self) -> None:
        """Give each level its number and its parent's, where the data gave none, and put parents first."""
        if not (tag := self._hierarchy):
            return
        levels = list({id(level): level for level in _levels_below(self.top.node, tag)}.values())
        taken = {element(level[tag][0], 1) for level in levels}
        numbers = (name for name in map(str, count(1)) if name not in taken)
        for level in levels:
            row = level[tag][0]
            put(row, 1, None, element(row, 1) or next(numbers))
            for parent in level.pop(ancestors_key(tag), ()):
                put(row, 2, None, element(row, 2) or parent[tag][0][1])
            level.pop(loop_key(tag), None)
        self.top.node[loop_key(tag)] = _parents_first(levels, tag)

    def rows(self, at: Spot) -> list[Row]:
        """The segments, in layout order."""
        rows = [at.row] if at.slot.tag else []
        for slot in at.slot.children or ():
            if slot.key in at.node and self.slot_for(at.slot, Step(slot.tag), to_value=False) is slot:
                for entry in at.node[slot.key]:
                    rows += [entry] if slot.children is None else self.rows(Spot(entry, slot))
        return rows


def _levels_below(node: Node, tag: str) -> Iterator[Node]:
    for level in node.get(loop_key(tag), ()):
        yield level
        yield from _levels_below(level, tag)


def _parents_first(levels: list[Node], tag: str) -> list[Node]:
    children: dict[str, list[Node]] = {}
    for level in sorted(levels, key=lambda level: level[tag][0][1].zfill(35), reverse=True):
        children.setdefault(element(level[tag][0], 2).lstrip("0"), []).append(level)
    ordered, waiting = [], children.pop("", [])
    while waiting:
        ordered.append(level := waiting.pop())
        waiting += children.pop(level[tag][0][1].lstrip("0"), [])
    # Levels whose parent does not exist are kept, for the check that follows to report.
    return ordered + [level for orphans in children.values() for level in orphans]
