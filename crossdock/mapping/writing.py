"""A business object to segments, by following backwards the paths that read it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from crossdock.mapping import edifact_dates, hierarchy
from crossdock.mapping.definition import POSITION, Field, Source, SpecFile, twins
from crossdock.mapping.dictionary import Element
from crossdock.mapping.draft import Draft, NoRoomError, Spot, absorb, add_pair, blank, held, put, qualify
from crossdock.mapping.encoding import encode
from crossdock.mapping.fields import Data, Read, compile_alone
from crossdock.mapping.layout import Row, Slot
from crossdock.mapping.origins import Origins
from crossdock.mapping.read_back import difference
from crossdock.mapping.segment_form import SegmentForm
from crossdock.mapping.segment_paths import Step, parse
from crossdock.mapping.values import MisreadError
from crossdock.mapping.wrapping import Wrapper
from crossdock.syntax.envelope import COMPONENT
from crossdock.syntax.issues import quoted
from crossdock.syntax.writer import UnwritableError

_alone = cache(Slot)  # a loop's first segment, when a path reads it by itself


class _Place(NamedTuple):
    """Elements of one segment: the steps to that segment, and for each source its last step and its element."""

    sources: list[Source]
    steps: list[Step]
    ends: list[Step]
    elements: list[Element | None]


class Writer:
    """Writes one document. A value that the draft already reads as, through another field, is not written again."""

    def __init__(self, file: SpecFile, form: SegmentForm, release: str, wrapper: Wrapper) -> None:
        self._file, self._form, self._release, self._wrapper = file, form, release, wrapper
        withdrawn = {tag for tag, since in file.write.before.items() if release >= since}
        self._draft = Draft(form.layout.root, file.hierarchy, withdrawn, file.write.last)
        self.origins = Origins(form)
        self._inherited: list[tuple[Spot, Field, Any, str]] = []

    def rows(self, fields: tuple[Field, ...], data: Data) -> list[Row]:
        draft, top = self._draft, self._draft.top
        self._object(top, fields, data, "")
        try:
            draft.number_levels()
            if self._file.hierarchy:
                list(hierarchy.nest(top.node, self._file.hierarchy, hierarchy.DEEPEST))
            for waiting in self._inherited:
                self._field(*waiting)
            return self._completed()
        except NoRoomError as error:
            raise UnwritableError(f"a value under the spec's `write` or `counts` {error}") from None

    def _completed(self) -> list[Row]:
        """The segments, with what the spec adds to any data."""
        draft, write = self._draft, self._file.write
        tags = Counter(row[0] for row in draft.rows(draft.top))
        for path, text in ({path: str(tags[tag]) for path, tag in self._file.counts.items()} | write.always).items():
            steps = parse(path, to_value=True)
            _fill(draft.reach(draft.top, steps, to_value=True).row, steps[-1], text)
        rows = draft.rows(draft.top)
        for path, text in write.fill.items():
            step = parse(path, to_value=True)[-1]
            chosen = (row for row in rows if row[0] == step.tag and all(test.holds(row) for test in step.conditions))
            for position, row in enumerate(chosen, 1):
                _fill(row, step, str(position) if text == POSITION else text)
        return rows

    def _object(self, at: Spot, fields: tuple[Field, ...], data: Data, prefix: str) -> None:
        self.origins.note(at, fields, data, prefix)
        for field in _in_order(fields):
            value = data.get(field.name, field.default if field.sources else None)
            if value in (None, []):
                continue
            if value == field.default and any(data.get(name, "") is None for name in twins(field, fields)):
                continue
            if any("^" in source.path for source in field.sources):
                self._inherited.append((at, field, value, prefix + field.name))
            else:
                self._field(at, field, value, prefix + field.name)

    def _field(self, at: Spot, field: Field, value: Any, label: str) -> None:
        try:
            if field.fields is None:
                self._values(at, field, value)
            elif field.each:
                for index, item in self._lacking(at, field, value):
                    self._item(at, field, field.each, item, f"{label}[{index}]")
            elif field.within is None:
                self._object(at, field.fields, value, label + ".")
            elif self._read(at, field) is None:
                self._item(at, field, (field.within,), value, label)
            else:
                self._object(
                    self._draft.reach(at, parse(field.within, to_value=False)), field.fields, value, label + "."
                )
        except NoRoomError as error:
            shown = f" is {quoted(value)}, which" if isinstance(value, str) else ""
            raise UnwritableError(f"{label}{shown} {error}") from None

    def _item(self, at: Spot, field: Field, paths: tuple[str, ...], item: Data, label: str) -> None:
        """An object as a new segment or loop, by the first path that has room for all of it."""
        draft, failures, waiting = self._draft, list[Exception](), len(self._inherited)
        for path in paths:
            *leading, last = steps = parse(path, to_value=False)
            try:
                slot = self._slot(at, steps, to_value=False)
                spot = blank(slot or _alone(last.tag))
                self._object(spot, field.fields or (), item, label + ".")
                qualify(spot.row, last.conditions)
                if same := draft.level_numbered_like(spot):
                    self._object(same, field.fields or (), item, label + ".")
                elif last.pairs and (slot is None or slot.once):
                    row = draft.reach(at, steps).row
                    self.origins.moved(spot.row, row, last.pairs[0], add_pair(row, spot.row, last))
                elif slot:
                    draft.attach(draft.reach(at, leading), spot)
                else:
                    absorb(row := draft.reach(at, leading).row, spot.row)
                    self.origins.moved(spot.row, row)
            except (NoRoomError, UnwritableError) as error:
                failures.append(error)
                del self._inherited[waiting:]
            else:
                return
        raise max(failures, key=lambda error: isinstance(error, UnwritableError))

    def _values(self, at: Spot, field: Field, value: Any) -> None:
        if field.take == "all":
            value = [item for _, item in self._lacking(at, field, value)]
        elif not difference(value, self._read(at, field)) and not self._belongs_in_heading(at, field):
            return
        failures: list[NoRoomError] = []
        for place in _places(field, self._form) if value != [] else ():
            try:
                self._write(at, field, place, value)
            except NoRoomError as error:
                failures.append(error)
            except MisreadError as error:
                failures.append(NoRoomError(error.reason))
            else:
                return
        if failures and str(value) != field.default:
            raise next((error for error in failures if "the layout has no" not in str(error)), failures[0])

    def _belongs_in_heading(self, at: Spot, field: Field) -> bool:
        """An order number in a reference is no reason to leave its own element, such as BIG04, empty."""
        source = field.sources[0]
        step = parse(source.path, to_value=True)[0]
        if field.take != "first" or source.codes is not None or step.conditions or not step.element:
            return False
        heading = any(slot.tag == step.tag and slot.required and slot.once for slot in at.slot.children or ())
        return heading and not any(held(row, step.element, step.component) for row in at.node.get(step.tag, ()))

    def _write(self, at: Spot, field: Field, place: _Place, value: Any) -> None:
        """Values into the elements of one segment, and of as many more like it as they need."""
        draft, (sources, steps, ends, elements) = self._draft, place
        *leading, last = steps
        slot = self._slot(at, steps, to_value=True)
        if str(value) == field.default and slot and not slot.required and not any(draft.found(at, slot, last)):
            return  # it is read so anyway, and is not worth a segment
        if field.type == "zone":
            _name_zone(draft.reach(at, steps, to_value=True).row, last.element, value)
            return
        if field.take == "join":
            value = self._wrapper.lines(value, ends)
        elif field.take == "all" and field.name in self._file.write.wrap:
            value = [line for text in value for line in self._wrapper.lines(text, ends)]
        texts = [
            encode(str(item), sources[index % len(ends)], elements[index % len(ends)], self._release)
            for index, item in enumerate(value if isinstance(value, list) else [value])
        ]
        if len(texts) > len(ends) and not last.pairs and (slot is None or slot.once):
            raise NoRoomError(f"needs {len(texts)} elements, and {last.tag} has {len(ends)} for it")
        for start in range(0, len(texts), len(ends)):
            row = [last.tag] if last.pairs else draft.reach(at, steps, to_value=True).row
            full = any(held(row, end.element, end.component) for end in ends)
            if full and slot and field.take != "first":
                draft.attach(draft.reach(at, leading), spot := blank(slot))
                row = spot.row
            qualify(row, last.conditions)
            for end, text in zip(ends, texts[start:], strict=False):
                put(row, end.element, end.component, text)
            if last.pairs:
                add_pair(draft.reach(at, steps, to_value=True).row, row, last)

    def _slot(self, at: Spot, steps: list[Step], *, to_value: bool) -> Slot | None:
        loop, slot = at.slot, None
        for step in steps:
            slot = self._draft.slot_for(loop, step, to_value=to_value and step is steps[-1])
            loop = slot or loop
        return slot

    def _lacking(self, at: Spot, field: Field, items: list[Any]) -> Iterator[tuple[int, Any]]:
        """The items of a list that no other field has written."""
        present = self._read(at, field) or []
        for index, item in enumerate(items):
            twin = next((place for place, other in enumerate(present) if not difference(item, other)), None)
            if twin is None:
                yield index, item
            else:
                del present[twin]

    def _read(self, at: Spot, field: Field) -> Any:
        return _reader(field, at.slot, self._form)(at.node)


@lru_cache(maxsize=4096)
def _reader(field: Field, slot: Slot, form: SegmentForm) -> Read:
    return compile_alone(field, replace(form.scope, loops=() if slot.children is None else (slot,)))


@lru_cache(maxsize=4096)
def _in_order(fields: tuple[Field, ...]) -> list[Field]:
    return sorted(fields, key=_precedence)


def _precedence(field: Field) -> tuple[bool, ...]:
    """Lists hold the most, and go first. A name from a code table says less than the code, and goes last."""
    coded = any(source.codes is not None for source in field.sources)
    return not field.each, field.fields is None, coded, field.take == "first"


@lru_cache(maxsize=4096)
def _places(field: Field, form: SegmentForm) -> list[_Place]:
    """The alternatives. Where a field gathers values, neighbouring paths into one segment are one of them."""
    if field.take == "first":
        return [_place([source], form) for source in field.sources]
    together = groupby(field.sources, lambda source: [step.rows for step in parse(source.path, to_value=True)])
    return [_place(list(sources), form) for _, sources in together]


def _place(sources: list[Source], form: SegmentForm) -> _Place:
    paths = [parse(source.path, to_value=True) for source in sources]
    ends = [steps[-1] for steps in paths]
    return _Place(sources, paths[0], ends, list(map(form.scope.element, ends)))


def _name_zone(row: Row, index: int, name: str) -> None:
    """In an EDIFACT date that has been written."""
    named = edifact_dates.with_zone_name(held(row, index, 2), held(row, index, 3), name)
    row[index] = COMPONENT.join((held(row, index, 1), *named))


def _fill(row: Row, step: Step, text: str) -> None:
    if not held(row, step.element, step.component):
        put(row, step.element, step.component, text)
