"""X12's headers: ISA, GS and ST."""

import re

from crossdock.syntax import charsets
from crossdock.syntax.canonical import AS_DATA
from crossdock.syntax.dialect import BREAKS, Dialect, wrapped
from crossdock.syntax.envelope import (
    BLANKS,
    Delimiters,
    Group,
    Identity,
    Interchange,
    ReadOptions,
    UnreadableError,
    element,
)
from crossdock.syntax.issues import Fault, Issue, quoted

ISA_WIDTHS = (3, 2, 10, 2, 10, 2, 15, 2, 15, 6, 4, 1, 5, 9, 1, 1, 1)
FIRST_WITH_REPETITION = "00402"

_CHARACTER = rb"(?:[\xc2-\xf4](?:[\r\n]*[\x80-\xbf]){1,3}|[^\r\n])"
_ELEMENT = rb"(?>[\xc2-\xf4][\x80-\xbf]{1,3}|.)"
_SIGN = rb"(?![A-Za-z0-9 \t])" + _CHARACTER
# A line break is the terminator only if no other sign follows: it may be a wrap that fell just before one.
_TERMINATOR = rb"[ \t]*+(?:%s(?P<sign>%s)|(?P<line>\r*\n|\r)|(?<=\t))" % (BREAKS, _SIGN)
_ISA = re.compile(
    rb"(?P<fields>%s(?P<element>%s)(?:(?>(?:(?!(?P=element)).)*)(?P=element)){15})%s(?P<component>%s)"
    % (wrapped(b"ISA"), _ELEMENT, BREAKS, _CHARACTER),
    re.DOTALL,
)
_ISA_END = re.compile(_TERMINATOR)
_BARE = re.compile(rb"(?:GS|ST)(?P<element>.)(?>(?:[\w. -]|(?P=element))*)" + _TERMINATOR)


def read_interchange(head: bytes, options: ReadOptions) -> tuple[Interchange, int]:
    charset = options.encoding or "utf-8"
    if not head.startswith(b"I"):
        return _without_isa(head, charset), 0
    isa, terminator = _match_isa(head)
    fields = [*_unwrapped(isa["fields"]).split(isa["element"])[:16], _unwrapped(isa["component"])]
    fields[:11] = [field.translate(AS_DATA) for field in fields[:11]]
    header = [charsets.decode(field, charset)[0] for field in fields]
    repeats = element(header, 12) >= FIRST_WITH_REPETITION and options.repetition is not False
    repetition = _separator(fields[11]) if repeats else b""
    delimiters = Delimiters(terminator, isa["element"], _separator(fields[16]), repetition)
    if terminator in (delimiters.element, delimiters.component, repetition):
        raise UnreadableError("the ISA uses its segment terminator as a separator too: check ISA11 and ISA16")
    if not options.encoding:
        # A delimiter that is not UTF-8 rules it out for what we write back as well.
        charset = charsets.decode(isa["element"] + delimiters.segment + fields[11] + fields[16], charset)[1]
    interchange = Interchange(
        standard="x12",
        sender=Identity(element(header, 5), element(header, 6)),
        receiver=Identity(element(header, 7), element(header, 8)),
        control=_control(header, fields[13], delimiters),
        version=element(header, 12),
        test=element(header, 15).upper() != "P",
        acknowledgement_requested=element(header, 14) == "1",
        charset=charset,
        delimiters=delimiters,
        header=header,
        issues=_irregularities(header),
    )
    return interchange, isa.end()


def _match_isa(head: bytes) -> tuple[re.Match[bytes], bytes]:
    """The ISA, and its terminator."""
    isa = _ISA.match(head)
    if not isa or isa.end() == len(head):
        raise UnreadableError("the ISA is cut short: it does not have its 16 elements")
    end = _ISA_END.match(head, isa.end())
    if not end or _lacks_isa16(isa["component"], end, head):
        raise UnreadableError(
            "the ISA does not end in ISA16, the component separator, and then a segment terminator: "
            "one of the two is missing"
        )
    return isa, _terminator(end)


def _control(header: list[str], raw: bytes, delimiters: Delimiters) -> str:
    if not (control := element(header, 13)):
        raise UnreadableError("ISA13, the control number, is empty")
    signs = filter(None, (delimiters.segment, delimiters.component, delimiters.repetition))
    if not control.isprintable() or any(sign in raw for sign in signs):
        raise UnreadableError(f"ISA13, the control number, is {quoted(header[13])}, which no IEA could repeat")
    return control


def _lacks_isa16(component: bytes, end: re.Match[bytes], head: bytes) -> bool:
    """Without ISA16, the terminator stands in its place and the line break after it looks like one.

    A TA1 says nothing of that: some senders end it in the component separator, as if it were an ISA.
    """
    lines = [] if end["sign"] else head[end.end() :].lstrip().splitlines()
    telling = (line.strip() for line in lines if line.strip() and not line.lstrip().startswith(b"TA1"))
    return next(telling, b"").endswith(component)


def _irregularities(header: list[str]) -> list[Issue]:
    """What is wrong with an ISA that can be read all the same."""
    found = []
    if tuple(map(len, header)) != ISA_WIDTHS or not "".join(header[:11]).isascii():
        found.append("the ISA's elements are not padded with spaces to their fixed widths")
    if header[11].isalnum() and element(header, 12) >= FIRST_WITH_REPETITION:
        found.append(f"ISA11 is {quoted(header[11])}, which cannot separate repetitions, so none are read")
    if header[16].isalnum() or not header[16].strip(BLANKS):
        found.append(f"ISA16 is {quoted(header[16])}, which cannot separate components, so none are read")
    if element(header, 15).upper() not in ("P", "T", "I"):
        found.append(f"ISA15 is {quoted(header[15])} and not P, so the interchange is taken for a test")
    return [Issue("warning", "interchange", Fault.MALFORMED_HEADER, message, "ISA") for message in found]


def _without_isa(head: bytes, charset: str) -> Interchange:
    bare = _BARE.match(head)
    if not bare:
        raise UnreadableError("there is no ISA, and the segment terminator cannot be told without it")
    return Interchange(standard="x12", charset=charset, delimiters=Delimiters(_terminator(bare), bare["element"]))


def _terminator(found: re.Match[bytes]) -> bytes:
    return _unwrapped(found["sign"]) if found["sign"] else (found["line"] or b"\t")[-1:]


def _separator(field: bytes) -> bytes:
    return field if re.fullmatch(_SIGN, field) else b""


def _unwrapped(data: bytes) -> bytes:
    return data.translate(None, b"\r\n")


def read_group(interchange: Interchange, header: list[str]) -> Group:
    return Group(
        interchange=interchange,
        type=element(header, 1),
        sender=element(header, 2),
        receiver=element(header, 3),
        control=element(header, 6),
        version=element(header, 8),
        header=header,
    )


def identify(header: list[str]) -> tuple[str, str, str]:
    return element(header, 1), element(header, 2), element(header, 3)


X12 = Dialect(
    standard="x12",
    document_name="transaction set",
    interchange_tags=("ISA", "IEA"),
    group_tags=("GS", "GE"),
    document_tags=("ST", "SE"),
    groups_required=True,
    lone_documents=("TA1",),
    service_segments=("ISB", "ISE"),
    binary_segments={"BIN": 0, "BDS": 1},
    read_interchange=read_interchange,
    read_group=read_group,
    identify=identify,
)
