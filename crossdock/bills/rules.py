"""When a new bill looks like an earlier one. The first rule that fits applies."""

from collections.abc import Callable
from typing import NamedTuple

from crossdock.bills import numbers
from crossdock.bills.facts import DAYS_A_MONTH, IN_WORDS, ZERO, Bill, Purpose
from crossdock.bills.tuning import Tuning

EFFECTS = {
    Purpose.NEW: "new",
    Purpose.ADDS: "adds",
    Purpose.CREDITS: "credits",
    **dict.fromkeys((Purpose.REPLACES, Purpose.REMINDS, Purpose.UNCLEAR, Purpose.AMENDS), "replaces"),
    **dict.fromkeys((Purpose.CANCELS, Purpose.WITHDRAWS), "cancels"),
}
NOT_PAYABLE = (Purpose.CREDITS, Purpose.CANCELS)


class Pair(NamedTuple):
    new: Bill
    earlier: Bill
    tuning: Tuning  # of the new one's partner
    same_partner: bool = True


Trait = Callable[[Pair], bool]


def same_number(pair: Pair) -> bool:
    return pair.new.number is not None and pair.new.number == pair.earlier.number


def same_shipment(pair: Pair) -> bool:
    return not pair.new.shipments.isdisjoint(pair.earlier.shipments)


def different_shipments(pair: Pair) -> bool:
    """Both name some, and none is the other's."""
    return bool(pair.new.shipments and pair.earlier.shipments) and not (pair.earlier.untyped or same_shipment(pair))


def same_total(pair: Pair) -> bool:
    return pair.new.total == pair.earlier.total != ZERO and not different_currencies(pair.new, pair.earlier)


def different_currencies(one: Bill, other: Bill) -> bool:
    return bool(one.currency and other.currency) and one.currency != other.currency


def charged_before(pair: Pair) -> bool:
    """Unless every charge can be seen to be new. A code cannot be compared with a description."""
    before, now = pair.earlier.charges, pair.new.charges - pair.tuning.recurring_charges
    if not pair.new.charges or (now and not before):
        return True
    return not before.isdisjoint(now) or (bool(now) and _ways_of_naming(now).isdisjoint(_ways_of_naming(before)))


def reissued_number(pair: Pair) -> bool:
    """One is the other with a suffix, or names it as its original; or both are one number with other letters."""
    new, earlier = pair.new, pair.earlier
    if new.number in earlier.names or earlier.number in new.names:
        return True
    if new.number in earlier.shipments or earlier.number in new.shipments:  # many carriers number a bill by its PRO
        return True
    return bool(new.stem) and new.stem == earlier.stem and numbers.ends_in_letters(str(new.number))


def revised_number(pair: Pair) -> bool:
    """Either is the other with a suffix such as REV, or both are revisions of one bill."""
    new, earlier = pair.new, pair.earlier
    if not (new.revises or earlier.revises) or new.purpose is not Purpose.NEW:
        return False
    return (new.revises or new.number) == (earlier.revises or earlier.number)


def both_name_shipments(pair: Pair) -> bool:
    return bool(pair.new.shipments and pair.earlier.shipments)


def different_pros(pair: Pair) -> bool:
    """`different_shipments`, but not where each is numbered by its PRO, and one is the other with a suffix."""
    new, earlier = pair.new, pair.earlier
    are_pros = new.number in new.shipments and earlier.number in earlier.shipments
    return different_shipments(pair) and not (are_pros and (new.stem == earlier.number or earlier.stem == new.number))


def covers_part(pair: Pair) -> bool:
    """The earlier is for several shipments, and the new one names only some."""
    new, earlier = pair.new, pair.earlier
    return earlier.consolidated and bool(new.shipments) and not earlier.shipments <= new.shipments


def priced_before(pair: Pair) -> bool:
    """A charge with the same code and amount."""
    return any(
        one.rpartition(" ")[0] not in pair.tuning.recurring_charges for one in pair.new.priced & pair.earlier.priced
    )


