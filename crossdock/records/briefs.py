"""A delivery's documents in brief, for a row of a list: the first of them, how many there are, and their amount."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import reduce

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, bindparam, case, exists, func, select

from crossdock.lifecycle.chains import EXACT
from crossdock.records.documents import Stored
from crossdock.records.schema import documents, sends
from crossdock.records.totals import AMOUNT
from crossdock.records.waiting import HELD, SEND_FAILED

MOST_NAMED = 3
MOST_ADDED = 500  # amounts are added in Python, which a page has no time for on a large file


class Brief(Struct, frozen=True):
    first: Sequence[Stored]
    count: int
    held: int
    undispatched: int  # their dispatch has failed
    total: Decimal | None  # only where all are of one type, kind and currency, and each has an amount
    currency: str | None


def of_deliveries(connection: Connection, ids: Iterable[str], *which: ColumnElement[bool]) -> dict[str, Brief]:
    """Of the documents that meet the conditions. A delivery that has none is left out."""
    its = (documents.c.delivery == bindparam("of"), *which)
    columns = documents.c["id", "number", "control", "type", "kind", "test", "total", "currency"]
    listed = select(*columns).where(*its).order_by(*documents.c["interchange", "group", "serial"])
    # Each count has an index of its own. The last has none, so it is made only where a send has failed.
    every = select(func.count()).select_from(documents).where(*its)
    has_failed = exists().where(sends.c.delivery == bindparam("of"), SEND_FAILED)
    failed = case((has_failed, every.where(documents.c.dispatch == "failed").scalar_subquery()), else_=0)
    counted = select(every.scalar_subquery(), every.where(HELD).scalar_subquery(), failed)
    found = {}
    for name in ids:
        count, held, undispatched = connection.execute(counted, {"of": name}).one()
        if count:
            rows = connection.execute(listed.limit(count if count <= MOST_ADDED else MOST_NAMED), {"of": name}).all()
            total = _total(rows) if count <= MOST_ADDED else None
            currency = None if total is None else rows[0].currency
            found[name] = Brief(rows[:MOST_NAMED], count, held, undispatched, total, currency)
    return found


def _total(rows: Sequence[Stored]) -> Decimal | None:
    are_alike = len({(row.type, row.kind, row.currency, row.test) for row in rows}) == 1
    if are_alike and all(AMOUNT.fullmatch(row.total or "") for row in rows):
        return reduce(EXACT.add, (Decimal(row.total) for row in rows))
    return None
