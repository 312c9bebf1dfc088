"""Seeing sends through. Their rows count the attempts, and the timers here space them."""

import asyncio
from collections.abc import Iterable

from temporalio import workflow

from activities.answers import Answers
from activities.review import Review
from activities.sending import Sending
from crossdock.records.recording import Job
from crossdock.records.sends import Lane, Purpose
from crossdock.workflow_ids import SENDS_QUEUE
from workflows.steps import Runner, long, quick


async def see_through(job: Job, lanes: list[Lane], step: Runner) -> bool:
    """Dispatch and then turn around, while answers go to the partner at their own pace.

    False if the history has grown long, and the workflow should continue as new. Its rows say what is left.
    """

    async def dispatch_then_turn_around() -> bool:
        dispatched = await _drain(lane for lane in lanes if lane.purpose == Purpose.DISPATCH)
        replies = await step(Answers.turnaround, job)
        if answers:  # they may be tried for a day, and a failed dispatch should not wait for that
            await quick(Review.escalate, job.delivery)
        return await _drain(replies) and dispatched

    answers = [lane for lane in lanes if lane.purpose not in (Purpose.DISPATCH, Purpose.TURNAROUND)]
    return all(await asyncio.gather(_drain(answers), dispatch_then_turn_around()))


async def _drain(lanes: Iterable[Lane]) -> bool:
    return all(await asyncio.gather(*map(_drain_one, lanes)))


async def _drain_one(lane: Lane) -> bool:
    """Until each send has succeeded or run out of attempts."""
    step = Sending.dispatch if lane.purpose == Purpose.DISPATCH else Sending.transmit
    while due := await long(step, lane, SENDS_QUEUE):
        if workflow.info().is_continue_as_new_suggested():
            return False
        if due > workflow.now():
            await workflow.sleep(due - workflow.now(), summary=f"next attempt at {lane.endpoint}")
    return True
