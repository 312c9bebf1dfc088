"""The bills that stand, followed through a batch: what each transition does to the rest of its chain."""

from collections.abc import Iterable

from msgspec.structs import replace

from crossdock.assessment.plan import Cause
from crossdock.bills.facts import Purpose
from crossdock.lifecycle import chains
from crossdock.lifecycle.bill_index import BillIndex
from crossdock.lifecycle.concerns import DOES
from crossdock.lifecycle.copies import Copy


class BillLedger:
    def __init__(self, bills: Iterable[Copy] = ()) -> None:
        self.index = BillIndex(bills)
        self._before = dict(self.index.bills)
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
        for name in {bill.chain, (before or bill).chain}:
            self._preview(self.index.chain(name))
        is_new = bill.is_released and not (before and before.is_released)
        replaced = chains.replaced_by(bill, self.index.chain(bill.chain)) if is_new else []
        return [other for other in replaced if not other.is_released]

    def resting_on(self, name: str) -> str | None:
        bill = self.index.bills.get(name)
        resting = chains.resting_on(bill, self.index.chain(bill.chain)) if bill and bill.is_released else None
        return resting.id if resting else None

    def refiled(self) -> tuple[list[Copy], list[Copy]]:
        """The bills whose keys are to be removed from the records, and those whose keys are to be added."""

        def changed(these: dict[str, Copy], those: dict[str, Copy]) -> list[Copy]:
            pairs = ((one, those.get(name)) for name, one in these.items())
            return [
                one
                for one, other in pairs
                if not other or (one.bill, one.is_released) != (other.bill, other.is_released)
            ]

        return changed(self._before, self.index.bills), changed(self.index.bills, self._before)

    def _adopt(self, orphan: Copy, bill: Copy) -> None:
        state = replace(orphan.state, chain=None if bill.chain == orphan.id else bill.chain)
        if state.adjusts not in self.index.bills and state.purpose is not Purpose.NEW:
            original = bill.id if chains.place(bill) < chains.place(orphan) else bill.state.adjusts
            state = replace(state, adjusts=original)
            if original and state.cause is Cause.ADJUSTS_EARLIER:
                state = replace(state, note=f"it {DOES[state.purpose]} {original}, which came after it")
        self._relink(replace(orphan, state=state))

    def _preview(self, chain: list[Copy]) -> None:
        for held in (bill for bill in chain if not bill.is_released):
            if (net_change := chains.net_change(held, chain)) != held.state.net_change:
                self._relink(replace(held, state=replace(held.state, net_change=net_change)))

    def _relink(self, bill: Copy) -> None:
        self.index.put(bill)
        self.relinked[bill.id] = bill
