"""A bill beside those that stand: what it looks like, what it adjusts, and what its release would change."""

from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from crossdock.bills import rules
from crossdock.bills.facts import Bill, Purpose
from crossdock.bills.rules import BUSINESS_KEY, RULES, Pair
from crossdock.bills.tuning import Tuning
from crossdock.lifecycle import chains, concerns, originals
from crossdock.lifecycle.bill_index import BillIndex
from crossdock.lifecycle.chains import PARTS, RESTATING, RESTATING_A_PART, WHOLE
from crossdock.lifecycle.copies import Copy
from crossdock.lifecycle.states import Comparison, Concern, Match, RefusedError, Takes

_OF_A_PART = {Purpose.REPLACES: Purpose.AMENDS, Purpose.CANCELS: Purpose.WITHDRAWS}


class Comparer:
    """For one bill. `ignored` are no rivals of it, and `key_holder` has its business key."""

    def __init__(
        self, index: BillIndex, bill: Copy, tuning: Tuning, ignored: Collection[str] = (), key_holder: str | None = None
    ) -> None:
        self._index, self._bill, self._tuning, self._key_holder = index, bill, tuning, key_holder
        self._candidates = [other for other in index.candidates(bill) if other.id not in ignored]

    def as_it_says(self) -> Comparison:
        facts = self._bill.facts
        if facts.purpose is Purpose.NEW:
            return (
                self._as_original() if self._candidates or self._key_holder else Comparison(facts.purpose, facts.total)
            )
        original, doubt = originals.original_of(self._bill, self._of_its_partner(), self._tuning)
        purpose: Purpose = facts.purpose
        if doubt:  # a credit flows all the same
            concern = None if purpose is Purpose.CREDITS else concerns.in_doubt(self._bill, doubt, original)
            return self._as_adjustment(purpose, None, concern)
        if original and purpose in PARTS and rules.different_currencies(facts, original.facts):
            concern = None if purpose is Purpose.CREDITS else Concern(f"{original.id} is in another currency")
            return replace(self._as_adjustment(purpose, None, concern), adjusts=original.id)
        if original and originals.targets_part(original, facts, self._rest_of([original.chain]), self._tuning):
            purpose = _OF_A_PART.get(purpose, purpose)
        return self._as_adjustment(purpose, original)

    def as_replacement(self) -> Comparison:
        """Of the bill that it looks like, adjusts or may adjust, as an operator has said."""
        facts, said = self._bill.facts, self.as_it_says()
        match = self._released_look_alike(facts, self._index.chain(said.chain or self._bill.id)) or said.look_alike
        likeliest = said.concern.rival if said.concern and not said.concern.rule else None
        earlier = self._index.bills.get((match.rival if match else said.adjusts or likeliest) or "")
        if earlier is None:
            raise RefusedError("it looks like no earlier bill, and adjusts none: use `approve`")
        if facts.purpose is Purpose.CANCELS:
            if earlier.id != likeliest:
                raise RefusedError("it cancels, and replaces nothing: use `approve`")
            return self._as_adjustment(Purpose.CANCELS, earlier, is_told=True)
        if (facts.purpose is Purpose.CREDITS) != (earlier.facts.purpose is Purpose.CREDITS):
            raise RefusedError("a credit and an invoice cannot replace each other: use `approve`")
        if facts.consolidated and (second := self._released_look_alike(facts, self._index.chain(earlier.chain))):
            raise RefusedError(f"it looks like both {earlier.id} and {second.rival}, and can replace only one")
        return self._as_adjustment(
            Purpose.AMENDS if earlier.state.purpose in PARTS else Purpose.REPLACES, earlier, is_told=True
        )

    def as_released(self, before: Copy) -> Comparison:
        """It keeps its place. Only where it now maps otherwise can it look like another released bill."""
        state = before.state
        assert state.purpose
        assert state.net_change
        if self._bill.bill == before.bill:
            return Comparison(state.purpose, state.net_change, state.adjusts, state.chain, is_settled=True)
        chain = self._rest_of([before.chain])
        others = [other for other in self._outside(chain) if other.is_released and not self._were_alike(before, other)]
        match = self._match(self._bill.facts, others)
        purpose = state.purpose if before.facts.purpose is self._bill.facts.purpose else self._bill.facts.purpose
        net_change = chains.net_change(self._posted(purpose, state.adjusts), chain)
        return Comparison(purpose, net_change, state.adjusts, state.chain, match, is_settled=True)

    def _as_original(self) -> Comparison:
        bill = self._posted(Purpose.NEW, None)
        orphans = [
            other
            for other in self._of_its_partner()
            if other.state.purpose is not Purpose.NEW
            and originals.is_original_of(bill, other, self._tuning)
            and self._lacks_original(other.chain)
        ]
        chain = self._rest_of([bill.id, *(orphan.chain for orphan in orphans)])
        additions = (one for one in chain if one.state.purpose is Purpose.ADDS)
        rivals = self._outside(chain) + [one for one in additions if concerns.bills_again(one, bill, self._tuning)]
        match = self._match(bill.facts, rivals) or self._by_business_key(chain)
        return Comparison(
            Purpose.NEW,
            chains.net_change(bill, chain),
            look_alike=match,
            concern=concerns.about_original(bill, chain),
            companion=None if match else self._companion(rivals),
            adopts=tuple(other.id for other in chain if other.chain != bill.id),
        )

    def _as_adjustment(
        self, purpose: Purpose, original: Copy | None, doubt: Concern | None = None, *, is_told: bool = False
    ) -> Comparison:
        name = original.chain if original else self._bill.id
        # Those that were linked to it while it had no original come along.
        its_own = [self._bill.chain] if is_told or self._lacks_original(self._bill.chain) else []
        chain = self._rest_of([name, *its_own])
        adjusts = (
            original.id if original and purpose in RESTATING_A_PART else self._whole_before(purpose, original, chain)
        )
        bill = self._posted(purpose, adjusts)
        if is_told and (later := chains.overtaking(bill, chain)):
            raise RefusedError(f"the later {later.id} has been released in its place")
        match = None if is_told else self._match(bill.facts, self._candidates) or self._by_business_key(())
        if match and purpose in (*RESTATING, *RESTATING_A_PART) and any(one.id == match.rival for one in chain):
            match = match._replace(pays_twice=False)
        concern = concerns.about_adjustment(
            bill, chain, doubt or self._paid_outside(bill, chain, is_told), self._tuning
        )
        gone = (other.id for other in chains.replaced_by(bill, chain) if other.is_released)
        return Comparison(
            purpose,
            chains.net_change(bill, chain),
            adjusts,
            None if name == bill.id else name,
            match,
            concern,
            replaces_released=next(gone, None) if rules.EFFECTS[purpose] == "replaces" else None,
            adopts=tuple(other.id for other in chain if other.chain != name),
        )

    def _paid_outside(self, bill: Copy, chain: Sequence[Copy], is_told: bool) -> Concern | None:
        """Whether a released bill outside its chain has paid what it asks for, or some of that."""
        is_paid = any(other.is_released and other.state.purpose in WHOLE for other in chain)
        is_first_payment = bill.state.purpose in WHOLE and (is_told or not is_paid)
        if is_first_payment and (match := self._released_look_alike(bill.facts, chain)):
            return Concern(
                f"{match.rival} has {match.rule.says}, and is released", Takes.FORCE, match.rule.name, match.rival
            )
        for other in self._outside(chain) if bill.facts.purpose not in rules.NOT_PAYABLE else ():
            pair = self._pair(bill.facts, other)
            is_payment = other.is_released and other.facts.purpose not in rules.NOT_PAYABLE and pair.same_partner
            if is_payment and rules.same_shipment(pair) and rules.are_close(pair) and rules.priced_before(pair):
                return concerns.billed_already(other)
        return None

    def _whole_before(self, purpose: Purpose, original: Copy | None, chain: Sequence[Copy]) -> str | None:
        """It may have been led to its chain by a credit or a later correction, neither of which it adjusts."""
        own = chains.place(self._posted(purpose, None))
        before = [other for other in chain if other.state.purpose in WHOLE and chains.place(other) < own]
        if original and any(other.id == original.id for other in before):
            return original.id
        return max(before, key=lambda other: (other.is_released, chains.place(other))).id if before else None

    def _match(self, facts: Bill, others: Iterable[Copy]) -> Match | None:
        """With a released rival if there is one, and of those by the first rule that fits."""
        best: tuple[tuple[bool, int], Match] | None = None
        for other in sorted(filter(self._is_rival, others), key=lambda other: (not other.is_released, other.serial)):
            if best and best[0] <= (not other.is_released, 0):
                break
            if rule := rules.first_that_fits(self._pair(facts, other)):
                rank = (not other.is_released, RULES.index(rule))
                best = (rank, Match(other.id, rule)) if best is None or rank < best[0] else best
        return best and best[1]

    def _released_look_alike(self, facts: Bill, chain: Sequence[Copy]) -> Match | None:
        """The released bill that this one would repeat, if it were taken for a new bill."""
        if facts.purpose in rules.NOT_PAYABLE:
            return None
        released = (other for other in self._outside(chain) if other.is_released)
        return self._match(replace(facts, purpose=Purpose.NEW), released)

    def _by_business_key(self, chain: Iterable[Copy]) -> Match | None:
        holder = self._key_holder
        return Match(holder, BUSINESS_KEY) if holder and all(other.id != holder for other in chain) else None

    def _companion(self, others: Iterable[Copy]) -> str | None:
        for other in others:
            pair = self._pair(self._bill.facts, other)
            if pair.same_partner and self._is_rival(other) and rules.could_repeat(pair) and rules.same_shipment(pair):
                return other.id
        return None

    def _were_alike(self, before: Copy, other: Copy) -> bool:
        pair = self._pair(before.facts, other)
        return bool(
            rules.first_that_fits(pair) or rules.first_that_fits(pair._replace(new=other.facts, earlier=pair.new))
        )

    def _is_rival(self, other: Copy) -> bool:
        return other.is_released or other.serial < self._bill.serial

    def _pair(self, facts: Bill, other: Copy) -> Pair:
        is_later = self._bill.serial > other.serial and self._bill.delivery != other.delivery
        earlier = other.facts_for_later_bills if is_later else other.facts
        return Pair(facts, earlier, self._tuning, other.partner == self._bill.partner)

    def _posted(self, purpose: Purpose, adjusts: str | None) -> Copy:
        return replace(self._bill, state=replace(self._bill.state, purpose=purpose, adjusts=adjusts))

    def _of_its_partner(self) -> list[Copy]:
        return [other for other in self._candidates if other.partner == self._bill.partner]

    def _rest_of(self, names: Iterable[str]) -> list[Copy]:
        return [one for name in dict.fromkeys(names) for one in self._index.chain(name) if one.id != self._bill.id]

    def _outside(self, chain: Iterable[Copy]) -> list[Copy]:
        inside = {other.id for other in chain}
        return [other for other in self._candidates if other.id not in inside]

    def _lacks_original(self, chain: str) -> bool:
        return all(other.facts.purpose is not Purpose.NEW for other in self._rest_of([chain]))
