"""The page of what waits for each destination and partner, and its forms."""

from aiohttp import web

from console import operating
from console.web import queries, queues
from console.web.calls import Call, converted, handler
from console.web.pages.acts import once_for_showing
from console.web.rendering import render, url
from crossdock.errors import CrossdockError
from crossdock.records import documents, labels


async def page(call: Call) -> web.Response:
    found = await queues.list_queues(call, queries.Asked())
    blocking = [one.document for queue in found for one in queue.blocking]
    rows = await call.records.read(documents.places, blocking)
    named = await call.records.read(labels.of, blocking)
    return render(call, "queues", queues=found, revisions={row.id: row.revision for row in rows}, labels=named)


async def act(call: Call) -> web.Response:
    form = await call.request.post()
    asked = converted({name: form.get(name, "") for name in ("id", "note")}, queues.OnQueue)
    match form.get("act"):
        case "pause":
            await queues.pause(call, asked)
        case "resume":
            await queues.resume(call, asked)
        case "retry":
            request = once_for_showing(queues.retry_request(call, asked), form.get("shown"))
            await operating.begin(call.site, call.gateway.temporal, request)
            raise web.HTTPSeeOther(url("/acts", request.id))
        case _:
            raise CrossdockError("choose pause, resume or retry")
    raise web.HTTPSeeOther("/queues")


ROUTES = [web.get("/queues", handler(page)), web.post("/queues", handler(act))]
