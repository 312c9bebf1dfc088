"""The parts of a MIME message, such as an AS2 message with several attachments."""

import re
from collections.abc import Iterator

from crossdock.as2 import mime
from crossdock.as2.buffers import Octets
from crossdock.as2.errors import As2Error
from crossdock.as2.mime import Entity
from crossdock.containers.allowance import Allowance, DamagedError
from crossdock.containers.scratch import Member, Scratch, Span

_USUAL_PREAMBLE_BYTES = 100
_ENDINGS = {"text/plain": ".txt", "text/csv": ".csv", "application/pdf": ".pdf", "application/pkcs7-signature": ".p7s"}


def in_multipart(span: Span, scratch: Scratch, allowance: Allowance) -> Iterator[Member]:
    try:
        message = _message(span)
        for number, raw in enumerate(message.each_part(allowance.members + mime.MOST_BOUNDARIES), 1):
            allowance.use_members(1)
            allowance.use_size(len(raw))
            part = mime.parse(raw)
            name = part.parameter("Content-Disposition", "filename") or part.parameter("Content-Type", "name")
            try:
                content: Span | str = scratch.add([raw if part.is_multipart else part.decoded()])
            except As2Error as error:
                content = str(error)
            if name or part.body:
                yield Member(name or f"part-{number}{_ENDINGS.get(part.media_type or 'text/plain', '')}", content)
        for name, text in _outside_the_parts(message):
            allowance.use_members(1)
            allowance.use_size(len(text))
            yield Member(name, scratch.add([text]))
    except As2Error as error:
        raise DamagedError(f"the MIME message is damaged: {error}") from None


def _outside_the_parts(message: Entity) -> Iterator[tuple[str, Octets]]:
    """Text before the first part or after the last, if it is long enough to be a document."""
    body, mark = message.decoded(), re.escape(message.parameter("Content-Type", "boundary").encode(errors="replace"))
    first, last = (re.search(b"(?m)^--%s%s" % (mark, ending), body) for ending in (b"", b"--"))
    if first and last:
        outside = {"preamble.txt": body[: first.start()], "epilogue.txt": body[last.end() :]}
        yield from ((name, text) for name, text in outside.items() if len(text) > _USUAL_PREAMBLE_BYTES)


def _message(span: Span) -> Entity:
    """Over HTTP the headers travel apart, and the body begins with its boundary."""
    data = span.open().read(span.size).lstrip(b" \t\r\n\0\xef\xbb\xbf")
    if not data.startswith(b"--"):
        return mime.parse(memoryview(data))
    boundary = data[2:80].splitlines()[0].decode(errors="replace").rstrip()
    return Entity({"Content-Type": f'multipart/mixed; boundary="{boundary}"'}, memoryview(data))
