"""A tender, order, response, ship notice or bill, reduced to what it is matched by."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from enum import Enum, auto
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from crossdock.bills import numbers
from crossdock.bills.facts import TAXES
from crossdock.ties import Tie

Data = dict[str, Any]
# By each number as it is written, but for its punctuation.
type _Ties = Mapping[str | None, list[Tie]]

ZERO = Decimal(0)
CENT = Decimal("0.01")
# No sales tax is higher. More than this is duty, or a charge under a tax's code.
HIGHEST_TAX_RATE = Decimal("0.3")

_DECIMAL = re.compile(r"-?\d{0,18}\.?\d{1,18}")
_PRICE_BASES = {
    **dict.fromkeys(("HP", "LC", "QH", "RC", "TC", "WC"), 100),
    **dict.fromkeys(("TP", "LM", "QS", "RM", "TM", "WM"), 1000),
    **dict.fromkeys(("PD", "LD", "RD", "TD", "WD"), 12),
    "PN": 10,
    "TT": 10_000,
    "HT": 100_000,
}


class Role(Enum):
    TENDER = auto()
    ORDER = auto()
    ORDER_CHANGE = auto()
    RESPONSE = auto()
    STATUS = auto()
    SHIP_NOTICE = auto()


# By what a bill is matched against, the types that we send and those that its partner does.
OURS = {
    "tender": {"204": Role.TENDER, "IFTMIN": Role.TENDER},
    "order": dict.fromkeys(("850", "875", "ORDERS"), Role.ORDER) | dict.fromkeys(("860", "ORDCHG"), Role.ORDER_CHANGE),
}
THEIRS = {
    "tender": {"990": Role.RESPONSE, "214": Role.STATUS, "IFTSTA": Role.STATUS},
    "order": {"855": Role.RESPONSE, "ORDRSP": Role.RESPONSE, "856": Role.SHIP_NOTICE, "DESADV": Role.SHIP_NOTICE},
}


class Name(NamedTuple):
    """A number by which a document may mean a load or an order."""

    sort: str  # the field, or the type of the reference. Empty: not known
    number: str  # as it is compared
    text: str


class Line(Struct, frozen=True, kw_only=True):
    number: str | None = None
    ids: frozenset[str] = frozenset()
    id_types: frozenset[str] = frozenset()
    label: str = ""
    names: tuple[Name, ...] = ()
    quantity: Decimal | None = None
    unit: str | None = None
    pack: Decimal | None = None  # pieces in a case
    price: Decimal | None = None  # of one unit
    charges: Decimal = ZERO
    amount: Decimal | None = None  # as stated
    # Only a change has the rest.
    change: str | None = None
    quantity_left: Decimal | None = None

    @property
    def value(self) -> Decimal | None:
        if self.amount is not None or self.price is None or self.quantity is None:
            return self.amount
        return round_to_cents(self.quantity * self.price) + self.charges


class Terms(Struct, frozen=True, kw_only=True):
    kind: str | None = None
    main: Name | None = None  # a tender's or an order's own number
    names: tuple[Name, ...] = ()
    shipment: str | None = None  # a ship notice's own number
    release: str | None = None
    restates_all: bool = False  # it is a change that lists the whole order
    declines: bool = False
    currency: str | None = None
    total: Decimal | None = None
    taxes: Decimal = ZERO
    charges: Decimal | None = None
    lines: tuple[Line, ...] | None = ()  # None: its content has been pruned

    @property
    def all_names(self) -> list[Name]:
        return [*self.names, *(name for line in self.lines or () for name in line.names)]

    @property
    def before_tax(self) -> Decimal:
        """Of a bill."""
        total = self.total or ZERO
        most = round_to_cents(abs(total) * HIGHEST_TAX_RATE / (1 + HIGHEST_TAX_RATE))
        return total - max(-most, min(self.taxes, most))


def terms_of(data: Data, ties: Sequence[Tie]) -> Terms:
    """`ties` are those to loads, or those to orders. A site's spec may leave out any field, or give it another type."""
    by_text: defaultdict[str | None, list[Tie]] = defaultdict(list)
    for tie in ties:
        by_text[numbers.comparable(tie.text)].append(tie)
    lines = _objects(data, "lines")
    holders = (data, *_objects(data, "stops"), *_objects(data, "shipments"), *_objects(data, "orders"))
    taxes = _amounts(_objects(data, "taxes")) or _amounts(tax for line in lines for tax in _objects(line, "taxes"))
    as_charges = (charge for holder in (data, *lines) for charge in _objects(holder, "charges") if _is_tax(charge))
    charges, read = _charges(data), tuple(_line(line, by_text) for line in lines)
    names = [name for holder in holders for name in _names(holder, by_text)]
    placed = {name.number for name in names} | {name.number for line in read for name in line.names}
    names += [Name("", tie.number, tie.text) for tie in ties if tie.number not in placed]
    return Terms(
        kind=data.get("kind"),
        main=next((Name("", tie.number, tie.text) for tie in ties if tie.main), None),
        names=tuple(dict.fromkeys(names)),
        shipment=numbers.comparable(str(data.get("shipmentId") or "")),
        release=numbers.comparable(str(data.get("releaseNumber") or "")),
        restates_all=data.get("purpose") in ("05", "5"),
        declines=data.get("response") == "declined"
        or data.get("status") == "rejected"
        or data.get("ackType") in ("RJ", "RD"),
        currency=str(data.get("currency") or "").upper() or None,
        total=_decimal(data.get("total")) or _freight(data, lines),
        taxes=sum([*taxes, *_amounts(as_charges)], ZERO),
        charges=sum(charges, ZERO) if charges else None,
        lines=read,
    )


