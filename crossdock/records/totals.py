"""Control totals: every document of a period on exactly one line, with amounts added exactly."""

import re
from datetime import datetime
from decimal import Decimal
from itertools import groupby
from operator import attrgetter
from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, func, select

from crossdock.lifecycle.chains import EXACT
from crossdock.lifecycle.states import NOTHING_OWED, RELEASED
from crossdock.records.database import equalities
from crossdock.records.period import Period
from crossdock.records.schema import deliveries, documents

AMOUNT = re.compile(r"-?[0-9]+(\.[0-9]+)?")
COLUMNS = ("test", "type", "currency", "partner", "status", "dispatch", "count", "without_amount", "amount", "owed")

_KIND = attrgetter("test", "type", "currency")


class Sum(Struct, kw_only=True):
    """An order and an invoice, or two currencies, are never added together. Nor is test traffic with the rest."""

    test: bool
    type: str
    currency: str | None
    count: int = 0
    without_amount: int = 0
    amount: Decimal = Decimal(0)  # a released bill counts by its `net_change`, and all else by its total
    owed: Decimal | None = None  # on the bills that are released. None: these are not bills

    @property
    def stated_amount(self) -> Decimal | None:
        """None where no document states one, since that is not the same as zero."""
        return self.amount if self.count > self.without_amount else None


class Line(Sum, kw_only=True):
    partner: str | None
    status: str
    dispatch: str


class Intake(Struct):
    """The deliveries of the period, and what they were found to hold when they were read."""

    deliveries: int = 0
    repeats: int = 0
    unfinished: int = 0
    unreadable: int = 0
    documents: int = 0


class Totals(Struct):
    since: datetime | None
    until: datetime | None
    lines: list[Line]
    sums: list[Sum]
    documents: int
    intake: Intake | None  # not for one partner, whose documents may share a VAN's deliveries with others'

    def lines_of(self, whole: Sum) -> list[Line]:
        return [line for line in self.lines if _KIND(line) == _KIND(whole)]


def of_period(connection: Connection, period: Period, partner: str | None = None) -> Totals:
    names = COLUMNS[: COLUMNS.index("count")]
    query = select(*documents.c[names], documents.c.total, documents.c.net_change).where(
        *period.on(documents.c.received_at), *equalities(documents, partner=partner)
    )
    found: dict[tuple[Any, ...], Line] = {}
    for row in connection.execute(query.execution_options(yield_per=5000)):
        key, (total, net_change) = row[:-2], row[-2:]
        line = found.get(key) or found.setdefault(key, Line(**dict(zip(names, key, strict=True))))
        line.count += 1
        if net_change:
            is_owed = line.status in RELEASED
            line.owed = EXACT.add(line.owed or Decimal(NOTHING_OWED), Decimal(net_change if is_owed else NOTHING_OWED))
            total = net_change if is_owed and total else total
        if total and AMOUNT.fullmatch(total):
            line.amount = EXACT.add(line.amount, Decimal(total))
        else:
            line.without_amount += 1
    lines = [found[key] for key in sorted(found, key=lambda key: [str(part or "") for part in key])]
    sums = [_sum([*alike]) for _, alike in groupby(lines, _KIND)]
    intake = None if partner else _intake(connection, period)
    return Totals(*period, lines, sums, sum(line.count for line in lines), intake)


def _sum(lines: list[Line]) -> Sum:
    whole = Sum(test=lines[0].test, type=lines[0].type, currency=lines[0].currency)
    for line in lines:
        whole.count += line.count
        whole.without_amount += line.without_amount
        whole.amount = EXACT.add(whole.amount, line.amount)
        if line.owed is not None:
            whole.owed = EXACT.add(whole.owed or Decimal(NOTHING_OWED), line.owed)
    return whole


def _intake(connection: Connection, period: Period) -> Intake:
    query = select(
        func.count(),
        func.sum(deliveries.c.repeats),
        func.count().filter(deliveries.c.status == "received"),
        func.count().filter(deliveries.c.status.in_(("failed", "dismissed"))),
        func.sum(deliveries.c.documents),
    ).where(*period.on(deliveries.c.received_at))
    return Intake(*(int(figure or 0) for figure in connection.execute(query).one()))
