"""One document cut out of the file that it came in, byte for byte, so that every fault in it still shows."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple

from msgspec import DecodeError, json

from crossdock.syntax import passwords
from crossdock.syntax.canonical import Canonicaliser
from crossdock.syntax.dialect import BREAKS, wrapped
from crossdock.syntax.envelope import XML_STANDARDS, Document, Interchange, Received
from crossdock.syntax.format_detection import chunks_of
from crossdock.syntax.headers import REACH
from crossdock.syntax.interchanges import DIALECTS
from crossdock.syntax.original import rewrap

_PADDING = rb"[ \t\r\n\0\x1a]*+"
_LINE_END = re.compile(rb"[ \t]*+[\r\n]++")


class _Envelope(NamedTuple):
    """An envelope's segment. It ends at `end`, and what follows its terminator and line break begins at `after`."""

    tag: str
    start: int
    end: int
    after: int


def excerpt(received: Received, index: int, *, masked: bool) -> bytes:
    """The document at `index`, of an interchange that was read with `keep_sources`."""
    assert received.source, "the reader was asked to keep it"
    document, file, span = received.documents[index], received.source.file, received.source.span
    if span is None:
        is_given = _is_all_of(file, received, document) and not (masked and _may_hold_a_password(file, document))
        return file if is_given else document.text.encode()
    data = b"".join(chunks_of(BytesIO(file), len(file)))
    interchange = data[span.start : _end_of_line(data, span.stop)]
    segments = list(_envelope_segments(interchange, received.interchange))
    openings = list(_openings(segments, received.interchange))
    if len(openings) != len(received.documents):  # the reader made out a tag that is garbled, such as `U?NH`
        return rewrap([document])
    return b"".join(_own_segments(interchange, received.interchange, segments, openings[index], masked=masked))


def _is_all_of(file: bytes, received: Received, document: Document) -> bool:
    if document.standard != "json":
        return document.standard in XML_STANDARDS or len(received.documents) == 1
    try:
        return bool(json.decode(file) == json.decode(document.text))
    except DecodeError:
        return False


def _may_hold_a_password(file: bytes, document: Document) -> bool:
    """The reader leaves out the secrets of cXML and of an envelope around XML, and masks others."""
    is_wrapped = document.standard in XML_STANDARDS and document.group.interchange.header
    return (
        bool(is_wrapped) or document.standard == "cxml" or passwords.MASK in document.text or passwords.stand_in([file])
    )


def _own_segments(
    data: bytes, interchange: Interchange, segments: list[_Envelope], place: int, *, masked: bool
) -> Iterator[bytes]:
    """The document that opens at `place`, and the headers and trailers of its group and its interchange."""
    dialect = DIALECTS[interchange.standard]

    def shown(one: _Envelope) -> bytes:
        text = data[one.start : one.end]
        text = passwords.in_header_as_received(one.tag, text, interchange.delimiters) if masked else text
        return text + data[one.end : one.after]

    opening, before, after = segments[place], segments[:place], segments[place + 1 :]
    yield data[: segments[0].start] if data.startswith(b"U") else b""  # a UNA
    yield from (shown(one) for one in segments[:1] if one.tag == dialect.interchange_tags[0])
    if opening.tag in dialect.lone_documents:
        yield shown(opening)
    else:
        headers = [one for one in before if one.tag in dialect.group_tags][-1:]
        yield from (shown(one) for one in headers if one.tag == dialect.group_tags[0])
        closing = next((one for one in after if one.tag not in dialect.lone_documents), None)
        end = len(data) if not closing else closing.after if closing.tag == dialect.document_tags[1] else closing.start
        yield data[opening.start : end]
        trailers = [one for one in after if one.tag in dialect.group_tags][:1]
        yield from (shown(one) for one in trailers if one.tag == dialect.group_tags[1])
    yield from (shown(one) for one in after[-1:] if one.tag == dialect.interchange_tags[1])


def _openings(segments: list[_Envelope], interchange: Interchange) -> Iterator[int]:
    """The places of those that begin a document. A TA1 is one only if it stands outside any other."""
    dialect, is_open = DIALECTS[interchange.standard], False
    for place, one in enumerate(segments):
        if one.tag not in dialect.lone_documents:
            is_open = one.tag == dialect.document_tags[0]
        if is_open != (one.tag in dialect.lone_documents):
            yield place


def _envelope_segments(data: bytes, interchange: Interchange) -> Iterator[_Envelope]:
    dialect, signs = DIALECTS[interchange.standard], interchange.delimiters
    form, separator = Canonicaliser.of(signs), re.escape(signs.element)
    tags = (*dialect.interchange_tags, *dialect.group_tags, *dialect.document_tags, *dialect.lone_documents)
    either = b"|".join(wrapped(tag.encode()) for tag in (*tags, *dialect.binary_segments))
    # After a terminator of CR, the reader takes a lone LF for one too.
    terminator = b"[\r\n]" if signs.segment == b"\r" else BREAKS.join(re.escape(bytes([one])) for one in signs.segment)
    tag_then = b"%s(%s)(?=%s|%s)" % (_PADDING, either, separator, terminator)
    pattern = re.compile(b"(?:\\A|%s)%s" % (terminator, tag_then))
    at = 0
    while found := pattern.search(data, at):
        tag, start, at = found[1].translate(None, b"\r\n").decode(), found.start(1), found.end()
        if form.is_released(data, found.start()):
            continue
        if tag in dialect.binary_segments:
            at = _end_of_binary(data, at, dialect.binary_segments[tag], interchange)
            continue
        if tag == "ISA" and start == 0:  # its password may hold the terminator
            at = len(signs.element.join(data[:REACH].split(signs.element)[:16]))
        end = form.find_terminator(data, at)
        at = len(data) if end < 0 else end
        yield _Envelope(tag, start, at, _end_of_line(data, min(at + len(signs.segment), len(data))))


def _end_of_binary(data: bytes, at: int, skipped: int, interchange: Interchange) -> int:
    """Past the bytes that the segment counts, if the count is right. They may look like any segment."""
    separator, terminator = re.escape(interchange.delimiters.element), interchange.delimiters.segment
    count = re.match(
        rb"(?:%s\w*){%d}%s(\d{1,15})%s" % (separator, skipped, separator, separator), data[at : at + REACH]
    )
    end = at + count.end() + int(count[1]) if count else at
    return end if data.startswith((terminator, b"\r" + terminator), end) else at


def _end_of_line(data: bytes, at: int) -> int:
    found = _LINE_END.match(data, at)
    return found.end() if found else at
