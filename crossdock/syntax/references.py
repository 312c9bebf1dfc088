"""The reference numbers that a document's segments hold, whether or not a spec maps them."""

import re

from crossdock.syntax.envelope import COMPONENT, ELEMENT, SEGMENT

# By segment: the elements that hold a reference.
_X12 = {
    "REF": (2,),
    "N9": (2,),
    "L11": (1,),
    "SPO": (1, 2),
    "OID": (1, 2),
    "PRF": (1,),
    "MAN": (2, 3, 5, 6),
    "CD3": (4, 6),
    "N7": (2,),
}
_X12_SEGMENT = re.compile(f"{SEGMENT}({'|'.join(_X12)}){ELEMENT}([^{SEGMENT}]*)")
_EDIFACT_VALUE = re.compile(
    f"{SEGMENT}RFF{ELEMENT}[^{SEGMENT}{ELEMENT}{COMPONENT}]*{COMPONENT}([^{SEGMENT}{ELEMENT}{COMPONENT}]+)"
)


def references_in(standard: str, text: str) -> list[str]:
    """`text` is as `Document.text` has it. Only X12 and EDIFACT say which of their values are references."""
    if standard == "edifact":
        return _EDIFACT_VALUE.findall(text)
    found: list[str] = []
    for tag, rest in _X12_SEGMENT.findall(text) if standard == "x12" else ():
        elements = rest.split(ELEMENT)
        found += [elements[at - 1] for at in _X12[tag] if at <= len(elements) and elements[at - 1]]
    return found
