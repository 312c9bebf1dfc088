"""One record: a document, a delivery, an outbound document or a refused message."""

import asyncio
from typing import Annotated, Literal

from aiohttp import web
from msgspec import Meta, json
from sqlalchemy import Connection

from console.views import approvals, dossiers
from console.views.act_results import ActResult
from console.views.unmapped import salvaged_of, unmapped_of
from console.web import queries
from console.web.calls import Call, found, handler
from console.web.listing import LINES_A_PAGE, listing
from console.web.queries import One
from console.web.rendering import render, url
from console.web.summary import summarise
from crossdock.lifecycle.waits import REMEDIES, Wait
from crossdock.records import (
    acts,
    deliveries,
    documents,
    failures,
    limited_acts,
    outbound,
    quarantine,
    releases,
    sends,
    waiting,
)
from crossdock.records.documents import Filter
from crossdock.syntax.envelope import Received
from crossdock.syntax.reader import read

DOCUMENTS_SHOWN = 20
LINES_IN_A_NOTICE = 3


class Viewed(One, frozen=True):
    view: Literal["summary", "edi", "json"] | None = None
    page: Annotated[int, Meta(ge=1, le=10**6)] = 1
    act: str | None = None  # the one that led here, whose result is shown


async def _acted(call: Call, asked: Viewed) -> ActResult | None:
    return await queries.act_result(call, asked.act, LINES_IN_A_NOTICE) if asked.act else None


async def document(call: Call) -> web.Response:
    asked = call.asked(Viewed)
    row = await queries.stored(call, asked.id)
    dossier = await call.records.read(dossiers.of_document, row, call.settings)
    delivery = await call.records.read(deliveries.get, row.delivery)
    owed = await call.records.read(waiting.owed_answers, row.delivery)
    failed = (await call.records.read(failures.of_documents, [row.id]))[row.id]
    batches = await call.records.read(releases.in_sends, [send.id for send in failed])
    acted = await _acted(call, asked)
    requests = await call.records.read(approvals.waiting, row.id)
    numbers = await call.records.read(documents.numbers_of_rivals, [row])
    is_shared = await call.records.read(limited_acts.is_shared, row.id)

    def lay_out() -> web.Response:
        spec = call.settings.specs.get(row.spec or "")
        view = asked.view or ("summary" if row.data and spec and spec.has_rules and not dossier.issues else "edi")
        data = row.data or (salvaged_of(row, call.settings) if view != "edi" else None)
        return render(
            call,
            "document",
            row=row,
            document=dossier,
            delivery=delivery,
            owed=row.id in owed or bool(failed and dossiers.is_unanswered(row) and not dossier.turnaround_waits_for),
            failed=failed,
            numbers=numbers,
            member=documents.group_from(row.headers).interchange.member,
            is_batched=any(len(batch) > 1 for batch in batches.values()),
            acted=acted,
            approvals=requests,
            is_shared=is_shared,
            title=spec.file.title if spec else None,
            asked=asked,
            view=view,
            lines_a_page=LINES_A_PAGE,
            unmapped=unmapped_of(row, call.settings),
            summary=summarise(json.decode(data)) if data and view == "summary" else None,
            data=data,
            listing=listing(documents.document_of(row), dossier.issues, spec, asked.page) if view == "edi" else None,
        )

    return await asyncio.to_thread(lay_out)


async def delivery(call: Call) -> web.Response:
    asked = call.asked(Viewed)
    dossier = await queries.get_delivery(call, asked)
    rows = await call.records.read(documents.brief_page, Filter(delivery=asked.id), limit=DOCUMENTS_SHOWN)
    revision = await call.records.read(waiting.revision_of, asked.id)
    waits = await call.records.read(waiting.look, asked.id, call.settings.config.alerts.stuck_after)
    failed = await call.records.read(failures.in_delivery, asked.id)
    remedies = dict.fromkeys(verb for wait in waits.waits if wait is not Wait.HELD for verb in REMEDIES[wait])
    return render(
        call,
        "delivery",
        dossier=dossier,
        rows=rows,
        waits=waits,
        failed=failed,
        remedies=list(remedies),
        revision=revision,
        acted=await _acted(call, asked),
    )


async def outgoing(call: Call) -> web.Response:
    asked = call.asked(Viewed)
    dossier = await queries.get_outbound(call, asked)
    revision = await call.records.read(waiting.revision_of, dossier.outbound["delivery"] or asked.id)
    whole = (one for one in read(dossier.outbound["text"].encode()) if isinstance(one, Received))
    first, specs = next((document for one in whole for document in one.documents), None), call.settings.specs
    lines = first and listing(first, [], specs.get(specs.default_name(first.standard, first.type)), asked.page)
    return render(
        call,
        "outgoing",
        dossier=dossier,
        listing=lines,
        asked=asked,
        revision=revision,
        failed=await call.records.read(failures.with_id, asked.id),
        acted=await _acted(call, asked),
        lines_a_page=LINES_A_PAGE,
    )


async def refused(call: Call) -> web.Response:
    asked = call.asked(Viewed)
    dossier = await queries.get_quarantined(call, asked)
    conflict = not dossier.message.can_reprocess
    return render(call, "refused", dossier=dossier, conflict=conflict, acted=await _acted(call, asked))


async def any_record(call: Call) -> web.Response:
    name = call.asked(One).id
    raise web.HTTPSeeOther(found(await call.records.read(page_of_record, name), "record", name))


def page_of_record(connection: Connection, name: str) -> str | None:
    finders = {
        "/deliveries": deliveries.find,
        "/outbound": outbound.find,
        "/quarantine": quarantine.find,
        "/acts": acts.find,
    }
    if documents.by_ids(connection, [name]):
        return url("/documents", name)
    if send := sends.find(connection, name):
        name = send.outbound or send.delivery or name
    return next((url(path, name) for path, find in finders.items() if find(connection, name)), None)


ROUTES = [
    web.get("/documents/{id}", handler(document)),
    web.get("/deliveries/{id}", handler(delivery)),
    web.get("/outbound/{id}", handler(outgoing)),
    web.get("/quarantine/{id}", handler(refused)),
    web.get("/records/{id}", handler(any_record)),
]
