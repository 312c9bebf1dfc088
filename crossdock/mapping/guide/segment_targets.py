"""A rule's paths in X12 and EDIFACT. They are the map's paths, with two additions:

//N1           wherever the segment stands
MOA(place=2)   only at the second of the places that the layout has for it in this loop
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

from crossdock.mapping.guide.targets import Hop, Lack, Location, Run, Target, Value
from crossdock.mapping.hierarchy import ancestors_key
from crossdock.mapping.layout import Layout, Node, Row, Slot, loop_key
from crossdock.mapping.scope import PathError
from crossdock.mapping.segment_paths import Condition, Step, first_step
from crossdock.mapping.segment_scope import SegmentScope
from crossdock.mapping.values import Convert
from crossdock.syntax.envelope import BLANKS, COMPONENT, ELEMENT, REPETITION, picking

ANYWHERE = "//"
_PLACE = re.compile(r"\(place=(\d\d?)\)|&place=(\d\d?)|place=(\d\d?)&")
_ELEMENT_PATH = re.compile(r"(?:.*/)?\^?(?P<tag>[A-Z][A-Z0-9]{1,2})\d\d(?:\.\d\d?)?(?:\(.+\))?")
_EMPTY = BLANKS + COMPONENT + REPETITION

type Select = Callable[[Node, Run], Sequence[Node]]


class NotInLayoutError(PathError):
    pass


class Pair(list[str]):
    """A segment with one of its pairs moved to the first place for one."""

    __slots__ = ("origin", "shift", "start")
    origin: Row
    start: int
    shift: int


def unpaired(row: Row, element: int | None) -> tuple[Row, int | None]:
    """The segment as it is in the document, and the element's position there."""
    while isinstance(row, Pair):
        element = element and element + (row.shift if element >= row.start else 0)
        row = row.origin
    return row, element


class Segments:
    """A document's segments and their tree, with indexes that are made only if a rule or a finding needs them."""

    def __init__(self, rows: list[Row], tree: Node, layout: Layout, hierarchy: str | None) -> None:
        self._rows, self._tree, self._layout, self._levels = rows, tree, layout, hierarchy and loop_key(hierarchy)

    @cached_property
    def positions(self) -> dict[int, int]:
        """The header, which a map may have put in the tree, is not among the rows."""
        return defaultdict(lambda: 1, {id(row): position for position, row in enumerate(self._rows, 2)})

    @cached_property
    def slots(self) -> dict[int, Slot]:
        return dict(zip(map(id, self._rows), self._layout.slots(self._rows), strict=True))

    @cached_property
    def by_tag(self) -> dict[str, list[Node]]:
        found = defaultdict[str, list[Node]](list)
        for tag, node in self._within(self._tree, ""):
            found[tag].append(node)
        return found

    def position_for(self, holder: Node, own: str, later: set[str]) -> int:
        """Where a missing segment should have stood: before the first that the layout puts later."""
        positions = self.positions
        keys = later & holder.keys() - {self._levels if own else None}
        if firsts := [holder[key][0][key[:-1]][0] if key[-1] == ELEMENT else holder[key][0] for key in keys]:
            return min(positions[id(row)] for row in firsts)
        rows = [node[tag][0] for tag, node in self._within(holder, own)] + holder.get(own, [])
        return max((positions[id(unpaired(row, None)[0])] for row in rows), default=1) + 1

    def _within(self, node: Node, own: str) -> Iterator[tuple[str, Node]]:
        """Levels are met once, from the top, and not again within their parents."""
        for key, entries in node.items():
            if key == own or key.startswith(ELEMENT) or (own and key == self._levels):
                continue
            for entry in entries:
                if key.endswith(ELEMENT):
                    yield key[:-1], entry
                    yield from self._within(entry, key[:-1])
                else:
                    yield key, {key: [entry]}


