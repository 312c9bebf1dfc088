"""Finds each X12 or EDIFACT interchange in a stream and reads it."""

import re
from collections.abc import Callable, Iterator

from crossdock.syntax.assembler import Assembler
from crossdock.syntax.canonical import TERMINATOR
from crossdock.syntax.edifact import EDIFACT
from crossdock.syntax.envelope import ReadOptions, Received, Source, UnreadableError
from crossdock.syntax.format_detection import is_packed, looks_like_a_document
from crossdock.syntax.headers import HEADER, IGNORABLE, REACH, START, SURE, UNA_AND_UNB
from crossdock.syntax.issues import Fault, Issue, quoted
from crossdock.syntax.lexer import Lexer
from crossdock.syntax.window import Window
from crossdock.syntax.x12 import X12

DIALECTS = {dialect.standard: dialect for dialect in (X12, EDIFACT)}

_SAMPLE_BYTES = 64  # no bill is shorter, and a marker such as <EOF> is


def read_interchanges(
    window: Window, options: ReadOptions, otherwise: Callable[[], UnreadableError | None] | None = None
) -> Iterator[Received | UnreadableError]:
    """If there is none, `otherwise` may have a better account of what the file is."""
    before = _skip(window, START)
    if not window.peek(1):
        problem = f"this is not EDI, XML or JSON: it begins {_shown(before)}" if before else "the file is empty"
        yield (otherwise and otherwise()) or UnreadableError(problem)
    while window.peek(1):
        try:
            received, losses = _read_one(window, options)
        except UnreadableError as error:
            yield error
            _skip(window, HEADER)
        else:
            after = _skip(window, START)
            if len(after) == _SAMPLE_BYTES and looks_like_a_document(after):
                what = "an archive" if is_packed(after) else "XML or JSON"
                losses.append(f"{what} after an interchange is not read, so send it by itself: {_shown(after)}")
            for place, text in (("before", before), ("after", after)):
                if text:
                    message = f"text {place} the interchange is skipped: {_shown(text)}"
                    received.interchange.issues.append(Issue("warning", "interchange", Fault.STRAY_TEXT, message))
            yield received
            yield from map(UnreadableError, losses)
        before = b""


def _read_one(window: Window, options: ReadOptions) -> tuple[Received, list[str]]:
    """The interchange, and word of any documents that it has lost."""
    start, head = window.offset, window.peek(REACH)
    dialect = EDIFACT if head.startswith(b"U") else X12
    own = tags.end() if (tags := UNA_AND_UNB.match(head)) else 1
    following = SURE.search(head, own, REACH // 4)  # in case this header broke off
    try:
        interchange, length = dialect.read_interchange(head[: following.start()] if following else head, options)
    except UnreadableError:
        window.take(own)
        raise
    window.take(length)
    lexer = Lexer(window, dialect, interchange.delimiters, options.segment_bytes)
    assembler = Assembler(dialect, interchange, options)
    lead = b"" if interchange.header else TERMINATOR
    for piece in filter(None, lexer):
        assembler.feed(lead + piece)
        lead = b""
    received = assembler.finish(lexer.terminated)
    if options.keep_sources:
        received.source = Source(span=slice(start, window.offset))
    return received, assembler.losses


def _skip(window: Window, pattern: re.Pattern[bytes]) -> bytes:
    """Move on to the next match. Gives the beginning of what was passed, unless that was only padding."""
    sample = b""
    for passed in window.skip_to(pattern, REACH):
        sample = (sample + passed).lstrip(IGNORABLE)[:_SAMPLE_BYTES]
    return sample


def _shown(sample: bytes) -> str:
    return quoted(sample.rstrip(IGNORABLE).decode(errors="replace"))
