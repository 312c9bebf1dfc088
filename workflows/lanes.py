"""Seeing sends through. Their rows count the attempts, and the timers here space them."""

import asyncio
from collections.abc import Iterable

from temporalio import workflow

from activities.sending import Sending
from crossdock.records.sends import Lane, Purpose
from crossdock.workflow_ids import SENDS_QUEUE
from workflows.steps import long


async def drain(lanes: Iterable[Lane]) -> None:
    """Each lane goes at its own pace, until its sends have succeeded or run out of attempts."""
    await asyncio.gather(*map(_drain, lanes))


async def _drain(lane: Lane) -> None:
    step = Sending.dispatch if lane.purpose == Purpose.DISPATCH else Sending.transmit
    while due := await long(step, lane, SENDS_QUEUE):
        if due > workflow.now():
            await workflow.sleep(due - workflow.now(), summary=f"next attempt at {lane.endpoint}")
