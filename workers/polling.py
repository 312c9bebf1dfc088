"""The worker that runs pick-ups, and the Temporal schedules that follow their configuration."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from datetime import timedelta

import structlog
from temporalio.client import (
    Client,
    Schedule,
    ScheduleActionStartWorkflow,
    ScheduleAlreadyRunningError,
    ScheduleIntervalSpec,
    ScheduleOverlapPolicy,
    SchedulePolicy,
    ScheduleSpec,
    ScheduleUpdate,
    ScheduleUpdateInput,
)
from temporalio.service import RPCError, RPCStatusCode

from activities.interceptor import OUTAGES
from crossdock.clients.http import session
from crossdock.config.site import Config
from crossdock.records import polls
from edge.gateway import Gateway
from edge.polls.activity import Polling
from workers.worker import new_worker
from workflows.poll import POLLS_QUEUE, SCHEDULE_PREFIX, PollName, PollWorkflow

log = structlog.get_logger()

WATCH_SECONDS = 1
RETRY_SECONDS = 10
# Even with no edit, in case a schedule was deleted by hand or Temporal's store was replaced.
RECHECK_SECONDS = 300
# Runs that were missed during an outage are not made up, since one run takes all that waits.
CATCH_UP = timedelta(seconds=10)


@asynccontextmanager
async def polling(gateway: Gateway) -> AsyncIterator[None]:
    async with session() as http:
        pick_up = Polling(gateway, http).pick_up
        async with new_worker(gateway.temporal, task_queue=POLLS_QUEUE, workflows=[PollWorkflow], activities=[pick_up]):
            following = asyncio.create_task(_follow(gateway))
            try:
                yield
            finally:
                following.cancel()


async def _follow(gateway: Gateway) -> None:
    applied: Mapping[PollName, timedelta] = {}
    recheck_at = 0.0
    while True:
        try:
            wanted = _intervals(await gateway.site.config())
            if wanted != applied or time.monotonic() >= recheck_at:
                await _apply(gateway.temporal, wanted, applied)
                await gateway.site.records.write(polls.keep_only, {(poll.partner, poll.name) for poll in wanted})
                applied, recheck_at = wanted, time.monotonic() + RECHECK_SECONDS
        except OUTAGES as error:
            if isinstance(error, RPCError) and error.status == RPCStatusCode.UNIMPLEMENTED:
                log.warning("this Temporal server has no schedules, so no poll will run")
                return
            log.error("the polls' schedules are not up to date yet", error=str(error))
            await asyncio.sleep(RETRY_SECONDS)
        await asyncio.sleep(WATCH_SECONDS)


def _intervals(config: Config) -> dict[PollName, timedelta]:
    """A schedule holds no more than this. Each run reads the rest of its settings afresh."""
    return {
        PollName(key, name): poll.every
        for key, partner in config.partners.items()
        for name, poll in partner.inbound.polls.items()
    }


async def _apply(temporal: Client, wanted: Mapping[PollName, timedelta], applied: Mapping[PollName, timedelta]) -> None:
    for poll, every in wanted.items():
        await _put(temporal, poll, every)
    # The list lags, and may lack one that was made a moment ago.
    existing = {found.id async for found in await temporal.list_schedules() if found.id.startswith(SCHEDULE_PREFIX)}
    for name in existing.union(poll.schedule for poll in applied).difference(poll.schedule for poll in wanted):
        try:
            await temporal.get_schedule_handle(name).delete()
        except RPCError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise


async def _put(temporal: Client, poll: PollName, every: timedelta) -> None:
    schedule = Schedule(
        action=ScheduleActionStartWorkflow(PollWorkflow.run, poll, id=poll.schedule, task_queue=POLLS_QUEUE),
        spec=ScheduleSpec(intervals=[ScheduleIntervalSpec(every)]),
        policy=SchedulePolicy(overlap=ScheduleOverlapPolicy.SKIP, catchup_window=CATCH_UP),
    )

    def update(found: ScheduleUpdateInput) -> ScheduleUpdate | None:
        current = found.description.schedule
        schedule.state = current.state  # an operator's pause stays
        return None if [one.every for one in current.spec.intervals] == [every] else ScheduleUpdate(schedule)

    try:
        await temporal.create_schedule(poll.schedule, schedule, trigger_immediately=True)
    except ScheduleAlreadyRunningError:
        await temporal.get_schedule_handle(poll.schedule).update(update)
