"""EDIFACT's syntax and service report."""

from collections.abc import Iterator

from crossdock.acknowledgements.judged import Judged, JudgedGroup
from crossdock.issues import Fault, Issue, errors
from crossdock.syntax.envelope import COMPONENT, element
from crossdock.syntax.outgoing import Parcel, reply_to
from crossdock.syntax.writer import segment

REJECTED, ACKNOWLEDGED = "4", "7"
UNSPECIFIED = "18"
CODES = {
    Fault.INVALID_CODE: "12",
    Fault.INVALID_DATE: "12",
    Fault.INVALID_TIME: "12",
    Fault.HEADER_MISSING: "13",
    Fault.TRAILER_MISSING: "13",
    Fault.CONTROL_MISSING: "13",
    Fault.TYPE_MISSING: "13",
    Fault.SEGMENT_MISSING: "13",
    Fault.ELEMENT_MISSING: "13",
    Fault.SEGMENT_UNKNOWN: "15",
    Fault.SEGMENT_OUT_OF_ORDER: "15",
    Fault.CONTROL_MISMATCH: "28",
    Fault.COUNT_MISMATCH: "29",
    Fault.SEGMENT_REPEATED: "35",
    Fault.INVALID_NUMBER: "37",
    Fault.ELEMENT_TOO_LONG: "39",
}


def contrl(unit: list[JudgedGroup]) -> Parcel | None:
    interchange = unit[0].group.interchange
    addressing = reply_to(unit[0].group)
    if not (addressing and addressing.sender.id and addressing.receiver.id):
        return None
    loose = [issue for judged in unit if not judged.group.header for issue in judged.group.issues]
    faults = errors(interchange.issues + loose)
    body = [segment("UCI", interchange.control, *interchange.header[2:4], *_action(faults))]
    for judged in () if faults else unit:
        group, faults = judged.group, errors(judged.group.issues)
        if group.header:
            parties = (element(group.header, 2), element(group.header, 3))
            body.append(segment("UCF", group.control, *parties, *_action(faults)))
        for document in () if faults else judged.documents:
            body += _message(document)
    version = "4:1:UN" if addressing.interchange_version >= "4" else "D:3:UN"
    return Parcel(addressing=addressing, type="CONTRL", version=version, body=body)


def _action(faults: list[Issue]) -> tuple[str, ...]:
    """A reporting segment has room for one error, and the service segment that it is in."""
    if not faults:
        return (ACKNOWLEDGED,)
    return REJECTED, CODES.get(faults[0].code, UNSPECIFIED), faults[0].segment or ""


def _message(document: Judged) -> Iterator[str]:
    identifier = COMPONENT.join([document.type, *filter(None, [document.version.replace(":", COMPONENT)])])
    faults = [issue for issue in errors(document.issues) if issue.level == "document"]
    action = _action(faults) if faults or document.accepted else (REJECTED,)
    yield segment("UCM", document.control, identifier, *action)
    for issues in () if document.accepted else document.faulty_segments():
        first, position = issues[0], issues[0].position or 1
        if not first.element:
            # A missing segment is reported at the last one before it.
            yield segment("UCS", position - (first.code is Fault.SEGMENT_MISSING), CODES[first.code])
            continue
        yield segment("UCS", position)
        for issue in issues[:99]:
            place = [(issue.element or 0) + 1, *filter(None, [issue.component])]  # the tag counts as 1
            yield segment("UCD", CODES[issue.code], COMPONENT.join(map(str, place)))
