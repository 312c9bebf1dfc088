"""What is billed under each load or order, followed through a batch so that each bill sees those before it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from operator import attrgetter, is_

from msgspec.json import decode

from crossdock.assessment.stages import Assessment
from crossdock.bills.facts import Purpose
from crossdock.lifecycle import chains
from crossdock.lifecycle.bill_index import BillIndex
from crossdock.lifecycle.copies import Copy, Scope
from crossdock.matching import rules
from crossdock.matching.accounts import Accounts
from crossdock.matching.agreements import Agreement, Agreements, Paper
from crossdock.matching.policy import TIED_BY, Against, Policy
from crossdock.matching.rules import Matched
from crossdock.matching.shares import Billed, agreements_of
from crossdock.matching.terms import THEIRS, Terms, terms_of


def policy_of(assessment: Assessment) -> Policy | None:
    action = assessment.plan.action
    return action.match if action and assessment.mapped.bill else None


class Book:
    """One partner's loads or orders that a batch names, and the bills under them."""

    def __init__(self, agreements: Agreements, ignored: Collection[str] = ()) -> None:
        """`ignored` are numbers that so many loads have that they name none."""
        self.agreements, self._ignored = agreements, ignored
        self._terms: dict[str, Terms] = {}
        self._filed_under: dict[str, list[Agreement]] = {}
        self._sums: dict[frozenset[Agreement], tuple[list[Copy], Accounts]] = {}
        self._under: defaultdict[Agreement, set[str]] = defaultdict(set)

    def terms_of(self, assessment: Assessment) -> Terms:
        kind, mapped = TIED_BY[self.agreements.against], assessment.mapped
        ties = [tie for tie in mapped.ties if tie.kind == kind and tie.number not in self._ignored]
        return terms_of(decode(mapped.data or b"{}"), ties)

    def file(self, name: str, terms: Terms, *, is_own: bool) -> None:
        self._terms[name] = terms
        self._filed_under[name] = agreements_of(Billed(name, terms), self.agreements) if is_own else []
        for agreement in self._filed_under[name]:
            self._under[agreement].add(name)

    def match(self, bill: Copy, terms: Terms, adopts: Iterable[str], index: BillIndex, policy: Policy) -> Matched:
        kin = {one.id: one for one in (*index.chain(bill.chain), *map(index.bills.__getitem__, adopts))}
        kin.pop(bill.id, None)
        own = self._billed(bill, kin.values(), terms)
        its = set(agreements_of(own, self.agreements))
        its |= {other for one in its for name in self._under[one] for other in self._filed_under[name]}
        names = {name for one in its for name in self._under[one]}
        others = {index.bills[name].chain for name in names if name in index.bills and name not in kin} - {bill.chain}
        apart = [one for chain in others for one in _counting(index.chain(chain)) if one.id != bill.id]
        before = [self._billed(one, kin.values()) for one in _counting(kin.values())]
        after = [own if one is bill else self._billed(one, kin.values()) for one in _counting(kin.values(), bill)]
        return rules.match(own, before, after, self._added_up(frozenset(its), apart, index), policy)

    def enter(self, paper: Paper) -> None:
        self.agreements.enter(paper)
        self._sums.clear()

    def _added_up(self, under: frozenset[Agreement], bills: list[Copy], index: BillIndex) -> Accounts:
        """A blanket order may have thousands of bills, so the sums for one are carried on for the next."""
        bills.sort(key=attrgetter("serial"))
        counted, accounts = self._sums.get(under, ([], None))
        if accounts is None or len(counted) > len(bills) or not all(map(is_, counted, bills, strict=False)):
            counted, accounts = [], Accounts(self.agreements)
        accounts.add(self._billed(one, index.chain(one.chain)) for one in bills[len(counted) :])
        self._sums[under] = bills, accounts
        return accounts

    def _billed(self, bill: Copy, chain: Iterable[Copy], terms: Terms | None = None) -> Billed:
        kin = (self._terms[one.id] for one in sorted(chain, key=attrgetter("serial")) if one.id != bill.id)
        inherited = next(filter(None, (its.all_names for its in kin)), ())
        return Billed(bill.id, terms or self._terms[bill.id], tuple(inherited))


class Matches:
    def __init__(self, books: Mapping[tuple[Scope, Against], Book]) -> None:
        self._books = books

    def of(self, bill: Copy, assessment: Assessment, adopts: Iterable[str], index: BillIndex) -> Matched | None:
        """`bill` has the place in its chain that its release would give it."""
        if not (policy := policy_of(assessment)):
            return None
        book = self._books[bill.scope, policy.against]
        return book.match(bill, book.terms_of(assessment), adopts, index, policy)

    def enter(self, copy: Copy, assessment: Assessment) -> None:
        """A file may hold a ship notice and then its invoice."""
        for (scope, against), book in self._books.items():
            if copy.bill:  # of any partner, since a chain may span two
                book.file(copy.id, book.terms_of(assessment), is_own=scope == copy.scope)
            elif scope == copy.scope and copy.is_released and (role := THEIRS[against].get(assessment.document.type)):
                book.enter(Paper(copy.id, role, book.terms_of(assessment)))


def _counting(chain: Iterable[Copy], *more: Copy) -> list[Copy]:
    bills = [*(one for one in chain if one.is_released), *more]
    return bills if len(bills) == 1 and bills[0].state.purpose is Purpose.NEW else chains.counting(bills)
