"""A partner's punctuation to canonical form, a whole buffer at a time."""

import re
from functools import lru_cache

from crossdock.syntax.envelope import COMPONENT, ELEMENT, REPETITION, SEGMENT, Delimiters

TERMINATOR = SEGMENT.encode()
SEPARATORS = (SEGMENT + ELEMENT + COMPONENT + REPETITION).encode()

# ASCII's "substitute" stands for a NUL or a separator character in the data, where neither is legal.
SUBSTITUTE = b"\x1a"
PADDING = b" \t" + SUBSTITUTE

_UNTIDY = re.compile(b"%s(?:[%s%s]|(?<=[%s].))" % (TERMINATOR, PADDING, TERMINATOR, PADDING))
_NOT_DATA = b"\0" + SEPARATORS
AS_DATA = bytes.maketrans(_NOT_DATA, SUBSTITUTE * len(_NOT_DATA))


class Canonicaliser:
    def __init__(self, delimiters: Delimiters) -> None:
        self._terminator, self._release = delimiters.segment, delimiters.release
        signs = (delimiters.segment, delimiters.element, delimiters.component, delimiters.repetition)
        # Reversed, so that of two delimiters that are the same the outer one counts.
        pairs = dict(reversed(list(zip(signs, SEPARATORS, strict=True))))
        if self._terminator == b"\r":
            pairs[b"\n"] = SEPARATORS[0]
        short = {sign: ours for sign, ours in pairs.items() if len(sign) == 1}
        self._table = bytes.maketrans(_NOT_DATA + b"".join(short), SUBSTITUTE * len(_NOT_DATA) + bytes(short.values()))
        self._long_signs = [(sign, bytes([ours])) for sign, ours in pairs.items() if len(sign) > 1]
        self._breaks = bytes(byte for byte in b"\r\n" if bytes([byte]) not in pairs)
        self._released = re.compile(re.escape(self._release) + b"(.)", re.DOTALL)

    @staticmethod
    @lru_cache(maxsize=64)
    def of(delimiters: Delimiters) -> Canonicaliser:
        return Canonicaliser(delimiters)

    def convert(self, data: bytes) -> bytes:
        """Whole segments, in canonical form and each led by a terminator where it was in `data`."""
        if self._release and self._release in data:
            parts = self._released.split(data.translate(None, self._breaks))
            parts[::2] = [part.translate(self._table) for part in parts[::2]]
            parts[1::2] = [part.translate(AS_DATA) for part in parts[1::2]]
            text = b"".join(parts)
        else:
            # It is much quicker with nothing to delete.
            text = data.translate(self._table, bytes(byte for byte in self._breaks if byte in data))
        for sign, ours in self._long_signs:
            text = text.replace(sign, ours)
        if _UNTIDY.search(text):
            first, *rest = [segment.strip(PADDING) for segment in text.split(TERMINATOR)]
            text = TERMINATOR.join([first, *filter(None, rest)])
        return text.rstrip(PADDING + TERMINATOR)

    def is_released(self, data: bytes, at: int) -> bool:
        """Whether the byte at `at` follows an odd run of release characters, and so is data."""
        start = at
        while self._release and start and data[start - 1] in self._release + self._breaks:
            start -= 1
        return start < at and data.count(self._release, start, at) % 2 == 1

    def find_terminator(self, data: bytes, start: int) -> int:
        at = data.find(self._terminator, start)
        while at >= 0 and self.is_released(data, at):
            at = data.find(self._terminator, at + 1)
        return at

    def last_terminator(self, data: bytes, start: int, end: int) -> int:
        at = data.rfind(self._terminator, start, end)
        while at >= 0 and self.is_released(data, at):
            at = data.rfind(self._terminator, start, at)
        return at
