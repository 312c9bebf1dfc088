"""The rows of an export, which are the same from the console and from the command line."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from itertools import islice
from operator import attrgetter
from typing import Any

from crossdock.config.site import Config
from crossdock.records import found, totals
from crossdock.records.database import Database, in_batches
from crossdock.records.found import Found

BATCH = 2000
# Programs read these by position, so a new one goes at the end.
COLUMNS = (
    *("id", "received_at", "partner", "standard", "type", "number", "kind", "total", "currency", "test", "status"),
    *("dispatch", "acknowledgement", "cause", "note", "duplicate_of", "sender", "control", "delivery"),
    *("rule", "adjusts", "effect", "net_change", "owed"),
    *("invoice_date", "purchase_order", "pro_number", "bill_of_lading", "direction", "written_at", "verdict"),
)

# A workbook is for people, so it begins as the list does.
_FIRST_IN_A_WORKBOOK = (
    *("number", "type", "partner_name", "total", "currency", "invoice_date"),
    *("purchase_order", "pro_number", "bill_of_lading", "status", "received_at"),
)
_TIMES = ("received_at", "written_at")
_CELLS = attrgetter(*COLUMNS)
_AMOUNTS = [COLUMNS.index(name) for name in ("total", "net_change", "owed")]
_DATE = COLUMNS.index("invoice_date")


def documents_at(records: Database, places: Sequence[int]) -> Iterator[Found]:
    """It waits for the records, so it is for a thread or a command."""
    for some in in_batches(places, BATCH):
        yield from records.read_now(found.at_places, some)


def of_documents(documents: Iterable[Found]) -> Iterator[Sequence[object]]:
    """The headings, and then a row for each."""
    yield COLUMNS
    for document in documents:
        cells = list(_CELLS(document))
        for at in _AMOUNTS:
            if cells[at] and totals.AMOUNT.fullmatch(cells[at]):
                cells[at] = Decimal(cells[at])
        cells[_DATE] = cells[_DATE] and date.fromisoformat(cells[_DATE])
        yield cells


def for_a_workbook(documents: Iterable[Found], config: Config) -> Iterator[Sequence[object]]:
    """With each partner's name. Times are in the site's zone, as a period's days are."""
    zone, names = config.organization.time_zone, [*dict.fromkeys((*_FIRST_IN_A_WORKBOOK, *COLUMNS))]
    yield [f"{name} ({zone})" if name in _TIMES else name for name in names]
    for row in islice(of_documents(documents), 1, None):
        cells: dict[str, Any] = dict(zip(COLUMNS, row, strict=True))
        partner = config.partners.get(cells["partner"])
        cells["partner_name"] = (partner and partner.name) or cells["partner"]
        cells |= {name: cells[name].astimezone(zone) for name in _TIMES if cells[name]}
        yield [cells[name] for name in names]


def of_totals(lines: Iterable[totals.Line]) -> Iterator[Sequence[object]]:
    yield totals.COLUMNS
    for line in lines:
        yield [line.stated_amount if name == "amount" else getattr(line, name) for name in totals.COLUMNS]
