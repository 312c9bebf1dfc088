"""One interchange's segments, in canonical form, from a stream of bytes.

Nothing here runs per character or per segment. One pattern finds the next place where the delimiters stop
applying (the trailer, another header, or binary data), and all before it is converted at once.
"""

import re
from base64 import b64encode
from collections.abc import Iterator
from functools import lru_cache

from crossdock.syntax.canonical import TERMINATOR, Canonicaliser
from crossdock.syntax.dialect import BREAKS, Dialect, wrapped
from crossdock.syntax.envelope import ELEMENT, Delimiters, UnreadableError
from crossdock.syntax.window import Window

# No header or trailer is longer, however it is wrapped and padded.
REACH = 2048
BYTE_ORDER_MARK = b"\xef\xbb\xbf"

_SIGN = rb"[^A-Za-z0-9 \r\n]"
HEADER = b"%s%s|%s(?:%s%s){3}|%s[+\x1d]" % (wrapped(b"ISA"), _SIGN, wrapped(b"UNA"), _SIGN, BREAKS, wrapped(b"UNB"))
_NEXT_FILE = re.compile(rb"(?:%s|(?<=[\d\s\0\x1a]))(?:%s)" % (BYTE_ORDER_MARK, HEADER))


class Lexer:
    """Yields runs of whole segments, each segment led by its terminator."""

    def __init__(self, window: Window, dialect: Dialect, delimiters: Delimiters, segment_bytes: int) -> None:
        self._window, self._dialect, self._delimiters = window, dialect, delimiters
        self._limit = segment_bytes
        self._form = Canonicaliser.of(delimiters)
        self._boundary = _boundary(delimiters, dialect.interchange_tags[1], tuple(dialect.binary_segments))
        self.terminated = False  # whether the trailer had a terminator of its own

    def __iter__(self) -> Iterator[bytes]:
        window = self._window
        while True:
            found = self._next_boundary()
            if found is None:
                yield self._up_to(max(window.at, self._form.last_terminator(window.data, window.at)))
                self._refuse_if_longer(len(window.data))
                if not window.fill():
                    yield self._up_to(len(window.data))
                    return
                self._refuse_if_longer(self._form.find_terminator(window.data, window.at + 1))
                continue
            yield self._up_to(found.start())
            window.at = found.start(found.lastgroup or 0)
            if found.lastgroup == "binary":
                yield TERMINATOR + self._binary(found["binary"].decode())
                continue
            if found.lastgroup == "trailer":
                yield TERMINATOR + self._last_segment()
            return

    def _next_boundary(self) -> re.Match[bytes] | None:
        data = self._window.data
        candidates = self._boundary.finditer(data, self._window.at)
        return next((found for found in candidates if not self._form.is_released(data, found.start())), None)

    def _up_to(self, end: int) -> bytes:
        return self._form.convert(self._window.take_to(end))

    def _refuse_if_longer(self, end: int) -> None:
        if end - self._window.at > self._limit:
            raise UnreadableError(
                f"a segment is longer than the limit of {self._limit:,} bytes (limits.segment_bytes), "
                "or the file does not use the terminator that its header names"
            )

    def _last_segment(self) -> bytes:
        """The trailer. It may lack its terminator, even where another file has been appended."""
        head = self._window.peek(REACH)
        end = self._form.find_terminator(head, 0)
        appended = _NEXT_FILE.search(head, 0, end if end >= 0 else REACH)
        self.terminated = end >= 0 and not appended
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


@lru_cache(maxsize=64)
def _boundary(delimiters: Delimiters, trailer: str, binary: tuple[str, ...]) -> re.Pattern[bytes]:
    separator = re.escape(delimiters.element)
    padding = re.escape(b" \t\r\n\0\x1a".replace(delimiters.segment, b""))
    stops = [b"(?P<trailer>%s%s)" % (wrapped(trailer.encode()), separator)]
    stops.append(b"(?:%s)?(?P<header>%s)" % (BYTE_ORDER_MARK, HEADER))
    if binary:
        stops.append(b"(?P<binary>%s)%s" % ("|".join(binary).encode(), separator))
    terminator = BREAKS.join(re.escape(bytes([byte])) for byte in delimiters.segment)
    return re.compile(b"%s[%s]*+(?=[IUB\xef])(?:%s)" % (terminator, padding, b"|".join(stops)))
