"""How a workflow waits for something, or for a time."""

import asyncio
from collections.abc import Callable
from datetime import timedelta

from temporalio import workflow


async def wait_until(condition: Callable[[], bool], timeout: timedelta, summary: str | None = None) -> None:  # noqa: ASYNC109
    """It goes on after as many turns of the loop as it took on Python 3.11, which wrote the histories of format 1.

    Later Pythons take fewer. Where a timer and an activity end together, that would change which goes on first.
    """
    turns = 1
    try:
        await workflow.wait_condition(condition, timeout=timeout, timeout_summary=summary)
    except TimeoutError:
        turns = 2
    for _ in range(turns):
        await asyncio.sleep(0)