def same_goods(pair: Pair) -> bool:
    return pair.new.goods is not None and pair.new.goods == pair.earlier.goods


def same_bill_of_lading(pair: Pair) -> bool:
    return not pair.new.ladings.isdisjoint(pair.earlier.ladings)


def number_is_shared(pair: Pair) -> bool:
    """By the shipments of one parcel invoice, or by two carriers."""
    carriers = {pair.new.carrier, pair.earlier.carrier} - {None}
    return same_number(pair) and (pair.same_partner or len(carriers) == 2)


class Rule(NamedTuple):
    name: str
    cause: str
    says: str
    traits: tuple[Trait, ...]
    unless: Trait | None = None
    any_partner: bool = False


SENT_AGAIN, SUSPECTED = "sent_again", "suspected_duplicate"
RULES = (
    Rule("number", SENT_AGAIN, "the same invoice number", (same_number,), unless=different_shipments),
    Rule("shipment_and_total", SUSPECTED, "the same shipment and total", (same_shipment, same_total)),
    Rule(
        "shipment_and_charge",
        SUSPECTED,
        "the same shipment, and a charge that was or may have been billed",
        (same_shipment, charged_before),
    ),
    Rule(
        "suffix",
        SUSPECTED,
        "the same total, and a number that re-issues the other",
        (same_total, reissued_number),
        unless=different_pros,
    ),
    Rule(
        "revision", SUSPECTED, "the same number, but marked as revised", (revised_number,), unless=both_name_shipments
    ),
    Rule(
        "goods",
        SUSPECTED,
        "the same order, items, quantities and total",
        (same_total, same_goods),
        unless=different_shipments,
    ),
    Rule(
        "bill_of_lading",
        SUSPECTED,
        "the same bill of lading and total",
        (same_total, same_bill_of_lading),
        unless=number_is_shared,
        any_partner=True,
    ),
)
# For a spec whose own `business_key` takes two bills for one, where no rule does.
BUSINESS_KEY = Rule("business_key", SENT_AGAIN, "the same business key", ())
# What else can stop a bill from being paid twice. No partner can turn these off.
SAME_CONTENT, REMINDER, LATE_ORIGINAL, RESTATED = "same_content", "reminder", "late_original", "restated"
SAYS = {
    **{rule.name: rule.says for rule in (*RULES, BUSINESS_KEY)},
    SAME_CONTENT: "the same content",
    REMINDER: "a reminder of the other",
    LATE_ORIGINAL: "the original of the other, which came first",
    RESTATED: "an adjustment that bills again what the other has billed",
}


def first_that_fits(pair: Pair) -> Rule | None:
    if not could_repeat(pair):
        return None
    for rule in RULES:
        applies = (pair.same_partner or rule.any_partner) and rule.name not in pair.tuning.ignored_rules
        if applies and all(trait(pair) for trait in rule.traits) and not (rule.unless and rule.unless(pair)):
            return rule
    return None


def could_repeat(pair: Pair) -> bool:
    """A new bill could repeat whatever asks for payment. A credit or adjustment repeats only its own kind."""
    new, earlier = pair.new.purpose, pair.earlier.purpose
    is_alike = earlier not in NOT_PAYABLE if new is Purpose.NEW else new is earlier
    return is_alike and are_close(pair)


def are_close(pair: Pair) -> bool:
    new, earlier = pair.new.day, pair.earlier.day
    return new is None or earlier is None or abs(new - earlier) <= pair.tuning.months * DAYS_A_MONTH


def are_different_bills(pair: Pair) -> bool:
    """Whether two bills with one business key are plainly not one."""
    return not could_repeat(pair) or share_only_a_number(pair)


def share_only_a_number(pair: Pair) -> bool:
    """As on a parcel invoice that gives tracking numbers, and no shipment id for the business key to hold."""
    return pair.earlier.keyed_by_number and different_shipments(pair)


def _ways_of_naming(charges: frozenset[str]) -> set[bool]:
    return {charge.startswith(IN_WORDS) for charge in charges}
