"""The order of a document's segments and loops, and the tree that it makes of them.

    B3! C3? N9 (N1 N3 N4?) (LX+ L5 L1) L3?

Brackets make a loop, begun by its first segment. `!` is exactly once, `?` at most once, `+` at least once.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from sys import intern
from typing import Any, NamedTuple

from crossdock.files.yaml_file import Place, PlacedError
from crossdock.syntax.envelope import ELEMENT
from crossdock.syntax.issues import Fault

Row = list[str]
# One pass through a loop: its segments by tag, and its inner loops by `loop_key`.
Node = dict[str, list[Any]]

_TOKEN = re.compile(r"(\(?)([A-Z][A-Z0-9]{1,2})([!?+]?)(\)*)")


def loop_key(tag: str) -> str:
    return intern(tag + ELEMENT)  # which no tag can hold


@dataclass(eq=False)
class Slot:
    """A segment's place in the layout. One that begins a loop has the rest of the loop as `children`."""

    tag: str
    required: bool = False
    once: bool = False
    parent: Slot | None = None
    children: list[Slot] | None = None
    moves: dict[str, Move] = field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        return self.tag if self.children is None else loop_key(self.tag)

    @cached_property
    def depth(self) -> int:
        """That of the node which holds this segment or loop."""
        return self.parent.depth + 1 if self.parent else -1

    @property
    def path(self) -> str:
        return f"{self.parent.path}/{self.tag}" if self.parent and self.parent.tag else self.tag

    @cached_property
    def places(self) -> dict[str, list[Slot]]:
        """Those of each tag within this loop."""
        children = self.children or []
        return {child.tag: [slot for slot in children if slot.tag == child.tag] for child in children}

    @cached_property
    def ending(self) -> list[Doubt]:
        """What a document lacks if it ends here."""
        return _passed_over(_ahead(self), self)


class Doubt(NamedTuple):
    """What may be wrong with a slot. Whether it is shows only once its node is complete."""

    fault: Fault
    slot: Slot
    stray: bool = False


# The depth of the node that a segment goes in, the key of the loop that it opens there, the slot that it leaves
# the document at, and what may be wrong. A plain tuple, since Python unpacks a named one much more slowly.
type Move = tuple[int, str | None, Slot, tuple[Doubt, ...]]


class Deviation(NamedTuple):
    fault: Fault
    tag: str
    position: int
    mandatory: bool = False
    stray: bool = False  # it has no place in any loop that is open


