"""Everything that can be done through the console, for the API and the pages alike."""

import asyncio
from typing import Annotated, Literal

from aiohttp import web
from msgspec import Meta, Raw, Struct
from msgspec.structs import replace

from console import operating, quarantine_acts
from console.views.act_results import Done, result_of
from console.views.dossiers import OutgoingReport, outgoing_report
from console.web.calls import RESULT, Call, found
from console.web.queries import Asked, One, Which
from console.workbench import spec_editing
from console.workbench.results import TrialResult
from console.workbench.trial import Trial
from crossdock.acts.requests import ActRequest, new_id
from crossdock.acts.signals import MOST_IDS, ActId, Ids, Note
from crossdock.errors import CrossdockError
from crossdock.files.site_folder import SPECS
from crossdock.lifecycle.waits import Verb
from crossdock.records import counters
from crossdock.sending import originating
from crossdock.sending.dry_runs import DryRun

TRIALS = web.AppKey("trials", asyncio.Semaphore)
TRIALS_AT_ONCE = 2

Revision = Annotated[int, Meta(ge=0, le=2**40)]


class Submitted(Struct):
    """The part of a page's form that is checked like a call of the API."""

    act: Verb | Literal["reprocess", "dismiss", "again"]
    ids: Ids = []
    note: Note = ""


class Review(Asked, frozen=True, kw_only=True):
    """Either `ids` or `filter`. A filter takes whatever matches it and waits for the act; `{}` matches all."""

    act: Verb
    id: ActId | None = None
    ids: Ids = []
    filter: Which | None = None
    seen: Annotated[dict[str, Revision], Meta(description="By id: its `revision`, where it must be unchanged.")] = {}
    all: Annotated[bool, Meta(description="All that waits in the deliveries that `ids` names.")] = False
    force: bool = False
    redispatch: bool = False
    note: Note = ""


async def review(call: Call, asked: Review) -> list[Done]:
    """Approve, replace, reject, replay, retry, split, answer or decline. A refusal of one does not stop the rest."""
    request = ActRequest(
        id=asked.id or new_id(),
        verb=asked.act,
        actor=call.operator,
        person=call.visitor.person,
        note=asked.note,
        force=asked.force,
        redispatch=asked.redispatch,
        ids=asked.ids,
        seen=asked.seen,
        all=asked.all,
        which=asked.filter.filter(call) if asked.filter else None,
    )
    if bool(asked.ids) == (asked.filter is not None):
        raise CrossdockError(f"choose what to {asked.act}, either by ids or by a filter")
    act = await operating.begin(call.site, call.gateway.temporal, request)
    call.request[RESULT] = act.id
    return (await operating.follow(call.site, call.gateway.temporal, act)).lines


class Refused(Asked, frozen=True, kw_only=True):
    id: ActId | None = None
    ids: Annotated[list[str], Meta(min_length=1, max_length=MOST_IDS)]
    note: Note = ""


async def reprocess(call: Call, asked: Refused) -> list[Done]:
    """Verify quarantined AS2 messages again, and take in those that pass."""
    return await _on_quarantine(call, "reprocess", asked)


async def dismiss(call: Call, asked: Refused) -> list[Done]:
    """Close quarantine records without processing them."""
    return await _on_quarantine(call, "dismiss", asked)


async def _on_quarantine(call: Call, verb: str, asked: Refused) -> list[Done]:
    request = ActRequest(id=asked.id or new_id(), verb=verb, actor=call.operator, note=asked.note, ids=asked.ids)
    await asyncio.shield(await quarantine_acts.begin(call.gateway, request))
    call.request[RESULT] = request.id
    return (await call.records.read(result_of, request.id)).lines


class Order(Asked, frozen=True, kw_only=True):
    partner: str
    spec: str
    data: Annotated[Raw, Meta(extra_json_schema={"type": "object"})]
    key: Annotated[str, Meta(description="It is sent once for each key. By default, its content.")] | None = None
    test: bool = False
    force: Annotated[bool, Meta(description="Send it even if its number has been sent before.")] = False
    dry_run: Annotated[bool, Meta(description="Only give the EDI and its findings, as `dry_run`.")] = False


class Sent(Struct, omit_defaults=True):
    outbound: OutgoingReport | None
    new: bool
    dry_run: DryRun | None = None


class Again(One, frozen=True):
    force: bool = False


async def send(call: Call, asked: Order) -> Sent:
    """Write a document by a spec, check it, and send it to a partner."""
    by, data = call.operator, originating.decoded(bytes(asked.data))
    order = originating.Order(asked.partner, asked.spec, data, asked.key, asked.test, asked.force)
    if asked.dry_run:
        return Sent(None, new=False, dry_run=await operating.dry_run(call.site, order))
    return _sent(await operating.send(call.site, call.gateway.temporal, order, by, call.visitor.person))


async def send_again(call: Call, asked: Again) -> Sent:
    """Send a stored outbound document again, as it was."""
    request = ActRequest(
        verb="send", actor=call.operator, person=call.visitor.person, ids=[asked.id], force=asked.force
    )
    return _sent(await operating.send_again(call.site, call.gateway.temporal, request))


def _sent(queued: originating.Queued) -> Sent:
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
    destination: Annotated[str, Meta(description="Give each document's body for this one too.")] | None = None
    outbox: Annotated[str, Meta(description="Take the payload for a file in this one.")] | None = None
    transform: Annotated[str, Meta(description="JSONata to try in the place of its transform.")] | None = None


async def try_mapping(call: Call, asked: Draft) -> TrialResult:
    """Try a spec on a payload. Nothing is stored or sent, so a viewer may do it."""
    config = call.settings.config
    partner = found(config.partners.get(asked.partner), "partner", asked.partner) if asked.partner else None
    if asked.destination:
        found(config.destinations.get(asked.destination), "destination", asked.destination)
    if asked.outbox:
        found(config.outboxes.get(asked.outbox), "outbox", asked.outbox)
    trial = Trial(
        folder=str(call.site.root / SPECS),
        name=asked.name,
        spec=asked.spec,
        payload=asked.payload,
        options=replace(config.read_options(asked.partner), encoding=None),  # it is text already
        currency=partner.currency if partner else None,
        partner=asked.partner,
        destination=asked.destination,
        outbox=asked.outbox,
        transform=asked.transform,
    )
    async with call.request.app[TRIALS]:
        return await spec_editing.attempt(trial)


class Saving(One, frozen=True):
    text: str
    version: Annotated[str, Meta(description="Of the text that this replaces, if the site has one.")] | None = None


async def save_spec(call: Call, asked: Saving) -> spec_editing.Source:
    """Save a spec to the site, if every spec still compiles with it."""
    by = call.spec_author
    async with call.request.app[TRIALS]:
        return await spec_editing.save(call.site, asked.id, asked.text, asked.version, by)
