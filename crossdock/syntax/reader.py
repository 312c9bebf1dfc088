"""The way in: any file to its interchanges and documents."""

import codecs
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from itertools import chain
from typing import IO

from crossdock.syntax.envelope import ReadOptions, Received, UnreadableError
from crossdock.syntax.interchanges import read_interchanges
from crossdock.syntax.window import Window

CHUNK_BYTES = 256 * 1024
DEFAULTS = ReadOptions()


def read(source: bytes | IO[bytes], options: ReadOptions = DEFAULTS) -> Iterator[Received | UnreadableError]:
    """Each interchange in turn. One that cannot be read is given as its error, and the rest go on."""
    stream = BytesIO(source) if isinstance(source, bytes) else source
    return read_interchanges(Window(chunks_of(stream, min(CHUNK_BYTES, options.segment_bytes))), options)


def chunks_of(stream: IO[bytes], size: int) -> Iterator[bytes]:
    """The stream in pieces, in a form where delimiters are single bytes."""
    mark = stream.read(2)
    chunks = chain([mark], iter(partial(stream.read, size), b""))
    if mark in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return codecs.iterencode(codecs.iterdecode(chunks, "utf-16", "replace"), "utf-8")
    return chunks
