"""A stretch of a document's segments, with their names and their findings."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from crossdock.mapping.dictionary import Segment
from crossdock.mapping.segment_form import SegmentForm
from crossdock.mapping.spec import Spec
from crossdock.syntax.display import lines_of, marks
from crossdock.syntax.envelope import COMPONENT, ELEMENT, REPETITION, SEGMENT, Document
from crossdock.syntax.interchanges import DIALECTS
from crossdock.syntax.issues import Issue
from crossdock.syntax.tables.table import column_key
from crossdock.syntax.tables.text import cells_in

LINES_A_PAGE = 500
LONGEST_LINE = 2000
MOST_VALUES = 60

_ENDS = {
    "ST": "transaction set header",
    "SE": "transaction set trailer",
    "UNH": "message header",
    "UNT": "message trailer",
}


class Value(NamedTuple):
    reference: str
    name: str
    text: str


class Line(NamedTuple):
    number: int
    name: str
    pieces: list[tuple[str, str]]  # text, and what it is marked as
    values: list[Value]
    issues: list[Issue]


class Listing(NamedTuple):
    lines: list[Line]
    total: int
    columns: tuple[str, ...] = ()  # of a table, whose lines have a piece for each cell


def listing(document: Document, issues: list[Issue], spec: Spec | None, page: int) -> Listing:
    texts, first = lines_of(document), (page - 1) * LINES_A_PAGE
    if document.standard == "csv":
        return _rows(texts, first, issues)
    segments = document.text.split(SEGMENT) if document.standard in DIALECTS else []
    dictionary = spec.form.dictionary if spec and isinstance(spec.form, SegmentForm) else None
    marked = marks(document, issues)
    lines = []
    for number, text in enumerate(texts[first : first + LINES_A_PAGE], first + 1):
        here = [(issue, span) for issue, span in marked if issue.position == number]
        tag, *elements = segments[number - 1][:LONGEST_LINE].split(ELEMENT) if segments else [""]
        segment = dictionary.get(tag) if dictionary else None
        values = [*islice(_values(tag, elements, segment), MOST_VALUES)]
        pieces = _pieces(text if len(text) <= LONGEST_LINE else text[:LONGEST_LINE] + "…", len(tag), here)
        lines.append(
            Line(number, segment.name if segment else _ENDS.get(tag, ""), pieces, values, [issue for issue, _ in here])
        )
    return Listing(lines, len(texts))


def _rows(texts: list[str], first: int, issues: list[Issue]) -> Listing:
    columns, *rows = cells_in("\n".join([texts[0], *texts[first : first + LINES_A_PAGE]]))
    marked = {(issue.position, column_key(issue.segment or "")): issue.severity for issue in issues}
    lines = []
    for number, row in enumerate(rows, first + 1):
        cells = zip(columns, row, strict=True)
        pieces = [(cell[:LONGEST_LINE], marked.get((number, column_key(name)), "")) for name, cell in cells]
        lines.append(Line(number, "", pieces, [], []))
    return Listing(lines, len(texts), tuple(columns))


def _values(tag: str, elements: list[str], segment: Segment | None) -> Iterator[Value]:
    for index, element in enumerate(elements, 1):
        for repetition in element.split(REPETITION):
            composite = COMPONENT in repetition or bool(segment and index in segment.composites)
            for part, text in enumerate(repetition.split(COMPONENT), 1):
                known = segment.elements.get((index, part if composite else None)) if segment else None
                if text:
                    yield Value(f"{tag}{index:02}" + f".{part}" * composite, known.name if known else "", text)


def _pieces(text: str, tag_length: int, found: list[tuple[Issue, range | None]]) -> list[tuple[str, str]]:
    """An element that is missing is marked by a gap where it should be."""
    spans = sorted((span.start, span.stop, issue.severity) for issue, span in found if span)
    pieces, done = [], 0
    if tag_length and not (spans and spans[0][0] == 0):
        pieces, done = [(text[:tag_length], "tag")], tag_length
    for start, stop, severity in spans:
        if start >= done:
            pieces += [(text[done:start], ""), (text[start:stop] or " ", severity)]
            done = stop
    return [*pieces, (text[done:], "")]
