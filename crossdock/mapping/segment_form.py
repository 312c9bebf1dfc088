"""X12 and EDIFACT as a spec sees them: a tree of segments, for its map to read and its guide to check."""

from msgspec import Struct

from crossdock.files.yaml_file import PlacedError, Table
from crossdock.mapping import hierarchy
from crossdock.mapping.definition import SpecFile
from crossdock.mapping.dictionary import Dictionary
from crossdock.mapping.fields import MappingError, placed
from crossdock.mapping.layout import Deviation, Layout, Node, Row, loop_key
from crossdock.mapping.segment_paths import parse
from crossdock.mapping.segment_scope import SegmentScope
from crossdock.syntax import charsets
from crossdock.syntax.envelope import COMPONENT, REPETITION, Document, Interchange, element
from crossdock.syntax.interchanges import DIALECTS
from crossdock.syntax.issues import Fault, Issue


class Outline(Struct, frozen=True):
    rows: list[Row]
    tree: Node
    deviations: list[Deviation]
    misplaced_levels: list[tuple[Row, str]]
    release: str
    document: Document | None = None  # one that we write has none yet


class SegmentForm:
    def __init__(self, file: SpecFile, table: Table) -> None:
        self.dictionary = Dictionary(table.get("segments") or Table(table.place))
        self.layout = _layout(file, table)
        self.scope = SegmentScope((self.layout.root,), self.dictionary, file.hierarchy, file.standard != "x12")
        self._dialect, self._hierarchy = DIALECTS[file.standard], file.hierarchy
        # A spec that describes the document's header, such as UNH, can read it.
        self._headers = {tag for tag in self._dialect.document_tags[:1] if self.dictionary.get(tag)}
        with placed(table.place_of("write")):
            for path in (*file.write.always, *file.write.fill):
                parse(path, to_value=True)
        if file.hierarchy and not any(slot.key == loop_key(file.hierarchy) for slot in self.layout.root.children or ()):
            raise PlacedError(table.place_of("hierarchy"), f"the layout has no outermost loop {file.hierarchy!r}")
        self._lines = frozenset(file.rules.lines)

    def open(self, document: Document, nesting: int) -> Outline:
        rows = document.segments()
        header = rows[0]
        if document.type not in self._dialect.lone_documents:
            rows = rows[1:-1] if rows[-1][0] == self._dialect.document_tags[1] else rows[1:]
        if not self.scope.composites_everywhere and (COMPONENT in document.text or REPETITION in document.text):
            self._restore_signs(rows, document.group.interchange)
        outline = self.outline(rows, nesting, _release(document), document)
        if header[0] in self._headers:
            outline.tree[header[0]] = [header]
        return outline

    def outline(self, rows: list[Row], nesting: int, release: str, document: Document | None = None) -> Outline:
        tree, deviations = self.layout.outline(rows)
        misplaced = list(hierarchy.nest(tree, self._hierarchy, nesting)) if self._hierarchy else []
        return Outline(rows, tree, deviations, misplaced, release, document)

    def root(self, outline: Outline) -> Node:
        for row, problem in outline.misplaced_levels:
            raise MappingError(Fault.INVALID_CODE, f"{row[0]} {element(row, 1)[:20]} {problem}")
        for deviation in outline.deviations:
            if self.loses_a_line(deviation):
                raise MappingError(deviation.fault, self.lost_line(deviation).message)
        return outline.tree

    def loses_a_line(self, deviation: Deviation) -> bool:
        return deviation.tag in self._lines and (deviation.stray or deviation.fault is Fault.SEGMENT_REPEATED)

    def lost_line(self, deviation: Deviation) -> Issue:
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


def _layout(file: SpecFile, table: Table) -> Layout:
    if file.guide_layout and not file.layout:
        return Layout(file.guide_layout, table.place_of("guideLayout"), exact=True)
    return Layout(file.layout, table.place_of("layout"))


def _release(document: Document) -> str:
    return document.group.version if document.standard == "x12" else document.version
