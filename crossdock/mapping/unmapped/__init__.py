"""The values of a document that no field of its spec maps. They are worked out on demand, and never at intake."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain

from msgspec import Struct

from crossdock.mapping.definition import resolve_fields
from crossdock.mapping.fields import MappingError
from crossdock.mapping.segment_form import SegmentForm
from crossdock.mapping.spec import Spec
from crossdock.mapping.unmapped.in_json import JsonValues
from crossdock.mapping.unmapped.in_segments import SegmentValues
from crossdock.mapping.unmapped.tracing import Left
from crossdock.syntax.envelope import COMPONENT, ELEMENT, SEGMENT, Document
from crossdock.syntax.interchanges import DIALECTS
from crossdock.syntax.known_names import is_secret
lazy from crossdock.mapping.unmapped.in_tables import TableValues
lazy from crossdock.mapping.unmapped.in_xml import XmlValues

MOST_PLACES = 200
MOST_LINES = 50_000  # of a document that is examined unasked
LONGEST_SAMPLE = 60
LONGEST_PATH = 500
MASK = "********"

# Tables of fields that are read, though they are not data.
_READ_BESIDE = ("adjustment", "figures")
_HOLDS_A_PASSWORD = re.compile(r"ISA\W0\d\W|UNB\+UNO|://[^/\s]*:[^/\s]*@")
_ASSIGNMENT = re.compile(r"([\w-]+)[\"']?\s*[=:>]")


class Unmapped(Struct, frozen=True, omit_defaults=True):
    """All the values at one path. An empty path stands for all past the first `MOST_PLACES`."""

    path: str
    count: int
    sample: str
    note: str = ""


def is_long(document: Document) -> bool:
    text = document.text
    if len(text) <= MOST_LINES:
        return False
    if document.standard in DIALECTS:
        return max(text.count(SEGMENT), (text.count(ELEMENT) + text.count(COMPONENT)) // 5) >= MOST_LINES
    # The lines of a base64 attachment are one value.
    return text.count("\n" if document.standard in ("json", "csv") else ">\n") >= MOST_LINES


def unmapped_in(document: Document, spec: Spec | None, nesting: int = 64) -> list[Unmapped] | None:
    """In the order of the document. None, if there is no spec or its paths cannot be followed."""
    if spec is None or not spec.fits(document):
        return None
    if spec.form is None:  # it maps every segment as it is
        return []
    try:
        return _grouped(chain(_compiled(spec)(document, nesting), _in_envelope(document)))
    except MappingError:
        return None


@lru_cache(maxsize=128)
def _compiled(spec: Spec) -> Callable[[Document, int], Iterable[Left]]:
    beside = (resolve_fields(spec.table[name], spec.table) for name in _READ_BESIDE if spec.table.get(name))
    fields = (*spec.fields, *chain.from_iterable(beside))
    if isinstance(spec.form, SegmentForm):
        return SegmentValues(spec.form, spec.file, fields).left_in
    if spec.file.standard == "json":
        return JsonValues(fields).left_in
    if spec.file.standard == "csv":
        return TableValues(fields).left_in
    return XmlValues(spec.file.namespaces, fields).left_in


def _in_envelope(document: Document) -> Iterable[Left]:
    interchange = document.group.interchange
    if interchange.standard in DIALECTS:  # their headers have nothing but ids, numbers and passwords
        return ()
    entries = (entry.partition("=") for entry in interchange.header[1:])
    return (Left(path, text, is_secret(path), "in the envelope, which no path reaches") for path, _, text in entries)


def _grouped(values: Iterable[Left]) -> list[Unmapped]:
    firsts: dict[str, Left] = {}
    counts: dict[str, int] = {}
    others = 0
    for value in values:
        if value.path in counts:
            counts[value.path] += 1
        elif len(counts) < MOST_PLACES:
            firsts[value.path], counts[value.path] = value, 1
        else:
            others += 1
    found = [Unmapped(path[:LONGEST_PATH], counts[path], _sample(one), one.note) for path, one in firsts.items()]
    return found + [Unmapped("", others, "", f"at other paths than these {MOST_PLACES}")] * bool(others)


def _sample(value: Left) -> str:
    text = " ".join(value.text[: 4 * LONGEST_SAMPLE].split())
    if value.is_secret or _HOLDS_A_PASSWORD.search(text) or any(map(is_secret, _ASSIGNMENT.findall(text))):
        return MASK
    return text if len(text) <= LONGEST_SAMPLE else text[: LONGEST_SAMPLE - 1] + "…"
