"""Finds each X12 or EDIFACT interchange in a stream and reads it."""

import re
from collections.abc import Iterator

from crossdock.issues import Fault, Issue, quoted
from crossdock.syntax.assembler import Assembler
from crossdock.syntax.canonical import TERMINATOR
from crossdock.syntax.edifact import EDIFACT
from crossdock.syntax.envelope import ReadOptions, Received, UnreadableError
from crossdock.syntax.headers import BYTE_ORDER_MARK, HEADER, REACH, START, SURE, UNA_AND_UNB
from crossdock.syntax.lexer import Lexer
from crossdock.syntax.window import Window
from crossdock.syntax.x12 import X12

DIALECTS = {dialect.standard: dialect for dialect in (X12, EDIFACT)}

IGNORABLE = b" \t\r\n\f\0\x1a" + BYTE_ORDER_MARK


def read_interchanges(window: Window, options: ReadOptions) -> Iterator[Received | UnreadableError]:
    skipped = _skip(window, START)
    if not window.peek(1):
        yield UnreadableError(f"this is not EDI, XML or JSON: it begins {skipped}" if skipped else "the file is empty")
    while window.peek(1):
        try:
            received = _read_one(window, options)
        except UnreadableError as error:
            yield error
            skipped = ""
            _skip(window, HEADER)
            continue
        following = _skip(window, START)
        for place, text in (("before", skipped), ("after", following)):
            if text:
                message = f"text {place} the interchange is skipped: {text}"
                received.interchange.issues.append(Issue("warning", "interchange", Fault.STRAY_TEXT, message))
        skipped = ""
        yield received


def _read_one(window: Window, options: ReadOptions) -> Received:
    head = window.peek(REACH)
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
    assembler = Assembler(dialect, interchange)
    lead = b"" if interchange.header else TERMINATOR
    for piece in filter(None, lexer):
        assembler.feed(lead + piece)
        lead = b""
    return assembler.finish(lexer.terminated)


def _skip(window: Window, pattern: re.Pattern[bytes]) -> str:
    """Move on to the next match. Gives the beginning of what was passed, unless that was only padding."""
    sample = b""
    for passed in window.skip_to(pattern, REACH):
        sample = sample or passed.strip(IGNORABLE)[:80]
    return quoted(sample.decode(errors="replace")) if sample else ""
