"""Which syntax a file is in, told from how it begins."""

import codecs
import re
from collections import deque
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from itertools import chain
from typing import IO, Literal

from crossdock.containers.detection import HEAD_BYTES, kind_of, unopened_kind
from crossdock.syntax.headers import IGNORABLE, REACH, START, SURE
from crossdock.syntax.window import Window

_CONTENT = re.compile(b"[^%s]" % re.escape(IGNORABLE))
# More than the first character, since a vendor's record before an ISA may begin with a bracket too.
_JSON = re.compile(rb'\{\s*+(?:["}]|\Z)|\[\s*+(?:[{"\[\]]|\Z)')
_XML = re.compile(rb"<[?!A-Za-z_\x80-\xff]")


def chunks_of(stream: IO[bytes], size: int, head: bytes = b"") -> Iterator[bytes]:
    """The stream in pieces, in a form where delimiters are single bytes. `head` has been read from it already."""
    head += stream.read(2) if len(head) < 2 else b""
    first = (head[start : start + size] for start in range(0, len(head), size))
    chunks = chain(first, iter(partial(stream.read, size), b""))
    if head[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return codecs.iterencode(codecs.iterdecode(chunks, "utf-16", "replace"), "utf-8")
    return chunks


def syntax_of(window: Window) -> Literal["xml", "json", "edi"]:
    """Moves past any padding and byte-order mark."""
    for _ in window.skip_to(_CONTENT, 0):
        pass
    head = window.peek(REACH)
    return "xml" if _XML.match(head) else "json" if _JSON.match(head) else "edi"


def may_be_a_table(head: bytes) -> bool:
    """Text that has no sign of another syntax. Only its columns can tell more."""
    text = b"".join(chunks_of(BytesIO(head), HEAD_BYTES)).lstrip(IGNORABLE)
    return bool(text) and not (START.match(text) or _XML.match(text) or _JSON.match(text) or SURE.search(text))


def is_packed(head: bytes) -> bool:
    return bool(kind_of(head) or unopened_kind(head))


def holds_a_document(stream: IO[bytes]) -> bool:
    window = Window(chunks_of(stream, 16 * HEAD_BYTES))
    if syntax_of(window) != "edi":
        return True
    deque(window.skip_to(START, REACH), maxlen=0)
    return bool(window.peek(1))


def looks_like_a_document(data: bytes) -> bool:
    """Or like a container of some. A plain PDF or an office file is often a field of a carrier's own JSON bill."""
    if kind := kind_of(data[:HEAD_BYTES]):
        return b"/EmbeddedFile" in data if kind == "PDF" else kind != "zip" or b"[Content_Types].xml" not in data
    window = Window(chunks_of(BytesIO(data), REACH))
    return syntax_of(window) != "edi" or START.search(window.peek(REACH)) is not None
