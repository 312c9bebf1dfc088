"""X12's interchange acknowledgement, which judges the ISA and IEA alone."""

from crossdock.syntax.envelope import Group, Interchange, element
from crossdock.syntax.issues import Fault, errors
from crossdock.syntax.outgoing import OutboundDocument, reply_to
from crossdock.syntax.writer import segment

NOTES = {Fault.CONTROL_MISMATCH: "001", Fault.COUNT_MISMATCH: "021", Fault.TRAILER_MISSING: "023"}
CONTROL_STRUCTURE = "022"


def ta1(interchange: Interchange) -> OutboundDocument | None:
    """None if the ISA asks for none, or lacks what a TA1 must repeat."""
    addressing = reply_to(Group(interchange=interchange))
    if interchange.standard != "x12" or not interchange.acknowledgement_requested or not addressing:
        return None
    named = (interchange.control.zfill(9), element(interchange.header, 9), element(interchange.header, 10))
    if not all(value.isascii() and value.isdigit() for value in named):
        return None
    faults = errors(interchange.issues)
    verdict = ("R", NOTES.get(faults[0].code, CONTROL_STRUCTURE)) if faults else ("A", "000")
    return OutboundDocument(addressing=addressing, type="TA1", body=[segment("TA1", *named, *verdict)])
