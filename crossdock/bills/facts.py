"""A bill, reduced to what it is compared by. This is stored with it, and outlasts pruning."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from enum import StrEnum
from functools import lru_cache
from hashlib import sha256
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from crossdock.bills import numbers
from crossdock.bills.tuning import Tuning

Data = dict[str, Any]

DAYS_A_MONTH = 31  # every month counts as the longest, so that whole months compare exactly
ZERO = "0.00"
FREIGHT = "400"  # a charge with no code or description is taken for the carriage itself
IN_WORDS = "~"  # marks a charge that is known by its description
AN_ITEM = "#"

# A reference is known by its `type` or, where a spec gives none, by its `code`.
_SHIPMENT, _LADING, _ORIGINAL, _INVOICE = range(4)
_REFERENCES = {
    **dict.fromkeys(("shipment", "proNumber", "trackingNumber", "despatchAdvice", "deliveryNote"), _SHIPMENT),
    **dict.fromkeys(("SI", "CN", "2I", "AW", "AWB", "Consignment"), _SHIPMENT),
    **dict.fromkeys(("billOfLading", "BM", "BL", "MB"), _LADING),
    **dict.fromkeys(("originalInvoice", "OI"), _ORIGINAL),
    **dict.fromkeys(("invoice", "IV"), _INVOICE),
}
_LINE_HAUL = {"LHS", "FRT", "BAS", "MIN", "D240", "FC"}
TAXES = {"TAX", "GST", "HST", "PST", "QST", "VAT"}
_PERIOD = {"StartDate", "EndDate", "150", "151", "167", "168", "194", "206", "263"}  # dates that say what is billed for
_DATE = re.compile(r"(19[7-9]\d|20\d\d)-?(0[1-9]|1[0-2])-?([0-3]\d)")


class Purpose(StrEnum):
    """What a bill does to what is owed."""

    NEW = "new"
    REPLACES = "replaces"
    ADDS = "adds"
    CREDITS = "credits"
    CANCELS = "cancels"
    REMINDS = "reminds"
    UNCLEAR = "unclear"  # its total may be the whole or the difference. Once approved, it replaces
    # No bill says these of itself: they are `replaces` and `cancels`, of one credit or addition in a chain.
    AMENDS = "amends"
    WITHDRAWS = "withdraws"


# These count as reminders: one that is held does not hold up its bill, and one that is released does.
NEVER_PAYABLE = {
    "copy": "a copy",
    "proForma": "a pro forma invoice",
    "selfBilled": "a self-billed document",
    "statement": "a statement or a list of invoices",
    "notice": "a notice that is only for information",
    "test": "a test",
}
_BY_KIND = {"correction": Purpose.REPLACES, "credit": Purpose.CREDITS, "cancellation": Purpose.CANCELS}
_BY_KIND |= dict.fromkeys(NEVER_PAYABLE, Purpose.REMINDS)


class Said(NamedTuple):
    """What a spec's `adjustment` reads, beyond `kind` and `references`."""

    purpose: Purpose | None = None
    original: str | None = None


