"""Bytes on their way in: hashed as they come, held to the size limit, and kept out of memory when large."""

from contextlib import suppress
from hashlib import sha256
from tempfile import SpooledTemporaryFile
from typing import IO, Self

from crossdock.errors import CrossdockError

IN_MEMORY_BYTES = 1_000_000


class TooLargeError(CrossdockError):
    def __init__(self, limit: int) -> None:
        super().__init__(f"the delivery is larger than the limit of {limit:,} bytes (limits.delivery_bytes)")


class Payload:
    def __init__(self, limit: int) -> None:
        self._file = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115 (closed on leaving `with`)
        self._hash = sha256()
        self._limit = limit
        self.size = 0

    @classmethod
    def of(cls, data: bytes | memoryview) -> Self:
        payload = cls(len(data))
        payload.write(data)
        return payload

    def write(self, chunk: bytes | memoryview) -> None:
        self.size += len(chunk)
        if self.size > self._limit:
            raise TooLargeError(self._limit)
        self._hash.update(chunk)
        if self.size > IN_MEMORY_BYTES:
            self._file.rollover()  # first, or a large chunk would be copied in memory on its way
        self._file.write(chunk)

    @property
    def sha256(self) -> str:
        return self._hash.hexdigest()

    def rewound(self) -> IO[bytes]:
        self._file.seek(0)
        return self._file

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # on a full disk, what could not be written before is tried again here
            self._file.close()
