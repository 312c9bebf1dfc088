"""Whether a bill must be held, by what is billed under its loads or orders with it and without it.

A bill is held only for what it makes worse. So a credit is never held, and neither is a sound bill that follows an
excess which a person has approved.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from crossdock.matching.accounts import Account, Accounts
from crossdock.matching.agreements import Agreements
from crossdock.matching.policy import Policy
from crossdock.matching.shares import Billed, agreements_of
from crossdock.matching.terms import ZERO, Name

MOST_SAID = 3


class Fault(StrEnum):
    """In the order in which one becomes a bill's cause."""

    NOT_ORDERED = "not_ordered"
    OVER_AGREED = "over_agreed"
    NOT_SHIPPED = "not_shipped"


class Mismatch(NamedTuple):
    fault: Fault
    says: str


class Matched(NamedTuple):
    accounts: list[Account]  # with the bill
    mismatch: Mismatch | None


def match(bill: Billed, before: Sequence[Billed], after: Sequence[Billed], apart: Accounts, policy: Policy) -> Matched:
    """`before` and `after` are the bills of its chain that count without it and with it. `apart` has all others."""
    agreements, without, with_it = apart.agreements, apart.with_also(before), apart.with_also(after)
    accounts = [with_it.of(one) for one in agreements_of(bill, agreements)]
    asks = bill.terms.before_tax > 0 and any(one.id == bill.id for one in after)
    found = []
    if asks and (unknown := _unknown(bill, accounts, agreements)) and _net(after) >= _net(before):
        found.append(Mismatch(Fault.NOT_ORDERED, unknown))
    for account in accounts if asks else ():
        earlier = without.of(account.agreement)
        found += _of_amount(account, earlier, policy)
        if policy.checks_shipped and not (account.agreement.ended or account.agreement.is_pruned):
            found += (Mismatch(Fault.NOT_SHIPPED, says) for says in _of_goods(account, earlier, policy))
    if not found:
        return Matched(accounts, None)
    found.sort(key=lambda one: [*Fault].index(one.fault))
    more = [f"{len(found) - MOST_SAID:,} more"] if found[MOST_SAID:] else []
    return Matched(accounts, Mismatch(found[0].fault, "; and ".join([*(one.says for one in found[:MOST_SAID]), *more])))


def plain(quantity: Decimal) -> str:
    return f"{quantity:.4f}".rstrip("0").rstrip(".")


def _unknown(bill: Billed, accounts: list[Account], agreements: Agreements) -> str | None:
    names = bill.terms.all_names
    if accounts:
        unknown = agreements.unknown_among(names)
    elif not (unknown := [*names, *bill.inherited]):
        return "it names no order" if agreements.against == "order" else "it names no load"
    return f"we have sent this partner no {agreements.against} {_listed(unknown)}" if unknown else None


def _of_amount(account: Account, earlier: Account, policy: Policy) -> Iterator[Mismatch]:
    agreement, agreed = account.agreement, account.agreed
    what, rises = f"{policy.against} {agreement.name.text}", account.billed > earlier.billed
    if agreement.is_pruned:
        if rises:
            yield Mismatch(Fault.OVER_AGREED, f"some of {what} has been pruned, so what was agreed is not known")
    elif agreement.ended:
        if rises:
            yield Mismatch(Fault.NOT_ORDERED, f"{what} was {agreement.ended}")
    elif agreed is None:
        if rises and not policy.passes_unpriced:
            yield Mismatch(Fault.OVER_AGREED, f"{what} has no agreed amount")
    elif len(account.currencies) > 1:
        if rises or account.currencies != earlier.currencies:
            listed = " and ".join(sorted(account.currencies))
            yield Mismatch(Fault.OVER_AGREED, f"{what} and its bills are in {listed}, and nothing is converted")
    else:
        if rises and account.currencies and not agreement.currency:
            yield Mismatch(Fault.OVER_AGREED, _no_currency(what, min(account.currencies), policy))
        yield from _of_excess(account, earlier, agreed, policy)


def _no_currency(what: str, billed_in: str, policy: Policy) -> str:
    return (
        f"{what} states no currency, and is billed in {billed_in}: if that is the currency of your {policy.against}s, "
        f"set `currency: {billed_in}` for this partner in crossdock.yaml, then replay the bill"
    )


def _of_excess(account: Account, earlier: Account, agreed: Decimal, policy: Policy) -> Iterator[Mismatch]:
    if account.excess > max(policy.tolerance(agreed), earlier.excess):
        what = f"{policy.against} {account.agreement.name.text}"
        bills = f" in {len(account.shares):,} bills" if len(account.shares) > 1 else ""
        basis = "agreed" if agreed == account.whole else "agreed for these goods"
        yield Mismatch(
            Fault.OVER_AGREED,
            f"{account.billed:,.2f} is billed for {what}{bills}, {account.excess:,.2f} over the {agreed:,.2f} {basis}",
        )


def _of_goods(account: Account, earlier: Account, policy: Policy) -> Iterator[str]:
    what = f"order {account.agreement.name.text}"
    rises = account.billed > earlier.billed
    if not account.agreement.has_ship_notice:
        yield from [f"{what} has no accepted ship notice"] * rises
        return
    if account.has_pruned_bill:
        yield from [f"an earlier bill for {what} has been pruned, so its quantities are not known"] * rises
        return
    for item in account.goods.items:
        was, label, unit = earlier.goods.find(item.first), item.first.label, item.first.unit or ""
        if item.lines_in_other_unit > (was.lines_in_other_unit if was else 0):
            yield f"{label} of {what} is billed in {item.other_unit}, which cannot be compared with {unit}"
        elif item.billed > max(item.shipped, was.billed if was else ZERO):
            billed = f"{plain(item.billed)} {unit}".strip()
            yield f"{billed} of {label} are billed for {what}, and {plain(item.shipped)} were shipped"
    worth = account.shipped_worth
    if account.whole and account.unpriced > earlier.unpriced and account.billed > worth + policy.tolerance(worth):
        yield f"{account.billed:,.2f} is billed for {what}, and what was shipped is worth {worth:,.2f}"


def _net(bills: Sequence[Billed]) -> Decimal:
    return sum((one.terms.total or ZERO for one in bills), ZERO)


def _listed(names: list[Name]) -> str:
    texts = [*dict.fromkeys(name.text[:40] for name in names)]
    return " or ".join(texts[:MOST_SAID]) + (f", nor {len(texts) - MOST_SAID:,} more" if texts[MOST_SAID:] else "")
