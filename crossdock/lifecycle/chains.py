"""A bill with its adjustments, and what is owed on them together.

A released bill's `net_change` is never altered, since a destination has it. Each release changes the chain's sum by
whatever brings it to what is owed then. So the sum is right in any order of arrival and release.
"""

from collections.abc import Iterable
from decimal import MAX_PREC, Context, Decimal
from functools import reduce
from operator import attrgetter

from crossdock.bills.facts import Purpose
from crossdock.lifecycle.copies import Copy
from crossdock.lifecycle.states import NOTHING_OWED

WHOLE = (Purpose.NEW, Purpose.REPLACES, Purpose.UNCLEAR, Purpose.REMINDS)  # each asks for the whole amount
PARTS = (Purpose.ADDS, Purpose.CREDITS, Purpose.AMENDS)
RESTATING = (Purpose.REPLACES, Purpose.UNCLEAR, Purpose.CANCELS)  # all that is dated before it
RESTATING_A_PART = (Purpose.AMENDS, Purpose.WITHDRAWS)

EXACT = Context(prec=MAX_PREC)
_FIRST: dict[Purpose | None, int] = {Purpose.NEW: 0, Purpose.REMINDS: 1}


def place(bill: Copy) -> tuple[int, int, int]:
    """The original, then by date, then by arrival."""
    return _FIRST.get(bill.state.purpose, 2), bill.facts.day or 0, bill.serial


def in_order(bills: Iterable[Copy]) -> list[Copy]:
    """As the carrier meant them. One that keeps its original's date follows all that arrived before it."""
    arrived = sorted(bills, key=attrgetter("serial"))
    kept = next((bill.facts.day or 0 for bill in arrived if bill.state.purpose is Purpose.NEW), 0)
    latest, places = 0, {}
    for bill in arrived:
        rank, day, serial = place(bill)
        latest = max(latest, day)
        places[bill.id] = rank, latest if day <= kept else day, serial
    return sorted(arrived, key=lambda bill: places[bill.id])


def owed(bills: Iterable[Copy]) -> Decimal:
    return _sum(Decimal(bill.facts.total) for bill in counting(bills))


def counting(bills: Iterable[Copy]) -> list[Copy]:
    """Those whose totals make up what is owed: no other has replaced or cancelled them."""
    parts: dict[str, Copy] = {}
    part_of: dict[str | None, str] = {}
    whole = None
    for bill in in_order(bills):
        purpose, name = bill.state.purpose, bill.id
        if whole and (purpose is Purpose.REMINDS or takes_in(whole, bill)):
            continue
        whole = bill if purpose in WHOLE else whole
        if purpose in RESTATING:
            parts.clear()
        elif purpose in RESTATING_A_PART:
            name = part_of[bill.id] = part_of.get(bill.state.adjusts) or bill.state.adjusts or name
        parts[name] = bill
    return [bill for bill in parts.values() if bill.state.purpose not in (Purpose.CANCELS, Purpose.WITHDRAWS)]


def takes_in(replacement: Copy, addition: Copy) -> bool:
    """Whether it came after an addition and bills all of it, whatever their dates."""
    are_such = addition.state.purpose is Purpose.ADDS and replacement.state.purpose in RESTATING
    priced = addition.facts.priced
    return are_such and replacement.serial > addition.serial and bool(priced) and priced <= replacement.facts.priced


def net_change(bill: Copy, chain: Iterable[Copy]) -> str:
    """What the release of this bill changes."""
    released = [other for other in chain if other.is_released and other.id != bill.id]
    return f"{EXACT.subtract(owed([bill, *released]), _sent(released)):f}"


def dependent_on(bill: Copy, chain: Iterable[Copy]) -> Copy | None:
    """A released adjustment whose `net_change` would be wrong without this released bill."""
    others = [other for other in chain if other.is_released and other.id != bill.id]
    if _adds_up([bill, *others]) and not _adds_up(others):
        return max(others, key=place)
    return None


def replaced_by(bill: Copy, chain: Iterable[Copy]) -> list[Copy]:
    """The bills that must not be paid beside it."""
    if bill.state.purpose in RESTATING_A_PART:
        return [other for other in chain if other.id == bill.state.adjusts]
    if bill.state.purpose not in RESTATING:
        return []
    return [other for other in _split(bill, chain)[0] if other.state.purpose in WHOLE]


def overtaking(bill: Copy, chain: Iterable[Copy]) -> Copy | None:
    """A released bill that has restated this one already."""
    later = _split(bill, (other for other in chain if other.is_released))[1]
    same_part = (bill.id, bill.state.adjusts) if bill.state.purpose in RESTATING_A_PART else (bill.id,)
    return next(
        (
            other
            for other in later
            if other.state.purpose in RESTATING
            or (other.state.purpose in RESTATING_A_PART and other.state.adjusts in same_part)
        ),
        None,
    )


def _split(bill: Copy, chain: Iterable[Copy]) -> tuple[list[Copy], list[Copy]]:
    """Those that come before it, and those that come after."""
    ordered = in_order([bill, *(other for other in chain if other.id != bill.id)])
    position = next(position for position, other in enumerate(ordered) if other is bill)
    return ordered[:position], ordered[position + 1 :]


def _adds_up(released: list[Copy]) -> bool:
    return owed(released) == _sent(released)


def _sent(released: Iterable[Copy]) -> Decimal:
    return _sum(Decimal(bill.state.net_change or 0) for bill in released)


def _sum(amounts: Iterable[Decimal]) -> Decimal:
    return reduce(EXACT.add, amounts, Decimal(NOTHING_OWED))
