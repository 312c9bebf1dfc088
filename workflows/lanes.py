"""Seeing sends through. Their rows count the attempts, and the timers here space them."""

import asyncio
from contextlib import suppress
from datetime import timedelta

from temporalio import workflow

from activities.answers import Answers
from activities.review import Review
from activities.sending import Sending
from activities.starting import LOOK
from crossdock.records.recording import Job
from crossdock.records.sends import Lane, Purpose
from crossdock.workflow_ids import SENDS_QUEUE
from workflows.steps import Runner, long, quick


class Lanes:
    def __init__(self, job: Job, step: Runner) -> None:
        self._job, self._step = job, step
        self._wakings = 0
        workflow.set_signal_handler(LOOK, self._wake)

    async def see_through(self, lanes: list[Lane]) -> bool:
        """Dispatch and then turn around, while answers go to the partner at their own pace.

        False if the history has grown long, and the workflow should continue as new. Its rows say what is left.
        """
        dispatches = [lane for lane in lanes if lane.purpose == Purpose.DISPATCH]
        answers = [lane for lane in lanes if lane.purpose not in (Purpose.DISPATCH, Purpose.TURNAROUND)]
        return all(
            await asyncio.gather(self._drain(answers), self._dispatch_and_turn_around(dispatches, bool(answers)))
        )

    async def _dispatch_and_turn_around(self, lanes: list[Lane], beside_answers: bool) -> bool:
        dispatched = await self._drain(lanes)
        replies = await self._step(Answers.turnaround, self._job)
        if lanes and (replies or beside_answers):  # those may be tried for a day, and a failure should not wait
            await quick(Review.escalate, self._job.delivery)
        return await self._drain(replies) and dispatched

    async def _drain(self, lanes: list[Lane]) -> bool:
        return all(await asyncio.gather(*map(self._drain_one, lanes)))

    async def _drain_one(self, lane: Lane) -> bool:
        """Until each send has succeeded or run out of attempts."""
        step = Sending.dispatch if lane.purpose == Purpose.DISPATCH else Sending.transmit
        while True:
            wakings = self._wakings
            due = await long(step, lane, SENDS_QUEUE)
            if due is None or workflow.info().is_continue_as_new_suggested():
                return due is None
            await self._wait(due - workflow.now(), wakings, lane)

    async def _wait(self, span: timedelta, wakings: int, lane: Lane) -> None:
        if span > timedelta(0):
            with suppress(TimeoutError):
                summary = f"next attempt at {lane.endpoint}"
                await workflow.wait_condition(lambda: self._wakings != wakings, timeout=span, timeout_summary=summary)

    def _wake(self, *_: object) -> None:
        """Word of a send has come by another way, such as an asynchronous MDN."""
        self._wakings += 1
