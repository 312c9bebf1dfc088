"""Which bill an adjustment means, whichever of the two comes first."""

from collections.abc import Sequence
from typing import NamedTuple

from crossdock.bills import rules
from crossdock.bills.facts import Bill, Purpose
from crossdock.bills.rules import Pair
from crossdock.bills.tuning import Tuning
from crossdock.lifecycle.chains import PARTS, WHOLE, place
from crossdock.lifecycle.copies import Copy
from crossdock.lifecycle.states import NOTHING_OWED


class Fit(NamedTuple):
    """Of two, the greater fits better."""

    is_close: bool
    is_named: bool  # the adjustment gives its number as the original's
    is_not_apart: bool  # they do not name different shipments
    shares_number: bool
    shares_shipment: bool
    is_whole: bool
    is_alike: bool  # in its total, or in what it charges for
    is_released: bool


class Original(NamedTuple):
    bill: Copy | None
    doubt: str | None = None  # then `bill` is only the likeliest, and a person must make the link


def original_of(adjustment: Copy, candidates: Sequence[Copy], tuning: Tuning) -> Original:
    """`candidates` are of its own partner."""
    facts = adjustment.facts
    fits = [(fit, other) for other in candidates if (fit := _fit(Pair(facts, other.facts, tuning), other))]
    if not fits:
        return Original(None)
    best = max(fit for fit, _ in fits)
    tied = sorted((other for fit, other in fits if fit == best), key=place)
    chosen = next((other for other in reversed(tied) if place(other) < place(adjustment)), tied[0])
    if rival := next((other for other in tied if other.chain != chosen.chain), None):
        doubt = f"it could mean {chosen.id} or {rival.id}"
        is_guess = any(rules.different_shipments(Pair(chosen.facts, other.facts, tuning)) for other in tied)
        return Original(None if is_guess else chosen, doubt)
    return Original(chosen, _doubt(facts, best, chosen))


def is_original_of(bill: Copy, adjustment: Copy, tuning: Tuning) -> bool:
    """Whether a new bill is beyond doubt the one that an earlier adjustment lacks."""
    pair = Pair(adjustment.facts, bill.facts, tuning)
    fit = _fit(pair, bill)
    if not fit or _doubt(adjustment.facts, fit, bill) or rules.different_currencies(bill.facts, adjustment.facts):
        return False
    purpose = adjustment.state.purpose
    if fit.is_named or fit.shares_number or purpose in PARTS:
        return True
    # By its shipment alone, a later bill could be for other charges, or be the new one that follows a cancellation.
    since = (adjustment.facts.day or 0) - (bill.facts.day or 0)
    if purpose in WHOLE:
        return since >= 0 or fit.is_alike
    return since > 0 or (since == 0 and _same_amount(adjustment.facts, bill.facts))


def targets_part(part: Copy, adjustment: Bill, chain: Sequence[Copy], tuning: Tuning) -> bool:
    """Whether a correction or cancellation is of a credit or an addition, and not of the bill that this belongs to."""
    number = part.facts.number
    if part.state.purpose not in PARTS or number not in (adjustment.originals or (adjustment.number,)):
        return False
    wholes = [other.facts for other in chain if other.state.purpose in WHOLE]
    is_its_own = any(whole.purpose is Purpose.NEW for whole in wholes) and all(
        whole.number != number for whole in wholes
    )
    if adjustment.purpose is Purpose.CANCELS:
        return _same_amount(adjustment, part.facts) or (is_its_own and adjustment.total == NOTHING_OWED)
    bills_the_whole = any(rules.charged_before(Pair(adjustment, whole, tuning)) for whole in wholes)
    return is_its_own and (part.facts.purpose is Purpose.CREDITS or not bills_the_whole)


def _fit(pair: Pair, other: Copy) -> Fit | None:
    new, earlier = pair.new, pair.earlier
    is_apart, is_close = rules.different_shipments(pair), rules.are_close(pair)
    is_named = earlier.number in new.originals
    if earlier.purpose is Purpose.NEW:
        shares_number = earlier.number is not None and earlier.number in (new.number, new.stem)
    else:
        # Two stems alone say nothing: 2026-1 and 2026-2 may be the first of a series.
        shares_number = _gives_a_name_of(new, earlier) or _gives_a_name_of(earlier, new)
    if new.purpose in PARTS and not is_named and (is_apart or not is_close):
        return None  # it has a series of numbers of its own, or its number is a parcel invoice's
    shares_shipment = is_close and rules.same_shipment(pair)
    same_total = _same_amount(new, earlier)
    shares_cargo = (
        same_total and is_close and not is_apart and (rules.same_goods(pair) or rules.same_bill_of_lading(pair))
    )
    if not (is_named or shares_number or shares_shipment or shares_cargo):
        return None
    is_alike = same_total or rules.charged_before(pair)
    is_whole = other.state.purpose in WHOLE
    return Fit(is_close, is_named, not is_apart, shares_number, shares_shipment, is_whole, is_alike, other.is_released)


def _gives_a_name_of(one: Bill, other: Bill) -> bool:
    return not other.names.isdisjoint((one.number, *one.originals))


def _same_amount(one: Bill, other: Bill) -> bool:
    return one.total.lstrip("-") == other.total.lstrip("-")


def _doubt(adjustment: Bill, fit: Fit, original: Copy) -> str | None:
    if not fit.is_close:
        return f"{original.id} has its number, but is dated too far from it"
    if not fit.is_not_apart:
        return f"{original.id} has its number, but is for another shipment"
    if not (fit.is_named or fit.shares_number or fit.shares_shipment):
        return f"{original.id} has its total and cargo, but neither its number nor its shipment"
    if adjustment.purpose not in PARTS and not _same_amount(adjustment, original.facts):
        if rules.covers_part(Pair(adjustment, original.facts, Tuning())):
            return f"it names only some of the shipments of {original.id}"
        if not (fit.is_named or fit.shares_number or fit.is_alike) and original.state.purpose in WHOLE:
            return f"{original.id} is for its shipment, but for other charges"
    if adjustment.originals and not fit.is_named and (adjustment.purpose in PARTS or not fit.shares_number):
        is_sibling = not set(adjustment.originals).isdisjoint(original.facts.originals)
        return None if is_sibling else f"it may mean {original.id}, but gives another number as its original's"
    return None
