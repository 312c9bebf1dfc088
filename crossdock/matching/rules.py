"""Whether a bill must be held, by what is billed under its loads or orders with it and without it.

A bill is held only for what it makes worse. So a credit is never held, and neither is a sound bill that follows an
excess which a person has approved.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from crossdock.matching.accounts import Billed, Share, agreements_of, shares_of, total_of
from crossdock.matching.agreements import Agreement, Agreements
from crossdock.matching.goods import Goods, Item
from crossdock.matching.policy import Policy
from crossdock.matching.terms import CENT, ZERO, Name, round_to_cents

MOST_SAID = 3


class Fault(StrEnum):
    """In the order in which one becomes a bill's cause."""

    NOT_ORDERED = "not_ordered"
    OVER_AGREED = "over_agreed"
    NOT_SHIPPED = "not_shipped"


class Mismatch(NamedTuple):
    fault: Fault
    says: str


class Account:
    """One load or order, with what some bills ask for under it."""

    def __init__(self, agreement: Agreement, shares: list[Share]) -> None:
        self.agreement, self.shares, self.billed = agreement, shares, total_of(shares)
        self.goods = Goods(agreement.lines)
        self.at_agreed_prices: Decimal | None = None  # None: no bill has a line that could be priced
        self.unpriced = ZERO  # what is billed for no item that the order prices: a service, or a deposit
        if agreement.lines or agreement.has_ship_notice:
            self._count_goods()

    @property
    def agreed(self) -> Decimal | None:
        """For the whole, or for as much of it as is billed."""
        whole = self.agreement.amount
        return whole if whole is None or self.at_agreed_prices is None else min(whole, self.at_agreed_prices)

    @property
    def excess(self) -> Decimal:
        return ZERO if self.agreed is None else self.billed - self.agreed

    @property
    def shipped_worth(self) -> Decimal:
        return sum((_worth(item, item.shipped) for item in self.goods.items), self._extras)

    @property
    def _extras(self) -> Decimal:
        """What the order agrees on top of its goods."""
        return max(ZERO, (self.agreement.amount or ZERO) - sum(item.value or ZERO for item in self.goods.items))

    def _count_goods(self) -> None:
        for line in self.agreement.shipped:
            if item := self.goods.item_of(line):
                item.shipped += item.quantity_of(line) or ZERO
        priced = 0
        for share in self.shares:
            amounts = []
            for line in share.lines:
                item = self.goods.item_of(line) if line.quantity else None
                quantity = item.quantity_of(line) if item else None
                if item and quantity is None:
                    item.other_unit = line.unit
                elif item and quantity:
                    item.billed += quantity
                has_price = item and quantity and (item.value if item.is_ordered else self.goods.would_know(line))
                priced += bool(has_price)
                amounts.append(None if has_price else line.value or ZERO)
            self.unpriced += sum(filter(None, amounts), ZERO) if None in amounts else share.amount
        if priced and self.agreement.amount:
            due = sum((_worth(item, item.billed) for item in self.goods.items), self.unpriced + self._extras)
            is_rounding = abs(self.billed - due) <= CENT * priced
            self.at_agreed_prices = self.billed if is_rounding else due


class Matched(NamedTuple):
    accounts: list[Account]  # with the bill
    mismatch: Mismatch | None


def match(
    bill: Billed, before: Sequence[Billed], after: Sequence[Billed], agreements: Agreements, policy: Policy
) -> Matched:
    """`before` and `after` are the bills that count without it and with it, oldest first."""
    without, with_it = shares_of(before, agreements), shares_of(after, agreements)
    accounts = [Account(one, with_it[one]) for one in agreements_of(bill, agreements)]
    asks = bill.terms.before_tax > 0 and any(one.id == bill.id for one in after)
    found = []
    if asks and (unknown := _unknown(bill, accounts, agreements)) and _net(after) >= _net(before):
        found.append(Mismatch(Fault.NOT_ORDERED, unknown))
    for account in accounts if asks else ():
        earlier = Account(account.agreement, without[account.agreement])
        found += _of_amount(account, earlier, bill, policy)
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


def _of_amount(account: Account, earlier: Account, bill: Billed, policy: Policy) -> Iterator[Mismatch]:
    agreement, agreed = account.agreement, account.agreed
    what, rises = f"{policy.against} {agreement.name.text}", account.billed > earlier.billed
    currencies = {agreement.currency, *(share.bill.terms.currency for share in account.shares)} - {None}
    is_other_currency = any(share.bill.terms.currency != bill.terms.currency for share in earlier.shares)
    if agreement.is_pruned:
        if rises:
            yield Mismatch(Fault.OVER_AGREED, f"some of {what} has been pruned, so what was agreed is not known")
    elif agreement.ended:
        if rises:
            yield Mismatch(Fault.NOT_ORDERED, f"{what} was {agreement.ended}")
    elif agreed is None:
        if rises and not policy.passes_unpriced:
            yield Mismatch(Fault.OVER_AGREED, f"{what} has no agreed amount")
    elif len(currencies) > 1:
        if rises or is_other_currency:
            listed = " and ".join(sorted(map(str, currencies)))
            yield Mismatch(Fault.OVER_AGREED, f"{what} and its bills are in {listed}, and nothing is converted")
    elif account.excess > max(policy.tolerance(agreed), earlier.excess):
        bills = f" in {len(account.shares):,} bills" if account.shares[1:] else ""
        basis = "agreed" if agreed == agreement.amount else "agreed for these goods"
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
    if any(share.bill.terms.lines is None for share in account.shares):
        yield from [f"an earlier bill for {what} has been pruned, so its quantities are not known"] * rises
        return
    for item in account.goods.items:
        was, label, unit = earlier.goods.find(item.first), item.first.label, item.first.unit or ""
        if item.other_unit and rises:
            yield f"{label} of {what} is billed in {item.other_unit}, which cannot be compared with {unit}"
        elif item.billed > max(item.shipped, was.billed if was else ZERO):
            billed = f"{plain(item.billed)} {unit}".strip()
            yield f"{billed} of {label} are billed for {what}, and {plain(item.shipped)} were shipped"
    worth = account.shipped_worth
    if (
        account.agreement.amount
        and account.unpriced > earlier.unpriced
        and account.billed > worth + policy.tolerance(worth)
    ):
        yield f"{account.billed:,.2f} is billed for {what}, and what was shipped is worth {worth:,.2f}"


def _worth(item: Item, quantity: Decimal) -> Decimal:
    if not (item.is_ordered and item.value and item.ordered):
        return ZERO
    return round_to_cents(item.value * min(quantity, item.ordered) / item.ordered)


def _net(bills: Sequence[Billed]) -> Decimal:
    return sum((one.terms.total or ZERO for one in bills), ZERO)


def _listed(names: list[Name]) -> str:
    texts = [*dict.fromkeys(name.text[:40] for name in names)]
    return " or ".join(texts[:MOST_SAID]) + (f", nor {len(texts) - MOST_SAID:,} more" if texts[MOST_SAID:] else "")
