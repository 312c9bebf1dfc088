"""The 997, 999, TA1 and CONTRL: what was decided, said in the partner's standard."""

from crossdock.acknowledgements.contrl import contrl
from crossdock.acknowledgements.functional import functional
from crossdock.acknowledgements.judged import Judged, JudgedGroup
from crossdock.acknowledgements.ta1 import ta1
from crossdock.syntax.envelope import Group
from crossdock.syntax.outgoing import Parcel

__all__ = ["Judged", "JudgedGroup", "acknowledge", "ta1", "unit_of"]


def unit_of(group: Group) -> tuple[int, int]:
    """Groups that are answered together have the same unit. A CONTRL speaks for its whole interchange."""
    return group.interchange.position, group.position if group.interchange.standard == "x12" else 1


def acknowledge(unit: list[JudgedGroup], x12_form: str = "997") -> Parcel | None:
    """The answer to one unit, or None where the headers that it must name are missing."""
    match unit[0].group.interchange.standard:
        case "x12":
            return functional(unit[0], x12_form)
        case "edifact":
            return contrl(unit)
    return None
