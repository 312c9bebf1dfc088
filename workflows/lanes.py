"""Seeing sends through. Their rows count the attempts, and the timers here space them."""

import asyncio
from collections.abc import Iterable
from datetime import datetime, timedelta

from temporalio import workflow

from activities.answers import Answers
from activities.review import Review
from activities.sending import Next, Parked, Sending
from activities.starting import LOOK
from crossdock.records.deliveries import Job
from crossdock.records.sends import Lane, Purpose
from crossdock.runtime.workflow_ids import SENDS_QUEUE
from workflows.steps import Runner, run_activity, run_local
from workflows.waiting import wait_until


class Lanes:
    """A workflow's sends. It waits for those to destinations, while those to the partner go at their own pace."""

    def __init__(self, job: Job, step: Runner) -> None:
        self._job, self._step = job, step
        self._to_destinations: list[asyncio.Task[bool]] = []
        self._to_partner: list[asyncio.Task[bool]] = []
        self._unawaited: list[asyncio.Task[bool]] = []
        self._turnarounds: dict[str, asyncio.Task[bool]] = {}  # the latest to each partner
        self._is_held_up = False
        self._signals = self._turnarounds_added = 0
        workflow.set_signal_handler(LOOK, self._wake)

    async def dispatch(self, owed: list[Lane]) -> None:
        """Start all that is owed but turnarounds, and wait until each dispatch that they await has ended."""
        self._to_partner = self._start(it for it in owed if it.purpose not in (Purpose.DISPATCH, Purpose.TURNAROUND))
        self._to_destinations = self._start(it for it in owed if it.purpose == Purpose.DISPATCH and it.awaited)
        self._unawaited = [asyncio.create_task(self._drain_and_tell(it)) for it in owed if not it.awaited]
        await asyncio.gather(*self._to_destinations)

    async def turn_around(self) -> None:
        replies = await self._step(Answers.turnaround, self._job)
        if self._to_destinations and (replies or self._to_partner):
            await self._escalate()  # those may take a day, and a failure should not wait
        self._send_turnarounds(replies)

    async def see_through(self) -> bool:
        """False if the history has grown long, and the workflow should continue as new. Its rows say what is left."""
        to_partner = (*self._to_partner, *self._turnarounds.values())
        return all(await asyncio.gather(*self._to_destinations, *self._unawaited, *to_partner))

    def _start(self, lanes: Iterable[Lane]) -> list[asyncio.Task[bool]]:
        return [asyncio.create_task(self._drain(lane)) for lane in lanes]

    def _send_turnarounds(self, lanes: Iterable[Lane]) -> None:
        for lane in lanes:
            earlier = self._turnarounds.get(lane.endpoint)
            self._turnarounds[lane.endpoint] = asyncio.create_task(self._drain_after(earlier, lane))

    async def _drain_after(self, earlier: asyncio.Task[bool] | None, lane: Lane) -> bool:
        """No two activities work on one lane at once."""
        if earlier and not earlier.done():
            self._turnarounds_added += 1
            await earlier
        return await self._drain(lane)

    async def _drain(self, lane: Lane) -> bool:
        """Until each send has succeeded or run out of attempts."""
        step = Sending.dispatch if lane.purpose == Purpose.DISPATCH else Sending.transmit
        is_local = lane.is_short
        while True:
            wakings = self._wakings(lane)
            due = await (run_local if is_local else run_activity)(step, lane, SENDS_QUEUE)
            is_local = False
            self._is_held_up |= self._holds_up(due)
            if self._is_held_up:
                await self._go_on_with_the_rest(lane)
            if due is None or workflow.info().is_continue_as_new_suggested():
                return due is None
            await self._wait(due, wakings, lane)

    def _holds_up(self, due: Next) -> bool:
        return isinstance(due, Parked)

    async def _escalate(self) -> None:
        await run_local(Review.escalate, self._job.delivery)

    async def _go_on_with_the_rest(self, lane: Lane) -> None:
        """A parked lane may wait for days. Other documents' turnarounds, and word of a failure, should not."""
        if lane.purpose == Purpose.DISPATCH and lane.awaited:
            self._send_turnarounds(await self._step(Answers.turnaround, self._job))
        await self._escalate()

    async def _drain_and_tell(self, lane: Lane) -> bool:
        is_drained = await self._drain(lane)
        await self._escalate()
        return is_drained

    async def _wait(self, due: datetime | Parked, wakings: int, lane: Lane) -> None:
        is_parked = isinstance(due, Parked)
        span = (due.until if isinstance(due, Parked) else due) - workflow.now()

        def is_over() -> bool:
            return self._wakings(lane) != wakings or (is_parked and workflow.info().is_continue_as_new_suggested())

        if span > timedelta(0):
            await wait_until(
                is_over, span, f"{'waiting to send to' if is_parked else 'next attempt at'} {lane.endpoint}"
            )

    def _wakings(self, lane: Lane) -> int:
        """Turnarounds wake only their own lanes. A dispatch that they woke would add them again, without end."""
        return self._signals + (self._turnarounds_added if lane.purpose == Purpose.TURNAROUND else 0)

    def _wake(self, *_: object) -> None:
        """A send's turn has come, a pause has ended, or an asynchronous MDN has confirmed a send."""
        self._signals += 1
