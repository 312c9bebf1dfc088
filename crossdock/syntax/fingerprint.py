"""What makes two documents the same, whatever envelope they came in."""

import json
import re
from collections.abc import Iterator
from hashlib import sha256
from itertools import batched
from unicodedata import normalize

from crossdock.syntax import json_values
from crossdock.syntax.envelope import COMPONENT, ELEMENT, REPETITION, SEGMENT, XML_STANDARDS, Document
from crossdock.syntax.interchanges import DIALECTS
lazy from crossdock.syntax.tables import text as table_text
lazy from crossdock.syntax.xml_documents import canonical_form

# Trailing blanks, components and elements say nothing, and translators on the way add or drop them.
# The text is searched backwards, where each such run follows a separator and so is quick to find.
_SILENT = re.compile(
    f"(?<={SEGMENT})[ {ELEMENT}{COMPONENT}]+|(?<=[{ELEMENT}{REPETITION}])[ {COMPONENT}]+|(?<={COMPONENT}) +"
)
# Each pair of characters that shows such a run, by the one of them that a document most often lacks.
_TELLTALES = {
    ELEMENT: (" " + ELEMENT, ELEMENT + SEGMENT),
    COMPONENT: (" " + COMPONENT, COMPONENT + SEGMENT, COMPONENT + ELEMENT),
    REPETITION: (" " + REPETITION, COMPONENT + REPETITION),
}
_LONG = 10_000_000  # it may hold an attachment, which should not be copied with its neighbours


def fingerprint(document: Document) -> str:
    """A hash of the document's type and content. Stored claims rest on it, so it must never change."""
    found = sha256(f"{document.type}{SEGMENT}".encode())
    for piece in _xml_content(document) if document.standard in XML_STANDARDS else (_content(document),):
        # As editors and other systems respell text.
        found.update((piece if piece.isascii() else normalize("NFC", piece).replace("\xa0", " ")).encode())
    return found.hexdigest()


def _xml_content(document: Document) -> Iterator[str]:
    """A JSON list of its elements, in pieces, since the whole is many times longer than the document."""
    lead = "["
    for elements in batched(canonical_form(document), 1 if len(document.text) > _LONG else 1000, strict=False):
        yield lead
        yield json.dumps(elements, ensure_ascii=False)[1:-1]
        lead = ", "
    yield "]"


def _content(document: Document) -> str:
    if document.standard == "json":
        return json_values.canonical_form(document.text)
    if document.standard == "csv":
        return table_text.canonical_form(document.text)
    dialect = DIALECTS[document.standard]
    if document.type in dialect.lone_documents:
        return document.text
    body = document.text.partition(SEGMENT)[2] + SEGMENT
    last = body.rfind(SEGMENT, 0, -1) + 1
    if body.startswith(dialect.document_tags[1] + ELEMENT, last):
        body = body[:last]
    for sign, telltales in _TELLTALES.items():
        if sign in body and any(map(body.__contains__, telltales)):
            return _SILENT.sub("", body[::-1])[::-1]
    return body
