"""Who holds each claim, followed through a batch of documents so that each sees what those before it did."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import count, takewhile
from typing import NamedTuple

from msgspec.structs import replace

from crossdock.assessment.stages import Assessment
from crossdock.bills import rules
from crossdock.bills.rules import Pair
from crossdock.bills.tuning import Tuning
from crossdock.lifecycle import transitions
from crossdock.lifecycle.bill_ledger import BillLedger
from crossdock.lifecycle.comparing import Comparer
from crossdock.lifecycle.copies import UNMAPPED, Copy, Scope, copy_of, scope_of
from crossdock.lifecycle.matches import Matches
from crossdock.lifecycle.positions import Positions, states_of
from crossdock.lifecycle.states import NOTHING_OWED, Change, Comparison, RefusedError, Rivals, State, Status
from crossdock.lifecycle.verdict import claims_of

_AFTER_EVERY_ROW = 2**62
_ARRIVING = State(status=Status.REVIEW)


class Claim(NamedTuple):
    key: str  # a fingerprint or a business key
    partner: str
    test: bool
    rank: int  # 0, unless it is shared with another holder
    document: str


class Ledger:
    """Made from the claims on a batch's keys, and the held copies that have those keys and would give way."""

    def __init__(
        self,
        claims: Iterable[Claim] = (),
        held: Iterable[Copy] = (),
        bills: Iterable[Copy] = (),
        positions: Positions | None = None,
        matches: Matches | None = None,
        history: Collection[str] = (),
    ) -> None:
        self._before = set(claims)
        self._holders: dict[tuple[Scope, str], dict[str, int]] = {}  # each holder's rank, the lowest first
        for key, partner, test, rank, document in sorted(self._before):
            self._holders.setdefault(((partner, test), key), {})[document] = rank
        self._giving_way: dict[str, Copy] = {}
        self._by_key: defaultdict[str, list[str]] = defaultdict(list)
        self._arrivals = count(_AFTER_EVERY_ROW)
        self._positions = positions or Positions()
        self._matches = matches
        self._history = history  # those of the held copies' deliveries that another system has paid
        self.bills = BillLedger(bills)
        self.superseded: dict[str, Copy] = {}  # each in its new state
        for copy in held:
            self._follow(copy)

    def rivals(
        self, name: str, assessment: Assessment, before: Copy | None = None, *, replacing: bool = False
    ) -> Rivals:
        """`before` is the document as recorded, if it is. A document never finds itself."""
        scope = scope_of(assessment)
        twins, *others = [self._holders.get((scope, key), {}) for key in claims_of(assessment)]
        rivals, ignored, holders = Rivals(), set(), []
        if twins or any(others):
            ignored = self._ignored(name, assessment, before, twins, others)
            rivals = self._by_content(name, assessment, twins, ignored)
            ignored.update(twins if rivals.shares_content else ())
            holders = [holder for some in others for holder in some if holder not in ignored]
        if not (assessment.mapped.bill and (tuning := assessment.plan.circumstances.tuning)):
            if replacing:
                raise RefusedError("it is not a bill that could be paid, so it replaces none")
            return replace(rivals, same_business_key=holders[0]) if holders else rivals
        if rivals.same_content and not before:
            return replace(rivals, bill=Comparison(assessment.mapped.bill.purpose, NOTHING_OWED))
        serial, state = (before.serial, before.state) if before else (_AFTER_EVERY_ROW * 2, _ARRIVING)
        delivery = before.delivery if before else ""
        bill, standing = copy_of(name, delivery, serial, assessment, state), self.bills.index.bills.get(name)
        holder = next((holder for holder in holders if not self._is_another_bill(bill, holder, tuning)), None)
        comparer = Comparer(self.bills.index, bill, tuning, ignored, holder)
        if standing and standing.is_released:
            comparison = comparer.as_released(standing)
        else:
            comparison = comparer.as_replacement() if replacing else comparer.as_it_says()
        rivals = Rivals(rivals.same_content, holder, passes_key=bool(holders) and not holder, bill=comparison)
        action = assessment.plan.action
        if self._history and action and not (action.is_history or bill.is_released):
            rivals = replace(rivals, held_history=self._held_history_of(bill))
        if self._matches and not replacing:  # which asks for no more than the bill as it stands
            posted = replace(bill, state=transitions.posted(state, comparison))
            return replace(rivals, matched=self._matches.of(posted, assessment, comparison.adopts, self.bills.index))
        return rivals

    def enter(
        self, name: str, delivery: str, assessment: Assessment | None, change: Change, before: Copy | None = None
    ) -> None:
        """Take note of a transition. `before` is the document as recorded. Only a rejection has no `assessment`."""
        if before:
            self._giving_way.pop(name, None)
            if change.frees_claims:
                self._free(before)
        if before and not (assessment and change.takes_mapping):
            copy = replace(before, state=change.state)
        else:
            assert assessment
            copy = copy_of(name, delivery, before.serial if before else next(self._arrivals), assessment, change.state)
        if assessment and self._matches and change.takes_mapping:
            self._matches.enter(copy, assessment)
        if assessment:
            self._claim(copy, change, is_arriving=before is None)
            if change.claims:
                self._positions.enter(name, assessment, is_arriving=before is None)
        if copy.bill or (before and before.bill):
            for held in self.bills.enter(copy, change.adopts):
                self._supersede(held, name)

    def changes(self) -> tuple[list[Claim], list[Claim]]:
        """The claims that have been freed, and those that have been made."""
        now = [
            Claim(key, partner, test, rank, document)
            for ((partner, test), key), holders in self._holders.items()
            for document, rank in holders.items()
        ]
        if not self._before:
            return [], now
        return list(self._before.difference(now)), [claim for claim in now if claim not in self._before]

    def _ignored(
        self,
        name: str,
        assessment: Assessment,
        before: Copy | None,
        twins: Collection[str],
        others: Iterable[Collection[str]],
    ) -> set[str]:
        ignored, claims = {name}, [twins, *others]
        if assessment.mapped.data is not None:
            ignored |= {one for holders in claims for one in holders if one in self._giving_way}
        if before and before.state.duplicate_of:  # to replay a duplicate is to say that it should be processed anyway
            ignored.update(twins)
        if before and before.is_released:  # whoever shares one of its claims was let through beside it
            ignored.update(one for holders in claims if name in holders for one in holders)
        return ignored

    def _by_content(self, name: str, assessment: Assessment, twins: Mapping[str, int], ignored: set[str]) -> Rivals:
        if not states_of(assessment):
            return Rivals(next((twin for twin in twins if twin not in ignored), None))
        earlier = [twin for twin in takewhile(name.__ne__, twins) if twin not in ignored]
        rivals = self._positions.rivals(assessment, earlier, is_no_duplicate=name in twins)
        return replace(rivals, shares_content=True) if name in twins else rivals

    def _held_history_of(self, bill: Copy) -> str | None:
        """The copy that it would supersede, and then be paid beside."""
        held = (self._giving_way.get(name) for key in bill.keys for name in self._by_key.get(key, ()))
        paid = (one for one in held if one and one.delivery in self._history)
        return next((one.id for one in paid if _takes_place_of(bill, one, is_arriving=True)), None)

    def _is_another_bill(self, bill: Copy, holder: str, tuning: Tuning) -> bool:
        other = self.bills.index.bills.get(holder)
        return other is not None and rules.are_different_bills(Pair(bill.facts, other.facts, tuning))

    def _claim(self, copy: Copy, change: Change, *, is_arriving: bool) -> None:
        scope = copy.scope
        free = [key for key in change.claims if change.shares_claims or self._is_free(scope, key)]
        # By its own keys alone: one that only an earlier spec takes for the same bill is for a person to judge.
        for key in (key for key in copy.keys if key in free) if self._giving_way else ():
            for name in self._by_key.get(key, ()):
                held = self._giving_way.get(name)
                if held and key in held.keys and _takes_place_of(copy, held, is_arriving):
                    self._supersede(self._giving_way.pop(name), copy.id)
        self._follow(copy)
        for key in free:
            holders = self._holders.setdefault((scope, key), {})
            holders.setdefault(copy.id, max(holders.values()) + 1 if holders else 0)

    def _is_free(self, scope: Scope, key: str) -> bool:
        holders = self._holders.get((scope, key))
        return not holders or holders.keys() <= self._giving_way.keys()

    def _free(self, copy: Copy) -> None:
        for key in copy.all_keys:
            self._holders.get((copy.scope, key), {}).pop(copy.id, None)

    def _follow(self, copy: Copy) -> None:
        if copy.gives_way:
            self._giving_way[copy.id] = copy
            for key in copy.keys:
                self._by_key[key].append(copy.id)

    def _supersede(self, held: Copy, by: str) -> None:
        self._free(held)
        self.superseded[held.id] = replace(held, state=transitions.supersede(held.state, by))
        self.bills.enter(self.superseded[held.id])


def _takes_place_of(taker: Copy, held: Copy, is_arriving: bool) -> bool:
    """A twin does whenever it came. Other content is a correction only if it came later.

    When an operator releases a bill after mending a spec, an unmapped one beside it may now be sound too, and stays.
    """
    same_sender = held.partner == taker.partner if held.partner else held.sender == taker.sender
    is_copy = held.fingerprint == taker.fingerprint or (
        held.serial < taker.serial
        and (is_arriving or held.state.cause not in UNMAPPED)
        and not _may_be_another_shipment(taker, held)
    )
    return same_sender and held.test == taker.test and is_copy


def _may_be_another_shipment(taker: Copy, held: Copy) -> bool:
    """Of one parcel invoice, whose business key is no more than its number."""
    if not (taker.bill and taker.bill.keyed_by_number and taker.bill.shipments):
        return False
    return rules.different_shipments(Pair(taker.bill, held.bill, Tuning())) if held.bill else held.partner is not None
