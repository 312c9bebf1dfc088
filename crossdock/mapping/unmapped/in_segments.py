"""What is left of an X12 or EDIFACT document."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import Any

from crossdock.mapping.definition import Field, SpecFile
from crossdock.mapping.layout import Node, Row, loop_key
from crossdock.mapping.scope import Cell
from crossdock.mapping.segment_form import SegmentForm
from crossdock.mapping.segment_paths import Step, first_step, parse
from crossdock.mapping.segment_scope import SegmentScope
from crossdock.mapping.unmapped.tracing import Follow, Left, Used, compile_trace, paths_of
from crossdock.syntax.envelope import BLANKS, COMPONENT, ELEMENT, REPETITION, Document, component, element
from crossdock.syntax.known_names import is_secret

_CODE = re.compile(r"[A-Za-z0-9]{1,3}")
_HEADERS = ("ISA", "UNB", "UNG")  # what follows one that is quoted in a segment may be its password
_DATE, _FORMAT = 2, 3
_REPEATED = "in a later repetition, which no path reaches"


class _Text(str):
    """An element that is told from equal ones by its `id`, even in the copy of a segment that `pairs` makes."""

    __slots__ = ()


class _SegmentTracer:
    """A value is known by its element's id and its component. No path reaches a second repetition."""

    def __init__(self, scope: SegmentScope) -> None:
        self._scope = scope

    def enter(self, path: str) -> tuple[Follow[Node], _SegmentTracer]:
        scope, stages = self._scope, []
        for text, step in zip(path.split("/"), parse(path, to_value=False), strict=True):
            select, scope = scope.enter(text)
            stages.append((select, step))

        def follow(start: Node) -> list[tuple[Node, list[Hashable]]]:
            found: list[tuple[Node, list[Hashable]]] = [(start, [])]
            for select, step in stages:
                found = [
                    (inner, earlier + _qualifiers(step, inner[step.tag][0]))
                    for node, earlier in found
                    for inner in select(node) or ()
                ]
            return found

        return follow, _SegmentTracer(scope)

    def cell(self, path: str) -> tuple[Follow[str], Cell]:
        leading, _, last = path.rpartition("/")
        nodes, inner = self.enter(leading) if leading else (lambda node: [(node, [])], self)
        cell, step = inner._scope.cell(last), parse(last, to_value=True)[0]
        known = inner._scope.element(step)
        parts = (_DATE, _FORMAT) if known and known.type == "dtm" else (step.component or 1,)

        def follow(start: Node) -> list[tuple[str, list[Hashable]]]:
            return [
                (text, [*earlier, *_qualifiers(step, row), *((id(text), part) for part in parts)])
                for node, earlier in nodes(start)
                for row in cell.select(node) or ()
                for text in (row[cell.column] if cell.column < len(row) else "",)
            ]

        return follow, cell


def _qualifiers(step: Step, row: Row) -> list[Hashable]:
    return [(id(row[one.element]), one.component) for one in step.conditions if one.element < len(row)]