@dataclass(frozen=True)
class SegmentContext:
    """At a segment in one of these places, and in the loop that it begins. With no tag, it is the document."""

    layout: Layout
    scope: SegmentScope
    slots: tuple[Slot, ...]
    tag: str = ""
    conditions: tuple[Condition, ...] = ()
    paired: bool = False

    def target(self, path: str, name: str = "") -> Target:
        anywhere, hops, context = path.startswith(ANYWHERE), list[Hop](), self
        if path == ".":
            return Target([], None)
        if path.startswith("/") and not anywhere:
            raise PathError("a rule's path starts where the rule stands: remove the `/`, or write `//` for anywhere")
        pieces = path.removeprefix(ANYWHERE).split("/")
        for number, piece in enumerate(pieces, 1):
            step, place = _step(piece)
            if step.element and number < len(pieces):
                raise PathError(f"{piece!r} is an element, so nothing can follow it")
            for part in context._stages(step, anywhere):
                if hop := context._hop(part, place, "" if step.element else name, anywhere):
                    hops.append(hop)
                    context = context._entered(part, place, anywhere)
                anywhere, place = False, 0
        return Target(hops, context._value(step, name) if step.element else None)

    def owns(self, path: str, subject: int = 0) -> bool:
        """A qualifier means another segment if this one cannot have it, or if it is on the rule's own element."""
        step = _step(path.partition("/")[0])[0] if path[:1] not in "./" else Step("")
        if not step.element or step.tag != self.tag or step.upwards:
            return False
        ours = {(one.element, one.component): set(one.codes) for one in self.conditions if not one.negated}
        differs = any(
            not one.negated and ours.get(one[:2], {*one.codes}).isdisjoint(one.codes) for one in step.conditions
        )
        return bool(step.pairs or not step.conditions or not (differs or step.element == subject))

    def reaches(self, path: str, subject: int = 0) -> bool:
        if path[:1] in "./" or self.owns(path, subject):
            return True
        step = _step(path.partition("/")[0])[0]
        return bool(self._places(step.tag)) and not (step.element and step.tag == self.tag and not step.upwards)

    def is_surely_path(self, text: str) -> bool:
        found = _ELEMENT_PATH.fullmatch(text)
        return bool(found and found["tag"] in self.layout.places)

    def at(self, node: Node, run: Run, element: int | None = None, component: int | None = None) -> Location:
        if not self.tag:
            return Location(None, None)
        row, element = unpaired(node[self.tag][0], element)
        return Location(self.tag, run.document.positions[id(row)], element, component)

    def describe(self, node: Node, run: Run) -> str:
        if not self.tag:
            return "the document"
        loop = " loop" if any(slot.children is not None for slot in self.slots) else ""
        return f"the {self.tag}{loop} at segment {self.at(node, run).position}"

    def _stages(self, step: Step, anywhere: bool) -> list[Step]:
        """The segments are chosen first, and then the pairs in each."""
        if not step.pairs or self._is_own(step, anywhere):
            return [step]
        before = tuple(one for one in step.conditions if one.element < step.pairs[0])
        within = tuple(one for one in step.conditions if one not in before)
        pairs = step._replace(conditions=within, upwards=False, having=(), element=step.element or step.pairs[0])
        return [step._replace(conditions=before, pairs=()), pairs]

    def _places(self, tag: str) -> list[Slot]:
        if self.paired:
            return []
        if tag == self.tag == self.scope.hierarchy:
            return list(self.slots)
        return [slot for loop in self.slots for slot in loop.places.get(tag, ())]

    def _is_own(self, step: Step, anywhere: bool) -> bool:
        return (
            step.tag == self.tag and not (step.upwards or anywhere) and bool(step.element or not self._places(self.tag))
        )

    def _entered(self, step: Step, place: int, anywhere: bool) -> SegmentContext:
        if self._is_own(step, anywhere):
            return replace(self, conditions=self.conditions + step.conditions, paired=self.paired or bool(step.pairs))
        everywhere = self.layout.places.get(step.tag, [])
        slots = everywhere if anywhere else self._places(step.tag)
        if not slots and not (anywhere and self.scope.dictionary.get(step.tag)):
            raise NotInLayoutError(self._not_here(step.tag, everywhere))
        if place > len(slots):
            raise PathError(f"the layout has {len(slots)} places for {step.tag} here, and not {place}")
        slots = slots[place - 1 : place] if place else slots
        return SegmentContext(self.layout, self.scope, tuple(slots), step.tag, step.conditions, bool(step.pairs))

    def _not_here(self, tag: str, everywhere: list[Slot]) -> str:
        if not everywhere:
            return f"the layout has no {tag}: correct the tag, or add the segment to `layout`"
        here = f"within {self.tag}" if self.tag else "outside its loops"
        paths = ", ".join(dict.fromkeys(slot.path for slot in everywhere))
        return f"the layout has no {tag} {here}. It has {paths}. For all of them, write {ANYWHERE}{tag}"

    def _hop(self, step: Step, place: int, name: str, anywhere: bool) -> Hop | None:
        own, inner = self._is_own(step, anywhere), self._entered(step, place, anywhere)
        if own and not (step.conditions or step.pairs or step.having):
            return None
        select = _pairs(step) if step.pairs else _itself(step) if own else _finder(step, inner.slots, anywhere)
        select = _narrowed(select, step, inner.slots[0] if place else None)
        label = f"{step.tag} ({name})" if name else self.scope.dictionary.describe(step.tag)
        label += f" with {qualifiers(step.tag, step.conditions)}" if step.conditions else ""
        if own:
            element = step.element or None
            at = partial(self.at, element=element, component=step.component)
            return Hop("same", label, select, inner, at, absence=self._absence(step) if step.pairs else "")

        def missing_at(holder: Node, run: Run) -> Location:
            position = run.document.position_for(holder, self.tag, set() if anywhere else _later(inner.slots[0]))
            lack = Lack(unpaired(holder[self.tag][0], None)[0] if self.tag else None, _sample(step))
            return Location(step.tag, position, lack=lack)

        is_loop = any(slot.children is not None for slot in inner.slots)
        repeats = is_loop and not (step.conditions or step.upwards or all(slot.once for slot in inner.slots))
        return Hop("loop" if is_loop else "segment", label, select, inner, missing_at, repeats)

    def _absence(self, step: Step) -> str:
        codes = [code for one in step.conditions if not one.negated for code in one.codes]
        known = self.scope.element(step._replace(element=step.pairs[0] + step.width - 1, component=None))
        if not (codes and known):
            return ""
        return f"this {'line' if known.name == 'product id' else step.tag} has no {' or '.join(codes)} {known.name}"

    def _value(self, step: Step, name: str) -> Value:
        tag, index, part = step.tag, step.element, step.component
        segment, known, pick = self.scope.dictionary.get(tag), self.scope.element(step), picking(part or 1)
        if part and not (self.scope.composites_everywhere or (segment and index in segment.composites)):
            raise PathError(f"{tag}{index:02} is no composite: declare its parts under `segments`")
        whole = segment and segment.elements.get((index, None))
        convert: Convert | None = None
        if whole and whole.type == "dtm" and part in (None, 2):
            known, convert = whole, whole.convert
        elif known and (read := known.convert):
            convert = _of_component(read, pick)

        def raw(node: Node) -> str:
            row: Row = node[tag][0]
            return row[index] if index < len(row) else ""

        def texts(element: str) -> list[str]:
            if element.isprintable():  # so it has no separator in it
                return [text] if (text := element.strip(BLANKS)) and (part or 1) == 1 else []
            return [text for repetition in element.split(REPETITION) if (text := pick(repetition))]

        def at(node: Node, run: Run) -> Location:
            return self.at(node, run, index, part)

        name = name or (known.name if known else "")
        label = reference(tag, index, part) + (f" ({name})" if name else "")
        kind = known.type if known else ""
        return Value(label, raw, texts if part else _has_text, texts, at, kind, convert, index, part)


