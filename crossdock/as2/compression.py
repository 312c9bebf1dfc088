"""CMS compressed data (RFC 3274)."""

import zlib

from crossdock.as2 import ber
from crossdock.as2.algorithms import COMPRESSED_DATA, DATA, ZLIB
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
        inflater = zlib.decompressobj()
        try:
            content = inflater.decompress(encapsulated.items[1].octets, most_bytes + 1)
        except zlib.error as error:
            raise ValueError(error) from None
        if len(content) > most_bytes:
            reason = f"it inflates past the limit of {most_bytes:,} bytes (limits.delivery_bytes)"
            raise InflationError(reason, Disposition.DECOMPRESSION_FAILED)
        if not inflater.eof:
            raise ValueError("it is cut short")
        return content
