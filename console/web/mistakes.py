"""A form with a mistake in it comes back on its own page, with the message and with all that was typed.

No form has to ask for this. Its handler raises, `guard` renders the problem, and the page that the form was on is then
got afresh and filled in. A page that renders its own errors is left alone.
"""

from contextlib import suppress
from functools import partial

from aiohttp import web
from aiohttp.typedefs import Handler
from multidict import MultiDict
from yarl import URL

from console.web import guard
from console.web.calls import ROUTED
from console.web.refilling import BACK, Typed, refilled
from console.web.rendering import PROBLEM

_MISTAKES = (400, 404, 409, 413, 503)


@web.middleware
async def return_forms(request: web.Request, handler: Handler) -> web.StreamResponse:
    if request.path.startswith("/api/") or not (page := page_of_form(request)):
        return await handler(request)
    again = request.clone(method="GET", rel_url=page)  # which cannot be done once the body is read
    if request.method == "POST" and BACK in request.query:
        request = request.clone(rel_url=request.rel_url.without_query_params(BACK))
    refusal = await handler(request)
    if PROBLEM not in refusal or refusal.status not in (_MISTAKES if request.method == "POST" else (400,)):
        return refusal
    with suppress(web.HTTPException):
        shown = await _served(again)
        if isinstance(shown, web.Response) and shown.status == 200 and shown.content_type == "text/html":
            text = refilled(str(shown.text), page, request, await _typed(request), refusal[PROBLEM])
            return web.Response(text=text, status=refusal.status, content_type="text/html")
    return refusal


def page_of_form(request: web.Request) -> URL | None:
    """A filter's page is the one that it asks for, without the filter."""
    if request.method != "POST":
        return request.rel_url.with_query(None) if request.method == "GET" and request.query else None
    with suppress(ValueError):
        page = URL(request.query.get(BACK) or request.headers.get("Referer", ""))
        if page.path.startswith("/") and not page.path.startswith(("//", "/api/", "/static/")):
            return URL.build(path=page.raw_path, query_string=page.raw_query_string, encoded=True)
    return None


async def _served(request: web.Request) -> web.StreamResponse:
    """As if the browser had asked for it."""
    routed = await request.app.router.resolve(request)
    request[ROUTED] = routed
    return await guard.explain_errors(request, partial(guard.admit, handler=routed.handler))


async def _typed(request: web.Request) -> Typed:
    sent = MultiDict[object](request.query if request.method == "GET" else ())
    with suppress(web.HTTPException, ValueError, LookupError):  # the body may be the mistake
        sent.extend(await request.post())
    return Typed((name, value) for name, value in sent.items() if isinstance(value, str))
