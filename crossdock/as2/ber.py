"""The outline of a CMS structure, read in one pass and written directly.

asn1crypto's object model takes quadratic time over streamed BER and sets no bound on nesting, so it is kept for what
is small and seldom read: certificates, object identifiers and algorithm parameters.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

from asn1crypto import core, parser

from crossdock.as2.buffers import Octets, pieces
from crossdock.as2.errors import As2Error, Disposition

INTEGER, OCTETS, OID, SEQUENCE, SET = 0x02, 0x04, 0x06, 0x30, 0x31
CONSTRUCTED = 0x20
IMPLICIT_0, TAGGED_0, TAGGED_1 = 0x80, 0xA0, 0xA1
NULL = b"\x05\x00"


class Node(NamedTuple):
    tag: int
    encoded: memoryview
    content: memoryview
    items: list[Node]

    @property
    def octets(self) -> bytes:
        """A string's value, whether it came whole or in chunks."""
        return b"".join(self.pieces()) if self.tag & CONSTRUCTED else bytes(self.content)

    def pieces(self) -> Iterator[memoryview]:
        """The same, with nothing copied."""
        if not self.tag & CONSTRUCTED:
            yield from pieces(self.content)
        for item in self.items:
            yield from item.pieces()

    @property
    def oid(self) -> str:
        if self.tag != OID or len(self.content) > 64:
            raise ValueError("an object identifier is missing")
        return _dotted(bytes(self.encoded))

    def without(self, *tags: int) -> list[Node]:
        """Its items, less the optional ones with these tags."""
        return [item for item in self.items if item.tag not in tags]


def read(data: Octets, nesting: int) -> Node:
    view = memoryview(data)
    # Streams come in chunks of 1,000 bytes or more. A flood of tiny values would only cost us time.
    allowance = 10_000 + len(data) // 256

    def value(start: int, bound: int, depth: int) -> Node:
        nonlocal allowance
        allowance -= 1
        if depth > nesting:
            raise ValueError(f"it is nested more than {nesting} deep (limits.nesting)")
        if allowance < 0:
            raise ValueError("it is cut into too many pieces")
        tag, length, here = data[start], data[start + 1], start + 2
        items: list[Node] = []
        if length == 0x80 and tag & CONSTRUCTED:
            end = here
            while data[end] or data[end + 1]:
                items.append(value(end, bound, depth + 1))
                end += len(items[-1].encoded)
            return Node(tag, view[start : end + 2], view[here:end], items)
        if length & 0x80:
            here += length & 0x7F
            length = int.from_bytes(data[start + 2 : here])
        position, end = here, here + length
        if end > bound:
            raise ValueError("it is cut short")
        while tag & CONSTRUCTED and position < end:
            items.append(value(position, end, depth + 1))
            position += len(items[-1].encoded)
        return Node(tag, view[start:end], view[here:end], items)

    return value(0, len(data), 1)


def content_info(data: Octets, nesting: int) -> tuple[str, Node]:
    """The type of a CMS structure, and its content."""
    kind, wrapper = read(data, nesting).items
    return kind.oid, wrapper.items[0]


@contextmanager
def reading(what: str, disposition: Disposition, kind: type[As2Error] = As2Error) -> Iterator[None]:
    """A structure of the wrong shape shows as one of these errors, wherever it is taken apart."""
    try:
        yield
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        detail = "it is cut short, or is not CMS" if isinstance(error, IndexError) else str(error)[:200]
        raise kind(f"{what} cannot be read: {detail}", disposition) from None


def write(tag: int, *content: bytes) -> bytes:
    encoded: bytes = parser.emit(tag >> 6, tag >> 5 & 1, tag & 0x1F, b"".join(content))
    return encoded


def sequence(*items: bytes) -> bytes:
    return write(SEQUENCE, *items)


def integer(number: int) -> bytes:
    return write(INTEGER, number.to_bytes(number.bit_length() // 8 + 1, signed=True))


@lru_cache
def oid(dotted: str) -> bytes:
    encoded: bytes = core.ObjectIdentifier(dotted).dump()
    return encoded


def write_content_info(kind: str, *fields: bytes) -> bytes:
    return sequence(oid(kind), write(TAGGED_0, sequence(*fields)))


@lru_cache
def _dotted(encoded: bytes) -> str:
    return str(core.ObjectIdentifier.load(encoded).dotted)