def reference(tag: str, element: int, component: int | None = None) -> str:
    return f"{tag}{element:02}" + (f".{component}" if component else "")


def qualifiers(tag: str, conditions: Sequence[Condition]) -> str:
    def said(one: Condition) -> str:
        codes = " or ".join(code or "empty" for code in one.codes)
        element = reference(tag, one.element, one.component if one.component > 1 else None)
        return f"{element} {'other than' if one.negated else '='} {codes}"

    return " and ".join(map(said, conditions))


def _step(piece: str) -> tuple[Step, int]:
    found = _PLACE.search(piece)
    try:
        step = first_step(_PLACE.sub("", piece))
    except PathError as error:
        if "is not a condition" in str(error):
            raise
        raise PathError(f"{piece!r} is not a segment or element, such as N1(01=ST), N104 or DTM01.2") from None
    return step, int(found[1] or found[2] or found[3]) if found else 0


def _has_text(element: str) -> str:
    return element.strip(_EMPTY)


def _of_component(convert: Convert, pick: Callable[[str], str]) -> Convert:
    return lambda element: convert(pick(element))


def _choice(conditions: tuple[Condition, ...]) -> tuple[int, Callable[[str], bool]]:
    """The element that a step's first condition is on, and whether a text there meets it."""
    if not conditions:
        return 0, bool
    index, part, codes, negated = conditions[0]
    pick = picking(part)
    return index, lru_cache(maxsize=256)(lambda text: (pick(text) in codes) != negated)


