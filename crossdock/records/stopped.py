"""The money on bills that were kept from being paid twice."""

from datetime import datetime
from decimal import Decimal

from msgspec import Struct
from sqlalchemy import Connection, bindparam, func, select

from crossdock.lifecycle.chains import EXACT
from crossdock.lifecycle.states import NOTHING_OWED, Status
from crossdock.records.schema import documents

_ALIKE = (documents.c.currency, documents.c.status, documents.c.total)
_STOPPED = (
    select(*_ALIKE, func.count())
    .where(documents.c.rule.is_not(None), documents.c.received_at >= bindparam("since"), ~documents.c.test)
    .where(documents.c.effect != "credits", documents.c.effect != "cancels")
    .group_by(*_ALIKE)
)


class Stopped(Struct):
    """In one currency. `amount` is the sum of the other three."""

    currency: str | None
    bills: int = 0
    amount: Decimal = Decimal(NOTHING_OWED)
    held: Decimal = Decimal(NOTHING_OWED)  # and still to be decided
    refused: Decimal = Decimal(NOTHING_OWED)
    duplicates: Decimal = Decimal(NOTHING_OWED)


def since(connection: Connection, moment: datetime) -> list[Stopped]:
    found: dict[str | None, Stopped] = {}
    for currency, status, total, count in connection.execute(_STOPPED, {"since": moment}):
        line, amount = found.setdefault(currency, Stopped(currency)), EXACT.multiply(Decimal(total or 0), count)
        line.bills += count
        for name in ("amount", {Status.REVIEW: "held", Status.DUPLICATE: "duplicates"}.get(status, "refused")):
            setattr(line, name, EXACT.add(getattr(line, name), amount))
    return sorted(found.values(), key=lambda line: line.currency or "")
