"""The documents that a search has found, in one shape whether they were received or sent."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import Connection, case, literal, select

from crossdock.lifecycle.states import RELEASED
from crossdock.records import search
from crossdock.records.bulk import among
from crossdock.records.schema import documents, outbound, search_entries


class Found(Struct, kw_only=True, gc=False):
    """What only a received document has is null in a sent one, and the other way round."""

    place: int
    direction: Literal["received", "sent"]
    id: str
    received_at: datetime | None = None
    written_at: datetime | None = None
    partner: str | None
    standard: str
    type: str
    number: str | None
    kind: str | None
    total: str | None
    currency: str | None
    invoice_date: str | None
    purchase_order: str | None
    pro_number: str | None
    bill_of_lading: str | None
    test: bool
    status: str  # of a sent document: pending, sent or failed
    delivery: str | None
    verdict: str | None = None
    dispatch: str | None = None
    acknowledgement: str | None = None
    answer: str | None = None
    cause: str | None = None
    note: str | None = None
    duplicate_of: str | None = None
    sender: str | None = None
    control: str | None = None
    rule: str | None = None
    adjusts: str | None = None
    effect: str | None = None
    net_change: str | None = None
    owed: str | None = None  # its `net_change` once it is released, so that this can be summed as it is
    revision: int | None = None

    @property
    def at(self) -> datetime | None:
        return self.received_at or self.written_at


_ENTRY = search_entries.c["place", "invoice_date", "purchase_order", "pro_number", "bill_of_lading"]
_ASKED = among(search_entries.c.place, "places")
_RECEIVED = (
    select(
        literal("received").label("direction"),
        *_ENTRY,
        *(column for column in documents.c if column.name in Found.__struct_fields__),
        case((documents.c.status.in_(RELEASED), documents.c.net_change)).label("owed"),
    )
    .join_from(search_entries, documents, documents.c.serial == search_entries.c.place + 0)
    .where(_ASKED)
)
_SENT = (
    select(
        literal("sent").label("direction"),
        *_ENTRY,
        *search_entries.c["total", "currency"],
        *outbound.c["id", "partner", "standard", "type", "number", "kind", "test", "delivery", "verdict"],
        outbound.c.created_at.label("written_at"),
        outbound.c.state.label("status"),
    )
    .join_from(search_entries, outbound, outbound.c.serial == -search_entries.c.place)
    .where(_ASKED)
)


def found_page(connection: Connection, wanted: search.Search, *, after: int | None = None, limit: int) -> list[Found]:
    return at_places(connection, search.places(connection, wanted, after=after, limit=limit))


def at_places(connection: Connection, places: Sequence[int]) -> list[Found]:
    """In the order given."""
    found: dict[int, Found] = {}
    for query, sign in ((_RECEIVED, 1), (_SENT, -1)):
        if some := [place for place in places if sign * place > 0]:
            rows = connection.execute(query, {"places": some})
            names = tuple(rows.keys())
            found |= {row.place: _found(dict(zip(names, row, strict=True))) for row in rows}
    return [found[place] for place in places if place in found]


def _found(columns: dict[str, Any]) -> Found:
    if day := columns["invoice_date"]:
        columns["invoice_date"] = f"{day // 10000:04}-{day // 100 % 100:02}-{day % 100:02}"
    return Found(**columns)