def _itself(step: Step) -> Select:
    tag, (at, meets) = step.tag, _choice(step.conditions)
    return lambda node, run: (node,) if meets(row[at] if at < len(row := node[tag][0]) else "") else ()


def _finder(step: Step, slots: tuple[Slot, ...], anywhere: bool) -> Select:
    tag, key = step.tag, ancestors_key(step.tag) if step.upwards else loop_key(step.tag)
    at, meets = _choice(step.conditions)

    def alone(node: Node, run: Run) -> Sequence[Node]:
        if tag not in node:
            return ()
        return [{tag: [row]} for row in node[tag] if not at or meets(row[at] if at < len(row) else "")]

    def loops(node: Node, run: Run) -> Sequence[Node]:
        found: list[Node] = run.document.by_tag.get(tag, []) if anywhere else node.get(key, [])
        return [one for one in found if meets(row[at] if at < len(row := one[tag][0]) else "")] if at else found

    if anywhere or all(slot.children is not None for slot in slots):
        return loops
    if all(slot.children is None for slot in slots):
        return alone
    return lambda node, run: [*alone(node, run), *loops(node, run)]


def _pairs(step: Step) -> Select:
    tag, start, width, listed = step.tag, step.pairs[0], step.width, step.pairs[1:] and step.pairs
    index, meets = _choice(step.conditions)

    def pairs(node: Node, run: Run) -> list[Node]:
        found, row = list[Node](), node[tag][0]
        for at in listed or range(start, len(row), width):
            pair = row[:start] + row[at : at + width]
            if meets(pair[index] if index < len(pair) else "") and any(pair[start:]):
                moved = Pair(pair)
                moved.origin, moved.start, moved.shift = row, start, at - start
                found.append({tag: [moved]})
        return found

    return pairs


def _narrowed(select: Select, step: Step, slot: Slot | None) -> Select:
    """By all but the step's first condition."""
    tag, wanted, others = step.tag, {*step.having, *map(loop_key, step.having)}, step.conditions[1:]
    if slot:
        select = _filtered(select, lambda node, run: run.document.slots[id(node[tag][0])] is slot)
    if wanted:
        select = _filtered(select, lambda node, run: not wanted.isdisjoint(node))
    if others:
        select = _filtered(select, lambda node, run: all(one.holds(node[tag][0]) for one in others))
    return select


def _filtered(select: Select, keep: Callable[[Node, Run], bool]) -> Select:
    return lambda node, run: [found for found in select(node, run) if keep(found, run)]


def _later(slot: Slot) -> set[str]:
    """The keys of what follows a slot in its loop, unless it may also come before."""
    siblings = (slot.parent and slot.parent.children) or [slot]
    after = siblings.index(slot) + 1
    return {other.key for other in siblings[after:]} - {other.key for other in siblings[:after]}


def _sample(step: Step) -> Row:
    row = [step.tag, *[""] * max((one.element for one in step.conditions), default=0)]
    for one in step.conditions:
        if not (one.negated or row[one.element]):
            row[one.element] = COMPONENT * (one.component - 1) + one.codes[0]
    return row
