"""EDIFACT's syntax and service report."""

from collections.abc import Iterator

from crossdock.acknowledgements.judged import Judged, JudgedGroup
from crossdock.syntax.envelope import COMPONENT, element
from crossdock.syntax.issues import ABSENT, Fault, Issue, errors
from crossdock.syntax.outgoing import OutboundDocument, reply_to
from crossdock.syntax.writer import segment

REJECTED, ACKNOWLEDGED = "4", "7"
UNSPECIFIED, GROUPS_AND_MESSAGES_MIXED = "18", "30"
SERVICE_TAGS = ("UNA", "UNB", "UNG", "UNH", "UNS", "UNT", "UNE", "UNZ")
CODES = {
    Fault.INVALID_CODE: "12",
    Fault.INVALID_DATE: "12",
    Fault.INVALID_TIME: "12",
    Fault.PATTERN_MISMATCH: "12",
    Fault.WRONG_CHECK_DIGIT: "12",
    Fault.VALUE_REPEATED: "12",
    Fault.VALUE_MISMATCH: "12",
    Fault.HEADER_MISSING: "13",
    Fault.TRAILER_MISSING: "13",
    Fault.CONTROL_MISSING: "13",
    Fault.TYPE_MISSING: "13",
    Fault.SEGMENT_MISSING: "13",
    Fault.ELEMENT_MISSING: "13",
    Fault.DEPENDENT_SEGMENT_MISSING: "13",
    Fault.TOO_FEW_SEGMENTS: "13",
    Fault.TOO_FEW_LOOPS: "13",
    Fault.DEPENDENT_ELEMENT_MISSING: "13",
    Fault.CONDITIONAL_ELEMENT_MISSING: "13",
    Fault.LEVEL_MISPLACED: "14",
    Fault.SEGMENT_FORBIDDEN: "15",
    Fault.DEPENDENT_SEGMENT_FORBIDDEN: "15",
    Fault.ELEMENT_FORBIDDEN: "15",
    Fault.DEPENDENT_ELEMENT_FORBIDDEN: "15",
    Fault.EXCLUSION_VIOLATED: "15",
    Fault.SEGMENT_UNKNOWN: "15",
    Fault.SEGMENT_OUT_OF_ORDER: "15",
    Fault.TOO_MANY_ELEMENTS: "16",
    Fault.CONTROL_MISMATCH: "28",
    Fault.COUNT_MISMATCH: "29",
    Fault.SEGMENT_REPEATED: "35",
    Fault.LOOP_REPEATED: "36",
    Fault.INVALID_NUMBER: "37",
    Fault.INVALID_CHARACTER: "37",
    Fault.ELEMENT_TOO_LONG: "39",
    Fault.ELEMENT_TOO_SHORT: "40",
}
CODES_OF_SYNTAX_4 = CODES | {Fault.CONDITIONAL_ELEMENT_MISSING: "48", Fault.EXCLUSION_VIOLATED: "48"}


def contrl(unit: list[JudgedGroup]) -> OutboundDocument | None:
    """Whatever a CONTRL does not reject, it accepts. So if it cannot name all that we rejected, there is none."""
    interchange = unit[0].group.interchange
    addressing = reply_to(unit[0].group)
    if not (addressing and addressing.sender.id and addressing.receiver.id):
        return None
    # Only a group with a reference has a level of its own to be rejected at.
    unnamed = [issue for judged in unit if not judged.group.control for issue in judged.group.issues]
    faults = [] if any(judged.accepted for judged in unit) else errors(interchange.issues + unnamed)
    if not (faults or all(map(_can_be_named, unit))):
        return None
    body = [segment("UCI", interchange.control, *interchange.header[2:4], *_action(faults))]
    if not faults:
        body += (line for judged in unit for line in _group(judged))
    version = "4:1:UN" if addressing.interchange_version >= "4" else "D:3:UN"
    return OutboundDocument(addressing=addressing, type="CONTRL", version=version, body=body)


def _can_be_named(judged: JudgedGroup) -> bool:
    if judged.group.header:
        return bool(judged.group.control)
    return all(document.named for document in judged.documents)


def _group(judged: JudgedGroup) -> Iterator[str]:
    group = judged.group
    faults = errors(group.issues)
    if group.header:
        whole = [] if judged.accepted else faults
        yield segment("UCF", group.control, element(group.header, 2), element(group.header, 3), *_action(whole))
        if whole:
            return
    for document in judged.documents:
        yield from _message(document, faults, CODES_OF_SYNTAX_4 if group.interchange.version >= "4" else CODES)


def _message(document: Judged, around: list[Issue], codes: dict[Fault, str]) -> Iterator[str]:
    identifier = COMPONENT.join([document.type, *document.version.split(":")]).rstrip(COMPONENT)
    if document.accepted:
        yield segment("UCM", document.control, identifier, ACKNOWLEDGED)
        return
    faults = [issue for issue in errors(document.issues) if issue.level == "document"] or around
    details = [line for issues in document.faulty_segments() for line in _segment(issues, codes)]
    action = _action(faults) if faults else (REJECTED, "" if details else UNSPECIFIED)
    yield segment("UCM", document.control, identifier, *action)
    yield from details


def _segment(issues: list[Issue], codes: dict[Fault, str]) -> Iterator[str]:
    first, position = issues[0], issues[0].position or 1
    if first.element:
        yield segment("UCS", position)
        yield from (segment("UCD", codes.get(issue.code, UNSPECIFIED), _place(issue)) for issue in issues)
    else:
        # A missing segment is reported at the last one before it.
        yield segment("UCS", position - (first.code in ABSENT), _code(first))


def _action(faults: list[Issue]) -> tuple[str, ...]:
    """A reporting segment has room for one error, and for its place in a service segment."""
    if not faults:
        return (ACKNOWLEDGED,)
    first = faults[0]
    if (first.level, first.code, first.segment) == ("interchange", Fault.HEADER_MISSING, "UNG"):
        return REJECTED, GROUPS_AND_MESSAGES_MIXED
    if first.segment not in SERVICE_TAGS:
        return REJECTED, _code(first)
    return REJECTED, _code(first), first.segment, _place(first)


def _code(issue: Issue) -> str:
    return CODES.get(issue.code, UNSPECIFIED)


def _place(issue: Issue) -> str:
    """Unlike X12, EDIFACT counts the tag as position 1."""
    place = [issue.element + 1, issue.component] if issue.element else []
    return COMPONENT.join(map(str, filter(None, place)))
