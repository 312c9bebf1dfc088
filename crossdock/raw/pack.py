"""Raw bytes in a folder, with the small ones together in one SQLite file, since a file each would take a whole block.

The file is apart from the records, so that damage to either leaves the other.
"""

import fcntl
import os
import sqlite3
import time
from collections.abc import Iterator
from compression.zstd import ZstdError
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from threading import Lock
from typing import IO

from crossdock.files import durable
from crossdock.files.compression import compress, decompress
from crossdock.files.payload import Payload
from crossdock.raw.folder import RawFolder

PACK = "small.db"
LARGEST_PACKED = 16_000

_SETTINGS = "PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA secure_delete=ON;"
# Only for a new file. It writes, and a full disk must not stop a reader.
_SCHEMA = """
PRAGMA auto_vacuum=FULL;  -- pruning gives the room back, as it does for a file
PRAGMA journal_mode=WAL;
CREATE TABLE payloads (sha256 BLOB NOT NULL UNIQUE, data BLOB NOT NULL);
"""
_ADD = "INSERT OR IGNORE INTO payloads VALUES (:sha256, :data)"
_REPAIR = "UPDATE payloads SET data = :data WHERE sha256 = :sha256 AND data <> :data"
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


class RawPack(RawFolder):
    """A file in the folder comes before the pack, so a file from a backup can stand in for what is lost or damaged."""

    probe_sizes = (LARGEST_PACKED + 1, 4096)

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        # Two, so that a read never waits for a sync.
        self._reader, self._writer = _Connection(root / PACK), _Connection(root / PACK)

    def put(self, payload: Payload) -> bool:
        if payload.size > LARGEST_PACKED or self._path(payload.sha256).exists():
            return super().put(payload)
        row = {"sha256": bytes.fromhex(payload.sha256), "data": compress(payload.rewound().read())}
        with self._writing() as pack:
            is_new = pack.execute(_ADD, row).rowcount == 1
            if not is_new:
                pack.execute(_REPAIR, row)
            return is_new

    def open(self, sha256: str) -> IO[bytes]:
        try:
            return super().open(sha256)
        except FileNotFoundError:
            if (data := self._packed(sha256)) is None:
                raise
            return BytesIO(data)

    def delete(self, *hashes: str) -> None:
        """Files go last. Once one has gone, its bytes may arrive again, be packed as new, and must then stay."""
        try:
            if (self._root / PACK).exists():
                with self._writing() as pack:
                    pack.executemany("DELETE FROM payloads WHERE sha256 = ?", [(bytes.fromhex(one),) for one in hashes])
        finally:
            super().delete(*hashes)

    def close(self) -> None:
        self._reader.close()
        self._writer.close()

    def _packed(self, sha256: str) -> bytes | None:
        """What is damaged counts as lost. It is no outage, and trying again would not cure it."""
        if not (self._root / PACK).exists():
            return None
        try:
            with self._reader.in_use() as pack:
                rows = pack.execute("SELECT data FROM payloads WHERE sha256 = ?", (bytes.fromhex(sha256),)).fetchall()
            return decompress(rows[0][0]) if rows else None
        except _DamagedError, ZstdError:
            return None

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._writer.in_use() as pack, _alone(self._root), pack:
            yield pack


class _DamagedError(OSError):
    pass


class _Connection:
    """For one thread at a time. It follows its path, so that nothing is written to a file that has been removed."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, Lock()
        self._open: sqlite3.Connection | None = None
        self._file: os.stat_result | None = None

    @contextmanager
    def in_use(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                yield self._open if self._open and self._is_in_place() else self._connect()
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorname", "").startswith(_DAMAGED):
                    advice = "take a backup, move this file aside, and copy in the raw files of your backups"
                    raise _DamagedError(f"{self._path} is damaged: {advice}") from None
                raise OSError(f"{self._path}: {error}") from None

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _is_in_place(self) -> bool:
        try:
            return self._file is not None and os.path.samestat(self._file, self._path.stat())
        except FileNotFoundError:
            return False

    def _connect(self) -> sqlite3.Connection:
        self._disconnect()
        durable.make_folder(self._path.parent)
        with _alone(self._path.parent):
            if not self._path.exists():
                _set_log_aside(self._path)
                self._path.touch()
                durable.sync_folder(self._path.parent)
            self._open = sqlite3.connect(self._path, timeout=30, check_same_thread=False)
            self._open.executescript(_SETTINGS)
            if not self._open.execute("SELECT name FROM sqlite_schema").fetchall():
                self._open.executescript(_SCHEMA)
            self._file = self._path.stat()
        return self._open

    def _disconnect(self) -> None:
        if self._open:
            self._open.close()
        self._open = self._file = None


def _set_log_aside(pack: Path) -> None:
    """A moved pack leaves a log with its latest payloads. SQLite would delete that, and still trust its index."""
    with suppress(FileNotFoundError):
        Path(f"{pack}-wal").rename(f"{pack}-wal.{time.time_ns()}")
    Path(f"{pack}-shm").unlink(missing_ok=True)


@contextmanager
def _alone(folder: Path) -> Iterator[None]:
    """SQLite before 3.51.3 can lose a commit if one connection writes while another begins a checkpoint."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)  # a forked child may have the descriptor too
        os.close(descriptor)
