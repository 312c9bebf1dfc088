"""The worker that runs pick-ups, and the Temporal schedules that follow their configuration."""

import asyncio
import datetime
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import NamedTuple

import structlog
from temporalio.client import (
    Client,
    Schedule,
    ScheduleActionStartWorkflow,
    ScheduleAlreadyRunningError,
    ScheduleCalendarSpec,
    ScheduleIntervalSpec,
    ScheduleOverlapPolicy,
    SchedulePolicy,
    ScheduleRange,
    ScheduleSpec,
    ScheduleUpdate,
    ScheduleUpdateInput,
)
from temporalio.service import RPCError, RPCStatusCode

from activities.interceptor import OUTAGES
from crossdock.clients.http import session
from crossdock.config.outboxes import OUTBOXES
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
SHORTEST_CATCH_UP = timedelta(seconds=10)  # Temporal allows no less
CATCH_UP_AT_SET_TIMES = timedelta(days=1)


class Timing(NamedTuple):
    every: timedelta
    at: tuple[datetime.time, ...] = ()  # in place of `every`
    time_zone: str = ""

    @property
    def catch_up(self) -> timedelta:
        """Temporal drops a run that it is later for than this. The last one missed is enough, as it takes all."""
        return CATCH_UP_AT_SET_TIMES if self.at else max(self.every, SHORTEST_CATCH_UP)

    def spec(self) -> ScheduleSpec:
        if not self.at:
            return ScheduleSpec(intervals=[ScheduleIntervalSpec(self.every)])
        times = ([[ScheduleRange(part)] for part in (one.second, one.minute, one.hour)] for one in self.at)
        calendars = [ScheduleCalendarSpec(second, minute, hour) for second, minute, hour in times]
        return ScheduleSpec(calendars=calendars, time_zone_name=self.time_zone)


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
    applied: Mapping[PollName, Timing] = {}
    recheck_at = 0.0
    while True:
        try:
            wanted = _timings(await gateway.site.config())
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


def _timings(config: Config) -> dict[PollName, Timing]:
    """A schedule holds no more than this. Each run reads the rest of its settings afresh."""
    polls = {
        PollName(key, name): Timing(poll.every)
        for key, partner in config.partners.items()
        for name, poll in partner.inbound.polls.items()
    }
    return polls | {
        PollName(OUTBOXES, name): Timing(outbox.every, outbox.at, str(outbox.time_zone))
        for name, outbox in config.outboxes.items()
    }


async def _apply(temporal: Client, wanted: Mapping[PollName, Timing], applied: Mapping[PollName, Timing]) -> None:
    for poll, timing in wanted.items():
        await _put(temporal, poll, timing)
    # The list lags, and may lack one that was made a moment ago.
    existing = {found.id async for found in await temporal.list_schedules() if found.id.startswith(SCHEDULE_PREFIX)}
    for name in existing.union(poll.schedule for poll in applied).difference(poll.schedule for poll in wanted):
        try:
            await temporal.get_schedule_handle(name).delete()
        except RPCError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise


async def _put(temporal: Client, poll: PollName, timing: Timing) -> None:
    schedule = Schedule(
        action=ScheduleActionStartWorkflow(PollWorkflow.run, poll, id=poll.schedule, task_queue=POLLS_QUEUE),
        spec=timing.spec(),
        policy=SchedulePolicy(overlap=ScheduleOverlapPolicy.SKIP, catchup_window=timing.catch_up),
    )

    def update(found: ScheduleUpdateInput) -> ScheduleUpdate | None:
        current = found.description.schedule
        schedule.state = current.state  # an operator's pause stays
        return None if _essentials(current) == _essentials(schedule) else ScheduleUpdate(schedule)

    try:
        await temporal.create_schedule(poll.schedule, schedule, trigger_immediately=not timing.at)
    except ScheduleAlreadyRunningError:
        await temporal.get_schedule_handle(poll.schedule).update(update)


def _essentials(schedule: Schedule) -> object:
    spec = schedule.spec
    times = [[part.start for part in (*one.hour, *one.minute, *one.second)] for one in spec.calendars]
    return [one.every for one in spec.intervals], times, spec.time_zone_name or None, schedule.policy.catchup_window
