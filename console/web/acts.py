"""Everything that can be done through the console, for the API and the pages alike."""

import asyncio
from typing import Annotated

from aiohttp import web
from msgspec import Meta, Raw, Struct
from msgspec.structs import replace

from console import operating
from console.views.dossiers import OutgoingReport, outgoing_report
from console.web.calls import Call, found
from console.web.queries import Asked, One, Which
from console.workbench import spec_editing
from console.workbench.trial import Trial, TrialResult
from crossdock.errors import CrossdockError
from crossdock.files.site_folder import SPECS
from crossdock.records import counters, quarantine
from crossdock.review.commands import MOST_IDS, Act, Request
from crossdock.sending import originating
from edge import as2_quarantine

TRIALS = web.AppKey("trials", asyncio.Semaphore)
TRIALS_AT_ONCE = 2

Ids = Annotated[list[Annotated[str, Meta(max_length=100)]], Meta(max_length=MOST_IDS)]
Note = Annotated[str, Meta(max_length=2000)]


class Review(Asked, frozen=True, kw_only=True):
    """Either `ids` or `filter`. A filter takes whatever matches it and waits for the act; `{}` matches all."""

    act: Act
    ids: Ids = []
    filter: Which | None = None
    all: Annotated[bool, Meta(description="All that waits in the deliveries that `ids` names.")] = False
    force: bool = False
    redispatch: bool = False
    note: Note = ""


class Done(Struct):
    id: str | None
    act: str
    done: bool
    outcome: str


async def review(call: Call, asked: Review) -> list[Done]:
    """Approve, reject, replay, retry or answer. What is refused for one document does not stop the rest."""
    request = Request([], asked.all, asked.force, asked.redispatch, by=call.operator[:200], note=asked.note)
    if bool(asked.ids) == (asked.filter is not None):
        raise CrossdockError(f"choose what to {asked.act}, either by ids or by a filter")
    if asked.filter is None:
        commands = await call.records.read(operating.by_ids, asked.act, asked.ids, request)
    else:
        commands = await call.records.read(operating.by_filter, asked.act, asked.filter.filter, request)
    happened = operating.perform(call.site, call.gateway.temporal, commands)
    return [Done(event.document or event.delivery, event.action, event.done, event.detail) async for event in happened]


class Refused(Asked, frozen=True, kw_only=True):
    ids: Annotated[list[str], Meta(min_length=1, max_length=MOST_IDS)]
    note: Note = ""


async def reprocess(call: Call, asked: Refused) -> list[Done]:
    """Verify quarantined AS2 messages again, and take in those that pass."""
    outcomes = await as2_quarantine.reprocess(call.gateway, asked.ids, call.operator, asked.note or None)
    return [Done(one.id, "reprocess", one.accepted, one.detail) for one in outcomes]


async def dismiss(call: Call, asked: Refused) -> list[Done]:
    """Close quarantine records without processing them."""
    by, note = call.operator, asked.note or None
    closed = {name: await call.records.write(quarantine.dismiss, name, by, note) for name in asked.ids}
    return [Done(name, "dismiss", done, "dismissed" if done else "it does not wait") for name, done in closed.items()]


class Order(Asked, frozen=True, kw_only=True):
    partner: str
    spec: str
    data: Raw
    key: Annotated[str, Meta(description="It is sent once for each key. By default, its content.")] | None = None
    test: bool = False


class Sent(Struct):
    outbound: OutgoingReport
    new: bool


async def send(call: Call, asked: Order) -> Sent:
    """Write a document by a spec, check it, and send it to a partner."""
    order = originating.Order(asked.partner, asked.spec, originating.decoded(bytes(asked.data)), asked.key, asked.test)
    return await _queue(call, order)


async def send_again(call: Call, asked: One) -> Sent:
    """Send a stored outbound document again, as it was."""
    return await _queue(call, asked.id)


async def _queue(call: Call, order: originating.Order | str) -> Sent:
    queued = await operating.send(call.site, call.gateway.temporal, order, call.operator)
    return Sent(outgoing_report(queued.written), queued.new)


class Advance(One, frozen=True):
    kind: counters.Kind
    next: int


async def advance_counter(call: Call, asked: Advance) -> dict[counters.Kind, int]:
    """Set a partner's next control number forward."""
    found(call.settings.config.partners.get(asked.id), "partner", asked.id)
    await call.records.write(counters.advance, asked.id, asked.kind, asked.next, call.operator)
    return await call.records.read(counters.upcoming, asked.id)


class Draft(Asked, frozen=True, kw_only=True):
    name: str
    spec: str
    payload: str = ""
    partner: Annotated[str, Meta(description="Whose currency and reading settings apply.")] | None = None


async def try_mapping(call: Call, asked: Draft) -> TrialResult:
    """Try a spec on a payload. Nothing is stored or sent, so a viewer may do it."""
    config = call.settings.config
    partner = found(config.partners.get(asked.partner), "partner", asked.partner) if asked.partner else None
    trial = Trial(
        folder=str(call.site.root / SPECS),
        name=asked.name,
        spec=asked.spec,
        payload=asked.payload,
        options=replace(config.read_options(asked.partner), encoding=None),  # it is text already
        currency=partner.currency if partner else None,
    )
    async with call.request.app[TRIALS]:
        return await spec_editing.attempt(trial)


class Saving(One, frozen=True):
    text: str
    version: Annotated[str, Meta(description="Of the text that this replaces, if the site has one.")] | None = None


async def save_spec(call: Call, asked: Saving) -> spec_editing.Source:
    """Save a spec to the site, if every spec still compiles with it."""
    by = call.operator
    async with call.request.app[TRIALS]:
        return await spec_editing.save(call.site, asked.id, asked.text, asked.version, by)
