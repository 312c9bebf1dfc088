"""Batches handed from one step to the next, without all being in memory."""

import os
import pickle
import weakref
from tempfile import TemporaryFile


class Spool[T]:
    """A list in a nameless file, which goes with this object or with the process."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115 (closed by the finaliser)
        self._spans: list[tuple[int, int]] = []
        weakref.finalize(self, self._file.close)

    def append(self, item: T) -> None:
        self.append_pickled(pickle.dumps(item))

    def append_pickled(self, data: bytes) -> None:
        self._spans.append((len(data), self._file.tell()))
        self._file.write(data)
        self._file.flush()

    def pickled(self, index: int) -> bytes:
        return os.pread(self._file.fileno(), *self._spans[index])

    def __len__(self) -> int:
        return len(self._spans)

    def __getitem__(self, index: int) -> T:
        item: T = pickle.loads(self.pickled(index))
        return item