def unread_terms(data: Data, ties: Sequence[Tie]) -> Terms:
    """`data` has only what the records keep beside a document's content."""
    return replace(terms_of(data, ties), lines=None)


def round_to_cents(amount: Decimal) -> Decimal:
    return Decimal(f"{amount + (CENT / 1000).copy_sign(amount):.2f}")  # a half goes up, at any size


def _line(line: Data, ties: _Ties) -> Line:
    ids = [one for one in _objects(line, "productIds") if one.get("value")]
    ids += [{"value": line["caseCode"]}] if line.get("caseCode") else []
    price, charges = _decimal(line.get("unitPrice")), _charges(line)
    per = _decimal(line.get("pricePer")) or _PRICE_BASES.get(str(line.get("priceBasis")), 1)
    amount = _decimal(line.get("amount"))
    taxed = sum(_amounts(filter(_is_tax, _objects(line, "charges"))), ZERO)
    return Line(
        number=numbers.comparable(str(line.get("number") or "")),
        ids=frozenset(filter(None, (numbers.comparable(str(one["value"])) for one in ids))),
        id_types=frozenset(str(one.get("type") or one.get("code")) for one in ids),
        label=str(ids[0]["value"] if ids else line.get("description") or f"line {line.get('number') or ''}")[:80],
        names=tuple(_names(line, ties)),
        quantity=_quantity(line),
        unit=str(line["unit"]).upper() if line.get("unit") else None,
        pack=_decimal(line.get("pack")),
        price=None if price is None else price / per,
        charges=sum(charges, ZERO),
        amount=None if amount is None else amount - taxed,
        change=line.get("change") or ("deleted" if line.get("actionCode") == "2" else None),
        quantity_left=_decimal(line.get("quantityLeft")),
    )


def _quantity(line: Data) -> Decimal | None:
    revised, before = _decimal(line.get("quantityRevised")), _decimal(line.get("quantityOriginal"))
    if revised is None and before is not None:
        return before + (_decimal(line.get("quantityIncrease")) or 0) - (_decimal(line.get("quantityDecrease")) or 0)
    return _decimal(line.get("quantity")) if revised is None else revised


def _names(holder: Data, ties: _Ties) -> list[Name]:
    found = [(field, holder.get(field)) for field in ("purchaseOrder", "shipmentId", "proNumber")]
    found += [(str(one.get("type") or one.get("code")), one.get("value")) for one in _objects(holder, "references")]
    return [
        Name(sort, tie.number, tie.text)
        for sort, text in found
        if text
        for tie in ties.get(numbers.comparable(str(text)), ())
    ]


def _freight(data: Data, lines: list[Data]) -> Decimal | None:
    """An IFTMIN has no total but the sum of its charges."""
    if "total" in data or "shipmentId" not in data:
        return None
    return sum(_charges(data) or [amount for line in lines for amount in _charges(line)], ZERO) or None


def _charges(holder: Data) -> list[Decimal]:
    """An order's allowance has no sign."""
    return [
        -abs(amount) if charge.get("kind") == "allowance" else amount
        for charge in _objects(holder, "charges")
        if not _is_tax(charge) and (amount := _decimal(charge.get("amount"))) is not None
    ]


def _is_tax(charge: Data) -> bool:
    return charge.get("code") in TAXES


def _amounts(items: Iterable[Data]) -> list[Decimal]:
    return [amount for item in items if (amount := _decimal(item.get("amount")))]


def _decimal(value: Any) -> Decimal | None:
    return Decimal(str(value)) if value is not None and _DECIMAL.fullmatch(str(value)) else None


def _objects(holder: Data, name: str) -> list[Data]:
    found = holder.get(name)
    return [one for one in found if isinstance(one, dict)] if isinstance(found, list) else []
