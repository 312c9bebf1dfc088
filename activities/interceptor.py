"""What every activity gets without asking: a log context, heartbeats, and errors sorted by whether to retry."""

import asyncio
import logging
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import structlog
from cachetools import TTLCache
from sqlalchemy.exc import DataError, DBAPIError, IntegrityError
from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.service import RPCError
from temporalio.worker import ActivityInboundInterceptor, ExecuteActivityInput, Interceptor

from crossdock.errors import CrossdockError
from crossdock.records.pause import PausedError
from crossdock.runtime import workflow_ids
from crossdock.site.identities import RenamedError

log = structlog.get_logger()

BEAT = timedelta(seconds=2)
GRACE = timedelta(seconds=5)  # for the steps that are under way when a worker is told to stop
LONGEST_WAIT_SECONDS = 30
OUTAGES = (OSError, DBAPIError, RPCError, BrokenExecutor, RenamedError)
MOST_UNEXPECTED_FAILURES = 8  # which take most of a minute

# By step. Temporal's own count of attempts includes those of an outage.
_unexpected: TTLCache[tuple[str | None, str], int] = TTLCache(maxsize=10_000, ttl=3600)


class ActivityInterceptor(Interceptor):
    def __init__(self) -> None:
        logging.getLogger("temporalio.activity").addFilter(_is_news)

    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:  # noqa: A002
        return _Intercepted(next)


class _Intercepted(ActivityInboundInterceptor):
    async def execute_activity(self, input: ExecuteActivityInput) -> Any:  # noqa: A002
        info = activity.info()
        beating = info.heartbeat_timeout and asyncio.create_task(_beat())
        with structlog.contextvars.bound_contextvars(**workflow_ids.log_context(info.workflow_id or "")):
            try:
                return await super().execute_activity(input)
            except ApplicationError:
                raise
            except Exception as error:
                # None goes to the SDK as it is. It would stop the whole worker for a `BrokenExecutor`.
                raise _reported(error, info) from None
            finally:
                if beating:
                    beating.cancel()


def not_yet(reason: str, kind: str) -> ApplicationError:
    """Nothing is wrong. The step waits in Temporal, a second longer each time, so a short hold-up ends soon."""
    wait = timedelta(seconds=min(activity.info().attempt, LONGEST_WAIT_SECONDS))
    return ApplicationError(reason, type=kind, next_retry_delay=wait, category=ApplicationErrorCategory.BENIGN)


@contextmanager
def ending_at_shutdown() -> Iterator[None]:
    """The SDK cancels only regular activities, so a local one that waits for a server would keep a worker alive."""

    async def cancel_in_time(step: asyncio.Task[Any] | None) -> None:
        await activity.wait_for_worker_shutdown()
        await asyncio.sleep(GRACE.total_seconds())
        if step:
            step.cancel()

    watch = activity.info().is_local and asyncio.create_task(cancel_in_time(asyncio.current_task()))
    try:
        yield
    finally:
        if watch:
            watch.cancel()


def _reported(error: Exception, info: activity.Info) -> ApplicationError:
    """An outage passes, and is retried without end. A fault in the data would only come again, and so may a bug."""
    kind, reason = type(error).__name__, str(error.orig if isinstance(error, DBAPIError) else error)
    if isinstance(error, PausedError):
        return not_yet(reason, kind)
    if isinstance(error, CrossdockError | DataError):
        log.error("a step has failed", step=info.activity_type, error=reason)
        return ApplicationError(reason, type=kind, non_retryable=True)
    is_outage = isinstance(error, OUTAGES) and not isinstance(error, IntegrityError)
    step = (info.workflow_run_id, info.activity_id)
    _unexpected[step] = _unexpected.get(step, 0) + (not is_outage)
    if _unexpected[step] >= MOST_UNEXPECTED_FAILURES:
        log.error("a step has failed", step=info.activity_type, exc_info=error)
        reason = f"the step `{info.activity_type}` keeps failing with {kind}: see the worker's log"
        return ApplicationError(reason, type=kind, non_retryable=True)
    if info.attempt.bit_count() == 1:  # the first attempt, the second, the fourth, the eighth...
        details = {"error": reason} if is_outage else {"exc_info": error}
        log.warning("a step will be tried again", step=info.activity_type, attempt=info.attempt, **details)
    # What nobody expected may quote a document, which has no place in a history.
    return ApplicationError(reason if is_outage else "see the worker's log", type=kind)


def _is_news(record: logging.LogRecord) -> bool:
    """The SDK would log each failed attempt again, with a traceback."""
    return getattr(record, "__temporal_error_identifier", None) != "ActivityFailure"


async def _beat() -> None:
    while True:
        await asyncio.sleep(BEAT.total_seconds())
        activity.heartbeat()
