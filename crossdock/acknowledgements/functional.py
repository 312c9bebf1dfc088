"""X12's functional acknowledgement: the 997, and the 999, which differs in little but its tags."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from crossdock.acknowledgements.judged import Judged, JudgedGroup, codes
from crossdock.syntax.envelope import COMPONENT, Delimiters
from crossdock.syntax.issues import Fault, Issue, errors
from crossdock.syntax.outgoing import Addressing, OutboundDocument, reply_to
from crossdock.syntax.writer import segment

GROUP_CODES = {  # AK905
    Fault.TRAILER_MISSING: "3",
    Fault.CONTROL_MISMATCH: "4",
    Fault.COUNT_MISMATCH: "5",
    Fault.HEADER_MISSING: "5",
    Fault.TYPE_MISSING: "5",
    Fault.CONTROL_MISSING: "5",
}
SET_CODES = {Fault.TRAILER_MISSING: "2", Fault.CONTROL_MISMATCH: "3", Fault.COUNT_MISMATCH: "4"}  # AK502
SEGMENTS_IN_ERROR, IMPLEMENTATION_SEGMENTS_IN_ERROR = "5", "I5"
SEGMENT_CODES = {  # AK304
    Fault.SEGMENT_MISSING: "3",
    Fault.DEPENDENT_SEGMENT_MISSING: "3",
    Fault.TOO_FEW_SEGMENTS: "3",
    Fault.TOO_FEW_LOOPS: "3",
    Fault.LOOP_REPEATED: "4",
    Fault.SEGMENT_REPEATED: "5",
    Fault.SEGMENT_UNKNOWN: "6",
    Fault.SEGMENT_OUT_OF_ORDER: "7",
}
UNEXPECTED_SEGMENT, ELEMENTS_IN_ERROR = "2", "8"
ELEMENT_CODES = {  # AK403
    Fault.ELEMENT_MISSING: "1",
    Fault.CONDITIONAL_ELEMENT_MISSING: "2",
    Fault.DEPENDENT_ELEMENT_MISSING: "2",
    Fault.TOO_MANY_ELEMENTS: "3",
    Fault.ELEMENT_TOO_SHORT: "4",
    Fault.ELEMENT_TOO_LONG: "5",
    Fault.INVALID_NUMBER: "6",
    Fault.INVALID_CHARACTER: "6",
    Fault.INVALID_CODE: "7",
    Fault.INVALID_DATE: "8",
    Fault.INVALID_TIME: "9",
    Fault.EXCLUSION_VIOLATED: "10",
    Fault.ELEMENT_FORBIDDEN: "10",
    Fault.DEPENDENT_ELEMENT_FORBIDDEN: "10",
}
IMPLEMENTATION_CODES = {  # that only a 999 has, in IK304 and IK403
    Fault.SEGMENT_FORBIDDEN: "I4",
    Fault.DEPENDENT_SEGMENT_MISSING: "I6",
    Fault.TOO_FEW_LOOPS: "I7",
    Fault.TOO_FEW_SEGMENTS: "I8",
    Fault.DEPENDENT_SEGMENT_FORBIDDEN: "I9",
    Fault.DEPENDENT_ELEMENT_MISSING: "I9",
    Fault.ELEMENT_FORBIDDEN: "I10",
    Fault.PATTERN_MISMATCH: "I12",
    Fault.DEPENDENT_ELEMENT_FORBIDDEN: "I13",
}

_TAG = re.compile("[A-Z][A-Z0-9]{1,2}")
GROUP_TYPE = "FA"
FIRST_WITH_COMPONENT_POSITION = "004010"
FIRST_WITH_999 = "005010"
HIPAA_999 = "005010X231A1"


def functional(judged: JudgedGroup, form: str) -> OutboundDocument | None:
    group = judged.group
    addressing = reply_to(group)
    if not (addressing and group.type and group.control) or group.type == GROUP_TYPE:
        return None
    if not re.fullmatch(r"00\d{4}", addressing.release):
        addressing = replace(addressing, release=addressing.interchange_version + "0")
    modern = addressing.release >= FIRST_WITH_999
    form = form if modern else "997"
    guide = HIPAA_999 if form == "999" and group.version.startswith(FIRST_WITH_999 + "X") else ""
    body = [segment("AK1", group.type, group.control, group.version if modern else "")]
    prefix = "IK" if form == "999" else "AK"
    acceptance = [segment(prefix + "5", "A")]
    for document in judged.documents:
        if document.named:
            body.append(segment("AK2", document.type, document.control, document.version if modern else ""))
            body += acceptance if document.accepted else _rejection(document, prefix, addressing)
    body.append(_totals(judged))
    addressing = replace(addressing, release=guide or addressing.release)
    return OutboundDocument(addressing=addressing, type=form, group_type=GROUP_TYPE, version=guide, body=body)


def _totals(judged: JudgedGroup) -> str:
    received, accepted = len(judged.documents), judged.accepted
    status = "A" if accepted == received else "P" if accepted else "R"
    stated = re.fullmatch(r"0*([0-9]{1,6})", judged.group.declared_count)
    reasons = [] if accepted else codes(judged.group.issues, "group", GROUP_CODES)
    return segment("AK9", status, stated[1] if stated else received, received, accepted, *reasons)


def _rejection(document: Judged, prefix: str, to: Addressing) -> Iterator[str]:
    own = IMPLEMENTATION_CODES if prefix == "IK" else {}
    for issues in document.faulty_segments():
        first = issues[0]
        if not _TAG.fullmatch(first.segment or ""):  # a stray line cannot be named in AK301
            continue
        code = own.get(first.code) or SEGMENT_CODES.get(first.code, UNEXPECTED_SEGMENT)
        code = ELEMENTS_IN_ERROR if first.element else code
        yield segment(prefix + "3", first.segment or "", first.position or "", "", code)
        for issue in issues if first.element else ():
            part = issue.component if to.release >= FIRST_WITH_COMPONENT_POSITION else None
            place = COMPONENT.join(map(str, filter(None, (issue.element, part))))
            code = own.get(issue.code) or ELEMENT_CODES.get(issue.code, ELEMENT_CODES[Fault.INVALID_CODE])
            yield segment(prefix + "4", place, "", code, _echo(issue, to.delimiters))
    reasons = codes(document.issues, "document", SET_CODES)
    faults = {issue.code for issue in errors(document.issues) if issue.level == "conformance"}
    if faults - own.keys():
        reasons.append(SEGMENTS_IN_ERROR)
    if faults & own.keys():
        reasons.append(IMPLEMENTATION_SEGMENTS_IN_ERROR)
    yield segment(prefix + "5", "R", *reasons)


def _echo(issue: Issue, delimiters: Delimiters) -> str:
    """The bad value, unless repeating it could make the acknowledgement itself unreadable."""
    value = issue.value or ""
    signs = delimiters.segment + delimiters.element + delimiters.component + delimiters.repetition
    safe = value.isascii() and value.isprintable() and not set(value.encode()) & set(signs)
    return value if safe and issue.code not in (Fault.INVALID_NUMBER, Fault.INVALID_CHARACTER) else ""
