"""Every payload exactly as it was received, under its SHA-256."""

import hashlib
from pathlib import Path
from typing import IO

from crossdock import durable
from crossdock.payload import Payload


class RawFolder:
    def __init__(self, root: Path) -> None:
        self._root = root

    def put(self, payload: Payload) -> None:
        path = self._path(payload.sha256)
        if path.exists():
            durable.sync_folder(path.parent)  # another writer may have linked it only a moment ago
        else:
            durable.create(path, payload.rewound())

    def open(self, sha256: str) -> IO[bytes]:
        return self._path(sha256).open("rb")

    def read(self, sha256: str) -> bytes:
        with self.open(sha256) as file:
            return file.read()

    def is_intact(self, sha256: str) -> bool:
        with self._path(sha256).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == sha256

    def _path(self, sha256: str) -> Path:
        return self._root / sha256[:2] / sha256
