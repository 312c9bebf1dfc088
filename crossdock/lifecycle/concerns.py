"""Why an adjustment, or the original of one, needs a person even where its route lets adjustments through."""

from collections.abc import Sequence
from decimal import Decimal

from crossdock.bills import rules
from crossdock.bills.facts import Purpose
from crossdock.bills.rules import Pair
from crossdock.bills.tuning import Tuning
from crossdock.lifecycle import chains
from crossdock.lifecycle.chains import PARTS, RESTATING, WHOLE
from crossdock.lifecycle.copies import Copy
from crossdock.lifecycle.states import LOOK_ALIKES, Concern, Match, Takes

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


def about_adjustment(
    bill: Copy, chain: Sequence[Copy], doubt: str | None, paid_as: Match | None, tuning: Tuning
) -> Concern | None:
    """`paid_as` is a released bill outside its chain, of which it would be a look-alike if it were a new bill."""
    purpose = bill.state.purpose
    wholes = sorted((other for other in chain if other.state.purpose in WHOLE), key=chains.place)
    released = [other for other in wholes if other.is_released]
    pays_whole = Takes.FORCE if purpose in WHOLE else Takes.NOTHING
    for other in chain:
        if other.is_released and rules.different_currencies(bill.facts, other.facts):
            return Concern(f"{other.id} has been released in another currency, so reject that one first", Takes.NEVER)
    if later := chains.overtaking(bill, chain):
        return Concern(f"the later {later.id} has been released in its place", _unless_credit(bill, Takes.FORCE))
    if purpose is Purpose.REMINDS and released:
        return Concern("the bill itself has been released", Takes.FORCE, rules.REMINDER, released[-1].id)
    if paid_as:
        return Concern(
            f"{paid_as.rival} has {paid_as.rule.says}, and is released", Takes.FORCE, paid_as.rule.name, paid_as.rival
        )
    if doubt:
        return Concern(doubt, pays_whole)
    if purpose is Purpose.CREDITS:
        return None
    if purpose in chains.RESTATING_A_PART:
        return _about_part(bill, chain)
    if not wholes:
        return Concern("its original is not known")
    if not released:
        return Concern("its original is held", pays_whole if wholes[-1].state.cause in LOOK_ALIKES else Takes.NOTHING)
    if purpose is Purpose.UNCLEAR:
        return Concern("its total may be the new amount or the difference, and is taken for the new amount")
    if purpose in PARTS and _looks_restated(bill, released[-1], tuning):
        return Concern(
            "it seems to bill the whole amount again, and not a balance", Takes.FORCE, rules.RESTATED, released[-1].id
        )
    return None


def _about_part(bill: Copy, chain: Sequence[Copy]) -> Concern | None:
    part = next(other for other in chain if other.id == bill.state.adjusts)
    if bill.state.purpose is Purpose.AMENDS and _is_negative(part) != _is_negative(bill):
        return Concern("one is a credit and the other is not", Takes.FORCE)
    return None if part.is_released else Concern("its original is held")


def _looks_restated(addition: Copy, whole: Copy, tuning: Tuning) -> bool:
    total, before = Decimal(addition.facts.total), Decimal(whole.facts.total)
    return total == before or (total > before and rules.charged_before(Pair(addition.facts, whole.facts, tuning)))


def _unless_credit(bill: Copy, takes: Takes) -> Takes:
    return Takes.NOTHING if bill.state.purpose is Purpose.CREDITS else takes


def _is_negative(bill: Copy) -> bool:
    return bill.facts.total.startswith("-")
