"""What is billed under each load or order, added up one bill at a time."""

from collections.abc import Iterable
from copy import copy
from decimal import Decimal

from crossdock.matching.agreements import Agreement, Agreements
from crossdock.matching.goods import Goods
from crossdock.matching.shares import Billed, Share, agreements_of, shares_of
from crossdock.matching.terms import CENT, ZERO, Line


class Account:
    def __init__(self, agreement: Agreement) -> None:
        self.agreement, self.whole = agreement, agreement.amount
        self.shares: list[Share] = []
        self.billed = ZERO
        self.unpriced = ZERO  # what is billed for no item that the order prices: a service, or a deposit
        self.currencies = frozenset(filter(None, [agreement.currency]))
        self.has_pruned_bill = False
        self._priced_lines = 0
        self._lump_sums = ZERO  # the bills that have no priced line, less what other bills deduct
        self.goods = Goods(agreement.lines)
        # What the order agrees on top of its goods.
        self._extras = max(ZERO, (self.whole or ZERO) - sum(item.value or ZERO for item in self.goods.items))
        for line in agreement.shipped:
            if item := self.goods.item_of(line):
                item.shipped += item.quantity_of(line) or ZERO

    @property
    def agreed(self) -> Decimal | None:
        """For the whole, or for as much of it as is billed."""
        if not (self.whole and self._priced_lines):
            return self.whole
        due = sum((item.due for item in self.goods.items), self._lump_sums + self._extras)
        is_rounding = abs(self.billed - due) <= CENT * self._priced_lines
        return min(self.whole, self.billed if is_rounding else due)

    @property
    def excess(self) -> Decimal:
        agreed = self.agreed
        return ZERO if agreed is None else self.billed - agreed

    @property
    def shipped_worth(self) -> Decimal:
        return sum((item.worth(item.shipped) for item in self.goods.items), self._extras)

    def add(self, share: Share) -> None:
        terms = share.bill.terms
        self.shares.append(share)
        self.billed += share.amount
        self.currencies |= {terms.currency} if terms.currency else set()
        self.has_pruned_bill |= terms.lines is None
        if self.goods.items or self.agreement.has_ship_notice:
            self._add_goods(share)

    def copy(self) -> Account:
        twin = copy(self)
        twin.shares, twin.goods = self.shares.copy(), self.goods.copy()
        return twin

    def _add_goods(self, share: Share) -> None:
        unpriced: list[Line] = []
        before = self._priced_lines
        for line in share.lines:
            item = self.goods.item_of(line) if line.quantity else None
            quantity = item.quantity_of(line) if item else None
            if item and quantity is None:
                item.other_unit = line.unit
                item.lines_in_other_unit += 1
            elif item and quantity:
                item.billed += quantity
            if item and quantity and (item.value if item.is_ordered else self.goods.would_know(line)):
                self._priced_lines += 1
            else:
                unpriced.append(line)
        if self._priced_lines == before:
            self.unpriced += share.amount
            self._lump_sums += share.amount
        else:
            for line in unpriced:
                self._add_unpriced(line)

    def _add_unpriced(self, line: Line) -> None:
        """Beside priced lines, one that is for none of the order's items must fit within the order's own charges."""
        value, named = line.value or ZERO, self.goods.find(line)
        self.unpriced += value
        if value <= 0:
            self._lump_sums += value
        elif item := named if named and named.is_ordered else self.goods.priced_like(line):
            item.billed_by_amount += value


class Accounts:
    """One that has a `source` starts each account from a copy of that one's."""

    def __init__(self, agreements: Agreements, source: Accounts | None = None) -> None:
        self.agreements, self._source = agreements, source
        self._accounts: dict[Agreement, Account] = {}

    def of(self, agreement: Agreement) -> Account:
        if agreement not in self._accounts:
            self._accounts[agreement] = self._source.of(agreement).copy() if self._source else Account(agreement)
        return self._accounts[agreement]

    def add(self, bills: Iterable[Billed]) -> None:
        """Oldest first."""
        for bill in bills:
            its = [self.of(one) for one in agreements_of(bill, self.agreements)]
            unbilled = {one.agreement: max(ZERO, (one.whole or ZERO) - one.billed) for one in its}
            for agreement, share in shares_of(bill, unbilled, self.agreements).items():
                self.of(agreement).add(share)

    def with_also(self, bills: Iterable[Billed]) -> Accounts:
        more = Accounts(self.agreements, self)
        more.add(bills)
        return more
