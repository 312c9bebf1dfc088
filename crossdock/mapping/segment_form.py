"""X12 and EDIFACT as a spec sees them: a tree of segments to map, and the rules to check it by."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from crossdock.files.yaml_file import PlacedError, Table
from crossdock.mapping import hierarchy
from crossdock.mapping.conformance import ElementRules, deviation_issue
from crossdock.mapping.definition import SpecFile
from crossdock.mapping.dictionary import Dictionary
from crossdock.mapping.fields import MappingError, placed
from crossdock.mapping.layout import Deviation, Layout, Node, Row, loop_key
from crossdock.mapping.scope import Cell
from crossdock.mapping.segment_paths import Step, parse
from crossdock.mapping.segment_scope import SegmentScope
from crossdock.syntax import charsets
from crossdock.syntax.envelope import COMPONENT, REPETITION, Document, Interchange, element
from crossdock.syntax.interchanges import DIALECTS
from crossdock.syntax.issues import Fault, Issue


class Outline(NamedTuple):
    rows: list[Row]
    tree: Node
    deviations: list[Deviation]
    misplaced_levels: list[tuple[Row, str]]
    release: str


class Requirement(NamedTuple):
    """A value that must be in one of these cells, from a release on."""

    rule: str
    since: str
    step: Step
    cells: list[Cell]


class SegmentForm:
    def __init__(self, file: SpecFile, table: Table) -> None:
        self.dictionary = Dictionary(table.get("segments") or Table(table.place))
        self.layout = Layout(file.layout, table.place_of("layout"))
        self.scope = SegmentScope((self.layout.root,), self.dictionary, file.hierarchy, file.standard != "x12")
        self._dialect, self._hierarchy = DIALECTS[file.standard], file.hierarchy
        self._elements = ElementRules(self.dictionary)
        self._lone = file.document in self._dialect.lone_documents
        with placed(table.place_of("rules", "require")):
            self._required = [self._requirement(rule, "") for rule in file.rules.require]
        for since, rules in file.rules.require_since.items():
            with placed(table.place_of("rules", "require_since", since)):
                self._required += [self._requirement(rule, since) for rule in rules]
        with placed(table.place_of("counts")):
            self._counts = [(path, self.scope.cell(path), tag) for path, tag in file.counts.items()]
        with placed(table.place_of("write")):
            for path in (*file.write.always, *file.write.fill):
                parse(path, to_value=True)
        if file.hierarchy and not any(slot.key == loop_key(file.hierarchy) for slot in self.layout.root.children or ()):
            raise PlacedError(table.place_of("hierarchy"), f"the layout has no outermost loop {file.hierarchy!r}")
        self._lines = frozenset(file.rules.lines)

    def open(self, document: Document, nesting: int) -> Outline:
        rows = document.segments()
        if document.type not in self._dialect.lone_documents:
            rows = rows[1:-1] if rows[-1][0] == self._dialect.document_tags[1] else rows[1:]
        if not self.scope.composites_everywhere and (COMPONENT in document.text or REPETITION in document.text):
            self._restore_signs(rows, document.group.interchange)
        return self.outline(rows, nesting, document.group.version)

    def outline(self, rows: list[Row], nesting: int, release: str) -> Outline:
        tree, deviations = self.layout.outline(rows)
        misplaced = list(hierarchy.nest(tree, self._hierarchy, nesting)) if self._hierarchy else []
        return Outline(rows, tree, deviations, misplaced, release)

    def root(self, outline: Outline) -> Node:
        for row, problem in outline.misplaced_levels:
            raise MappingError(Fault.INVALID_CODE, f"{row[0]} {element(row, 1)[:20]} {problem}")
        for deviation in filter(self._loses_a_line, outline.deviations):
            raise MappingError(deviation.fault, self._lost_line(deviation).message)
        return outline.tree

    def check(self, outline: Outline) -> Iterator[Issue]:
        issues = self._issues(outline)
        return (replace(issue, position=1) for issue in issues) if self._lone else issues

    def _issues(self, outline: Outline) -> Iterator[Issue]:
        for deviation in outline.deviations:
            lost = self._loses_a_line(deviation)
            yield self._lost_line(deviation) if lost else deviation_issue(deviation, self.dictionary)
        yield from self._elements.check(outline.rows)
        if outline.misplaced_levels:
            positions = {id(row): position for position, row in enumerate(outline.rows, 2)}
            for row, problem in outline.misplaced_levels:
                message = f"{row[0]}02 {problem}"
                yield Issue("error", "conformance", Fault.INVALID_CODE, message, row[0], positions[id(row)], 2)
        for requirement in self._required:
            if outline.release >= requirement.since:
                yield from _require(requirement, outline)
        for path, cell, tag in self._counts:
            yield from _check_count(path, cell, tag, outline)

    def _requirement(self, rule: str, since: str) -> Requirement:
        paths = rule.split(" or ")
        return Requirement(rule, since, parse(paths[0], to_value=True)[-1], list(map(self.scope.cell, paths)))

    def _loses_a_line(self, deviation: Deviation) -> bool:
        return deviation.tag in self._lines and (deviation.stray or deviation.fault is Fault.SEGMENT_REPEATED)

    def _lost_line(self, deviation: Deviation) -> Issue:
        message = f"{self.dictionary.describe(deviation.tag)} has no place here, so its line would be lost"
        return Issue("error", "conformance", deviation.fault, message, deviation.tag, deviation.position)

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


def _check_count(path: str, cell: Cell, tag: str, outline: Outline) -> Iterator[Issue]:
    for row in (cell.select(outline.tree) or ())[:1]:
        stated, found = cell.pick(element(row, cell.column)), sum(other[0] == tag for other in outline.rows)
        if stated.isdecimal() and stated.lstrip("0") != str(found).lstrip("0"):
            message = f"{path} counts {stated[:20]} {tag} segments, but the document has {found}"
            yield Issue("warning", "conformance", Fault.TOTAL_MISMATCH, message)


def _require(requirement: Requirement, outline: Outline) -> Iterator[Issue]:
    rule, _, step, cells = requirement
    if any(cell.pick(element(row, cell.column)) for cell in cells for row in cell.select(outline.tree) or ()):
        return
    rows = cells[0].select(outline.tree)
    message = f"the spec requires {rule}, and the document has none"
    position = next((at for at, row in enumerate(outline.rows, 2) if rows and row is rows[0]), None)
    if position:
        where = (step.tag, position, step.element, step.component)
        yield Issue("error", "conformance", Fault.ELEMENT_MISSING, message, *where)
    else:
        yield Issue("error", "conformance", Fault.SEGMENT_MISSING, message, step.tag, len(outline.rows) + 2)
