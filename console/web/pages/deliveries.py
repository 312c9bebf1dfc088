"""The list of deliveries, each with the numbers and the amount of its documents."""

from aiohttp import web

from console.web import queries
from console.web.calls import Call, handler
from console.web.rendering import render
from crossdock.records import briefs


async def list_deliveries(call: Call) -> web.Response:
    asked = call.asked(queries.Deliveries)
    page = await queries.list_deliveries(call, asked)
    found = await call.records.read(briefs.of_deliveries, [one["id"] for one in page.items])
    return render(call, "deliveries", page=page, asked=asked, briefs=found)


ROUTES = [web.get("/deliveries", handler(list_deliveries))]
