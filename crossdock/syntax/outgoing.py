"""What we send to a partner, before and after it has its envelope and control numbers."""

import re
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from crossdock.syntax.envelope import COMPONENT, Delimiters, Group, Identity, Interchange, component, element
from crossdock.syntax.passwords import MASK
from crossdock.syntax.writer import enclose, segment, write_interchange
from crossdock.syntax.x12 import FIRST_WITH_REPETITION
from crossdock.ties import Numbers

DOCUMENT_CONTROL = "0001"
USUAL_X12_VERSION = "00401"
SPARE_SIGNS = (b">", b"^", b"{", b"}", b"`", b"\\", b"|", b"<", b"[", b"]")


class Credential(Struct, frozen=True):
    """A password in an ISA or UNB, with the code that says what kind it is."""

    qualifier: str = ""
    secret: str = ""

    def __repr__(self) -> str:
        return f"Credential({self.qualifier!r})"


class Addressing(Struct, frozen=True, kw_only=True):
    """From whom, to whom, and in which release and punctuation."""

    standard: str
    sender: Identity
    receiver: Identity
    # What follows an id and its qualifier in a UNB: the address of a plant or a system behind that id.
    sender_routing: tuple[str, ...] = ()
    receiver_routing: tuple[str, ...] = ()
    group_sender: str = ""
    group_receiver: str = ""
    interchange_version: str  # ISA12, or the EDIFACT syntax version
    release: str = ""  # GS08
    syntax_identifier: str = ""  # such as UNOC
    message_version: str = ""  # in UNH02, in place of the spec's
    application_reference: str = ""  # UNB07
    authorization: Credential = Credential()
    password: Credential = Credential()
    request_acknowledgement: bool | None = None  # by default, an EDIFACT document asks and an X12 one does not
    charset: str = "utf-8"
    delimiters: Delimiters
    test: bool = False
    mirrored: bool = False  # its separators are those of what it answers, and nobody has agreed on them


class OutboundDocument(Struct, frozen=True, kw_only=True):
    """One document, before it has an envelope."""

    addressing: Addressing
    type: str
    group_type: str = ""  # GS01; a TA1 and EDIFACT messages stand in no group
    version: str = ""  # ST03, or what follows the type in UNH02, with colons
    body: list[str]
    numbers: Numbers = Numbers()


def reply_to(group: Group) -> Addressing | None:
    """The way back. The ISA's ids and the GS's are swapped each by themselves, since they often differ."""
    interchange = group.interchange
    if not (interchange.header and interchange.sender and interchange.receiver):
        return None
    x12, signs = interchange.standard == "x12", interchange.delimiters
    version = _x12_version(group) if x12 else interchange.version or "3"
    return Addressing(
        standard=interchange.standard,
        sender=interchange.receiver,
        receiver=interchange.sender,
        sender_routing=() if x12 else _routing(interchange.header[3]),
        receiver_routing=() if x12 else _routing(interchange.header[2]),
        group_sender=group.receiver,
        group_receiver=group.sender,
        interchange_version=version,
        release=group.version[:6] if x12 else "",
        syntax_identifier="" if x12 else component(element(interchange.header, 1), 1),
        charset=interchange.charset,
        delimiters=_completed(signs, version) if x12 else replace(signs, decimal=b"."),
        test=interchange.test,
        mirrored=True,
    )


def seal(unsealed: OutboundDocument, number: int, group_number: int, now: datetime) -> bytes:
    return seal_together([unsealed], number, group_number, now)


def seal_together(
    documents: Sequence[OutboundDocument], number: int, group_number: int, now: datetime, first_control: int = 1
) -> bytes:
    """Documents of one type and one addressing, in one group of one interchange."""
    unsealed = documents[0]
    to = unsealed.addressing
    interchange = Interchange(standard=to.standard, charset=to.charset, delimiters=to.delimiters)
    group = Group(interchange=interchange)
    if to.standard == "x12":
        interchange.control, group.control = f"{number:09}", str(group_number)
        interchange.header = _isa(to, interchange.control, now)
        group.header = _gs(to, unsealed.group_type, group.control, now) if unsealed.group_type else []
        if to.mirrored:
            bodies = (row for one in documents for row in one.body)
            data = "".join((*interchange.header, *group.header, *bodies)).encode(to.charset, "ignore")
            interchange.delimiters = _completed(to.delimiters, to.interchange_version, data)
    else:
        interchange.control = str(number)
        asks = unsealed.type != "CONTRL" and to.request_acknowledgement is not False
        interchange.header = _unb(to, interchange.control, now, wants_answer=asks)
    texts = [_enclosed(one, f"{control:04}") for control, one in enumerate(documents, first_control)]
    return write_interchange(interchange, [(group, unsealed.body if unsealed.type == "TA1" else texts)])


