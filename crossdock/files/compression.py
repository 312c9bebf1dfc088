"""Zstandard for small values, which are too short to repeat themselves.

The dictionary holds what they have in common: the keys of the usual shapes, of an envelope and of a dispatch.
Stored values cannot be read without it, so it must never change.
"""

from compression import zstd
from pathlib import Path

DICTIONARY = Path(__file__).with_name("compression.dictionary")
# Every frame begins so. No UTF-8 does, nor any envelope, so what was stored before there was compression is told apart.
MAGIC = b"\x28\xb5\x2f\xfd"
SHORTEST, LONGEST_SMALL = 64, 100_000
HEADER_BYTES = 18  # at most

_DICTIONARY = zstd.ZstdDict(DICTIONARY.read_bytes(), is_raw=True).as_digested_dict
# Making a compressor takes as long as using it. These have locks, so a large value gets its own.
_QUICK, _THOROUGH = (zstd.ZstdCompressor(level, zstd_dict=_DICTIONARY) for level in (3, 6))


def compress(value: bytes, *, quickly: bool = False) -> bytes:
    """`quickly` takes half of the time, and a seventh more room."""
    if len(value) < SHORTEST and not value.startswith(MAGIC):
        return value
    if len(value) > LONGEST_SMALL:
        return zstd.compress(value, level=1)
    return (_QUICK if quickly else _THOROUGH).compress(value, zstd.ZstdCompressor.FLUSH_FRAME)


def decompress(stored: bytes) -> bytes:
    """A value that is not compressed is given as it is."""
    return zstd.decompress(stored, _DICTIONARY) if stored.startswith(MAGIC) else stored


def size_of(header: bytes, stored_size: int) -> int:
    """Of a value, from the first `HEADER_BYTES` of its stored form."""
    return (header.startswith(MAGIC) and zstd.get_frame_info(header).decompressed_size) or stored_size
