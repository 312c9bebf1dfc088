"""The members of a zip, a gzip and a tar. The standard library reads them, and what it would pass over is reported."""

import stat
import struct
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from io import BufferedReader
from itertools import pairwise
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from crossdock.containers.allowance import Allowance, DamagedError
from crossdock.containers.detection import XLSX, ZIP_DIRECTORY
from crossdock.containers.scratch import CHUNK_BYTES, Member, Scratch, Span, SpanFile, chunks_in

_ZIP_FAULTS = (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError, struct.error)
_ZIP_HEADER = struct.Struct("<26xHH")  # a member's own header, which ends in the lengths of its name and extras
_MOST_BETWEEN_MEMBERS = 24  # a data descriptor. A member takes more
_IN_AN_OFFICE_FILE = 2000  # members, which do not count
_TAR_HEADER_BYTES = 16_000  # for one member, with its long name and extended attributes
_MOST_GLOBAL_HEADERS = 100
_LINK = "it is a link or a special file, and holds no bytes of its own"
_OFFICE = {
    "xl/workbook.xml": XLSX,
    "word/document.xml": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "ppt/presentation.xml": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
}
_OPEN_DOCUMENT = b"mimetypeapplication/vnd.oasis.opendocument."


class _ZipSource(BufferedReader):
    """`zipfile` lists every member before it can be asked how many there are, which for millions takes gigabytes."""

    def __init__(self, span: Span, allowance: Allowance) -> None:
        super().__init__(SpanFile(span))
        self.allowance: Allowance | None = allowance

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        if self.allowance and (count := data.count(ZIP_DIRECTORY)) > max(self.allowance.members, _IN_AN_OFFICE_FILE):
            self.allowance.use_members(count)
        return data


class _TarSource(BufferedReader):
    """`tarfile` takes in an extended header of any size."""

    room = 0

    def read(self, size: int | None = -1, /) -> bytes:
        self.room -= abs(size or 0)
        if self.room < 0:
            raise tarfile.ReadError("a member's header is too long")
        return super().read(size)


def open_zip(span: Span, allowance: Allowance) -> ZipFile:
    source = _ZipSource(span, allowance)
    try:
        archive = ZipFile(source)
    except _ZIP_FAULTS:
        raise DamagedError("the zip is damaged or cut short: its directory cannot be read") from None
    source.allowance = None
    return archive


def office_type(archive: ZipFile, span: Span) -> str | None:
    """A spreadsheet or a text document is a zip too, but its members are no files to anybody."""
    if span.head(30 + len(_OPEN_DOCUMENT)).endswith(_OPEN_DOCUMENT):
        return "application/vnd.oasis.opendocument"
    names = set(archive.namelist())
    if names >= {"[Content_Types].xml", "_rels/.rels"}:
        return next((kind for name, kind in _OFFICE.items() if name in names), "application/octet-stream")
    return None


def in_zip(archive: ZipFile, span: Span, scratch: Scratch, allowance: Allowance) -> Iterator[Member]:
    entries = archive.infolist()
    allowance.use_members(len(entries))
    allowance.require_room(sum(entry.file_size for entry in entries))
    for entry in entries:
        if entry.file_size or not entry.filename.endswith(("/", "\\")):
            yield Member(entry.filename, _zip_content(archive, entry, scratch, allowance))
    if _has_unlisted_bytes(archive, span):
        allowance.use_members(1)
        yield Member("", "the zip is damaged: it holds bytes that its directory does not list, as two joined zips do")


def _zip_content(archive: ZipFile, entry: ZipInfo, scratch: Scratch, allowance: Allowance) -> Span | str:
    if entry.flag_bits & 1:
        return "it is encrypted: have it sent with no password"
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # the others cannot be inflated a little at a time
        return f"it is compressed by the zip method {entry.compress_type}: have it sent stored or deflated"
    if stat.S_ISLNK(entry.external_attr >> 16):
        return _LINK
    try:
        with archive.open(entry) as file:
            return scratch.add(counted(chunks_in(file), allowance))
    except _ZIP_FAULTS:
        return "it is damaged: it does not inflate to the bytes that the zip's directory describes"


def _has_unlisted_bytes(archive: ZipFile, span: Span) -> bool:
    extents = [(0, 0), (archive.start_dir, archive.start_dir)]
    for entry in archive.infolist():
        header = span.part(entry.header_offset, _ZIP_HEADER.size).head(_ZIP_HEADER.size)
        lengths = _ZIP_HEADER.unpack(header.ljust(_ZIP_HEADER.size, b"\0"))
        extents.append((entry.header_offset, entry.header_offset + len(header) + sum(lengths) + entry.compress_size))
    if any(start - end > _MOST_BETWEEN_MEMBERS for (_, end), (start, _) in pairwise(sorted(extents))):
        return True
    tail = span.part(span.size - (1 << 17), 1 << 17).head(1 << 17)
    after = tail[tail.rfind(b"PK\x05\x06") + 22 + len(archive.comment) :]
    return len(after.strip(b"\0 \r\n\x1a")) > _MOST_BETWEEN_MEMBERS


def in_gzip(span: Span, scratch: Scratch, allowance: Allowance) -> Span:
    try:
        return scratch.add(counted(_inflated(span, allowance), allowance))
    except zlib.error:
        raise DamagedError("the gzip is damaged: it does not inflate, or its checksum is wrong") from None


def _inflated(span: Span, allowance: Allowance) -> Iterator[bytes]:
    """Several streams in a row are one file. Each counts as a member, since `gzip` would go through millions."""
    inflater = None
    for data in span.chunks():
        while data := data if inflater else data.lstrip(b"\0"):
            if inflater is None:
                allowance.use_members(1)
                inflater = zlib.decompressobj(16 + zlib.MAX_WBITS)
            yield inflater.decompress(data, CHUNK_BYTES)
            data, inflater = (inflater.unused_data, None) if inflater.eof else (inflater.unconsumed_tail, inflater)
    if inflater:
        raise DamagedError("the gzip is damaged: it is cut short")


def in_tar(span: Span, allowance: Allowance) -> Iterator[Member]:
    """Its members stay where they are, and so take none of the allowance of bytes."""
    source = _TarSource(SpanFile(span))
    source.room = _TAR_HEADER_BYTES
    try:
        with tarfile.TarFile(fileobj=source, errors="replace") as archive:
            for entry in archive:
                allowance.use_members(1)
                source.room = _TAR_HEADER_BYTES
                if entry.size < 0 or len(archive.pax_headers) > _MOST_GLOBAL_HEADERS:
                    raise tarfile.ReadError("a member's header is not valid")
                if entry.isreg() and not entry.issparse():
                    yield Member(entry.name, span.part(entry.offset_data, entry.size))
                elif not entry.isdir():
                    yield Member(entry.name, _LINK)
            rest = span.part(archive.offset, span.size)
    except (tarfile.TarError, ValueError, IndexError, OverflowError) as error:
        raise DamagedError(f"the tar is damaged or cut short: {str(error)[:60]}") from None
    # `tarfile` takes a header that it cannot read for the end.
    if rest.size < tarfile.BLOCKSIZE or any(chunk.strip(b"\0\r\n") for chunk in rest.chunks()):
        raise DamagedError("the tar is damaged or cut short: its last member is not followed by its end alone")


def counted(chunks: Iterable[bytes], allowance: Allowance) -> Iterator[bytes]:
    for chunk in chunks:
        allowance.use_size(len(chunk))
        yield chunk
