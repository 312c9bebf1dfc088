"""Seeing sends through. Their rows count the attempts, and the timers here space them."""

import asyncio
from collections.abc import Iterable
from datetime import timedelta

from temporalio import workflow

from activities.answers import Answers
from activities.review import Review
from activities.sending import Sending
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
        self._wakings = 0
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
            await run_local(Review.escalate, self._job.delivery)  # those may take a day, and a failure should not wait
        self._to_partner += self._start(replies)

    async def see_through(self) -> bool:
        """False if the history has grown long, and the workflow should continue as new. Its rows say what is left."""
        return all(await asyncio.gather(*self._to_destinations, *self._unawaited, *self._to_partner))

    def _start(self, lanes: Iterable[Lane]) -> list[asyncio.Task[bool]]:
        return [asyncio.create_task(self._drain(lane)) for lane in lanes]

    async def _drain(self, lane: Lane) -> bool:
        """Until each send has succeeded or run out of attempts."""
        step = Sending.dispatch if lane.purpose == Purpose.DISPATCH else Sending.transmit
        while True:
            wakings = self._wakings
            due = await run_activity(step, lane, SENDS_QUEUE)
            if due is None or workflow.info().is_continue_as_new_suggested():
                return due is None
            await self._wait(due - workflow.now(), wakings, lane)

    async def _drain_and_tell(self, lane: Lane) -> bool:
        is_drained = await self._drain(lane)
        await run_local(Review.escalate, self._job.delivery)
        return is_drained

    async def _wait(self, span: timedelta, wakings: int, lane: Lane) -> None:
        if span > timedelta(0):
            await wait_until(lambda: self._wakings != wakings, span, f"next attempt at {lane.endpoint}")

    def _wake(self, *_: object) -> None:
        """Word of a send has come by another way, such as an asynchronous MDN."""
        self._wakings += 1
