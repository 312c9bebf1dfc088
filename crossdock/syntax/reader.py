"""The way in: any file to its interchanges and documents."""

from collections.abc import Iterator
from io import BytesIO
from typing import IO

from crossdock.syntax.envelope import ReadOptions, Received, TruncatedError, UnreadableError
from crossdock.syntax.format_detection import chunks_of, syntax_of
from crossdock.syntax.headers import FILLER
from crossdock.syntax.interchanges import read_interchanges
from crossdock.syntax.json_documents import read_json
from crossdock.syntax.window import Window
lazy from crossdock.syntax.xml_documents import read_xml

CHUNK_BYTES = 256 * 1024
DEFAULTS = ReadOptions()
MOST_UNREADABLE = 1000
MOST_ENVELOPES = 4  # one within the text of another


def read(source: bytes | IO[bytes], options: ReadOptions = DEFAULTS) -> Iterator[Received | UnreadableError]:
    """Each interchange in turn. One that cannot be read is given as its error, and the rest go on."""
    failures = 0
    for position, found in enumerate(_contents(source, options, MOST_ENVELOPES), 1):
        if failures == MOST_UNREADABLE:
            yield UnreadableError(f"the rest of the file is not read, after {failures:,} unreadable interchanges")
            return
        if isinstance(found, Received | TruncatedError):
            found.interchange.position = position
        failures += isinstance(found, UnreadableError)
        yield found


def _contents(source: bytes | IO[bytes], options: ReadOptions, envelopes: int) -> Iterator[Received | UnreadableError]:
    stream = BytesIO(source) if isinstance(source, bytes) else source
    window = Window(chunks_of(stream, min(CHUNK_BYTES, options.segment_bytes)))
    try:
        match syntax_of(window):
            case "edi":
                yield from read_interchanges(window, options)
            case "xml":
                yield read_xml(window.take_rest().rstrip(FILLER), options)
            case "json" if envelopes >= 0:
                data = window.take_rest().rstrip(FILLER)
                yield from read_json(data, options, lambda payload: _contents(payload, options, envelopes - 1))
            case "json":
                yield UnreadableError(f"the JSON is wrapped in envelopes more than {MOST_ENVELOPES} deep")
    except UnreadableError as error:
        yield error
