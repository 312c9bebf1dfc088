"""Which loads or orders a bill is for, and how a consolidated one is divided among them."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import NamedTuple

from msgspec.structs import replace

from crossdock.matching.agreements import Agreement, Agreements
from crossdock.matching.terms import ZERO, Line, Name, Terms, round_to_cents


class Billed(NamedTuple):
    """A bill that counts: one that no other has replaced or cancelled."""

    id: str
    terms: Terms
    inherited: tuple[Name, ...] = ()  # from the rest of its chain, for an adjustment that names no load or order


class Share(NamedTuple):
    bill: Billed
    amount: Decimal  # before tax
    lines: list[Line]


def agreements_of(bill: Billed, agreements: Agreements) -> list[Agreement]:
    """A line may name its load by a PRO, where the heading has another's own number."""
    sorts = agreements.own_sorts(bill.terms.all_names)
    found = agreements.named_by(bill.terms.names, sorts)
    found += [one for line in bill.terms.lines or () for one in agreements.named_by(line.names, sorts)]
    return [*dict.fromkeys(found)] or agreements.named_by(bill.inherited, agreements.own_sorts(bill.inherited))


def shares_of(bill: Billed, unbilled: Mapping[Agreement, Decimal], agreements: Agreements) -> dict[Agreement, Share]:
    """`unbilled` has each of the bill's loads or orders, with what is left of its agreed amount."""
    lines = [_signed(line, bill) for line in bill.terms.lines or ()]
    if len(unbilled) > 1:
        return _divided(bill, lines, unbilled, agreements)
    return {one: Share(bill, bill.terms.before_tax, lines) for one in unbilled}


def _divided(
    bill: Billed, lines: list[Line], unbilled: Mapping[Agreement, Decimal], agreements: Agreements
) -> dict[Agreement, Share]:
    """Each gets the lines that name it. The rest of the amount goes to those with no line, or else to all."""
    own: dict[Agreement, list[Line]] = {one: [] for one in unbilled}
    unnamed: list[Line] = []
    sorts = agreements.own_sorts(bill.terms.all_names)
    for line in lines:
        named = agreements.named_by(line.names, sorts) or _with_item(line, unbilled)
        (own[named[0]] if len(named) == 1 else unnamed).append(line)
    amounts = {one: sum((line.value or ZERO for line in its), ZERO) for one, its in own.items()}
    weights = {one: unbilled[one] for one in own if not amounts[one]} or {one: abs(amounts[one]) for one in own}
    # So that goods which fit several are counted somewhere.
    own[next(iter(weights))] += unnamed
    rest, whole = bill.terms.before_tax - sum(amounts.values()), sum(weights.values())
    for left, (one, weight) in zip(range(len(weights), 0, -1), weights.items(), strict=True):
        part = round_to_cents(rest * weight / whole if whole else rest / left) if left > 1 else rest
        amounts[one] += part
        rest, whole = rest - part, whole - weight
    return {one: Share(bill, amounts[one], own[one]) for one in own}


def _with_item(line: Line, among: Iterable[Agreement]) -> list[Agreement]:
    return [one for one in among if any(line.ids & ordered.ids for ordered in one.lines)] if line.ids else []


def _signed(line: Line, bill: Billed) -> Line:
    """A credit gives its quantities back."""
    is_credited = line.quantity and (line.amount if line.amount is not None else bill.terms.total or ZERO) < 0
    return replace(line, quantity=-abs(line.quantity)) if line.quantity and is_credited else line
