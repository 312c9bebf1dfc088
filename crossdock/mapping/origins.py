"""Which field of its data each part of a written document came from, or should have."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from crossdock.mapping.definition import Field
from crossdock.mapping.draft import Spot
from crossdock.mapping.fields import Data
from crossdock.mapping.guide.segment_targets import SegmentContext, unpaired
from crossdock.mapping.guide.targets import Lack, Run, Target
from crossdock.mapping.layout import Row, Slot
from crossdock.mapping.scope import PathError
from crossdock.mapping.segment_form import SegmentForm
from crossdock.mapping.segment_paths import first_step
from crossdock.syntax.issues import Issue

type Cell = tuple[int, int | None, int]  # a segment's id, an element and a component


class _Object(NamedTuple):
    at: Spot
    fields: tuple[Field, ...]
    data: Data
    prefix: str


class Origins:
    """The writer notes where it puts each object. The rest is worked out only if there is a finding."""

    def __init__(self, form: SegmentForm) -> None:
        self._form = form
        self._objects: list[_Object] = []
        self._moves: dict[int, tuple[Row, int, int]] = {}
        self._targets: dict[tuple[Slot, str], Target | None] = {}

    def note(self, at: Spot, fields: tuple[Field, ...], data: Data, prefix: str) -> None:
        self._objects.append(_Object(at, fields, data, prefix))

    def moved(self, row: Row, into: Row, start: int = 0, to: int = 0) -> None:
        """An object was written into a segment of its own, whose elements from `start` on then went to another."""
        self._moves[id(row)] = into, start, to - start

    def field_of(self, issue: Issue, rows: list[Row], lack: Lack | None, *, missing: bool) -> str | None:
        if not (issue.position and issue.segment):
            return None
        if missing:
            before = rows[issue.position - 3] if lack is None and issue.position > 2 else None
            return self._lacking(lack or Lack(before, [issue.segment])) or self._lacking(Lack(None, [issue.segment]))
        row = id(rows[issue.position - 2])
        cells = ((row, issue.element, issue.component or 1), (row, issue.element, 1), (row, None, 1))
        return next((self._cells[cell][1] for cell in cells if cell in self._cells), None)

    @cached_property
    def _cells(self) -> dict[Cell, tuple[int, str]]:
        """Where several fields read one element: one that was given, and with its code rather than its meaning."""
        found: dict[Cell, tuple[int, str]] = {}
        for one in self._objects:
            for cell, rank, label in self._claims(one):
                if cell not in found or rank > found[cell][0]:
                    found[cell] = rank, label
        return found

    def _claims(self, one: _Object) -> Iterator[tuple[Cell, int, str]]:
        if one.at.slot.tag and one.prefix and id(one.at.row) not in self._moves:
            yield (id(one.at.row), None, 1), 8, one.prefix.removesuffix(".")
        for field in one.fields:
            given = one.data.get(field.name) not in (None, [])
            for source in field.sources:
                target = self._target(one.at.slot, source.path)
                if not (target and target.value):
                    continue
                rank = -1 if "^" in source.path else 2 * given + (source.codes is None)
                for node in target.nodes(one.at.node, Run(None, None)):
                    row, element = unpaired(next(iter(node.values()))[0], target.value.element)
                    into, start, shift = self._moves.get(id(row), (row, 0, 0))
                    element = element and element + shift * (element >= start)
                    yield (id(into), element, target.value.component or 1), rank, one.prefix + field.name
                    if given:
                        yield (id(into), None, 1), rank, one.prefix + field.name

    def _target(self, slot: Slot, path: str) -> Target | None:
        if (slot, path) not in self._targets:
            self._targets[slot, path] = None
            with suppress(PathError):  # a path for which this loop has no room
                context = SegmentContext(self._form.layout, self._form.scope, (slot,), slot.tag)
                self._targets[slot, path] = context.target(path)
        return self._targets[slot, path]

    @cached_property
    def _by_first_segment(self) -> dict[int | None, list[_Object]]:
        found: dict[int | None, list[_Object]] = {}
        for one in self._objects:
            found.setdefault(id(one.at.row) if one.at.slot.tag else None, []).append(one)
        return found

    def _lacking(self, lack: Lack) -> str | None:
        """The field whose path fits the missing segment most closely."""
        holders = self._by_first_segment.get(id(lack.holder) if lack.holder else None, [])
        fitting = [
            ((len(step.conditions), field.is_list), one.prefix + field.name)
            for one in holders
            for field in one.fields
            for step in map(first_step, field.paths)
            if step.tag == lack.wanted[0]
            and not (step.upwards or (step.having and len(lack.wanted) > 1))
            and all(condition.holds(lack.wanted) for condition in step.conditions)
        ]
        return max(fitting, key=lambda fit: fit[0])[1] if fitting else None
