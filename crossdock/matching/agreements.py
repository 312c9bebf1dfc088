"""What stands of a load or an order, after every change, cancellation, response and ship notice."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from crossdock.matching.policy import Against
from crossdock.matching.terms import OURS, ZERO, Line, Name, Role, Terms

_DELETED, _ADDED = ("DI", "deleted"), ("AI", "added")
_CANCELLATION = "cancellation"
# Values of `Name.sort`.
_SHIPMENT_IDS = frozenset({"shipmentId", "shipment", "SI", "204", ""})
_CARRIERS_NUMBERS = frozenset({"proNumber", "CN", "trackingNumber", "2I"})


class Paper(NamedTuple):
    id: str
    role: Role
    terms: Terms
    lost: str | None = None  # why the partner does not have one of ours

    @property
    def described(self) -> str:
        what = self.role.name.lower().replace("_", " ")
        if self.role is Role.RESPONSE:
            return "refusal" if self.terms.declines else what
        is_revision = self.terms.kind in ("change", _CANCELLATION)
        what = f"{what.removesuffix(' change')} {self.terms.kind}" if is_revision else what
        return f"{what}, {self.lost}" if self.lost else what


class Release(Struct, frozen=True):
    """A tender, an order, or one release of a blanket order."""

    lines: tuple[Line, ...] = ()
    beyond_lines: Decimal | None = None  # what is agreed on top of its priced lines. None: no amount is agreed
    ended: str | None = None  # cancelled or declined

    @property
    def amount(self) -> Decimal | None:
        return None if self.beyond_lines is None else self.beyond_lines + _priced(self.lines)


class Agreement:
    def __init__(self, name: Name, usual_currency: str | None) -> None:
        self.name, self._usual_currency = name, usual_currency
        self.papers: list[Paper] = []
        self.currency: str | None = None
        self.is_pruned = False  # some of what it rests on can no longer be read
        self._releases: dict[str | None, Release] = {}
        self._notices: dict[str, tuple[Line, ...]] = {}

    @property
    def ended(self) -> str | None:
        if self._standing:
            return None
        reasons = [*(one.ended for one in self._releases.values()), *(paper.lost for paper in self.papers)]
        return next(filter(None, reasons), "cancelled")

    @property
    def amount(self) -> Decimal | None:
        """Before tax. A price of nothing is one that was left out."""
        amounts = [one.amount for one in self._standing]
        return None if None in amounts else sum(filter(None, amounts), ZERO) or None

    @property
    def lines(self) -> list[Line]:
        return [line for one in self._standing for line in one.lines]

    @property
    def has_ship_notice(self) -> bool:
        return bool(self._notices)

    @property
    def shipped(self) -> list[Line]:
        return [line for lines in self._notices.values() for line in lines]

    def enter(self, paper: Paper) -> None:
        if paper.role is Role.STATUS:
            return
        self.papers.append(paper)
        if paper.lost:
            return
        terms = paper.terms
        if terms.lines is None:
            self.is_pruned = True
        if paper.role is Role.SHIP_NOTICE:
            self._enter_notice(paper)
        elif paper.role is Role.RESPONSE:
            for key, one in self._meant_by(terms):
                if one.ended != "cancelled":
                    self._releases[key] = replace(one, ended="declined" if terms.declines else None)
        elif terms.kind == _CANCELLATION:
            self._releases.update((key, replace(one, ended="cancelled")) for key, one in self._meant_by(terms))
        else:
            self.currency = terms.currency or self.currency or self._usual_currency
            changed = self._meant_by(terms) if terms.kind == "change" else []
            key = changed[-1][0] if changed else terms.release
            self._releases[key] = _revised(self._releases.get(key, Release()), paper)

    @property
    def _standing(self) -> list[Release]:
        return [one for one in self._releases.values() if not one.ended]

    def _meant_by(self, terms: Terms) -> list[tuple[str | None, Release]]:
        return [(key, one) for key, one in self._releases.items() if terms.release in (None, key) or key is None]

    def _enter_notice(self, paper: Paper) -> None:
        """A later one under the same number takes the place of the earlier."""
        terms, own = paper.terms, self.name.number
        key = terms.shipment or paper.id
        if terms.kind == _CANCELLATION:
            self._notices.pop(key, None)
            return
        of_heading = _numbers(terms.names)
        self._notices[key] = tuple(line for line in terms.lines or () if (_numbers(line.names) or of_heading) == {own})


class Agreements:
    """A partner's loads or orders, by the numbers that a bill may give. Papers are entered oldest first."""

    def __init__(self, against: Against, papers: Iterable[Paper], currency: str | None) -> None:
        """`currency` is that of a tender or order that states none."""
        self.against, self._currency = against, currency
        self._own: dict[str, Agreement] = {}
        self._aliases: defaultdict[str, set[str]] = defaultdict(set)
        self._by_shipment: defaultdict[str, list[Agreement]] = defaultdict(list)
        for paper in papers:
            self.enter(paper)

    def enter(self, paper: Paper) -> None:
        terms = paper.terms
        if terms.kind == "other" and paper.role is not Role.RESPONSE:  # a draft or an inquiry
            return
        if paper.role in OURS[self.against].values():
            main = terms.main
            found = [self._own.setdefault(main.number, Agreement(main, self._currency))] if main else []
        else:
            found = self.named_by(terms.all_names, self.own_sorts(terms.all_names))
        if paper.role is Role.SHIP_NOTICE and terms.shipment:  # its cancellation need not repeat the orders
            found = self._by_shipment[terms.shipment] = [*dict.fromkeys(self._by_shipment[terms.shipment] + found)]
        for agreement in found:
            agreement.enter(paper)
        for name in terms.names if self.against == "tender" and len(found) == 1 else ():
            if name.number != found[0].name.number or name.sort not in _SHIPMENT_IDS:
                self._aliases[name.number].add(found[0].name.number)

    def own_sorts(self, names: Sequence[Name]) -> frozenset[str]:
        """Where a document with these names gives our own numbers.

        A PRO or a bill of lading may equal another load's id by chance. So a sort other than a shipment id counts only
        if it also has the id of the load that the document is plainly for.
        """
        if self.against == "order":
            return frozenset(name.sort for name in names)
        surest_first = sorted(names, key=lambda name: name.sort in _CARRIERS_NUMBERS)
        loads = self.named_by([name for name in names if name.sort in _SHIPMENT_IDS], _SHIPMENT_IDS)
        loads = loads or next(filter(None, (self.named_by([name], [name.sort]) for name in surest_first)), [])
        numbers = _numbers(one.name for one in loads)
        return _SHIPMENT_IDS | {name.sort for name in names if name.number in numbers}

    def named_by(self, names: Sequence[Name], own_sorts: Collection[str]) -> list[Agreement]:
        """A load's own number goes before a PRO or a bill of lading, which counts only if one load has it."""
        keys = [name.number for name in names if name.sort in own_sorts and name.number in self._own]
        keys = keys or [min(its) for name in names if len(its := self._aliases.get(name.number, ())) == 1]
        return [self._own[key] for key in dict.fromkeys(keys)]

    def unknown_among(self, names: Sequence[Name]) -> list[Name]:
        """Of a bill for several: those that stand where it has our own numbers, and are none of them."""
        sorts = {name.sort for name in names if name.sort and name.number in self._own} & self.own_sorts(names)
        known = {name.text for name in names if name.number in self._own or name.number in self._aliases}
        return [name for name in names if name.sort in sorts and name.text not in known]


