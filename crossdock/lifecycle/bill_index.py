"""The bills that stand, by their keys and by their chains: those that a batch could meet, and then its own."""

from collections import defaultdict
from collections.abc import Iterable

from crossdock.bills.index_keys import MOST_UNDER_A_KEY, keys_of
from crossdock.lifecycle.copies import Copy, Scope

ANY_PARTNER = ""


def is_filed_alike(one: Copy, other: Copy) -> bool:
    return (one.bill, one.scope, one.is_released) == (other.bill, other.scope, other.is_released)


class BillIndex:
    def __init__(self, bills: Iterable[Copy] = ()) -> None:
        self.bills: dict[str, Copy] = {}
        self._filed: defaultdict[Scope, dict[str, list[str]]] = defaultdict(dict)
        self._chains: defaultdict[str, dict[str, None]] = defaultdict(dict)  # but for the bill that gives each its id
        for bill in sorted(bills, key=lambda bill: (not bill.is_released, bill.serial)):
            self.put(bill)

    def put(self, bill: Copy) -> None:
        """In the place of what was known of it."""
        before = self.bills.pop(bill.id, None)
        if not bill.stands:
            return
        self.bills[bill.id] = bill
        if bill.state.chain:
            self._chains[bill.state.chain][bill.id] = None
        if not (before and is_filed_alike(before, bill)):
            keys = keys_of(bill.facts_for_later_bills)
            self._file(bill.id, bill.scope, keys.filed)
            self._file(bill.id, (ANY_PARTNER, bill.test), keys.across_partners)

    def candidates(self, bill: Copy) -> list[Copy]:
        keys = keys_of(bill.facts)
        names = self._under(bill.scope, keys.sought) + self._under((ANY_PARTNER, bill.test), keys.across_partners)
        return [self.bills[name] for name in dict.fromkeys(names) if name != bill.id and name in self.bills]

    def chain(self, name: str) -> list[Copy]:
        known = (self.bills.get(member) for member in (name, *self._chains.get(name, ())))
        return [bill for bill in known if bill and bill.chain == name]

    def _file(self, name: str, scope: Scope, keys: Iterable[str]) -> None:
        filed = self._filed[scope]
        for key in keys:
            filed.setdefault(key, []).append(name)

    def _under(self, scope: Scope, keys: Iterable[str]) -> list[str]:
        """Under a crowded key, the first few and the latest few."""
        filed, names = self._filed[scope], []
        for key in keys:
            if found := filed.get(key):
                names += found[:MOST_UNDER_A_KEY] + found[-MOST_UNDER_A_KEY:]
        return names
