"""Each member of a container, accounted for as a document, an attachment or an error."""

from collections.abc import Callable, Generator, Iterator
from functools import cached_property
from io import BytesIO
from typing import IO, Literal

from msgspec import Struct

from crossdock.containers import media_types
from crossdock.containers.allowance import Allowance, LimitError
from crossdock.containers.detection import HEAD_BYTES, PDF, XLSX, kind_of
from crossdock.containers.scratch import Scratch, Span, chunks_in
from crossdock.containers.unpacking import File, unpack
from crossdock.syntax import passwords
from crossdock.syntax.document_size import check_bytes
from crossdock.syntax.envelope import ReadOptions, Received, TruncatedError, UnreadableError
from crossdock.syntax.format_detection import holds_a_document, may_be_a_table
from crossdock.syntax.issues import quoted
lazy from crossdock.syntax.tables.documents import NoListError, TableReader

# An interchange's position is its member's number times this, plus its place in the member. Documents' ids are
# made of it, so they stay the same when a replay can read more of another member.
POSITIONS_IN_A_MEMBER = 100_000
# What ZUGFeRD 1 and 2, Factur-X, XRechnung and Order-X call the document in a PDF.
HYBRID_NAMES = ("factur-x.xml", "zugferd-invoice.xml", "xrechnung.xml", "order-x.xml")
MOST_NAMED = 3
_SUPPORTING = {"xml": "application/xml", "csv": "text/csv"}  # such as a time sheet behind the bill

type Found = Received | UnreadableError
type ReadFile = Callable[[IO[bytes]], Iterator[Found]]


class Member(Struct, kw_only=True):
    number: int
    name: str  # empty for the only file in a gzip, and for a PDF that came by itself
    kind: Literal["document", "attachment", "error"]
    size: int = 0
    media_type: str | None = None
    error: str | None = None
    restricted: bool = False  # its bytes may hold a password


# It is told of each member once that has been read. The bytes can be had only during the call.
type OnMember = Callable[[Member, IO[bytes]], object]


