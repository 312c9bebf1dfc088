"""A bill beside its rival, and among its adjustments."""

from typing import Any

from msgspec import Struct
from msgspec.json import decode
from sqlalchemy import Connection

from crossdock.bills.facts import Purpose
from crossdock.lifecycle import chains
from crossdock.records import copies, documents
from crossdock.records.documents import Stored

MOST_ITEMS = 6


class Side(Struct):
    """What a clerk compares two bills by."""

    id: str
    partner: str | None
    status: str
    dispatch: str
    facts: dict[str, str]


class Link(Struct):
    id: str
    number: str | None
    status: str
    effect: str | None
    total: str | None
    net_change: str | None


class Chain(Struct):
    bills: list[Link]  # in the order in which they apply
    owed: str  # on those that are released


def beside(connection: Connection, other: Stored, row: Stored) -> list[Side]:
    """What the two share comes first, since it may be one tracking number among hundreds."""
    theirs, ours = copies.copy_of(other).facts, copies.copy_of(row).facts
    shared = _listed([(one,) for one in sorted((theirs.shipments & ours.shipments) | (theirs.ladings & ours.ladings))])
    its_chain = None if row.adjusts else chain_of(connection, other)
    return [
        _side(other, {"in common": shared}, its_chain.owed if its_chain else ""),
        _side(row, {"in common": shared}, ""),
    ]


def _side(row: Stored, first: dict[str, str], owed: str) -> Side:
    data = decode(row.data) if row.data else {}
    lines = data.get("lines") or []
    receiver = documents.group_from(row.headers).interchange.receiver
    facts = first | {
        "number": row.number,
        "kind": "reminder"
        if row.purpose == Purpose.REMINDS
        else " ".join(filter(None, (row.kind, data.get("correctionCode")))),
        "date": data.get("invoiceDate"),
        "addressed to": receiver and receiver.id,
        "shipment": data.get("shipmentId"),
        "order": data.get("purchaseOrder"),
        "references": _listed(
            [(one.get("code") or one.get("type"), one.get("value")) for one in _all("references", data, *lines)]
        ),
        "items": _listed([_item(line) for line in lines if line.get("unitPrice") or not line.get("charges")]),
        "charges": _listed(
            [(one.get("code") or one.get("description"), one.get("amount")) for one in _all("charges", data, *lines)]
        ),
        "total": " ".join(filter(None, (row.total, row.currency))),
        "owed now": "" if owed == row.total else owed,
    }
    return Side(row.id, row.partner, row.status, row.dispatch, {name: str(text or "") for name, text in facts.items()})


def chain_of(connection: Connection, row: Stored) -> Chain | None:
    """None for a bill that stands alone."""
    bills = chains.in_order(copies.with_their_chains(connection, (), [copies.copy_of(row)]))
    if not any(bill.id != row.id for bill in bills):
        return None
    numbers = documents.numbers(connection, [bill.id for bill in bills])
    links = [
        Link(bill.id, numbers[bill.id], bill.state.status, bill.state.effect, bill.facts.total, bill.state.net_change)
        for bill in bills
    ]
    return Chain(links, f"{chains.owed(bill for bill in bills if bill.is_released):f}")


def _all(name: str, *holders: dict[str, Any]) -> list[dict[str, Any]]:
    return [one for holder in holders for one in holder.get(name) or () if isinstance(one, dict)]


def _item(line: dict[str, Any]) -> tuple[Any, ...]:
    name = next((one.get("value") for one in _all("productIds", line)), line.get("description"))
    return (" x ".join(filter(None, (line.get("quantity"), name))), line.get("amount")) if line.get("amount") else ()


def _listed(items: list[tuple[Any, ...]]) -> str:
    texts = [text for parts in items if (text := ": ".join(str(part) for part in parts if part))]
    more = f", and {len(texts) - MOST_ITEMS:,} more" if len(texts) > MOST_ITEMS else ""
    return ", ".join(texts[:MOST_ITEMS]) + more
