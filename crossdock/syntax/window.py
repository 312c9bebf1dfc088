"""A file seen a chunk at a time."""

import re
from collections.abc import Iterator
from io import BytesIO
from itertools import chain


class Window:
    """The bytes read so far, of which `data[at:]` are still to be used."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self.data = b""
        self.at = 0
        self._forgotten = 0

    @property
    def offset(self) -> int:
        """How much of the file has been used."""
        return self._forgotten + self.at

    def fill(self) -> bool:
        """Read on, and forget what has been used. False at the end of the file."""
        chunk = next(self._chunks, None)
        if chunk is not None:
            self._forgotten += self.at
            self.data, self.at = self.data[self.at :] + chunk, 0
        return chunk is not None

    def peek(self, size: int, ahead: int = 0) -> bytes:
        while len(self.data) - self.at < ahead + size and self.fill():
            pass
        return self.data[self.at + ahead : self.at + ahead + size]

    def take_to(self, end: int) -> bytes:
        start, self.at = self.at, end
        return self.data[start:end]

    def take(self, size: int) -> bytes:
        taken = self.peek(size)
        self.at += len(taken)
        return taken

    def take_rest(self, most: int) -> bytes | None:
        """None, as soon as it proves longer than `most`."""
        rest = BytesIO()
        for chunk in chain([self.take_to(len(self.data))], self._chunks):
            if rest.tell() + len(chunk) > most:
                return None
            rest.write(chunk)
        return rest.getvalue()

    def skip_to(self, pattern: re.Pattern[bytes], reach: int) -> Iterator[bytes]:
        """Give what lies before the next match, which is at most `reach` long, and stop at it."""
        while not (found := pattern.search(self.data, self.at)):
            yield self.take_to(max(self.at, len(self.data) - reach))
            if not self.fill():
                yield self.take_to(len(self.data))
                return
        yield self.take_to(found.start())
