"""Which syntax a file is in, told from how it begins."""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from itertools import chain
from typing import IO, Literal

from crossdock.syntax.headers import IGNORABLE, REACH, START
from crossdock.syntax.window import Window

_CONTENT = re.compile(b"[^%s]" % re.escape(IGNORABLE))
# More than the first character, since a vendor's record before an ISA may begin with a bracket too.
_JSON = re.compile(rb'\{\s*+(?:["}]|\Z)|\[\s*+(?:[{"\[\]]|\Z)')
_XML = re.compile(rb"<[?!A-Za-z_\x80-\xff]")


def chunks_of(stream: IO[bytes], size: int) -> Iterator[bytes]:
    """The stream in pieces, in a form where delimiters are single bytes."""
    mark = stream.read(2)
    chunks = chain([mark], iter(partial(stream.read, size), b""))
    if mark in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return codecs.iterencode(codecs.iterdecode(chunks, "utf-16", "replace"), "utf-8")
    return chunks


def syntax_of(window: Window) -> Literal["xml", "json", "edi"]:
    """Moves past any padding and byte-order mark."""
    for _ in window.skip_to(_CONTENT, 0):
        pass
    head = window.peek(REACH)
    return "xml" if _XML.match(head) else "json" if _JSON.match(head) else "edi"


def looks_like_a_document(data: bytes) -> bool:
    window = Window(chunks_of(BytesIO(data), REACH))
    return syntax_of(window) != "edi" or START.search(window.peek(REACH)) is not None
