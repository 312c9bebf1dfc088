"""Every payload exactly as it was received, under its SHA-256. A store that is down raises `OSError`."""

import hashlib
import shutil
from abc import ABC, abstractmethod
from io import BufferedIOBase
from typing import IO, cast

from crossdock.files.payload import Payload


class RawStore(ABC):
    is_local = False  # if so, a small payload may be read on the event loop
    probe_sizes: tuple[int, ...] = (4096,)  # payloads of these sizes try every way in which it writes

    @abstractmethod
    def put(self, payload: Payload) -> bool:
        """The bytes are durable when this returns. False if they were there already."""

    @abstractmethod
    def open(self, sha256: str) -> IO[bytes]: ...

    @abstractmethod
    def delete(self, *hashes: str) -> None: ...

    def close(self) -> None:  # noqa: B027 (most stores keep nothing open)
        pass

    def read(self, sha256: str) -> bytes:
        with self.open(sha256) as file:
            return file.read()

    def copy_to(self, sha256: str, payload: Payload) -> None:
        with self.open(sha256) as file:
            shutil.copyfileobj(file, payload)

    def is_intact(self, sha256: str) -> bool:
        with self.open(sha256) as file:
            return hashlib.file_digest(cast(BufferedIOBase, file), "sha256").hexdigest() == sha256
