"""The review queue."""

from typing import Any

from aiohttp import web
from sqlalchemy import Connection

from console.web import queries, selections
from console.web.calls import Call, handler
from console.web.rendering import render
from crossdock.assessment.plan import CAUSES
from crossdock.lifecycle.waits import REMEDIES, Wait
from crossdock.monitoring.conditions import WAITS, Alert, Kind, by_record
from crossdock.records import documents, waiting
from crossdock.records.documents import Filter

ROWS_SHOWN = 10
ALERTS_SHOWN = 50


async def queue(call: Call) -> web.Response:
    alerts = await call.records.read(by_record, await queries.list_alerts(call, queries.Asked()))
    held = await call.records.read(_held)
    others = []
    for kind, wait in WAITS.items():
        if wait is not Wait.HELD and (its := [alert for alert in alerts if alert.kind is kind]):
            remedies = (*REMEDIES[wait], *["split"] * (kind is Kind.DISPATCH_FAILED))
            others.append((kind, remedies, len(its), await call.records.read(_with_revisions, its[:ALERTS_SHOWN])))
    numbers = await call.records.read(documents.numbers_of_rivals, [row for group in held for row in group["rows"]])
    return render(call, "review", held=held, numbers=numbers, others=others, remedies=REMEDIES[Wait.HELD])


def _held(connection: Connection) -> list[dict[str, Any]]:
    """In one transaction, so that each group's count, rows and selection agree."""
    groups: list[dict[str, Any]] = []
    for group in queries.held_groups(connection):
        which = Filter(cause=group.cause)
        offered = documents.revisions(connection, which, selections.MOST_CHOSEN) if group.count > ROWS_SHOWN else []
        groups.append(
            {
                "cause": group.cause,
                "meaning": CAUSES[group.cause],
                "count": group.count,
                "rows": documents.brief_page(connection, which, limit=ROWS_SHOWN),
                "offered": len(offered),
                "selection": selections.written(offered),
            }
        )
    return groups


def _with_revisions(connection: Connection, alerts: list[Alert]) -> list[tuple[Alert, int]]:
    return [(alert, waiting.revision_of(connection, str(alert.subject))) for alert in alerts]


ROUTES = [web.get("/review", handler(queue))]
