"""Files while a client has them open."""

import shutil
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO

from asyncssh import SFTPFailure

from crossdock.files.payload import IN_MEMORY_BYTES, Payload, TooLargeError

MOST_GAPS = 1000


class Coverage:
    """Which bytes of a file have gone by. Clients keep many requests in flight, in any order."""

    def __init__(self) -> None:
        self._spans: list[tuple[int, int]] = []

    def add(self, start: int, end: int) -> None:
        if start >= end:
            return
        apart = []
        for first, last in self._spans:
            if last < start or first > end:
                apart.append((first, last))
            else:
                start, end = min(start, first), max(end, last)
        if len(apart) > MOST_GAPS:
            raise SFTPFailure("the file is in too many pieces")
        self._spans = [*apart, (start, end)]

    def cut(self, size: int) -> None:
        self._spans = [(first, min(last, size)) for first, last in self._spans if first < size]

    def is_whole(self, size: int) -> bool:
        return size == 0 or self._spans == [(0, size)]


class Incoming:
    def __init__(self, name: str, limit: int, *, appends: bool) -> None:
        self.name, self._limit, self._appends = name, limit, appends
        self.size = 0
        self.untouched = False  # it was there already, and nothing has been written
        self._file = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115 (closed by `discard`)
        self._written = Coverage()
        self._fault: Exception | None = None

    def resume(self, earlier: IO[bytes]) -> None:
        with earlier:
            shutil.copyfileobj(earlier, self._file)
        self.size, self.untouched = self._file.tell(), True
        self._written.add(0, self.size)

    def write(self, offset: int, data: bytes) -> None:
        """Any failure spoils the file, since clients carry on after one and close as if all were well."""
        start = self.size if self._appends else offset
        try:
            self.resize(max(self.size, start + len(data)))
            self._file.seek(start)
            self._file.write(data)
            self._written.add(start, start + len(data))
        except Exception as error:
            self._fault = error
            raise
        self.untouched &= not data

    def resize(self, size: int) -> None:
        if size > self._limit:
            self._fault = TooLargeError(self._limit)
        if self._fault:
            raise self._fault.with_traceback(None)
        if size < self.size:
            self._file.truncate(size)
            self._written.cut(size)
        self.untouched &= size == self.size
        self.size = size

    def copy_to(self, payload: Payload) -> None:
        if self._fault:
            raise self._fault
        if not self._written.is_whole(self.size):
            raise SFTPFailure("part of the file was never written")
        self._file.seek(0)
        shutil.copyfileobj(self._file, payload)

    def discard(self) -> None:
        with suppress(OSError):  # a full disk, which the client has heard of
            self._file.close()


class Outgoing:
    def __init__(self, name: str, data: bytes) -> None:
        self.name, self._data, self.size = name, data, len(data)
        self._read = Coverage()

    def read(self, offset: int, size: int) -> bytes:
        piece = self._data[offset : offset + size]
        self._read.add(offset, offset + len(piece))
        return piece

    @property
    def was_read_whole(self) -> bool:
        return self._read.is_whole(self.size)
