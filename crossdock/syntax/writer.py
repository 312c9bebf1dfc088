"""Canonical text back to the wire, in envelopes whose counts are right."""

import re
from base64 import b64decode
from collections.abc import Sequence

from crossdock.errors import CrossdockError
from crossdock.syntax.canonical import SEPARATORS, SUBSTITUTE
from crossdock.syntax.envelope import ELEMENT, SEGMENT, Delimiters, Group, Interchange
from crossdock.syntax.interchanges import DIALECTS
from crossdock.syntax.x12 import ISA_WIDTHS

# A NUL is never data, so one can stand for the release character until all signs are substituted.
_RELEASE = b"\0"
_CANONICAL = (*(bytes([sign]) for sign in SEPARATORS), _RELEASE)

_BASE64 = "(?>(?:[A-Za-z0-9+/]{4})*)(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?"
_BINARY = re.compile(
    f"{SEGMENT}(?:BIN|BDS{ELEMENT}\\w*){ELEMENT}(?P<count>\\d{{1,15}}){ELEMENT}"
    f"(?P<marked>base64:(?P<digits>{_BASE64}))(?={SEGMENT})".encode()
)


class UnwritableError(CrossdockError):
    """Data that the partner's delimiters or character set cannot carry."""


def segment(*elements: str | int) -> str:
    """One segment in canonical form, without trailing empty elements."""
    return ELEMENT.join(map(str, elements)).rstrip(ELEMENT)


def enclose(standard: str, header: str, control: str, body: Sequence[str]) -> str:
    """A document's text: its header, its segments, and a trailer that counts them."""
    trailer = segment(DIALECTS[standard].document_tags[1], len(body) + 2, control)
    return SEGMENT.join((header, *body, trailer))


def write_interchange(interchange: Interchange, groups: Sequence[tuple[Group, Sequence[str]]]) -> bytes:
    """An interchange around these groups, each with its documents' texts."""
    dialect = DIALECTS[interchange.standard]
    body: list[str] = []
    for group, texts in groups:
        if group.header:
            body += (segment(*group.header), *texts, segment(dialect.group_tags[1], len(texts), group.control))
        else:
            body += texts
    if not interchange.header:
        lead = _una(interchange.delimiters) if interchange.standard == "edifact" else b""
        return lead + _punctuate(SEGMENT.join(body) + SEGMENT, interchange)
    count = sum(bool(group.header) for group, _ in groups)
    if not (count or dialect.groups_required):
        count = len(body)
    body.append(segment(dialect.interchange_tags[1], count, interchange.control))
    if interchange.standard == "x12":
        return _isa(interchange) + _punctuate(SEGMENT + SEGMENT.join(body) + SEGMENT, interchange)
    text = SEGMENT.join((segment(*interchange.header), *body, ""))
    return _una(interchange.delimiters) + _punctuate(text, interchange)


def _isa(interchange: Interchange) -> bytes:
    """The one segment with fixed widths, and with delimiters among its values."""
    delimiters = interchange.delimiters
    padded = [value.strip().ljust(width) for value, width in zip(interchange.header, ISA_WIDTHS, strict=True)]
    fields = [_encode(value, interchange) for value in padded]
    fields[11], fields[16] = delimiters.repetition or fields[11], delimiters.component or fields[16]
    if any(delimiters.element in field for field in fields[:11]):
        raise _holds_delimiter(delimiters.element)
    return delimiters.element.join(fields)


def _una(signs: Delimiters) -> bytes:
    release, repetition = signs.release or b" ", signs.repetition or b" "
    return b"UNA" + signs.component + signs.element + signs.decimal + release + repetition + signs.segment


def _punctuate(text: str, interchange: Interchange) -> bytes:
    signs = interchange.delimiters
    theirs = (signs.segment, signs.element, signs.component, signs.repetition, signs.release)
    table = dict(zip(_CANONICAL, theirs, strict=True))
    parts = _around_binary(_encode(text, interchange), interchange.standard)
    parts[::2] = [_substitute(_released(part, table), table) for part in parts[::2]]
    return b"".join(parts)


def _released(data: bytes, table: dict[bytes, bytes]) -> bytes:
    """With a mark before each of the partner's delimiters that stands in the data."""
    data = data.replace(_RELEASE, SUBSTITUTE)
    for sign in table.values():
        if sign and sign not in table and sign in data:
            if not table[_RELEASE]:
                raise _holds_delimiter(sign)
            data = data.replace(sign, _RELEASE + sign)
    return data


def _around_binary(data: bytes, standard: str) -> list[bytes]:
    """Text and raw bytes by turns. Bytes that disagree with their count stay text: raw, they could be segments."""
    parts: list[bytes] = []
    at = 0
    for found in _BINARY.finditer(data) if DIALECTS[standard].binary_segments else ():
        if len(raw := b64decode(found["digits"])) == int(found["count"]):
            parts += (data[at : found.start("marked")], raw)
            at = found.end()
    return [*parts, data[at:]]


def _holds_delimiter(sign: bytes) -> UnwritableError:
    return UnwritableError(f"the data holds {sign.decode('latin-1')!r}, which is a delimiter")


def _substitute(data: bytes, table: dict[bytes, bytes]) -> bytes:
    """All our signs at once, since a partner's delimiter may be another of ours."""
    if any(ours in data for ours, theirs in table.items() if not theirs):
        raise UnwritableError("the data has components or repetitions, and the interchange has no separator for them")
    for ours, theirs in table.items():
        if len(theirs) > 1:
            data = data.replace(ours, theirs)
    single = b"".join(theirs[:1] or ours for ours, theirs in table.items())
    return data.translate(bytes.maketrans(b"".join(table), single))


def _encode(text: str, interchange: Interchange) -> bytes:
    # An interchange that declared ASCII and held more was read as UTF-8, and is written so again.
    charset = "utf-8" if interchange.charset == "ascii" else interchange.charset
    try:
        return text.encode(charset)
    except UnicodeEncodeError as error:
        raise UnwritableError(f"{text[error.start]!r} cannot be written in {charset}") from None
