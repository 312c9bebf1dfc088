"""Why an adjustment, or the original of one, needs a person even where its route lets adjustments through."""

from collections.abc import Sequence
from decimal import Decimal

from crossdock.bills import rules
from crossdock.bills.facts import Purpose
from crossdock.bills.rules import Pair
from crossdock.bills.tuning import Tuning
from crossdock.lifecycle import chains
from crossdock.lifecycle.chains import RESTATING, WHOLE
from crossdock.lifecycle.copies import Copy
from crossdock.lifecycle.states import LOOK_ALIKES, Concern, Takes

DOES: dict[Purpose | None, str] = {
    Purpose.REPLACES: "replaces",
    Purpose.AMENDS: "replaces",
    Purpose.UNCLEAR: "adjusts",
    Purpose.ADDS: "adds to",
    Purpose.CREDITS: "credits",
    Purpose.CANCELS: "cancels",
    Purpose.WITHDRAWS: "cancels",
    Purpose.REMINDS: "is a reminder of",
}


def about_original(bill: Copy, chain: Sequence[Copy]) -> Concern | None:
    """`chain` is the rest of it, here and below."""
    for other in sorted(chain, key=lambda other: not other.is_released):
        purpose = other.state.purpose
        if other.is_released and purpose in (*RESTATING, Purpose.REMINDS):
            return Concern(
                f"{other.id} {DOES[purpose]} it, and has been released", Takes.FORCE, rules.LATE_ORIGINAL, other.id
            )
        if purpose in RESTATING and other.serial < bill.serial:
            return Concern(
                f"{other.id} {DOES[purpose]} it, and came first", Takes.NOTHING, rules.LATE_ORIGINAL, other.id
            )
    return None


def about_adjustment(bill: Copy, chain: Sequence[Copy], outside: Concern | None, tuning: Tuning) -> Concern | None:
    """`outside` is what speaks against it from beyond its chain."""
    purpose = bill.state.purpose
    wholes = sorted((other for other in chain if other.state.purpose in WHOLE), key=chains.place)
    released = [other for other in wholes if other.is_released]
    for other in chain:
        if other.is_released and rules.different_currencies(bill.facts, other.facts):
            return Concern(f"{other.id} has been released in another currency, so reject that one first", Takes.NEVER)
    if later := chains.overtaking(bill, chain):
        takes = Takes.NOTHING if purpose is Purpose.CREDITS else Takes.FORCE
        return Concern(f"the later {later.id} has been released in its place", takes)
    if purpose is Purpose.REMINDS and released:
        return Concern("the bill itself has been released", Takes.FORCE, rules.REMINDER, released[-1].id)
    if outside:
        return outside
    is_of_look_alike = bool(wholes) and not released and wholes[-1].state.cause in LOOK_ALIKES
    if purpose is Purpose.CREDITS:
        return Concern("its original is held as a look-alike") if is_of_look_alike else _about_credit(bill, chain)
    if purpose in chains.RESTATING_A_PART:
        return _about_part(bill, chain)
    if not wholes:
        return Concern("its original is not known", Takes.ITS_ID if purpose is Purpose.REMINDS else Takes.NOTHING)
    if not released:
        return Concern("its original is held", Takes.FORCE if is_of_look_alike and purpose in WHOLE else Takes.NOTHING)
    if purpose is Purpose.UNCLEAR:
        return Concern("its total may be the new amount or the difference, and is taken for the new amount")
    if purpose is Purpose.ADDS and bills_again(bill, released[-1], tuning):
        return billed_already(released[-1])
    return None


def in_doubt(bill: Copy, doubt: str, likeliest: Copy | None) -> Concern:
    """It is not linked, so a replacement would be paid in full."""
    takes = Takes.FORCE if bill.facts.purpose in WHOLE else Takes.NOTHING
    return Concern(doubt, takes, rival=likeliest.id if likeliest else None)


def billed_already(other: Copy) -> Concern:
    return Concern(f"it seems to bill again what {other.id} has billed", Takes.FORCE, rules.RESTATED, other.id)


def bills_again(addition: Copy, whole: Copy, tuning: Tuning) -> bool:
    """A balance is seldom half of the bill. Nor does it repeat one of its charges to the cent."""
    pair, total, before = (
        Pair(addition.facts, whole.facts, tuning),
        Decimal(addition.facts.total),
        Decimal(whole.facts.total),
    )
    is_much = 2 * total >= before and rules.charged_before(pair)
    return total == before or is_much or (rules.priced_before(pair) and not whole.facts.consolidated)


def _about_credit(bill: Copy, chain: Sequence[Copy]) -> Concern | None:
    released = [other for other in chain if other.is_released]
    restating = next((other for other in released if other.state.purpose in RESTATING), None)
    if restating and chains.owed([bill, *released]) < 0:
        return Concern(f"it credits more than is owed, since {restating.id} {DOES[restating.state.purpose]} the bill")
    return None


def _about_part(bill: Copy, chain: Sequence[Copy]) -> Concern | None:
    part = next(other for other in chain if other.id == bill.state.adjusts)
    if bill.state.purpose is Purpose.AMENDS and _is_negative(part) != _is_negative(bill):
        return Concern("one is a credit and the other is not", Takes.FORCE)
    return None if part.is_released else Concern("its original is held")


def _is_negative(bill: Copy) -> bool:
    return bill.facts.total.startswith("-")
