"""The review queue, and the forms that act."""

from aiohttp import web

from console.web import acts, queries
from console.web.calls import Call, converted, handler
from console.web.pages.records import page_of_record
from console.web.rendering import render
from crossdock.errors import CrossdockError
from crossdock.monitoring.conditions import Kind
from crossdock.records import documents
from crossdock.records.documents import Filter
from crossdock.records.schema import now

ROWS_SHOWN = 10
OUTCOMES_SHOWN = 500
REMEDIES = {
    Kind.DISPATCH_FAILED: ("retry",),
    Kind.SEND_FAILED: ("retry",),
    Kind.STUCK: ("retry",),
    Kind.UNREADABLE: ("replay", "reject"),
    Kind.OWED: ("answer",),
}


async def queue(call: Call) -> web.Response:
    seen = now()  # an act on a whole group reaches nothing that was received after it was looked at
    held = [
        (group, await call.records.read(documents.brief_page, Filter(cause=group.cause), limit=ROWS_SHOWN))
        for group in await queries.get_review(call, queries.Asked())
    ]
    alerts = await queries.list_alerts(call, queries.Asked())
    others = [(kind, REMEDIES[kind], [alert for alert in alerts if alert.kind is kind]) for kind in REMEDIES]
    return render(call, "review", held=held, others=[other for other in others if other[2]], seen=seen.isoformat())


async def act(call: Call) -> web.Response:
    form = await call.request.post()
    name, ids = str(form.get("act")), [*dict.fromkeys(map(str, form.getall("id", [])))]
    chosen: dict[str, object] = {"ids": ids, "note": form.get("note", "")}
    if form.get("whole"):
        chosen |= {"ids": [], "filter": {field: form.get(field, "") for field in ("cause", "until")}}
    elif not ids:
        raise CrossdockError(f"tick at least one row, then choose {name}")
    if name == "again":
        await acts.send_again(call, queries.One(ids[0]))
        done = []
    elif name in ("reprocess", "dismiss"):
        done = await (acts.dismiss if name == "dismiss" else acts.reprocess)(call, converted(chosen, acts.Refused))
    else:
        flags = {flag: flag in form for flag in ("force", "redispatch", "all")}
        done = await acts.review(call, converted(chosen | flags | {"act": name}, acts.Review))
    # From a record's own page, back to it: its timeline tells the outcome, and a reload does nothing twice.
    told = all(one.id in ids for one in done) and (name != "reprocess" or done[0].done)
    if form.get("stay") and told and (page := await call.records.read(page_of_record, ids[0])):
        raise web.HTTPSeeOther(f"{page}?acted=true")
    shown = sorted(done, key=lambda one: one.done)[:OUTCOMES_SHOWN]
    rows = await call.records.read(documents.by_ids, [one.id for one in shown if one.id])
    return render(call, "outcomes", act=name, done=done, shown=shown, numbers={row.id: row.number for row in rows})


ROUTES = [web.get("/review", handler(queue)), web.post("/act", handler(act))]
