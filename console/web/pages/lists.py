"""The lists: documents, traces, deliveries, outbound, quarantine and activity."""

from collections.abc import Awaitable, Callable
from typing import Any

from aiohttp import web

from console.web import queries
from console.web.calls import Call, handler
from console.web.pages.records import page_of_record
from console.web.rendering import render
from crossdock.records import documents
from crossdock.tracing import traces

SENT_SHOWN = 10


async def list_documents(call: Call) -> web.Response:
    """A record's own id, pasted into the search, leads straight to it."""
    asked = call.asked(queries.Documents)
    if asked.search and (record := await call.records.read(page_of_record, asked.search)):
        raise web.HTTPSeeOther(record)
    rows = await call.records.read(documents.brief_page, asked.filter(call), after=asked.after, limit=asked.limit + 1)
    page = queries.page_of(rows, asked.limit, "serial", lambda row: row)
    sent, has_trace = None, False
    if asked.search and not asked.after:
        sent = await queries.list_outbound(
            call, queries.Outbound(search=asked.search, partner=asked.partner, limit=SENT_SHOWN)
        )
        has_trace = await call.records.read(traces.exists, asked.search, asked.partner)
    filtered = asked.filter(call) != documents.Filter()
    return render(call, "documents", page=page, asked=asked, filtered=filtered, sent=sent, has_trace=has_trace)


async def list_activity(call: Call) -> web.Response:
    page = await queries.list_events(call, call.asked(queries.Events))
    numbers = await call.records.read(documents.numbers, [event.document for event in page.items if event.document])
    return render(call, "activity", page=page, numbers=numbers)


def _list(template: str, kind: type, query: Callable[[Call, Any], Awaitable[object]]) -> web.RouteDef:
    async def serve(call: Call) -> web.Response:
        asked: object = call.asked(kind)
        return render(call, template, page=await query(call, asked), asked=asked)

    return web.get(f"/{template}", handler(serve))


ROUTES = [
    web.get("/documents", handler(list_documents)),
    _list("traces", queries.Number, queries.list_traces),
    _list("deliveries", queries.Deliveries, queries.list_deliveries),
    _list("outbound", queries.Outbound, queries.list_outbound),
    _list("quarantine", queries.Quarantine, queries.list_quarantine),
    web.get("/activity", handler(list_activity)),
]
