"""CMS compressed data (RFC 3274)."""

import zlib
from collections.abc import Iterable, Iterator

from crossdock.as2 import ber
from crossdock.as2.algorithms import COMPRESSED_DATA, DATA, ZLIB
from crossdock.as2.buffers import PIECE_BYTES, Octets, gathered
from crossdock.as2.errors import As2Error, Disposition


class InflationError(As2Error):
    """The content is larger than it may be."""


def compress(content: bytes) -> bytes:
    deflated = ber.write(ber.TAGGED_0, ber.write(ber.OCTETS, zlib.compress(content)))
    fields = (ber.integer(0), ber.sequence(ber.oid(ZLIB)), ber.sequence(ber.oid(DATA), deflated))
    return ber.write_content_info(COMPRESSED_DATA, *fields)


def inflate(compressed: ber.Node, most_bytes: int) -> bytes:
    with ber.reading("the compressed data", Disposition.DECOMPRESSION_FAILED):
        _, algorithm, encapsulated = compressed.items
        if algorithm.items[0].oid != ZLIB:
            raise ValueError("its algorithm is not zlib")
        try:
            return gathered(_inflated(encapsulated.items[1].pieces(), most_bytes))
        except zlib.error as error:
            raise ValueError(error) from None


def _inflated(deflated: Iterable[Octets], most_bytes: int) -> Iterator[bytes]:
    inflater, size = zlib.decompressobj(), 0
    for rest in deflated:
        while piece := inflater.decompress(rest, PIECE_BYTES):
            rest, size = inflater.unconsumed_tail, size + len(piece)
            if size > most_bytes:
                reason = f"it inflates past the limit of {most_bytes:,} bytes (limits.delivery_bytes)"
                raise InflationError(reason, Disposition.DECOMPRESSION_FAILED)
            yield piece
        if inflater.eof:
            return
    raise ValueError("it is cut short")
