"""How a workflow runs a step on our own stores."""

from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import Any, Protocol

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, FailureError, is_cancelled_exception

type Step[A, R] = Callable[[Any, A], Awaitable[R]]

WITHOUT_END = RetryPolicy(maximum_interval=timedelta(seconds=10))
ONCE = RetryPolicy(maximum_attempts=1)
LONGEST = timedelta(hours=2)  # a send has a time limit of its own, and is never cut short
HEARTBEAT = timedelta(seconds=10)


class Runner(Protocol):
    async def __call__[A, R](self, step: Step[A, R], argument: A) -> R: ...


async def run_local[A, R](step: Step[A, R], argument: A, task_queue: str | None = None) -> R:
    """A local activity: it shows in the history by name, and costs the server next to nothing.

    If it fails, it is tried again as a regular one, on that queue.
    """
    try:
        return await workflow.execute_local_activity_method(
            step, argument, start_to_close_timeout=LONGEST if task_queue else timedelta(minutes=1), retry_policy=ONCE
        )
    except FailureError as error:
        if is_cancelled_exception(error):
            raise
    # Each local retry would add to the history, until a long outage took it past Temporal's limit.
    return await run_activity(step, argument, task_queue)


async def run_activity[A, R](step: Step[A, R], argument: A, task_queue: str | None = None) -> R:
    """A regular activity. Its heartbeats let another worker take over soon after a crash."""
    return await workflow.execute_activity_method(
        step,
        argument,
        task_queue=task_queue,
        start_to_close_timeout=LONGEST,
        heartbeat_timeout=HEARTBEAT,
        retry_policy=WITHOUT_END,
    )


def reason_for(error: ActivityError) -> str:
    return getattr(error.cause, "message", error.message)[:500]