class Bill(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    """Numbers are as `numbers.comparable` gives them. Records hold these in this order, so add only at the end."""

    purpose: Purpose
    number: str | None
    total: str
    currency: str | None = None
    day: int | None = None
    stem: str | None = None  # its number without a suffix
    originals: tuple[str, ...] = ()  # the numbers of bills that it refers to
    shipments: frozenset[str] = frozenset()
    ladings: frozenset[str] = frozenset()
    charges: frozenset[str] = frozenset()  # none: they are not known, so any may have been billed
    goods: str | None = None  # a hash of the order, its items and their quantities
    carrier: str | None = None
    keyed_by_number: bool = False  # its business key should hold a shipment id, and it has none
    untyped: bool = False  # any of its `shipments` may be another kind of reference
    consolidated: bool = False  # it is for several shipments
    priced: frozenset[str] = frozenset()  # each of its charges, with its amount

    @property
    def names(self) -> set[str]:
        """Every number by which it may mean another bill."""
        return {name for name in (self.number, self.stem, *self.originals) if name}

    @property
    def revises(self) -> str | None:
        """The number of the bill that it re-issues, if its own number says so and nothing else does."""
        is_revised = self.stem and self.purpose is Purpose.NEW and numbers.says_revised(self.number or "", self.stem)
        return self.stem if is_revised else None


def bill_of(data: Data, said: Said, tuning: Tuning, *, key_has_shipment: bool) -> Bill:
    """Of an object in the invoice shape. A site's spec may leave out whatever that does not require."""
    carrier = numbers.plain(str(data.get("carrier") or ""))
    scacs = tuning.scacs if carrier in tuning.scacs else (*numbers.scacs_among([carrier]), *tuning.scacs)
    placeholders = tuning.placeholders

    def compared(values: Iterable[Any], prefixes: tuple[str, ...] = scacs) -> set[str]:
        return {one for value in values if value and (one := numbers.comparable(str(value), prefixes, placeholders))}

    lines, written = _objects(data, "lines"), str(data["invoiceNumber"] or "")
    found, consolidated = _references((data, *lines, *_objects(data, "stops")))
    number, stem = numbers.comparable(written, scacs), numbers.without_suffix(written)
    own_shipment, total = compared([data.get("shipmentId")]), data["total"] or ZERO
    originals = compared((said.original, *found[_ORIGINAL])) if said.original or found[_ORIGINAL] else set()
    is_plain = data["kind"] not in _BY_KIND and not said.purpose
    if not is_plain:
        originals |= compared(found[_INVOICE]) - {number}
    order = data.get("purchaseOrder") and numbers.comparable(str(data["purchaseOrder"]), (), placeholders)
    priced = _charges(data, lines, order or "")
    return Bill(
        purpose=Purpose.NEW if is_plain else _purpose(data["kind"], total, said.purpose, bool(originals)),
        number=number,
        total=total,
        currency=data["currency"],
        day=_day_in(str(data["invoiceDate"])),
        stem=stem and numbers.comparable(stem, scacs),
        originals=tuple(sorted(originals)),
        shipments=frozenset(own_shipment | compared(found[_SHIPMENT])),
        # Another partner may not know the SCAC in front for one.
        ladings=frozenset(compared(found[_LADING]) | compared(found[_LADING], ()) if found[_LADING] else ()),
        charges=frozenset(charge for charge, _ in priced),
        goods=_goods(order, lines, _objects(data, "dates")) if order else None,
        carrier=carrier or None,
        keyed_by_number=key_has_shipment and not own_shipment,
        consolidated=consolidated,
        priced=frozenset(f"{charge} {amount}" for charge, amount in priced),
    )


def pruned_bill(row: Data, identifiers: Iterable[str], received: date, tuning: Tuning) -> Bill:
    """Of one whose content went before its facts were kept. `row` has its `number`, `kind`, `total` and `currency`."""
    data = row | {"invoiceNumber": row["number"], "invoiceDate": received.isoformat()}
    references = [{"code": code, "value": value} for value in identifiers for code in ("SI", "BM")]
    bill = bill_of(data | {"references": references}, Said(), tuning, key_has_shipment=False)
    return replace(unread(bill), untyped=True, consolidated=False)


def unread(bill: Bill) -> Bill:
    """Where its `adjustment` cannot be read, a correction may be a balance due or a reminder. So it stands alone."""
    return replace(bill, purpose=Purpose.NEW) if bill.purpose is Purpose.REPLACES else bill


@lru_cache(maxsize=1024)
def charge_code(text: str) -> str:
    """The carriage itself has several."""
    code = numbers.plain(text)
    return FREIGHT if code in _LINE_HAUL else code


def _purpose(kind: str | None, total: str, said: Purpose | None, names_original: bool) -> Purpose:
    if kind == "cancellation":
        return Purpose.CANCELS
    if total.startswith("-"):
        return Purpose.CREDITS
    if kind == "invoice" and said is Purpose.ADDS and not names_original:  # many call every invoice a debit
        return Purpose.NEW
    return Purpose.REMINDS if kind in NEVER_PAYABLE else said or _BY_KIND[str(kind)]


def _day_in(text: str) -> int | None:
    found = _DATE.match(text)
    return found and (int(found[1]) * 12 + int(found[2])) * DAYS_A_MONTH + int(found[3])


def date_of_day(day: int) -> str:
    """The date that a bill's `day` stands for, as 2026-09-30."""
    months, day_of_month = divmod(day - 1, DAYS_A_MONTH)
    year, month = divmod(months - 1, 12)
    return f"{year}-{month + 1:02}-{day_of_month + 1:02}"


def _objects(holder: Data, name: str) -> list[Data]:
    found = holder.get(name)
    return found if found and isinstance(found, list) and isinstance(found[0], dict) else []


def _references(holders: Iterable[Data]) -> tuple[list[list[Any]], bool]:
    """By their kinds, and whether there are two of one sort for shipments, such as two PROs."""
    found: list[list[Any]] = [[], [], [], []]
    first: dict[str, Any] = {}
    has_several = False
    for holder in holders:
        for reference in _objects(holder, "references"):
            sort, value = str(reference.get("type")), reference.get("value")
            sort = sort if sort in _REFERENCES else str(reference.get("code"))
            if (kind := _REFERENCES.get(sort)) is not None:
                found[kind].append(value)
                has_several = has_several or (kind == _SHIPMENT and first.setdefault(sort, value) != value)
    return found, has_several


def _charges(data: Data, lines: list[Data], order: str) -> list[tuple[str, Any]]:
    """What is billed for, with its amount: charge codes, the items of an order, and failing those, descriptions."""
    found = []
    for line in lines:
        if item := _item_id(line):
            found.append((f"{AN_ITEM}{order} {item}", line.get("amount")))
        elif line.get("unitPrice") or not line.get("charges"):
            found.append((_charge(None, line), line.get("amount")))
    for holder in (data, *lines):
        found += [(_charge(charge.get("code"), charge), charge.get("amount")) for charge in _objects(holder, "charges")]
    return [(charge, amount) for charge, amount in found if charge and charge not in TAXES]


def _charge(code: Any, charged: Data) -> str:
    """Nothing for a discount, or for what costs nothing."""
    if (charged.get("amount") or ZERO) == ZERO or charged.get("kind") == "allowance":
        return ""
    if known_as := charge_code(str(code or "")):
        return known_as
    words = numbers.plain(str(charged.get("description") or ""))
    return IN_WORDS + words if words else FREIGHT


def _item_id(line: Data) -> str | None:
    ids = _objects(line, "productIds")
    return numbers.comparable(str(ids[0].get("value") or "")) if ids else None


def _goods(order: str, lines: list[Data], dates: list[Data]) -> str | None:
    """However the lines are ordered or split, the hash is the same. For another period of service, it is not."""
    quantities: defaultdict[str, Decimal] = defaultdict(Decimal)
    for line in lines:
        if line.get("productIds") or line.get("unitPrice") or (line.get("quantity") and not line.get("charges")):
            item = _item_id(line) or numbers.plain(str(line.get("description") or ""))
            quantities[item] += Decimal(line.get("quantity") or 0)
    if not quantities:
        return None
    items = sorted((item, f"{quantity.normalize():f}") for item, quantity in quantities.items())
    period = sorted(str(one.get("date")) for one in dates if str(one.get("code")) in _PERIOD)
    return sha256(repr((order, items, period)).encode()).hexdigest()[:20]