class Layout:
    def __init__(self, text: str, place: Place, *, exact: bool = False) -> None:
        """In an `exact` layout, a segment that may not come again goes on to a later place, if it has one."""
        self._exact = exact
        self.root = loop = Slot("", children=[])
        self.places: dict[str, list[Slot]] = {}  # of each tag, in any loop
        self._depth = text.count("(") + 1
        for word in text.split():
            token = _TOKEN.fullmatch(word)
            if not token or loop.children is None:
                raise PlacedError(place, f"{word!r} is not a segment tag with an optional !, ? or +")
            opens, tag, mark, closes = token.groups()
            slot = Slot(tag, mark in ("!", "+"), mark in ("!", "?"), loop, [] if opens else None)
            loop.children.append(slot)
            self.places.setdefault(tag, []).append(slot)
            loop = slot if opens else loop
            for _ in closes:
                if loop.parent is None:
                    raise PlacedError(place, f"{word!r} closes a loop that was never opened")
                loop = loop.parent
        if loop.parent:
            raise PlacedError(place, f"the {loop.tag} loop is never closed")

    def outline(self, rows: list[Row]) -> tuple[Node, list[Deviation]]:
        """The tree of a document's content. No segment is dropped, however misplaced."""
        root: Node = {}
        open_nodes = [root] * self._depth
        slot = self.root
        doubted: list[tuple[Doubt, Node, str, int]] = []
        for position, row in enumerate(rows, 2):
            tag = row[0]
            depth, opens, slot, doubts = slot.moves.get(tag) or self._plan(slot, tag)
            if doubts:
                doubted += [(doubt, open_nodes[doubt.slot.depth], tag, position) for doubt in doubts]
            node = open_nodes[depth]
            if opens:
                open_nodes[depth + 1] = inner = {tag: [row]}
                node.setdefault(opens, []).append(inner)
            elif tag in node:
                node[tag].append(row)
            else:
                node[tag] = [row]
        doubted += [(doubt, open_nodes[doubt.slot.depth], "", len(rows) + 2) for doubt in slot.ending]
        return root, _confirm(doubted) if doubted else []

    def slots(self, rows: list[Row]) -> Iterator[Slot]:
        """The place of each segment. One that is out of place has that of the segment before it."""
        slot = self.root
        for row in rows:
            _, _, slot, _ = slot.moves.get(row[0]) or self._plan(slot, row[0])
            yield slot

    def _plan(self, start: Slot, tag: str) -> Move:
        """Where a segment goes from here: onwards if it can, else back, since partners misorder segments."""
        if tag not in self.places:
            return _stay(start, Fault.SEGMENT_UNKNOWN)
        ahead = list(_ahead(start))
        onward = [slot for slot in ahead if slot.tag == tag]
        if self._exact and len(onward) > 1 and onward[0].once and _encloses(onward[0], start):
            onward = onward if _passed_over(ahead[: ahead.index(onward[1])], start) else onward[1:]
        slot = onward[0] if onward else None
        nearest = next((slot for loop in _loops(start) for slot in loop.children or () if slot.tag == tag), None)
        if nearest is None:
            return start.moves.setdefault(tag, _stay(start, Fault.SEGMENT_OUT_OF_ORDER))
        doubts = _passed_over(ahead[: ahead.index(slot)], start) if slot else []
        if slot and (not doubts or slot.depth >= nearest.depth):
            again = _encloses(slot, start)
        elif nearest.children is None and nearest.parent is not next(_loops(start)):
            # One segment of an outer loop does not end this one: the rest of a line still belongs to the line.
            faults = (Fault.SEGMENT_OUT_OF_ORDER, Fault.SEGMENT_REPEATED)[: 1 + nearest.once]
            move: Move = (nearest.depth, None, start, tuple(Doubt(fault, nearest) for fault in faults))
            return start.moves.setdefault(tag, move)
        else:
            # Going back within an open loop is likelier than leaping over a mandatory segment.
            slot, again = nearest, True
            doubts = _passed_over([other for other in ahead if other.depth > slot.depth], start)
            doubts.append(Doubt(Fault.SEGMENT_OUT_OF_ORDER, slot))
        if again and slot.once:
            doubts.append(Doubt(Fault.SEGMENT_REPEATED, slot))
        move = start.moves[tag] = (slot.depth, None if slot.children is None else slot.key, slot, tuple(doubts))
        return move


def _stay(slot: Slot, fault: Fault) -> Move:
    """A segment with no place stays in the open loop, where a site's spec can still map it."""
    return (slot.depth + (slot.children is not None), None, slot, (Doubt(fault, slot, stray=True),))


def _passed_over(slots: Iterable[Slot], start: Slot) -> list[Doubt]:
    return [Doubt(Fault.SEGMENT_MISSING, slot) for slot in slots if slot.required and not _encloses(slot, start)]


def _loops(slot: Slot) -> Iterator[Slot]:
    """The loops that are open at a slot, from the inside out."""
    loop = slot if slot.children is not None else slot.parent
    while loop:
        yield loop
        loop = loop.parent


def _ahead(slot: Slot) -> Iterator[Slot]:
    """Each slot that may come next in a well-ordered document, nearest first."""
    yield from slot.children or ()
    while slot.parent and slot.parent.children:
        yield from slot.parent.children[slot.parent.children.index(slot) :]
        slot = slot.parent


def _encloses(outer: Slot, slot: Slot) -> bool:
    return outer is slot or outer in _loops(slot)


def _confirm(doubted: list[tuple[Doubt, Node, str, int]]) -> list[Deviation]:
    found: dict[object, Deviation] = {}
    for (fault, slot, stray), node, tag, position in doubted:
        if fault is Fault.SEGMENT_MISSING:
            if slot.key not in node:
                found.setdefault((slot, id(node)), Deviation(fault, slot.tag, position, mandatory=True))
        elif fault is Fault.SEGMENT_REPEATED:
            if len(node[slot.key]) > 1:
                found[position] = Deviation(fault, tag, position, slot.required)
        else:
            found[position] = Deviation(fault, tag, position, stray=stray)
    return list(found.values())
