"""A partner's passwords, masked as a file is read. They stay only in the stored raw bytes."""

import re
from collections.abc import Iterable
from functools import cache

from msgspec.structs import replace

from crossdock.syntax.envelope import BLANKS, COMPONENT, Delimiters, Group, Interchange, Received, UnreadableError
from crossdock.syntax.issues import Fault

MASK = "XXXXXXXXXX"  # as wide as an ISA's fields, and no delimiter

_PLACES = {"ISA": (2, 4), "UNB": (6,), "UNG": (8,)}
_FILLER = BLANKS + "0"

# Headers that stand in other text, where nothing says what their delimiters are. Each group is a secret.
_ELEMENT = r"\+(?:\?.|[^+'\n]){0,200}+"
_SECRET = r"\+((?:\?.|[^+':\"<\\\n]){1,200})"
_IN_TEXT = {
    "ISA": r"ISA(?P<s>[^\w\s])\d\d(?P=s)((?:(?!(?P=s)).){0,30})(?P=s)\d\d(?P=s)((?:(?!(?P=s)).){0,30})(?P=s)\w\w(?P=s)",
    "UNB+": rf"UNB\+UNO(?P<s>[A-Z]):\d[^+']{{0,20}}(?:{_ELEMENT}){{4}}{_SECRET}",
    "UNG+": rf"UNG(?P<s>\+)\w{{0,6}}(?:{_ELEMENT}){{2}}\+\d{{6,8}}:\d{{4}}(?:{_ELEMENT}){{3}}{_SECRET}",
    "SharedSecret>": r"SharedSecret(?P<s>>)([^<\s][^<]{0,500})</",
}
# A quotation in a message, from where a header seems to begin. It may have lost its tag, or be UTF-16 with no mark.
_NULS = r"(?:\\x00)*+"
_IN_MESSAGE = (
    rf"(?i)((?P<s>\\x1d|[^\w\s./:\\'-]){_NULS}0{_NULS}\d{_NULS}(?P=s)(?=(?:(?!(?P=s)).){{6}})|UN[BG]\+|SharedSecret>)"
    r".{0,250}(?=['\"](?:$|[ ,]))"
)


def mask(found: Received | UnreadableError) -> None:
    if isinstance(found, UnreadableError):
        found.args = (_in_message(str(found)),)
    interchange: Interchange | None = getattr(found, "interchange", None)
    if interchange:
        _in_header(interchange.header)
        interchange.issues = [
            replace(issue, message=_in_message(issue.message)) if issue.code is Fault.STRAY_TEXT else issue
            for issue in interchange.issues
        ]
    if isinstance(found, Received) and found.interchange.standard != "x12":
        for document in found.documents:
            if found.interchange.standard == "edifact":
                _in_header(document.group.header)
            else:
                document.text = in_text(document.text)


def in_group(group: Group) -> Group:
    """For headers that an earlier release stored."""
    _in_header(group.header)
    _in_header(group.interchange.header)
    return group


def had_password(group: Group) -> bool:
    headers = (group.header, group.interchange.header)
    return group.interchange.standard == "cxml" or any(MASK in field for header in headers for field in header)


def in_header_as_received(tag: str, segment: bytes, signs: Delimiters) -> bytes:
    """Every other byte of the segment stays as it came, however it is wrapped and punctuated."""
    if tag not in _PLACES:
        return segment
    released = re.escape(signs.release) + rb"[\r\n]*+.|" if signs.release else b""

    def up_to(sign: bytes) -> bytes:
        return b"(?:%s(?!%s).)*+" % (released, re.escape(sign))

    element = up_to(signs.element) + re.escape(signs.element)
    for place in _PLACES[tag]:
        if field := re.match(b"(?s)(?:%s){%d}(%s)" % (element, place, up_to(signs.element)), segment):
            # An ISA has no components, so the separator may be part of its password.
            secret = field[1] if tag == "ISA" else re.findall(b"(?s)" + up_to(signs.component), field[1])[0]
            if secret.decode("latin-1").strip(_FILLER + "\r\n"):
                segment = segment[: field.start(1)] + MASK.encode() + segment[field.start(1) + len(secret) :]
    return segment


def in_text(text: str) -> str:
    for mark, pattern in _IN_TEXT.items():
        if mark in text:
            text = _compiled(pattern).sub(_masked, text)
    return text


def stand_in(chunks: Iterable[bytes]) -> bool:
    """Whether any stands in these bytes as plain text."""
    return any(in_text(text) != text for text in (chunk.decode("latin-1") for chunk in chunks))


def _masked(found: re.Match[str]) -> str:
    text, start = found[0], found.start()
    for group in range(found.re.groups, 1, -1):
        if found[group].strip(_FILLER):
            text = text[: found.start(group) - start] + MASK + text[found.end(group) - start :]
    return text


def _in_header(header: list[str]) -> None:
    for place in _PLACES.get(header[0], ()) if header else ():
        if place < len(header):
            secret, *qualifier = header[place].split(COMPONENT, 1)
            if secret.strip(_FILLER):
                header[place] = COMPONENT.join([MASK, *qualifier])


def _in_message(message: str) -> str:
    return _compiled(_IN_MESSAGE).sub(r"\1...", message)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Most files need none of them, and commands should start quickly."""
    return re.compile(pattern)
