"""One interchange's segments, in canonical form, from a stream of bytes.

Nothing here runs per character or per segment. One pattern finds the next place where the delimiters stop
applying (the trailer, another header, or binary data), and all before it is converted at once. A header within
a segment counts only if an envelope's segment or the end of the file follows, since otherwise it may be quoted.
"""

import re
from base64 import b64encode
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from crossdock.syntax import headers
from crossdock.syntax.canonical import TERMINATOR, Canonicaliser
from crossdock.syntax.dialect import BREAKS, Dialect, wrapped
from crossdock.syntax.envelope import ELEMENT, Delimiters, UnreadableError
from crossdock.syntax.headers import BYTE_ORDER_MARK, REACH
from crossdock.syntax.window import Window

# What comes after an interchange's header, and in a sound one never after a segment of data.
_OPENINGS = (b"GS", b"TA1", b"UNG", b"UNH")
_UNA_REACH = 32  # from a UNA's terminator to the end of the tag UNB


class _Stop(NamedTuple):
    """Where the delimiters stop applying: the text before it ends at `end`, and it begins at `start`."""

    kind: str
    end: int
    start: int


class Lexer:
    """Yields runs of whole segments, each segment led by its terminator."""

    def __init__(self, window: Window, dialect: Dialect, delimiters: Delimiters, segment_bytes: int) -> None:
        self._window, self._dialect, self._delimiters = window, dialect, delimiters
        self._limit = segment_bytes
        self._form = Canonicaliser.of(delimiters)
        self._boundary = _boundary(delimiters.segment, delimiters.element, dialect)
        self.terminated = False  # whether the trailer had a terminator of its own

    def __iter__(self) -> Iterator[bytes]:
        window = self._window
        while True:
            stop = self._next_stop()
            if stop is None:
                yield self._settled()
                if self._read_on():
                    continue
                stop = self._broken_off(len(window.data)) or _Stop("end", len(window.data), len(window.data))
            yield self._up_to(stop.end)
            window.at = stop.start
            if stop.kind in self._dialect.binary_segments:
                yield TERMINATOR + self._binary(stop.kind)
                continue
            if stop.kind == "trailer":
                yield TERMINATOR + self._last_segment()
            return

    def _next_stop(self) -> _Stop | None:
        data = self._window.data
        for found in self._boundary.finditer(data, self._window.at):
            end, kind = found.start(), found.lastgroup or ""
            if not kind or self._form.is_released(data, end):
                continue
            if kind == "binary":
                return _Stop(found[kind].decode(), end, found.start(kind))
            if header := self._broken_off(end, found.end()):
                return header
            if kind != "opening":
                return _Stop(kind, end, found.start(kind))
        return None

    def _broken_off(self, end: int, reach: int = 0) -> _Stop | None:
        """Another interchange's header, within the segment that ends here."""
        data = self._window.data
        found = headers.SURE.search(data, self._segment_start(end), reach or end)
        return _Stop("header", found.start(), found.start()) if found and found.start() < end else None

    def _segment_start(self, end: int) -> int:
        return max(self._window.at, self._form.last_terminator(self._window.data, self._window.at, end))

    def _settled(self) -> bytes:
        """All but the unfinished segment and the one before, which is judged by what follows it."""
        return self._up_to(self._segment_start(self._segment_start(len(self._window.data))))

    def _read_on(self) -> bool:
        """False at the end of the file. No chunk is longer than the limit, so only the unfinished segment may be."""
        window = self._window
        unfinished = self._segment_start(len(window.data)) - window.at
        more = window.fill()
        start = window.at + unfinished
        end = self._form.find_terminator(window.data, start + 1)
        if (end if end >= 0 else len(window.data)) - start > self._limit:
            raise UnreadableError(
                f"a segment is longer than the limit of {self._limit:,} bytes (limits.segment_bytes), "
                "or the file does not use the terminator that its header names"
            )
        return more

    def _up_to(self, end: int) -> bytes:
        return self._form.convert(self._window.take_to(end))

    def _last_segment(self) -> bytes:
        """The trailer. It may lack its terminator, even where another file has been appended."""
        head = self._window.peek(REACH)
        end = self._form.find_terminator(head, 0)
        appended = headers.AFTER_TRAILER.search(head, 0, end + _UNA_REACH if end >= 0 else REACH)
        self.terminated = end >= 0 and not (appended and appended.start() < end)
        if not self.terminated:
            return self._form.convert(self._window.take(appended.start() if appended else REACH))
        return self._form.convert(self._window.take(end + len(self._delimiters.segment)))

    def _binary(self, tag: str) -> bytes:
        """A segment that counts its own bytes, which become base64. With a wrong count it is read as text."""
        separator = re.escape(self._delimiters.element)
        skipped = b"(?:%s\\w*)" % separator * self._dialect.binary_segments[tag]
        lead = re.match(b"\\w+%s%s(\\d{1,15})%s" % (skipped, separator, separator), self._window.peek(REACH))
        if lead and int(lead[1]) <= self._limit:
            end = lead.end() + int(lead[1])
            after, terminator = self._window.peek(8, ahead=end), self._delimiters.segment
            if after.startswith((terminator, b"\r" + terminator)):
                data = self._window.take(end)[lead.end() :]
                return self._form.convert(lead[0]) + b"base64:" + b64encode(data)
        self._window.take(len(tag) + len(self._delimiters.element))
        return (tag + ELEMENT).encode()


@lru_cache(maxsize=1024)
def _boundary(segment: bytes, element: bytes, dialect: Dialect) -> re.Pattern[bytes]:
    separator, trailer, binary = re.escape(element), dialect.interchange_tags[1], dialect.binary_segments
    padding = b"[%s]*+" % re.escape(b" \t\r\n\0\x1a".replace(segment, b""))
    terminator = BREAKS.join(re.escape(bytes([byte])) for byte in segment) + padding
    stops = [
        b"(?P<trailer>%s%s)" % (wrapped(trailer.encode()), separator),
        b"(?:%s)?(?P<header>%s)" % (BYTE_ORDER_MARK, headers.LIKELY),
        b"(?P<opening>%s)%s" % (b"|".join(map(wrapped, _OPENINGS)), headers.SIGN),
        rb"UNT\+\d+\+\w+%sUNH" % terminator,  # no stop: it passes over the usual opening
    ]
    if binary:
        stops.append(b"(?P<binary>%s)%s" % ("|".join(binary).encode(), separator))
    return re.compile(b"%s(?=[IUBGT\xef])(?:%s)" % (terminator, b"|".join(stops)))
