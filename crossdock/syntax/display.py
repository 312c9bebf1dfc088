"""A document as people read it: a segment a line, with the place of a finding marked."""

from crossdock.syntax import charsets
from crossdock.syntax.envelope import COMPONENT, ELEMENT, REPETITION, SEGMENT, Document
from crossdock.syntax.interchanges import DIALECTS
from crossdock.syntax.issues import Fault, Issue

_USUAL = {"x12": ("*", ">", "^"), "edifact": ("+", ":", "*")}


def lines_of(document: Document) -> list[str]:
    """Line n holds what an issue with `position` n + 1 is about."""
    if document.standard not in DIALECTS:
        return document.text.split("\n")
    interchange = document.group.interchange
    signs = interchange.delimiters
    theirs = (charsets.text_of(sign, interchange) for sign in (signs.element, signs.component, signs.repetition))
    shown = [
        sign if len(sign) == 1 and sign.isprintable() else usual
        for sign, usual in zip(theirs, _USUAL[document.standard], strict=True)
    ]
    return document.text.translate(str.maketrans(ELEMENT + COMPONENT + REPETITION, "".join(shown))).split(SEGMENT)


def marks(document: Document, issues: list[Issue]) -> list[tuple[Issue, range | None]]:
    """Each issue with the characters of its line that it is about, if it is about any."""
    if document.standard in DIALECTS:
        segments = document.text.split(SEGMENT)
        return [(issue, _span(issue, segments)) for issue in issues]
    lines = lines_of(document)
    return [(issue, _value_span(issue, lines)) for issue in issues]


def _value_span(issue: Issue, lines: list[str]) -> range | None:
    if not (issue.value and issue.position and issue.position <= len(lines)):
        return None
    line = lines[issue.position - 1]
    start = line.find(issue.value, line.find(issue.segment or "") + len(issue.segment or ""))
    return range(start, start + len(issue.value)) if start >= 0 else None


def _span(issue: Issue, segments: list[str]) -> range | None:
    if not issue.position or issue.position > len(segments) or issue.code is Fault.SEGMENT_MISSING:
        return None
    text, start = segments[issue.position - 1], 0
    for separator, index in ((ELEMENT, issue.element or 0), (COMPONENT, (issue.component or 0) - 1)):
        if index >= 0:
            parts = text.split(separator)
            start += sum(len(part) + 1 for part in parts[:index])
            text = parts[index] if index < len(parts) else ""
    return range(start, start + max(len(text), 1))
