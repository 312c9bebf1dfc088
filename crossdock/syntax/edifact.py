"""EDIFACT's headers: UNA, UNB, UNG and UNH."""

import re

from msgspec.structs import replace

from crossdock.syntax import charsets
from crossdock.syntax.canonical import Canonicaliser
from crossdock.syntax.dialect import BREAKS, Dialect, wrapped
from crossdock.syntax.envelope import (
    COMPONENT,
    ELEMENT,
    Delimiters,
    Group,
    Identity,
    Interchange,
    ReadOptions,
    UnreadableError,
    component,
    element,
)
from crossdock.syntax.issues import Fault, Issue, quoted

DEFAULT = Delimiters(segment=b"'", element=b"+", component=b":", repetition=b"*", release=b"?")
# Without a UNA, syntax level B may use ASCII's separator characters.
LEVEL_B = Delimiters(segment=b"\x1c", element=b"\x1d", component=b"\x1f")

_UNA_TAG, _UNB = re.compile(wrapped(b"UNA")), re.compile(wrapped(b"UNB"))
_UNG_OR_UNH = re.compile(wrapped(b"UNG") + b"|" + wrapped(b"UNH"))
# The sixth character is the terminator, and may be a line break, unless that is a wrap before a sign.
_UNA = re.compile(
    wrapped(b"UNA") + (rb"([^\r\n])" + BREAKS) * 4 + rb"([^\r\n])(?:%s([^\w\s])|\r*(\n|\r))[\s\0\x1a]*" % BREAKS
)


def read_interchange(head: bytes, options: ReadOptions) -> tuple[Interchange, int]:
    delimiters, start = _read_una(head)
    unrepeated = replace(delimiters, repetition=b"")
    if not _UNB.match(head, start):
        if not _UNG_OR_UNH.match(head, start):
            raise UnreadableError("the UNA is not followed by a UNB")
        return Interchange(standard="edifact", charset=options.encoding or "utf-8", delimiters=unrepeated), start
    end = Canonicaliser.of(delimiters).find_terminator(head, start)
    if end < 0 or re.search(rb"\nUN[HG]\+", head[start:end]):
        raise UnreadableError(
            f"the UNB does not end in its terminator, {delimiters.segment.decode('latin-1')!r}: the file is "
            "cut short, or its segments end in something else and it needs a UNA that says so"
        )
    raw = Canonicaliser.of(unrepeated).convert(head[start:end])
    syntax = element(raw.decode("latin-1").split(ELEMENT), 1)
    label, version = component(syntax, 1), component(syntax, 2)
    charset = options.encoding or charsets.EDIFACT.get(label, "utf-8")
    header = charsets.decode(raw, charset)[0].split(ELEMENT)
    for index, name in ((1, "syntax identifier"), (5, "control reference")):
        if not component(element(header, index), 1):
            raise UnreadableError(f"UNB{index:02}, the {name}, is empty")
    repeats = version >= "4" if options.repetition is None else options.repetition
    interchange = Interchange(
        standard="edifact",
        sender=_identity(header[2]),
        receiver=_identity(header[3]),
        control=element(header, 5),
        version=version,
        test=element(header, 11) not in ("", "0"),
        acknowledgement_requested=element(header, 9) in ("1", "2"),
        charset=charset,
        delimiters=delimiters if repeats else unrepeated,
        header=header,
    )
    if label not in charsets.EDIFACT and not options.encoding:
        message = f"the character set {quoted(label)} is not one we know, so the text is read as UTF-8"
        interchange.issues.append(Issue("warning", "interchange", Fault.CHARACTER_SET, message, "UNB"))
    return interchange, end


def _read_una(head: bytes) -> tuple[Delimiters, int]:
    if not _UNA_TAG.match(head):
        unb = _UNB.match(head)
        return (LEVEL_B if unb and head.startswith(LEVEL_B.element, unb.end()) else DEFAULT), 0
    una = _UNA.match(head)
    if not una or _lacks_a_character(una, head):
        raise UnreadableError("the UNA does not have its six service characters")
    composite, separator, decimal, release, repetition, sign, line = una.groups()
    delimiters = Delimiters(sign or line, separator, composite, repetition.strip(b" "), release.strip(b" "), decimal)
    signs = [sign for sign in (delimiters.segment, separator, composite, delimiters.release) if sign]
    if len(set(signs)) < len(signs) or any(sign.isalnum() or sign == b" " for sign in signs):
        raise UnreadableError("the UNA's service characters must differ, and be no letter, digit or space")
    usable = delimiters.repetition not in signs and not repetition.isalnum()
    return (delimiters if usable else replace(delimiters, repetition=b"")), una.end()


def _lacks_a_character(una: re.Match[bytes], head: bytes) -> bool:
    """With one left out, the terminator comes fifth and the line break after it looks like the sixth."""
    next_line = head[una.end() :].splitlines()[:1]
    return bool(una[7]) and any(line.rstrip().endswith(una[5]) for line in next_line)


def _identity(composite: str) -> Identity:
    return Identity(component(composite, 2), component(composite, 1))


def read_group(interchange: Interchange, header: list[str]) -> Group:
    return Group(
        interchange=interchange,
        type=element(header, 1),
        sender=component(element(header, 2), 1),
        receiver=component(element(header, 3), 1),
        control=element(header, 5),
        version=element(header, 7).replace(COMPONENT, ":"),
        header=header,
    )


def identify(header: list[str]) -> tuple[str, str, str]:
    kind, _, version = (header[2] if len(header) > 2 else "").partition(COMPONENT)
    return kind.strip(), element(header, 1), version.replace(COMPONENT, ":").strip()


EDIFACT = Dialect(
    standard="edifact",
    document_name="message",
    interchange_tags=("UNB", "UNZ"),
    group_tags=("UNG", "UNE"),
    document_tags=("UNH", "UNT"),
    groups_required=False,
    lone_documents=(),
    service_segments=(),
    binary_segments={},
    read_interchange=read_interchange,
    read_group=read_group,
    identify=identify,
)
