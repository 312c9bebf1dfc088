"""The forms that act, and the page of an act's result. Only a form acts, so a result can be reloaded or shared."""

import asyncio
from contextlib import suppress
from hashlib import sha256

from aiohttp import web
from msgspec.structs import replace
from multidict import MultiDictProxy

from console import operating, quarantine_acts
from console.views import approvals
from console.web import acts, mistakes, queries, selections
from console.web.calls import Call, converted, handler
from console.web.pages.records import page_of_record
from console.web.rendering import render, url
from crossdock.acts.requests import ActRequest, new_id
from crossdock.errors import CrossdockError
from crossdock.lifecycle.states import Status
from crossdock.lifecycle.waits import VERBS
from crossdock.records import documents, labels

LINES_SHOWN = 500
ROWS_TO_CONFIRM = 10
PATIENCE_SECONDS = 3  # after which the result's page shows the progress

Form = MultiDictProxy[object]


async def act(call: Call) -> web.Response:
    form: Form = await call.request.post()  # type: ignore[assignment]
    request = await _request(call, form)
    if not request.note and await _is_override(call, request):
        kept = [(name, str(value)) for name, value in form.items() if name != "note"]
        rows = await call.records.read(documents.by_ids, request.ids[:ROWS_TO_CONFIRM])
        known = await call.records.read(labels.of, request.ids[:1])
        asked = await call.records.read(approvals.waiting, request.ids[0]) if len(request.ids) == 1 else []
        back = mistakes.page_of_form(call.request)
        return render(call, "reason", request=request, kept=kept, rows=rows, labels=known, asked=asked, back=back)
    if request.verb == "send":
        with suppress(operating.AskedError):  # the act's result says so
            await operating.send_again(call.site, call.gateway.temporal, request)
    else:
        # A task of its own, so that it goes on when the browser has been answered, or has gone.
        await asyncio.wait([await _begin(call, request)], timeout=PATIENCE_SECONDS)
    if form.get("stay") and (page := await call.records.read(page_of_record, request.ids[0])):
        raise web.HTTPSeeOther(url(page, act=request.id))
    raise web.HTTPSeeOther(url("/acts", request.id))


async def result(call: Call) -> web.Response:
    found = await queries.act_result(call, call.asked(queries.One).id, LINES_SHOWN)
    known = await call.records.read(labels.of, [line.id for line in found.lines])
    return render(call, "act", result=found, labels=known)


async def activity(call: Call) -> web.Response:
    asked = call.asked(queries.Events)
    page = await queries.list_events(call, asked)
    known = await call.records.read(labels.of, [event.document or event.delivery for event in page.items])
    return render(call, "activity", asked=asked, page=page, labels=known, verbs=VERBS)


async def _begin(call: Call, request: ActRequest) -> asyncio.Task[None]:
    if request.verb in quarantine_acts.VERBS:
        return await quarantine_acts.begin(call.gateway, request)
    stored = await operating.begin(call.site, call.gateway.temporal, request)

    async def follow() -> None:
        with suppress(TimeoutError, operating.UnfinishedError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                await operating.follow(call.site, call.gateway.temporal, stored)

    return asyncio.create_task(follow())


async def _request(call: Call, form: Form) -> ActRequest:
    """Its id comes from the showing of the page and from what was chosen on it, so a second click is the same act."""
    # A button may add `force` or `redispatch` to its act, or `anyway`: force that cannot pay twice.
    verb, *manner = str(form.get("act")).split(" ")
    ids = [*dict.fromkeys(map(str, form.getall("id", [])))]
    asked = converted({"act": verb, "ids": ids, "note": form.get("note", "")}, acts.Submitted)
    seen = converted({name: form.get(f"seen:{name}", "") for name in ids}, dict[str, acts.Revision])
    if form.get("whole"):
        revisions = selections.read(str(form.get("selection", "")))
        names = await call.records.read(documents.ids_by_serial, list(revisions))
        seen = {name: revisions[serial] for serial, name in names.items()}
        ids = list(seen)
    if not ids:
        raise CrossdockError(f"tick at least one row, then choose {verb}")
    request = ActRequest(
        verb="send" if verb == "again" else verb,
        actor=call.operator,
        person=call.visitor.person,
        note=asked.note,
        force="force" in form or "force" in manner or "anyway" in manner,
        redispatch="redispatch" in form or "redispatch" in manner,
        ids=ids[:1] if verb == "again" else ids,
        named=not (form.get("whole") or "anyway" in manner),
        seen=seen,
        all="all" in form,
    )
    return once_for_showing(request, form.get("shown"))


def once_for_showing(request: ActRequest, showing: object) -> ActRequest:
    shown = f"{showing or new_id()} {request.actor} {request.digest}"
    return replace(request, id="a" + sha256(shown.encode(errors="replace")).hexdigest()[:19])


async def _is_override(call: Call, request: ActRequest) -> bool:
    if request.verb == "replay" and len(request.ids) == 1:
        rows = await call.records.read(documents.by_ids, request.ids)
        if rows and rows[0].status == Status.DUPLICATE and request.seen.get(rows[0].id) in (None, rows[0].revision):
            return True
    return request.force or request.redispatch


ROUTES = [
    web.post("/act", handler(act)),
    web.get("/acts/{id}", handler(result)),
    web.get("/activity", handler(activity)),
]
