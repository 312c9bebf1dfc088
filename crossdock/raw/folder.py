"""Raw bytes in a folder."""

from pathlib import Path
from typing import IO

from crossdock.files import durable
from crossdock.files.payload import Payload
from crossdock.raw import RawStore


class RawFolder(RawStore):
    is_local = True

    def __init__(self, root: Path) -> None:
        self._root = root

    def put(self, payload: Payload) -> bool:
        path = self._path(payload.sha256)
        try:
            is_intact = self.is_intact(payload.sha256)
        except FileNotFoundError:
            return durable.create(path, payload.rewound())
        if is_intact:
            durable.sync_folder(path.parent)  # another writer may have linked it only a moment ago
        else:
            durable.replace(path, payload.rewound().read())
        return False

    def open(self, sha256: str) -> IO[bytes]:
        return self._path(sha256).open("rb")

    def delete(self, *hashes: str) -> None:
        for sha256 in hashes:
            self._path(sha256).unlink(missing_ok=True)

    def _path(self, sha256: str) -> Path:
        return self._root / sha256[:2] / sha256