class Containers:
    """Those of one delivery. There are several if JSON envelopes carry them."""

    def __init__(self, options: ReadOptions, on_member: OnMember | None) -> None:
        self._allowance = Allowance(
            options.container_members, options.container_bytes, options.container_depth, options.pdf_seconds
        )
        self._options, self._on_member = options, on_member
        self._count = self._carried = 0
        self._is_reading = False
        self._refusal: str | None = None
        self._attachments: list[Member] = []

    def read(self, head: bytes, rest: IO[bytes], read_file: ReadFile, *, in_json: bool) -> Iterator[Found]:
        if self._is_reading:  # its members' numbers would come between those of the outer one's
            yield UnreadableError("a container in a JSON envelope is not opened inside another container")
            return
        self._carried += in_json
        name = f"payload-{self._carried}" if in_json else ""
        with Scratch() as scratch:
            start = scratch.add([head])
            whole = start._replace(size=start.size + scratch.add(chunks_in(rest)).size)
            try:
                self._allowance.use_members(in_json)
                files = [] if self._refusal else unpack(name, whole, scratch, self._allowance)
            except LimitError as error:  # it holds for later containers too, whose members' numbers could else shift
                self._refusal = f"the {kind_of(head)} {error}, so none of it is read"
            if self._refusal:
                yield UnreadableError(self._refusal)
                return
            self._is_reading = True
            for file in files:
                yield from self._read(file, read_file, supporting=False)
            self._is_reading = False

    def why_nothing(self) -> UnreadableError:
        """For a delivery that gave neither a document nor an error."""
        kept = [one for one in self._attachments if one.media_type != media_types.BOOKKEEPING]
        if not kept:
            return UnreadableError("the container holds no file")
        if kept[-1].name:
            more = f" and {len(kept) - MOST_NAMED:,} more" if len(kept) > MOST_NAMED else ""
            names = ", ".join(quoted(one.name) for one in kept[:MOST_NAMED])
            return UnreadableError(f"the container holds no EDI, XML or JSON document, only {names}{more}")
        if kept[-1].media_type == PDF:
            return UnreadableError(
                "the PDF has no bill embedded in it as Factur-X or ZUGFeRD, and its pages are not read"
            )
        return UnreadableError(f"this is not EDI, XML or JSON: it is {kept[-1].media_type}")

    def _read(self, file: File, read_file: ReadFile, *, supporting: bool) -> Generator[Found, None, Member]:
        self._count += 1
        member, span = Member(number=self._count, name=file.name, kind="document"), file.content
        if isinstance(span, str):
            yield _noted(UnreadableError(span), member)
        elif not supporting and (lists := self._lists_in(file, span)):
            yield from _documents(member, iter(lists), supporting=False)
        elif media_type := file.media_type or _attachment_type(file.name, span):
            member.kind, member.media_type = "attachment", media_type
            member.restricted = passwords.stand_in(span.chunks(overlap=1000))
        else:
            yield from _documents(member, read_file(span.open()), supporting=supporting)
        has_its_document = any(map(_has_a_hybrid_name, file.embedded))
        for inner in file.embedded:
            within = yield from self._read(
                inner, read_file, supporting=has_its_document and not _has_a_hybrid_name(inner)
            )
            member.restricted |= within.restricted
        member.size = 0 if isinstance(span, str) else span.size
        if member.kind == "attachment":
            self._attachments.append(member)
        if self._on_member:
            self._on_member(member, BytesIO() if isinstance(span, str) else span.open())
        return member

    @cached_property
    def _tables(self) -> TableReader:
        return TableReader(self._options)

    def _lists_in(self, file: File, span: Span) -> list[Found]:
        """Nothing, unless it is a table with all the columns that a spec needs. Any other may be an attachment."""
        if not self._options.layouts or file.media_type not in (None, XLSX):
            return []
        head = span.head(HEAD_BYTES)
        if not (file.media_type or (may_be_a_table(head) and self._tables.recognises(head, wholly=True))):
            return []
        try:
            check_bytes("the table", span.size, self._options)
            self._allowance.use_size(file.inflated)
            return self._tables.read(span.open().read(span.size))
        except LimitError as error:
            return [UnreadableError(f"the XLSX {error}")]
        except UnreadableError as error:
            return [] if file.name and isinstance(error, NoListError) else [error]


def _documents(member: Member, contents: Iterator[Found], *, supporting: bool) -> Iterator[Found]:
    place = 0
    for found in contents:
        passwords.mask(found)
        if isinstance(found, Received) and supporting and found.interchange.standard in _SUPPORTING:
            member.kind, member.media_type = "attachment", _SUPPORTING[found.interchange.standard]
            member.restricted = any(passwords.MASK in document.text for document in found.documents)
            return
        if (place := place + 1) == POSITIONS_IN_A_MEMBER:
            yield _noted(UnreadableError(f"the rest is not read, after {place - 1:,} interchanges"), member)
            return
        if isinstance(found, Received | TruncatedError):
            found.interchange.member = member.name
            found.interchange.position = member.number * POSITIONS_IN_A_MEMBER + place
        if isinstance(found, Received):
            member.restricted |= any(passwords.had_password(document.group) for document in found.documents)
        yield found if isinstance(found, Received) else _noted(found, member)


def _noted(error: UnreadableError, member: Member) -> UnreadableError:
    member.kind, member.error, member.restricted = "error", member.error or str(error), True
    if member.name:
        error.args = (f"member {member.name[-200:]!r}: {error}",)
    return error


def _attachment_type(name: str, span: Span) -> str | None:
    head = span.head(HEAD_BYTES)
    if known := media_types.by_content(name, head):
        return known
    note = media_types.as_note(name, head)
    return note if note and not holds_a_document(span.open()) else None


def _has_a_hybrid_name(file: File) -> bool:
    return file.name.rpartition("/")[2].lower() in HYBRID_NAMES
