"""The 997, 999, TA1 and CONTRL: what was decided, said in the partner's standard."""

from datetime import UTC, datetime

from crossdock.acknowledgements.contrl import contrl
from crossdock.acknowledgements.functional import functional
from crossdock.acknowledgements.judged import Judged, JudgedGroup
from crossdock.acknowledgements.ta1 import ta1
from crossdock.syntax.envelope import Group
from crossdock.syntax.outgoing import OutboundDocument, seal
from crossdock.syntax.writer import UnwritableError

__all__ = ["Judged", "JudgedGroup", "acknowledge", "ta1", "unit_of"]


def unit_of(group: Group) -> tuple[int, int]:
    """Groups that are answered together have the same unit. A CONTRL speaks for its whole interchange."""
    return group.interchange.position, group.position if group.interchange.standard == "x12" else 1


def acknowledge(unit: list[JudgedGroup], x12_form: str = "997") -> OutboundDocument | None:
    """The answer to one unit, or None where the headers that it must name are missing or cannot be repeated."""
    match unit[0].group.interchange.standard:
        case "x12":
            return _if_writable(functional(unit[0], x12_form))
        case "edifact":
            return _if_writable(contrl(unit))
    return None


def _if_writable(unsealed: OutboundDocument | None) -> OutboundDocument | None:
    """An answer repeats the partner's references, which its own character set may not be able to carry."""
    try:
        return unsealed if unsealed and seal(unsealed, 1, 1, datetime.fromtimestamp(0, UTC)) else None
    except UnwritableError:
        return None
