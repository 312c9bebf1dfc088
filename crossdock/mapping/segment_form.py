"""X12 and EDIFACT as a spec sees them: a tree of segments to map, and the rules to check it by."""

from collections.abc import Iterator
from typing import NamedTuple

from crossdock.issues import Fault, Issue
from crossdock.mapping import hierarchy
from crossdock.mapping.conformance import ElementRules, deviation_issue
from crossdock.mapping.definition import SpecFile
from crossdock.mapping.dictionary import Dictionary
from crossdock.mapping.fields import MappingError, placed
from crossdock.mapping.layout import Deviation, Layout, Node, Row
from crossdock.mapping.scope import Cell
from crossdock.mapping.segment_paths import SegmentScope, Step, parse
from crossdock.syntax import charsets
from crossdock.syntax.envelope import COMPONENT, REPETITION, Document, Interchange, element
from crossdock.syntax.interchanges import DIALECTS
from crossdock.yaml_file import Table


class Outline(NamedTuple):
    rows: list[Row]
    tree: Node
    deviations: list[Deviation]
    misplaced_levels: list[tuple[Row, str]]


class SegmentForm:
    def __init__(self, file: SpecFile, table: Table) -> None:
        self.dictionary = Dictionary(table.get("segments") or Table(table.place))
        self.layout = Layout(file.layout, table.place_of("layout"))
        self.scope = SegmentScope((self.layout.root,), self.dictionary, file.hierarchy, file.standard != "x12")
        self._dialect, self._hierarchy = DIALECTS[file.standard], file.hierarchy
        self._elements = ElementRules(self.dictionary)
        for tag in self.layout.tags:
            self.dictionary.get(tag)  # a mistake in the dictionary shows now, not on some later document
        with placed(table.place_of("rules", "require")):
            self._required = [
                (path, parse(path, to_value=True)[-1], self.scope.cell(path)) for path in file.rules.require
            ]

    def open(self, document: Document, nesting: int) -> Outline:
        rows = document.segments()
        if document.type not in self._dialect.lone_documents:
            rows = rows[1:-1] if rows[-1][0] == self._dialect.document_tags[1] else rows[1:]
        if not self.scope.composites_everywhere and (COMPONENT in document.text or REPETITION in document.text):
            self._restore_signs(rows, document.group.interchange)
        tree, deviations = self.layout.outline(rows)
        misplaced = list(hierarchy.nest(tree, self._hierarchy, nesting)) if self._hierarchy else []
        return Outline(rows, tree, deviations, misplaced)

    def root(self, outline: Outline) -> Node:
        for row, problem in outline.misplaced_levels:
            raise MappingError(Fault.INVALID_CODE, f"{row[0]} {element(row, 1)[:20]} {problem}")
        return outline.tree

    def check(self, outline: Outline) -> Iterator[Issue]:
        for deviation in outline.deviations:
            yield deviation_issue(deviation, self.dictionary)
        yield from self._elements.check(outline.rows)
        if outline.misplaced_levels:
            positions = {id(row): position for position, row in enumerate(outline.rows, 2)}
            for row, problem in outline.misplaced_levels:
                message = f"{row[0]}02 {problem}"
                yield Issue("error", "conformance", Fault.INVALID_CODE, message, row[0], positions[id(row)], 2)
        for path, step, cell in self._required:
            yield from _require(path, step, cell, outline)

    def _restore_signs(self, rows: list[Row], interchange: Interchange) -> None:
        """X12 has no release character, so outside a composite a `:` or `^` is the text that it looks like."""
        signs = interchange.delimiters
        pairs = ((COMPONENT, signs.component), (REPETITION, signs.repetition))
        table = {ord(ours): charsets.text_of(theirs, interchange) for ours, theirs in pairs}
        for row in rows:
            segment = self.dictionary.get(row[0])
            for index, text in enumerate(row):
                if not text.isprintable() and not (segment and index in segment.composites):
                    row[index] = text.translate(table)


def _require(path: str, step: Step, cell: Cell, outline: Outline) -> Iterator[Issue]:
    rows = cell.select(outline.tree) or ()
    if any(cell.pick(element(row, cell.column)) for row in rows):
        return
    message = f"the spec requires {path}, and the document has none"
    position = next((at for at, row in enumerate(outline.rows, 2) if rows and row is rows[0]), None)
    if position:
        where = (step.tag, position, step.element, step.component)
        yield Issue("error", "conformance", Fault.ELEMENT_MISSING, message, *where)
    else:
        yield Issue("error", "conformance", Fault.SEGMENT_MISSING, message, step.tag, len(outline.rows) + 2)