def _numbers(names: Iterable[Name]) -> set[str]:
    return {name.number for name in names}


def _revised(before: Release, paper: Paper) -> Release:
    terms, lines = paper.terms, paper.terms.lines or ()
    is_change = terms.kind == "change"
    if paper.role is Role.TENDER:
        return Release((), before.beyond_lines if is_change and not terms.total else terms.total)
    is_partial = paper.role is Role.ORDER_CHANGE or any(line.change for line in lines) or not lines
    if not (is_change and is_partial and not (terms.restates_all and lines)):
        lines = tuple(line for line in lines if line.change not in _DELETED)
        return Release(lines, _beyond(lines, terms))
    # Its total may be that of the changed lines alone, so it counts only where the lines give none.
    lines = _changed(before.lines, lines)
    if not _are_priced(lines):
        return Release(lines, _beyond(lines, terms) if terms.total else None if terms.lines else before.beyond_lines)
    return Release(lines, (before.beyond_lines or ZERO) if terms.charges is None else terms.charges)


def _beyond(lines: tuple[Line, ...], terms: Terms) -> Decimal | None:
    """An order's total may be before or after its taxes."""
    if not terms.total:
        return (terms.charges or ZERO) if _are_priced(lines) else None
    of_lines = _priced(lines)
    return max(terms.total - terms.taxes, min(terms.total, of_lines + (terms.charges or ZERO))) - of_lines


def _changed(before: tuple[Line, ...], changes: Iterable[Line]) -> tuple[Line, ...]:
    lines = list(before)
    for change in changes:
        at = None if change.change in _ADDED else _place_of(change, lines)
        if change.change in _DELETED:
            lines = [line for place, line in enumerate(lines) if place != at]
        elif at is None:
            lines.append(change)
        else:
            lines[at] = _as_changed(lines[at], change)
    return tuple(lines)


def _place_of(change: Line, lines: list[Line]) -> int | None:
    """Some number a change's lines afresh, so the item counts for more than the number."""
    fits = [(len(line.ids & change.ids), bool(line.number and line.number == change.number)) for line in lines]
    return fits.index(max(fits)) if fits and any(max(fits)) else None


def _as_changed(line: Line, change: Line) -> Line:
    quantity = _new_quantity(line.quantity, change)
    by_amount = line.amount / line.quantity if line.amount and line.quantity else None
    price = next((one for one in (change.price, by_amount, line.price) if one is not None), None)
    return replace(
        line,
        quantity=quantity,
        unit=change.unit or line.unit,
        price=price,
        charges=change.charges or (ZERO if by_amount else line.charges),
        amount=change.amount,
    )


def _new_quantity(old: Decimal | None, change: Line) -> Decimal | None:
    """Where POC03 repeats the old quantity, POC04 is the new one or the difference. The smaller reading is taken."""
    left = change.quantity_left
    if old is None or left is None or change.quantity not in (None, old):
        return old if change.quantity is None else change.quantity
    if change.change == "QD" and left < old:
        return min(left, old - left)
    if change.change == "QI":
        return left if left > old else old + left
    return old


def _are_priced(lines: tuple[Line, ...]) -> bool:
    return bool(lines) and all(line.value is not None for line in lines)


def _priced(lines: Iterable[Line]) -> Decimal:
    return sum((line.value or ZERO for line in lines), ZERO)
