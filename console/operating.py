"""An operator's act, from the CLI or the console: stored, handed to a worker, and followed to its result."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from temporalio.api.enums.v1 import PendingActivityState
from temporalio.client import Client
from temporalio.service import RPCError

from activities.starting import START_TIMEOUT, nudge_review, start_act, start_driver
from console.limited_site import whole_for_outbound, whole_for_partner
from console.views.act_results import ActResult, result_of
from crossdock.acts import on_outbound
from crossdock.acts.opening import open_act
from crossdock.acts.requests import ActRequest
from crossdock.errors import CrossdockError
from crossdock.records import acts, outbound, parking
from crossdock.records.acts import Act, Line, Progress
from crossdock.runtime import workflow_ids
from crossdock.sending import dry_runs, originating
from crossdock.sending.dry_runs import DryRun
from crossdock.sending.originating import Order, Queued
from crossdock.site import Site
from crossdock.upkeep.retention import BETWEEN_TURNS_SECONDS
from edge.gateway import UnavailableError

# How long to wait, with no progress, for a worker and for a send.
WORKER_SECONDS = 15.0
SEND_SECONDS = 75.0
PARKED_SECONDS = 2.0  # by when a send that only waited for its turn has had it

_TEMPORAL_DOWN = (RPCError, RuntimeError)  # the latter from a client that has never connected


class UnfinishedError(UnavailableError):
    """The act is stored, and goes on without whoever asked for it."""

    def __init__(self, result: ActResult) -> None:
        left = result.counts[Progress.WAITING]
        super().__init__(
            f"no worker is carrying out act {result.id}: {result.total - left} of its {result.total} lines are dealt "
            f"with. It is stored, and goes on when a worker and Temporal run: see `crossdock show {result.id}`"
        )
        self.result = result


class AskedError(CrossdockError):
    """Nothing is sent, and a request for a second person is stored."""


async def begin(site: Site, temporal: Client, request: ActRequest) -> Act:
    """Once it is stored it will be carried out: if Temporal cannot be reached now, the sweeper starts it."""
    act = await site.records.write(open_act, request)
    if not act.finished_at:
        with suppress(*_TEMPORAL_DOWN):
            await start_act(temporal, site, act)
    return act


async def follow(
    site: Site, temporal: Client, act: Act, watch: Callable[[int, int], object] = lambda *_: None
) -> ActResult:
    """Until every line has its result, or only slow sends are left. `watch` is told how many of how many have."""
    before, since, pause = None, time.monotonic(), 0.01
    while True:
        counts, is_carried_out = await site.records.read(acts.progress_of, act.id)
        watch(act.lines - counts[Progress.WAITING] - counts[Progress.SENDING], act.lines)
        if counts != before:
            before, since = counts, time.monotonic()
        idle = time.monotonic() - since
        if is_carried_out and (not counts[Progress.SENDING] or idle > SEND_SECONDS):
            return await site.records.read(result_of, act.id)
        if is_carried_out and idle > PARKED_SECONDS and await site.records.read(parking.has_all_sends_of, act.id):
            return await site.records.read(result_of, act.id)
        if not is_carried_out and idle > WORKER_SECONDS:
            if not await _is_being_worked_on(temporal, act):
                raise UnfinishedError(await site.records.read(result_of, act.id))
            since = time.monotonic()
        await asyncio.sleep(pause := min(pause * 1.3, 0.1))


async def perform(site: Site, temporal: Client, request: ActRequest) -> ActResult:
    return await follow(site, temporal, await begin(site, temporal, request))


async def send(site: Site, temporal: Client, order: Order, actor: str, person: str | None = None) -> Queued:
    """Write and queue a document of our own."""
    site = whole_for_partner(site, order.partner)
    settings = await site.settings()
    try:
        drafted = await asyncio.to_thread(originating.draft, settings, order)
    except CrossdockError:
        # A repeat gets its first answer, even if a stricter guide would refuse it now.
        request = originating.requested(settings, order)
        if repeat := await site.records.read(originating.repeat_of, settings.config, request):
            return await _started(site, temporal, repeat)
        raise
    while bool(drafted.number.series) and await site.records.read(outbound.has_unread_numbers, order.partner):
        if not await site.records.write(originating.file_earlier_numbers, drafted):
            break
        await asyncio.sleep(BETWEEN_TURNS_SECONDS)
    outcome = await site.records.write(on_outbound.send_new, settings.config, drafted, actor, person)
    return await _started(site, temporal, _unless_asked(outcome))


async def dry_run(site: Site, order: Order) -> DryRun:
    """What `send` would write and say. It needs no Temporal."""
    site = whole_for_partner(site, order.partner)
    settings = await site.settings()
    trial = await asyncio.to_thread(dry_runs.write, settings, order)
    return await site.records.read(dry_runs.judge, settings.config, trial)


async def send_again(site: Site, temporal: Client, request: ActRequest) -> Queued:
    """Queue the stored outbound document that the request names, once for the request's id."""
    site = await whole_for_outbound(site, request.ids[0])
    queued = _unless_asked(await site.records.write(on_outbound.send_again, await site.settings(), request))
    if await _start(site, temporal, queued):  # or else the sweeper finds the act unfinished, and starts its send
        await site.records.write(acts.finish, request.id)
    return queued


def _unless_asked(outcome: Queued | Line) -> Queued:
    if isinstance(outcome, Line):
        raise AskedError(f"nothing is sent yet: {outcome.outcome}, who must send the very same, with force")
    return outcome


async def _started(site: Site, temporal: Client, queued: Queued) -> Queued:
    """It is queued whether or not Temporal can be reached: the sweeper starts a send that has no workflow."""
    await _start(site, temporal, queued)
    return queued


async def _start(site: Site, temporal: Client, queued: Queued) -> bool:
    with suppress(*_TEMPORAL_DOWN):
        if queued.written.state == "pending":
            await start_driver(temporal, site, queued.driver)
        for subject in queued.closed:
            await nudge_review(temporal, subject)
        return True
    return False


async def _is_being_worked_on(temporal: Client, act: Act) -> bool:
    with suppress(*_TEMPORAL_DOWN):
        found = await temporal.get_workflow_handle(workflow_ids.act_workflow(act.id)).describe(
            rpc_timeout=START_TIMEOUT
        )
        started = PendingActivityState.PENDING_ACTIVITY_STATE_STARTED
        return any(step.state == started for step in found.raw_description.pending_activities)
    return False
