"""The bills that stand, followed through a batch: what each transition does to the rest of its chain."""

from collections.abc import Iterable

from msgspec.structs import replace

from crossdock.assessment.plan import Cause
from crossdock.bills.facts import Purpose
from crossdock.lifecycle import chains
from crossdock.lifecycle.bill_index import BillIndex, is_filed_alike
from crossdock.lifecycle.concerns import DOES
from crossdock.lifecycle.copies import Copy

_BESIDE = (Purpose.NEW, Purpose.ADDS, Purpose.CREDITS)  # these take the place of nothing


class BillLedger:
    def __init__(self, bills: Iterable[Copy] = ()) -> None:
        self.index = BillIndex(bills)
        self._before = dict(self.index.bills)
        self._changed_chains: set[str] = set()
        self.relinked: dict[str, Copy] = {}  # changed by another's transition, each in its new state

    def enter(self, bill: Copy, adopts: Iterable[str] = ()) -> list[Copy]:
        """Take note of its new state. Gives the held bills whose place it takes."""
        before = self.index.bills.get(bill.id)
        self.index.put(bill)
        self.relinked.pop(bill.id, None)
        if not (before or adopts or bill.state.chain):
            return []
        for name in adopts if bill.stands else ():
            self._adopt(self.index.bills[name], bill)
        if adopts or bill.is_released or (before and before.is_released):
            self._changed_chains |= {bill.chain, (before or bill).chain}
        is_new = bill.is_released and not (before and before.is_released) and bill.state.purpose not in _BESIDE
        replaced = chains.replaced_by(bill, self.index.chain(bill.chain)) if is_new else []
        return [other for other in replaced if not other.is_released]

    def dependent_on(self, name: str) -> str | None:
        bill = self.index.bills.get(name)
        resting = chains.dependent_on(bill, self.index.chain(bill.chain)) if bill and bill.is_released else None
        return resting.id if resting else None

    def finish(self) -> list[Copy]:
        """The bills that others' transitions have changed. A held one's `net_change` is what its release would be."""
        for name in self._changed_chains:
            chain = self.index.chain(name)
            released = [bill for bill in chain if bill.is_released]
            for held in (bill for bill in chain if not bill.is_released):
                if (net_change := chains.net_change(held, released)) != held.state.net_change:
                    self._relink(replace(held, state=replace(held.state, net_change=net_change)))
        return list(self.relinked.values())

    def refiled(self) -> tuple[list[Copy], list[Copy]]:
        """The bills whose keys are to be removed from the records, and those whose keys are to be added."""

        def changed(these: dict[str, Copy], those: dict[str, Copy]) -> list[Copy]:
            pairs = ((one, those.get(name)) for name, one in these.items())
            return [one for one, other in pairs if not (other and is_filed_alike(one, other))]

        return changed(self._before, self.index.bills), changed(self.index.bills, self._before)

    def _adopt(self, orphan: Copy, bill: Copy) -> None:
        state = replace(orphan.state, chain=None if bill.chain == orphan.id else bill.chain)
        if state.adjusts not in self.index.bills and state.purpose is not Purpose.NEW:
            original = bill.id if chains.place(bill) < chains.place(orphan) else bill.state.adjusts
            state = replace(state, adjusts=original)
            if original and state.cause is Cause.ADJUSTS_EARLIER:
                state = replace(state, note=f"it {DOES[state.purpose]} {original}, which came after it")
        self._relink(replace(orphan, state=state))

    def _relink(self, bill: Copy) -> None:
        self.index.put(bill)
        self.relinked[bill.id] = bill
