"""Adding a partner, and the page of its settings, from which what has waited for it is taken in."""

import asyncio
from typing import Literal, NamedTuple

from aiohttp import web
from msgspec import Struct
from sqlalchemy import Connection

from console.configuring import changes, onboarding
from console.configuring.forms import KEY
from console.configuring.onboarding import Known
from console.views import overview
from console.web import acts, forms, queries
from console.web.calls import RESULT, Call, converted, found, handler, require_content
from console.web.forms import Showing
from console.web.pages.configuration import address_of
from console.web.rendering import render, url
from crossdock.acts.signals import MOST_IDS, ActId, Ids
from crossdock.assessment.plan import Cause
from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.records import deliveries, documents, newcomers, quarantine
from crossdock.records.schema import now
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS

PARTNERS = "/configuration/partners"
LINES_IN_A_NOTICE = 3

# The holds that a change of settings can clear.
_CAUSES = (Cause.UNKNOWN_SENDER, Cause.SENDER_NOT_ALLOWED, Cause.WRONG_RECEIVER, Cause.NO_ROUTE, Cause.SPEC_MISSING)


class Waiting(NamedTuple):
    reprocess: list[str]
    replay: list[str]
    answer: list[str]
    strangers: list[str]  # ids that came over its connection, and are nobody's


class _Step(Struct):
    act: Literal["reprocess", "replay", "answer"]
    shown: ActId
    ids: Ids


async def new_partner(call: Call) -> web.Response:
    known = await _known(call)
    return _form(call, known, forms.first_showing(call, onboarding.usual_answers(call.settings) | known.answers))


async def add_partner(call: Call) -> web.Response:
    _, showing, form = call.admin, await forms.submitted(call), onboarding.form(call.settings)
    then = url(PARTNERS, showing.answers.text(KEY.name))
    try:
        return await forms.carry_out(call, showing, lambda change: onboarding.add(change, form, showing.answers), then)
    except CrossdockError as error:
        showing.refuse(error, form.fields)
        return _form(call, await _known(call), showing)


async def settings(call: Call) -> web.Response:
    _, key, config = call.admin, call.parts["id"], call.settings.config
    partner, act = found(config.partners.get(key), "partner", key), call.request.query.get("act")
    return render(
        call,
        "partner_settings",
        key=key,
        partner=partner,
        waiting=await call.records.read(_waiting, config, key),
        acted=await queries.act_result(call, act, LINES_IN_A_NOTICE) if act else None,
        certificates=[one for one in overview.certificates_of(config, now()) if one.partner == key],
        address=address_of,
        acknowledgements=ACKNOWLEDGEMENTS,
        types={name.rpartition("/")[2] for name in call.settings.specs.names},
        can_write=changes.can_write(call.site.root),
    )


async def take_in(call: Call) -> web.Response:
    _, answers = call.admin, (await forms.submitted(call)).answers
    step = converted({"act": answers.text("act"), "shown": answers.text("shown"), "ids": answers.lines("ids")}, _Step)
    if not step.ids:
        raise CrossdockError("nothing waits for this")
    if step.act == "reprocess":
        await acts.reprocess(call, acts.Refused(id=step.shown, ids=step.ids))
    else:
        await acts.review(call, acts.Review(act=step.act, id=step.shown, ids=step.ids))
    raise web.HTTPSeeOther(url(PARTNERS, call.parts["id"], act=call.request[RESULT]))


async def _known(call: Call) -> Known:
    _, query = call.admin, call.request.query
    if name := query.get("document"):
        row = await queries.stored(call, name)
        require_content(row.text, row.id)
        delivery = await call.records.read(deliveries.get, row.delivery)
        return onboarding.known_from_document(call.settings, documents.document_of(row), delivery.partner)
    if name := query.get("message"):
        refused = found(await call.records.read(quarantine.find, name), "quarantine record", name)
        return await asyncio.to_thread(onboarding.known_from_message, call.site, call.settings, refused)
    return Known()


def _form(call: Call, known: Known, showing: Showing) -> web.Response:
    form = onboarding.form(call.settings)
    written = dict.fromkeys(field.name for field in form.fields)
    return render(call, "new_partner", status=showing.status, form=form, written=written, known=known, showing=showing)


def _waiting(connection: Connection, config: Config, key: str) -> Waiting:
    messages = [
        one.id
        for one in (quarantine.unresolved(connection) if config.partners[key].inbound.as2 else ())
        if one.can_reprocess and config.as2_senders.get(one.claimed_sender) == key
    ]
    ids, owned = [str(one.identity) for one in config.partners[key].ids], set(map(str, config.owners))
    return Waiting(
        reprocess=messages[:MOST_IDS],
        replay=newcomers.held(connection, key, ids, _CAUSES, MOST_IDS),
        answer=newcomers.unanswered(connection, key, MOST_IDS),
        strangers=[one for one in newcomers.senders_over(connection, key, Cause.UNKNOWN_SENDER) if one not in owned],
    )


ROUTES = [
    web.get(PARTNERS, handler(new_partner)),
    web.post(PARTNERS, handler(add_partner)),
    web.get(f"{PARTNERS}/{{id}}", handler(settings)),
    web.post(f"{PARTNERS}/{{id}}", handler(take_in)),
]
