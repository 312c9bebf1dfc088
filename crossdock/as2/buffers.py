"""Large content, worked on by views and in pieces, so that a layer of a message costs one copy at most."""

from collections.abc import Iterable, Iterator
from io import BytesIO

Octets = bytes | memoryview
PIECE_BYTES = 1 << 18


def pieces(data: Octets) -> Iterator[memoryview]:
    view = memoryview(data)
    return (view[start : start + PIECE_BYTES] for start in range(0, len(view), PIECE_BYTES))


def gathered(parts: Iterable[Octets]) -> bytes:
    """`join` would hold every part as well as the whole."""
    whole = BytesIO()
    whole.writelines(parts)
    return whole.getvalue()
