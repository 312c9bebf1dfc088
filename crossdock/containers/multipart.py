"""The parts of a MIME message, such as an AS2 message with several attachments."""

from collections.abc import Iterator

from crossdock.as2 import mime
from crossdock.as2.errors import As2Error
from crossdock.as2.mime import Entity
from crossdock.containers.allowance import Allowance, DamagedError
from crossdock.containers.scratch import Member, Scratch, Span

_ENDINGS = {"text/plain": ".txt", "text/csv": ".csv", "application/pdf": ".pdf", "application/pkcs7-signature": ".p7s"}


def in_multipart(span: Span, scratch: Scratch, allowance: Allowance) -> Iterator[Member]:
    try:
        for number, raw in enumerate(_message(span).each_part(allowance.members + mime.MOST_BOUNDARIES), 1):
            allowance.use_members(1)
            allowance.use_size(len(raw))
            part = mime.parse(raw)
            name = part.parameter("Content-Disposition", "filename") or part.parameter("Content-Type", "name")
            try:
                content: Span | str = scratch.add([raw if part.is_multipart else part.decoded()])
            except As2Error as error:
                content = str(error)
            yield Member(name or f"part-{number}{_ENDINGS.get(part.media_type, '')}", content)
    except As2Error as error:
        raise DamagedError(f"the MIME message is damaged: {error}") from None


def _message(span: Span) -> Entity:
    """Over HTTP the headers travel apart, and the body begins with its boundary."""
    data = span.open().read(span.size).lstrip(b" \t\r\n\0\xef\xbb\xbf")
    if not data.startswith(b"--"):
        return mime.parse(memoryview(data))
    boundary = data[2:80].splitlines()[0].decode().rstrip()
    return Entity({"Content-Type": f'multipart/mixed; boundary="{boundary}"'}, memoryview(data))
