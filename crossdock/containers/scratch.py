"""Unpacked files, end to end in one nameless temporary file. No member's name ever becomes a path."""

import os
from collections.abc import Buffer, Iterable, Iterator
from functools import partial
from io import BufferedReader, RawIOBase
from tempfile import TemporaryFile
from typing import IO, NamedTuple, Self

CHUNK_BYTES = 256 * 1024


class Span(NamedTuple):
    """One file's place in the scratch file."""

    descriptor: int
    start: int
    size: int

    def open(self) -> BufferedReader:
        return BufferedReader(SpanFile(self))

    def head(self, size: int) -> bytes:
        return os.pread(self.descriptor, min(size, self.size), self.start)

    def part(self, start: int, size: int) -> Span:
        start = max(0, min(start, self.size))
        return Span(self.descriptor, self.start + start, min(size, self.size - start))

    def chunks(self, overlap: int = 0) -> Iterator[bytes]:
        for start in range(0, self.size, CHUNK_BYTES):
            yield self.part(start, CHUNK_BYTES + overlap).head(CHUNK_BYTES + overlap)


class Member(NamedTuple):
    """What a container holds: a file's bytes, or why they cannot be had."""

    name: str
    content: Span | str


class Scratch:
    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115 (closed on leaving `with`)

    def add(self, chunks: Iterable[bytes | memoryview]) -> Span:
        start = self._file.tell()
        self._file.writelines(chunks)
        self._file.flush()
        return Span(self._file.fileno(), start, self._file.tell() - start)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()


class SpanFile(RawIOBase):
    def __init__(self, span: Span) -> None:
        self._span, self._at = span, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        self._at = max(0, offset + (0, self._at, self._span.size)[whence])
        return self._at

    def readinto(self, buffer: Buffer, /) -> int:
        view = memoryview(buffer)
        data = self._span.part(self._at, len(view)).head(len(view))
        view[: len(data)] = data
        self._at += len(data)
        return len(data)


def chunks_in(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, CHUNK_BYTES), b"")
