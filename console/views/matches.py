"""A bill beside its tender or order, as things stand now."""

from decimal import Decimal

from msgspec import Struct
from sqlalchemy import Connection

from crossdock.assessment.stages import Assessment
from crossdock.intake.rivals import OpenLedger
from crossdock.lifecycle.matches import policy_of
from crossdock.matching.accounts import Account
from crossdock.matching.goods import Item
from crossdock.matching.policy import Policy
from crossdock.matching.rules import plain
from crossdock.matching.terms import ZERO
from crossdock.records import copies, documents
from crossdock.records.documents import Stored

MOST_ACCOUNTS = 50


class Source(Struct):
    id: str
    what: str


class Part(Struct):
    """What one bill asks for under one load or order."""

    id: str
    number: str | None
    amount: str


class Counted(Struct):
    item: str
    unit: str | None
    ordered: str
    shipped: str | None  # None: the route does not check that
    billed: str  # by all the bills
    agreed_price: str | None
    billed_price: str | None  # by this one
    differs: bool


class Compared(Struct):
    """Amounts are before tax."""

    number: str
    ended: str | None  # why it does not stand, such as cancelled or declined
    currency: str | None
    whole: str | None  # what is agreed for all of it
    agreed: str | None  # for as much of it as is billed
    tolerance: str | None
    billed: str  # by this bill, and those that are released
    over: str | None
    sources: list[Source]
    bills: list[Part]
    items: list[Counted]


class MatchReport(Struct):
    against: str
    finding: str | None
    accounts: list[Compared]


def of_bill(connection: Connection, row: Stored, assessment: Assessment) -> MatchReport | None:
    if not (policy := policy_of(assessment)):
        return None
    before = copies.copy_of(row)
    matched = OpenLedger(connection, [assessment], [before]).ledger.rivals(row.id, assessment, before).matched
    if matched is None:
        return None
    accounts = sorted(matched.accounts, key=lambda one: -one.excess)[:MOST_ACCOUNTS]
    numbers = documents.numbers(connection, [share.bill.id for one in accounts for share in one.shares])
    compared = [_compared(one, row.id, numbers, policy) for one in accounts]
    return MatchReport(policy.against, matched.mismatch.says if matched.mismatch else None, compared)


def _compared(account: Account, name: str, numbers: dict[str, str | None], policy: Policy) -> Compared:
    agreement, agreed = account.agreement, account.agreed
    prices: dict[Item | None, Decimal] = {}
    for line in (line for share in account.shares if share.bill.id == name for line in share.lines):
        if (item := account.goods.find(line)) and (quantity := item.quantity_of(line)) and line.value is not None:
            prices[item] = max(prices.get(item, ZERO), line.value / quantity)
    return Compared(
        number=agreement.name.text,
        ended=agreement.ended,
        currency=agreement.currency,
        whole=_money(agreement.amount),
        agreed=_money(agreed),
        tolerance=_money(None if agreed is None else policy.tolerance(agreed)),
        billed=f"{account.billed:.2f}",
        over=_money(account.excess) if account.excess > 0 and len(account.currencies) < 2 else None,
        sources=[Source(paper.id, paper.described) for paper in agreement.papers],
        bills=[Part(one.bill.id, numbers[one.bill.id], f"{one.amount:.2f}") for one in account.shares],
        items=[_counted(item, prices.get(item), policy) for item in account.goods.items],
    )


def _counted(item: Item, billed_price: Decimal | None, policy: Policy) -> Counted:
    price = item.value / item.ordered if item.value and item.ordered else None
    most = min(item.ordered, item.shipped) if policy.checks_shipped else item.ordered
    is_dearer = bool(price and billed_price and round(billed_price, 4) > round(price, 4))
    return Counted(
        item=item.first.label,
        unit=item.first.unit,
        ordered=plain(item.ordered),
        shipped=plain(item.shipped) if policy.checks_shipped else None,
        billed=plain(item.billed) + (f", and some in {item.other_unit}" if item.other_unit else ""),
        agreed_price=_price(price),
        billed_price=_price(billed_price),
        differs=item.billed > most or is_dearer or bool(item.other_unit),
    )


def _money(amount: Decimal | None) -> str | None:
    return None if amount is None else f"{amount:.2f}"


def _price(price: Decimal | None) -> str | None:
    return None if price is None else f"{price:.4f}".removesuffix("0").removesuffix("0")
