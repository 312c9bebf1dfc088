"""The rows of an export, which are the same from the console and from the command line."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from operator import attrgetter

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


def of_totals(lines: Iterable[totals.Line]) -> Iterator[Sequence[object]]:
    yield totals.COLUMNS
    for line in lines:
        yield [line.stated_amount if name == "amount" else getattr(line, name) for name in totals.COLUMNS]