class SegmentValues:
    def __init__(self, form: SegmentForm, file: SpecFile, fields: tuple[Field, ...]) -> None:
        self._form, self._hierarchy = form, file.hierarchy
        tracer = _SegmentTracer(form.scope)
        self._trace = compile_trace(fields, tracer)
        self._counts = [tracer.cell(path)[0] for path in file.counts]
        # What the spec itself would write there, such as UNS+S, says nothing.
        constants = ((first_step(path), text) for path, text in (file.write.fill | file.write.always).items())
        self._constants = {(step.tag, step.element, step.component or 1, text) for step, text in constants}
        self._tested: defaultdict[str, Counter[tuple[int, int]]] = defaultdict(Counter)
        for step in (first_step(text) for path in paths_of(fields) for text in path.split("/")):
            if not step.pairs:
                self._tested[step.tag].update((one.element, one.component) for one in step.conditions[:1])

    def left_in(self, document: Document, nesting: int) -> Iterator[Left]:
        outline = self._form.open(document, nesting)
        for row in outline.rows:
            row[1:] = [text and _Text(text) for text in row[1:]]
        used: Used = set()
        self._trace(outline.tree, used)
        for follow in self._counts:
            used.update(place for _, places in follow(outline.tree)[:1] for place in places)
        loops = dict(self._loops(outline.tree, "", None))
        for row in outline.rows:
            yield from self._left_of(row, loops[id(row)], used)

    def _loops(self, node: Node, path: str, first: Row | None) -> Iterator[tuple[int, str]]:
        """Each segment's id, with the path of the loops that it is in. The one that begins a loop stands for it."""
        inside = f"{path}{first[0]}{self._condition(first)}/" if first else ""
        held: Any
        for key, held in node.items():
            if ELEMENT not in key:
                yield from ((id(row), path if row is first else inside) for row in held)
            elif key.endswith(ELEMENT) and not (first and key == loop_key(self._hierarchy or "")):
                for inner in held:
                    yield from self._loops(inner, inside, inner[key[:-1]][0])

    def _qualifier(self, row: Row) -> tuple[int, int] | None:
        """The code that says what a segment is about: the one that the spec's conditions test, if it has any."""
        if tested := self._tested.get(row[0]):
            [((index, part), _)] = tested.most_common(1)
        else:
            segment, index, part = self._form.dictionary.get(row[0]), 1, 1
            known = segment and (segment.elements.get((1, 1)) or segment.elements.get((1, None)))
            if not known or not ("qualifier" in known.name or known.name.startswith("kind of")):
                return None
        return (index, part) if _CODE.fullmatch(component(element(row, index), part)) else None

    def _condition(self, row: Row) -> str:
        if not (at := self._qualifier(row)):
            return ""
        return f"({self._reference(row, *at)}={component(row[at[0]], at[1])})"

    def _reference(self, row: Row, index: int, part: int) -> str:
        segment = self._form.dictionary.get(row[0])
        is_composite = part > 1 or (index in segment.composites if segment else COMPONENT in row[index])
        return f"{index:02}.{part}" if is_composite else f"{index:02}"

    def _left_of(self, row: Row, loops: str, used: Used) -> Iterator[Left]:
        tag, segment = row[0], self._form.dictionary.get(row[0])
        note = "" if segment else "the spec does not know this segment: describe it under `segments`"
        if not (segment or any(row[1:])):
            yield Left(loops + tag[:3], tag, note=note)
        left = [
            (index, part, is_first, text)
            for index, part, is_first, text in _values(row)
            if not (is_first and ((id(row[index]), part) in used or (tag, index, part, text) in self._constants))
            and not (tag == self._hierarchy and index <= 2)
        ]
        if not left:
            return
        qualifier, condition = self._qualifier(row), self._condition(row)
        header = next((at for at, text in enumerate(row) if text.endswith(_HEADERS)), len(row))
        for index, part, is_first, text in left:
            if (index, part) == qualifier and is_first and len(left) > 1:  # it shows in the others' paths
                continue
            reference = self._reference(row, index, part)
            known = segment and (segment.elements.get((index, part)) or segment.elements.get((index, None)))
            whole = segment and segment.elements.get((index, None))
            if whole and whole.type == "dtm" and part in (_DATE, _FORMAT) and component(row[index], _DATE):
                if part == _FORMAT:
                    continue
                reference = f"{index:02}"
            secret = index > header or bool(known and is_secret(known.name))
            yield Left(f"{loops}{tag[:20]}{reference}{condition}", text, secret, note if is_first else _REPEATED)


def _values(row: Row) -> Iterator[tuple[int, int, bool, str]]:
    """Each with its element, its component, and whether it is in the first repetition."""
    for index, text in enumerate(row):
        if index and text:
            for count, repetition in enumerate(text.split(REPETITION)):
                for part, value in enumerate(repetition.split(COMPONENT), 1):
                    if value := value.strip(BLANKS):
                        yield index, part, not count, value
