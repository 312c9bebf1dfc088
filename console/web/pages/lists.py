"""The lists: documents, traces, outbound and quarantine."""

from collections.abc import Awaitable, Callable
from typing import Any

from aiohttp import web
from msgspec.structs import replace

from console.web import queries
from console.web.calls import Call, handler
from console.web.pages.records import page_of_record
from console.web.rendering import render
from crossdock.errors import CrossdockError
from crossdock.records import search
from crossdock.tracing import traces


async def list_documents(call: Call) -> web.Response:
    """It lists what was received, and a search finds what was sent too. A record's own id leads straight to it."""
    asked = call.asked(queries.SearchedPage)
    if asked.search and (record := await call.records.read(page_of_record, asked.search)):
        raise web.HTTPSeeOther(record)
    usual: search.Direction = "both" if asked.search else "received"
    if not call.request.query.get("direction"):
        asked = replace(asked, direction=usual)
    shown: dict[str, Any] = {"asked": asked, "mistake": None, "has_trace": False, "is_hidden": False}
    try:
        wanted, page = asked.wanted(call), await queries.search_documents(call, asked)
    except CrossdockError as error:
        shown |= {"mistake": str(error), "page": queries.Page([], None), "filtered": True}
        return render(call, "documents", status=400, **shown)
    if asked.search and not asked.after:
        shown["has_trace"] = await call.records.read(traces.exists, asked.search, asked.partner)
        if wanted.is_filtered and not page.items:
            shown["is_hidden"] = await call.records.read(search.places, wanted.alone, limit=1)
    return render(call, "documents", page=page, filtered=wanted != replace(wanted.alone, direction=usual), **shown)


def _list(template: str, kind: type, query: Callable[[Call, Any], Awaitable[object]]) -> web.RouteDef:
    async def serve(call: Call) -> web.Response:
        asked: object = call.asked(kind)
        return render(call, template, page=await query(call, asked), asked=asked)

    return web.get(f"/{template}", handler(serve))


ROUTES = [
    web.get("/documents", handler(list_documents)),
    _list("traces", queries.Number, queries.list_traces),
    _list("outbound", queries.Outbound, queries.list_outbound),
    _list("quarantine", queries.Quarantine, queries.list_quarantine),
]
