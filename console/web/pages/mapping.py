"""Test mapping: a payload and a spec side by side."""

import asyncio

from aiohttp import web
from msgspec import json

from console.configuring import spec_saving
from console.web import acts, queries
from console.web.calls import Call, found, handler, require_content
from console.web.rendering import render
from console.workbench import spec_editing
from console.workbench.segments import a_segment_a_line
from crossdock.assessment.plan import plan
from crossdock.intake.originals import as_received
from crossdock.records import deliveries, documents
from crossdock.syntax import charsets
from crossdock.syntax.envelope import Document
from crossdock.syntax.interchanges import DIALECTS
from crossdock.syntax.issues import errors
from crossdock.syntax.original import rewrap


class Opened(queries.Asked, frozen=True):
    document: str | None = None
    spec: str | None = None


class _Saving(queries.Asked, frozen=True, kw_only=True):
    name: str
    text: str
    version: str | None = None
    partner: str | None  # None: all who use the name


async def workbench(call: Call) -> web.Response:
    asked, row, payload, name = call.asked(Opened), None, "", "x12/210"
    if asked.document:
        row = await queries.stored(call, asked.document)
        require_content(row.text, row.id)
        document = documents.document_of(row)
        payload, name = await _editable(call, row, document), await _spec_for(call, row, document)
    source, names = spec_editing.source(call.site, asked.spec or name), spec_editing.names(call.site)
    transforms = {file: text.decode("utf-8-sig", "replace") for file, text in call.settings.transforms.sources.items()}
    return render(
        call,
        "mapping",
        row=row,
        payload=payload,
        source=source,
        names=names,
        writable=spec_editing.can_save(call.site),
        transforms=transforms,
        destination=_destination_for(call, row) if row else None,
    )


async def results(call: Call) -> web.Response:
    draft = json.decode(await call.request.read(), type=acts.Draft)
    return render(call, "mapping_results", outcome=await acts.try_mapping(call, draft), name=draft.name)


async def save(call: Call) -> web.Response:
    actor, asked = call.spec_author, json.decode(await call.request.read(), type=_Saving)
    draft = (asked.name, asked.text, asked.version, actor)
    async with call.request.app[acts.TRIALS]:
        if asked.partner is None:
            saved = await spec_saving.for_all(call.site, *draft)
        else:
            found(call.settings.config.partners.get(asked.partner), "partner", asked.partner)
            saved = await spec_saving.for_partner(call.site, asked.partner, *draft, may_route=call.visitor.is_admin)
    return web.Response(body=json.encode(saved._asdict()), content_type="application/json")


async def _spec_for(call: Call, row: documents.Stored, document: Document) -> str:
    """The one that a replay would use, even if it is missing."""
    config, specs, _ = call.settings
    partner = plan(config, specs, (await call.records.read(deliveries.get, row.delivery)).partner, document).partner
    route = config.partners[partner].route_for(document) if partner else None
    return (route and route.spec) or specs.default_name(document.standard, document.type)


def _destination_for(call: Call, row: documents.Stored) -> str | None:
    """The first of its route's that has a transform."""
    config = call.settings.config
    route = (
        config.partners[row.partner].route_for(documents.document_of(row)) if row.partner in config.partners else None
    )
    names = (route.action or route.on_approve or ()) if route else ()
    return next((name for name in names if config.destinations[name].transform), None)


async def _editable(call: Call, row: documents.Stored, document: Document) -> str:
    """In its envelope, a segment a line. The envelope is written anew to fit it, unless that would hide a fault."""
    if document.standard not in DIALECTS:
        return document.text + "\n" * (document.standard == "csv")  # without a line end, it may be cut short
    interchange = document.group.interchange
    if errors(interchange.issues + document.group.issues):
        delivery = await call.records.read(deliveries.get, row.delivery)
        data = await asyncio.to_thread(as_received, call.site, delivery, row, masked=True)
    else:
        data = await asyncio.to_thread(rewrap, [document])
    return charsets.text_of(await asyncio.to_thread(a_segment_a_line, data, interchange.delimiters), interchange)


ROUTES = [
    web.get("/mapping", handler(workbench)),
    web.post("/mapping/results", handler(results)),
    web.post("/mapping/save", handler(save)),
]
