"""Documents given back in the form that they came in."""

from collections.abc import Iterable
from io import BytesIO
from itertools import groupby

from msgspec.json import encode
from msgspec.structs import astuple, replace

from crossdock.syntax import charsets, passwords
from crossdock.syntax.canonical import SEPARATORS
from crossdock.syntax.envelope import Delimiters, Document, Group, Interchange, ReadOptions, Received
from crossdock.syntax.format_detection import chunks_of, syntax_of
from crossdock.syntax.interchanges import DIALECTS
from crossdock.syntax.json_documents import PAYLOAD
from crossdock.syntax.reader import CHUNK_BYTES, read
from crossdock.syntax.window import Window
from crossdock.syntax.writer import UnwritableError, write_interchange
lazy from crossdock.syntax.tables.text import joined

# For a file that has passed the site's own limits already.
_UNLIMITED = ReadOptions(segment_bytes=1 << 40, nesting=1000, document_bytes=1 << 40, document_parts=1 << 40)


def rewrap(documents: Iterable[Document]) -> bytes:
    """Just these documents, in the envelopes that they came in. What cannot share a file goes in a JSON list."""
    runs = [list(run) for _, run in groupby(documents, lambda document: document.group.interchange.position)]
    if all(run[0].standard in DIALECTS for run in runs):
        return b"".join(map(_interchange, runs))
    if all(run[0].standard == "csv" for run in runs) and (table := joined(one.text for run in runs for one in run)):
        return table.encode()
    if len(runs) == len(runs[0]) == 1:
        return runs[0][0].text.encode()
    return b"[%s]" % b",\n".join(member for run in runs for member in _members(run))


def file_ending(standard: str) -> str:
    return {"x12": "edi", "edifact": "edi", "json": "json", "csv": "csv"}.get(standard, "xml")


def can_go_as_received(groups: Iterable[Group]) -> bool:
    """A container is no text, and a password is not passed on."""
    return not any(group.interchange.member is not None or passwords.had_password(group) for group in groups)


def as_text(data: bytes, interchange: Interchange) -> str:
    """A file as the reader understood its characters. One with cXML in it is written anew, without its secret."""
    whole = b"".join(chunks_of(BytesIO(data), CHUNK_BYTES))
    text = charsets.text_of(whole, interchange).removeprefix("\ufeff")
    if interchange.standard == "cxml" or syntax_of(Window(iter([whole]))) == "json":
        found = read(text.encode(), _UNLIMITED)
        documents = [document for each in found if isinstance(each, Received) for document in each.documents]
        if any(document.standard == "cxml" for document in documents):
            return rewrap(documents).decode()
    return passwords.in_text(text)


def _members(documents: list[Document]) -> list[bytes]:
    first = documents[0]
    if first.standard == "json":
        return [document.text.encode() for document in documents]
    if first.standard in DIALECTS:
        return [encode({PAYLOAD: charsets.text_of(_interchange(documents), first.group.interchange)})]
    if first.standard == "csv":
        return [encode({PAYLOAD: joined(document.text for document in documents)})]
    return [encode({PAYLOAD: first.text})]


def _interchange(documents: list[Document]) -> bytes:
    runs = [list(run) for _, run in groupby(documents, lambda document: document.group.position)]
    groups = [(run[0].group, [document.text for document in run]) for run in runs]
    interchange = documents[0].group.interchange
    try:
        return write_interchange(interchange, groups)
    except UnwritableError:  # it was UTF-8 under another label
        return write_interchange(replace(interchange, charset="utf-8", delimiters=_for_utf8(interchange)), groups)


def _for_utf8(interchange: Interchange) -> Delimiters:
    """A delimiter outside ASCII could be part of a character. Our own separators are never data."""
    signs = interchange.delimiters
    if b"".join(astuple(signs)).isascii():
        return signs
    segment, element, component, repetition = (bytes([sign]) for sign in SEPARATORS)
    return Delimiters(segment, element, component, signs.repetition and repetition, decimal=signs.decimal)
