"""Which lines are about the same item, and their quantities in one unit."""

from collections.abc import Iterable
from copy import copy
from decimal import Decimal

from crossdock.matching.terms import ZERO, Line, round_to_cents

EACH, CASE = "EA", "CA"
_UNITS = {
    **dict.fromkeys(("EA", "PC", "PCE", "PCS", "C62", "H87", "NAR", "UN", "EACH"), (EACH, 1)),
    **dict.fromkeys(("DZ", "DZN"), (EACH, 12)),
    **dict.fromkeys(("CA", "CS"), (CASE, 1)),
    **dict.fromkeys(("KG", "KGM"), ("KG", 1)),
    **dict.fromkeys(("LB", "LBR"), ("LB", 1)),
    **dict.fromkeys(("LT", "LTR"), ("LT", 1)),
    **dict.fromkeys(("MR", "MTR"), ("MR", 1)),
}


class Item:
    """What is ordered, shipped and billed of one product, counted in the unit of its first line."""

    def __init__(self, first: Line, *, is_ordered: bool) -> None:
        self.first, self.is_ordered = first, is_ordered
        self.ordered = self.shipped = self.billed = ZERO
        self.billed_by_amount = ZERO  # on lines that are not counted in `billed`
        self.value: Decimal | None = ZERO  # of all that is ordered. None: it has no price
        self.other_unit: str | None = None  # in which some of it is billed, and which cannot be converted
        self.lines_in_other_unit = 0

    @property
    def due(self) -> Decimal:
        """For as much of it as is billed."""
        return self.worth(self.billed) + min(self.billed_by_amount, abs((self.value or ZERO) - self.worth(self.billed)))

    def quantity_of(self, line: Line) -> Decimal | None:
        if line.quantity is None or not (line.unit and self.first.unit) or line.unit == self.first.unit:
            return line.quantity
        pack = self.first.pack or line.pack
        (unit, factor), (own, own_factor) = _in_base_unit(line.unit, pack), _in_base_unit(self.first.unit, pack)
        return line.quantity * factor / own_factor if unit == own else None

    def worth(self, quantity: Decimal) -> Decimal:
        """At the order's price, of no more than is ordered."""
        if not (self.value and self.ordered):
            return ZERO
        return round_to_cents(self.value * min(quantity, self.ordered) / self.ordered)


class Goods:
    """An order's items, and any others that are shipped or billed under it."""

    def __init__(self, ordered: Iterable[Line]) -> None:
        self.items: list[Item] = []
        self._by_id: dict[str, list[Item]] = {}
        self._by_number: dict[str, Item] = {}
        self._id_types: set[str] = set()
        for line in ordered:
            twins = (item for item in self._sharing_an_id(line) if item.first.ids == line.ids)
            item = next(twins, None) or self._add(line, is_ordered=True)
            item.ordered += item.quantity_of(line) or ZERO
            item.value = None if item.value is None or line.value is None else item.value + line.value
            self._id_types |= line.id_types
            if line.number:
                self._by_number.setdefault(line.number, item)

    def find(self, line: Line) -> Item | None:
        """By the most ids in common. A line's number counts only where its ids cannot be compared with the order's."""
        if sharing := self._sharing_an_id(line):
            return max(sharing, key=lambda item: len(item.first.ids & line.ids))
        return None if self.would_know(line) else self._by_number.get(line.number or "")

    def would_know(self, line: Line) -> bool:
        """Whether it has the kind of id that the order's lines have."""
        return not self._id_types.isdisjoint(line.id_types)

    def item_of(self, line: Line) -> Item | None:
        """None for a line that names no product, such as one for freight."""
        return self.find(line) or (self._add(line, is_ordered=False) if line.ids else None)

    def priced_like(self, line: Line) -> Item | None:
        """Of the items with the line's price, the one of which most is still to be billed."""
        alike = (item for item in self.items if item.worth(item.quantity_of(line) or ZERO) == line.value)
        return max(alike, key=lambda item: (item.value or ZERO) - item.due, default=None)

    def copy(self) -> Goods:
        twin, items = copy(self), {item: copy(item) for item in self.items}
        twin.items = list(items.values())
        twin._by_id = {one: [items[item] for item in its] for one, its in self._by_id.items()}
        twin._by_number = {number: items[item] for number, item in self._by_number.items()}
        return twin

    def _sharing_an_id(self, line: Line) -> list[Item]:
        return [item for one in sorted(line.ids) for item in self._by_id.get(one, ())]

    def _add(self, line: Line, *, is_ordered: bool) -> Item:
        self.items.append(item := Item(line, is_ordered=is_ordered))
        for one in line.ids:
            self._by_id.setdefault(one, []).append(item)
        return item


def _in_base_unit(written: str, pack: Decimal | None) -> tuple[str, Decimal]:
    unit, factor = _UNITS.get(written, (written, 1))
    return (EACH, pack) if unit == CASE and pack else (unit, Decimal(factor))
