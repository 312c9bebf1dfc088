"""The review queue."""

from typing import Annotated, Any, NamedTuple

from aiohttp import web
from msgspec import Meta
from sqlalchemy import Connection, or_, select

from console.views import approvals
from console.web import queries, selections
from console.web.calls import Call, handler
from console.web.rendering import render
from crossdock.assessment.plan import CAUSES
from crossdock.lifecycle.waits import REMEDIES, Wait
from crossdock.monitoring.conditions import WAITS, Alert, Kind, by_record
from crossdock.records import briefs, deliveries, documents, labels, schema, waiting
from crossdock.records.bulk import among
from crossdock.records.documents import Filter

ROWS_SHOWN = 10
RECORDS_A_PAGE = 50

# Which of a delivery's documents an alert is about. If none is such, it is about all of them.
_CONCERNED = {
    Kind.DISPATCH_FAILED: schema.documents.c.dispatch == "failed",
    Kind.SEND_FAILED: schema.documents.c.acknowledgement == "failed",
    Kind.OWED: or_(waiting.OWED_ACKNOWLEDGEMENT, waiting.OWED_REPLY),
}


class Paged(queries.Asked, frozen=True):
    group: Kind | None = None  # to see it alone
    page: Annotated[int, Meta(ge=1, le=10**6)] = 1


class Row(NamedTuple):
    """A delivery or an outbound document that waits for an act."""

    id: str
    revision: int
    alerts: list[Alert]
    brief: briefs.Brief | None
    label: labels.Label | None


class Group(NamedTuple):
    kind: Kind
    remedies: tuple[str, ...]
    total: int
    skipped: int  # on earlier pages
    rows: list[Row]


async def queue(call: Call) -> web.Response:
    asked = call.asked(Paged)
    alerts = await call.records.read(by_record, await queries.list_alerts(call, queries.Asked()))
    requests = [] if asked.group else await call.records.read(approvals.waiting)
    awaited = [line.id for request in requests for line in request.lines]
    groups = [] if asked.group else await call.records.read(_held, awaited)
    held = [group for group in groups if group["count"]]
    others = []
    for kind, wait in WAITS.items():
        its = [alert for alert in alerts if alert.kind is kind]
        if its and wait is not Wait.HELD and asked.group in (None, kind):
            others.append(await call.records.read(_group, kind, its, asked.page))
    numbers = await call.records.read(documents.numbers_of_rivals, [row for group in held for row in group["rows"]])
    return render(
        call,
        "review",
        asked=asked,
        approvals=requests,
        held=held,
        held_in_all=sum(group["in_all"] for group in groups),
        numbers=numbers,
        others=others,
        remedies=REMEDIES[Wait.HELD],
        records_a_page=RECORDS_A_PAGE,
    )


def _held(connection: Connection, awaited: list[str]) -> list[dict[str, Any]]:
    """In one transaction, so that each group's count, rows and selection agree.

    What is `awaited` from a second person is listed with its request, and not here.
    """
    query = select(*schema.documents.c["serial", "cause"]).where(among(schema.documents.c.id, "ids"), waiting.HELD)
    elsewhere = connection.execute(query, {"ids": awaited}).all()
    groups: list[dict[str, Any]] = []
    for group in queries.held_groups(connection):
        which, left_out = Filter(cause=group.cause), {serial for serial, cause in elsewhere if cause == group.cause}
        count, most = group.count - len(left_out), selections.MOST_CHOSEN
        rows = documents.brief_page(connection, which, limit=ROWS_SHOWN + len(left_out))
        oldest = documents.revisions(connection, which, most + len(left_out)) if count > ROWS_SHOWN else []
        offered = [(serial, revision) for serial, revision in oldest if serial not in left_out][:most]
        groups.append(
            {
                "cause": group.cause,
                "meaning": CAUSES[group.cause],
                "count": count,
                "in_all": group.count,
                "rows": [row for row in rows if row.serial not in left_out][:ROWS_SHOWN],
                "offered": len(offered),
                "selection": selections.written(offered),
            }
        )
    return groups


def _group(connection: Connection, kind: Kind, alerts: list[Alert], page: int) -> Group:
    """Oldest first. A page past the end, as one is after an act, gives the last."""
    about: dict[str, list[Alert]] = {}
    for alert in alerts:
        about.setdefault(str(alert.subject), []).append(alert)
    ordered = list(dict.fromkeys([*deliveries.in_order_of_receipt(connection, about), *sorted(about)]))
    skipped = min(page - 1, (len(ordered) - 1) // RECORDS_A_PAGE) * RECORDS_A_PAGE
    shown = ordered[skipped : skipped + RECORDS_A_PAGE]
    found = briefs.of_deliveries(connection, shown, _CONCERNED[kind]) if kind in _CONCERNED else {}
    found |= briefs.of_deliveries(connection, set(shown) - found.keys())
    named = labels.of(connection, set(shown) - found.keys())
    rows = [
        Row(name, waiting.revision_of(connection, name), about[name], found.get(name), named.get(name))
        for name in shown
    ]
    remedies = (*REMEDIES[WAITS[kind]], *["split"] * (kind is Kind.DISPATCH_FAILED))
    return Group(kind, remedies, len(ordered), skipped, rows)


ROUTES = [web.get("/review", handler(queue))]