def _enclosed(unsealed: OutboundDocument, control: str) -> str:
    to = unsealed.addressing
    if to.standard == "x12":
        header = segment("ST", unsealed.type, control, unsealed.version)
    else:
        version = to.message_version or unsealed.version
        header = segment("UNH", control, COMPONENT.join([unsealed.type, *version.split(":")]))
    return enclose(to.standard, header, control, unsealed.body)


def without_passwords(sealed: bytes) -> bytes:
    """What `seal` wrote, as anyone may see it. We know its layout, so this holds for any delimiters and password."""
    mask = MASK.encode()
    if sealed.startswith(b"ISA"):
        fields = sealed.split(sealed[3:4], 5)
        fields[2:5:2] = [mask if field.strip() else field for field in fields[2:5:2]]
        return sealed[3:4].join(fields)
    if not sealed.startswith(b"UNA"):
        return sealed
    part, separator, _, release, _, terminator = (re.escape(sealed[at : at + 1]) for at in range(3, 9))
    escaped = release + b".|" if sealed[6:7] != b" " else b""
    text = b"%s[^%s%s" % (escaped, separator, terminator)
    unb = b"(?s)(UNA.{6}UNB(?:%s(?:%s])*+){5}%s)(?:%s%s])++" % (separator, text, separator, text, part)
    found = re.match(unb, sealed)
    return found[1] + mask + sealed[found.end() :] if found else sealed


def _routing(party: str) -> tuple[str, ...]:
    """Syntax 4 has a second part."""
    return component(party, 3), component(party, 4)


def _x12_version(group: Group) -> str:
    """ISA12 has a fixed width, so a garbled one is not repeated."""
    stated = (group.interchange.version, group.version[:5])
    return next((version for version in stated if re.fullmatch("[0-9]{5}", version)), USUAL_X12_VERSION)


def _completed(signs: Delimiters, version: str, data: bytes = b"") -> Delimiters:
    """X12 has no release character, so a spare stands in for a separator that is missing, doubled or in the data."""
    taken = (signs.segment, signs.element, signs.component, signs.repetition)
    spares = (sign for sign in SPARE_SIGNS if sign not in taken and sign not in data)

    def usable(sign: bytes, others: tuple[bytes, ...]) -> bytes:
        return sign if sign and sign not in others and sign not in data else next(spares, sign)

    component = usable(signs.component, taken[:2])
    repetition = usable(signs.repetition, taken[:3]) if version >= FIRST_WITH_REPETITION else b""
    return replace(signs, component=component, repetition=repetition)


def _isa(to: Addressing, control: str, now: datetime) -> list[str]:
    parties = (to.sender.qualifier, to.sender.id, to.receiver.qualifier, to.receiver.id)
    stamp = (f"{now:%y%m%d}", f"{now:%H%M}")
    security = [part for one in (to.authorization, to.password) for part in (one.qualifier or "00", one.secret)]
    flags = ("1" if to.request_acknowledgement else "0", "PT"[to.test])
    return ["ISA", *security, *parties, *stamp, "U", to.interchange_version, control, *flags, ""]


def _gs(to: Addressing, kind: str, control: str, now: datetime) -> list[str]:
    day = f"{now:%Y%m%d}" if to.release >= "004" else f"{now:%y%m%d}"
    parties = (to.group_sender or to.sender.id, to.group_receiver or to.receiver.id)
    return ["GS", kind, *parties, day, f"{now:%H%M}", control, "X", to.release]


def _unb(to: Addressing, control: str, now: datetime, *, wants_answer: bool) -> list[str]:
    day = f"{now:%Y%m%d}" if to.interchange_version >= "4" else f"{now:%y%m%d}"
    composites = (
        (to.syntax_identifier, to.interchange_version),
        (to.sender.id, to.sender.qualifier, *to.sender_routing),
        (to.receiver.id, to.receiver.qualifier, *to.receiver_routing),
        (day, f"{now:%H%M}"),
        (control,),
        (to.password.secret, to.password.qualifier),
    )
    elements = [COMPONENT.join(parts).rstrip(COMPONENT) for parts in composites]
    return ["UNB", *elements, to.application_reference, "", "1" if wants_answer else "", "", "1" if to.test else ""]
