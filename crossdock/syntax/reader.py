"""The way in: any file to its interchanges and documents."""

from collections.abc import Iterator
from functools import cached_property, partial
from io import BytesIO
from typing import IO

from msgspec.structs import replace

from crossdock.containers.detection import HEAD_BYTES
from crossdock.syntax import passwords
from crossdock.syntax.document_size import too_large
from crossdock.syntax.envelope import ReadOptions, Received, Source, TruncatedError, UnreadableError
from crossdock.syntax.format_detection import chunks_of, is_packed, may_be_a_table, syntax_of
from crossdock.syntax.headers import FILLER
from crossdock.syntax.interchanges import read_interchanges
from crossdock.syntax.json_documents import read_json
from crossdock.syntax.window import Window
lazy from crossdock.syntax.members import Containers, OnMember
lazy from crossdock.syntax.tables.documents import TableReader
lazy from crossdock.syntax.xml_documents import read_xml

CHUNK_BYTES = 256 * 1024
DEFAULTS = ReadOptions()
MOST_UNREADABLE = 1000
MOST_ENVELOPES = 4  # one within the text of another


def read(
    source: bytes | IO[bytes], options: ReadOptions = DEFAULTS, on_member: OnMember | None = None
) -> Iterator[Received | UnreadableError]:
    """Each interchange in turn. One that cannot be read is given as its error, and the rest go on."""
    reader = _Reader(options, on_member)
    failures = position = 0
    found = None
    for found in reader.contents(source, MOST_ENVELOPES):
        if failures == MOST_UNREADABLE:
            yield UnreadableError(f"the rest of the file is not read, after {failures:,} unreadable interchanges")
            return
        if found is not reader.last_unpacked:  # which has been numbered and masked with its member
            passwords.mask(found)
            position += 1
            if isinstance(found, Received | TruncatedError):
                found.interchange.position = position
        failures += isinstance(found, UnreadableError)
        yield found
    if found is None:
        yield reader.containers.why_nothing()


def holds_a_container(data: bytes, options: ReadOptions) -> bool:
    """If so, reading a small file can be far more work than its size suggests."""
    if is_packed(data[:HEAD_BYTES]):
        return True
    if syntax_of(Window(chunks_of(BytesIO(data), CHUNK_BYTES))) != "json":
        return False
    reader = _Reader(replace(options, container_members=0), None)  # which refuses a container without opening it
    return any(found is reader.last_unpacked for found in reader.contents(data, MOST_ENVELOPES))


def _whole(window: Window, subject: str, options: ReadOptions) -> bytes:
    data = window.take_rest(options.document_bytes)
    if data is None:
        raise too_large(subject, options)
    return data.rstrip(FILLER)


class _Reader:
    def __init__(self, options: ReadOptions, on_member: OnMember | None) -> None:
        self._options, self._on_member = options, on_member
        self.last_unpacked: Received | UnreadableError | None = None

    @cached_property
    def containers(self) -> Containers:
        return Containers(self._options, self._on_member)

    def contents(self, source: bytes | IO[bytes], envelopes: int) -> Iterator[Received | UnreadableError]:
        stream, options = BytesIO(source) if isinstance(source, bytes) else source, self._options
        head = stream.read(HEAD_BYTES)
        if is_packed(head):
            read_file = partial(self.contents, envelopes=envelopes)
            for found in self.containers.read(head, stream, read_file, in_json=envelopes < MOST_ENVELOPES):
                self.last_unpacked = found
                yield found
        elif options.keep_sources:
            file = head + stream.read()
            rest = BytesIO(file)
            for found in self._in_plain_file(rest.read(HEAD_BYTES), rest, envelopes):
                if isinstance(found, Received):
                    found.source = found.source or Source()
                    found.source.file = found.source.file or file
                yield found
        else:
            yield from self._in_plain_file(head, stream, envelopes)

    def _in_plain_file(self, head: bytes, stream: IO[bytes], envelopes: int) -> Iterator[Received | UnreadableError]:
        options = self._options
        window = Window(chunks_of(stream, min(CHUNK_BYTES, options.segment_bytes), head))
        try:
            tables = TableReader(options) if options.layouts and may_be_a_table(head) else None
            if tables and tables.recognises(head):
                if (data := window.take_rest(options.document_bytes)) is None:
                    raise too_large("the table", options)
                yield from tables.read(data)
                return
            match syntax_of(window):
                case "edi":
                    yield from read_interchanges(window, options, partial(tables.other_table, head) if tables else None)
                case "xml":
                    yield read_xml(_whole(window, "the XML", options), options)
                case "json" if envelopes >= 0:
                    data = _whole(window, "the JSON", options)
                    yield from read_json(data, options, partial(self.contents, envelopes=envelopes - 1))
                case "json":
                    yield UnreadableError(f"the JSON is wrapped in envelopes more than {MOST_ENVELOPES} deep")
        except UnreadableError as error:
            yield error
