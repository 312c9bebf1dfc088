"""What every activity gets without asking: a log context, heartbeats, and errors sorted by whether to retry."""

import asyncio
from datetime import timedelta
from typing import Any

import structlog
from sqlalchemy.exc import DataError
from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.worker import ActivityInboundInterceptor, ExecuteActivityInput, Interceptor

from crossdock import workflow_ids
from crossdock.errors import CrossdockError
from crossdock.records.pause import PausedError

PAUSED = timedelta(seconds=30)


class Surroundings(Interceptor):
    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:  # noqa: A002
        return _Surrounded(next)


class _Surrounded(ActivityInboundInterceptor):
    async def execute_activity(self, input: ExecuteActivityInput) -> Any:  # noqa: A002
        info = activity.info()
        beating = info.heartbeat_timeout and asyncio.create_task(_beat(info.heartbeat_timeout.total_seconds() / 4))
        with structlog.contextvars.bound_contextvars(**workflow_ids.log_context(info.workflow_id or "")):
            try:
                return await super().execute_activity(input)
            except PausedError as error:
                benign = ApplicationErrorCategory.BENIGN
                raise ApplicationError(str(error), type="Paused", next_retry_delay=PAUSED, category=benign) from None
            except (CrossdockError, DataError) as error:
                # An outage passes, and is retried without end. A fault in the data would only come again.
                raise ApplicationError(str(error), type=type(error).__name__, non_retryable=True) from None
            finally:
                if beating:
                    beating.cancel()


async def _beat(seconds: float) -> None:
    while True:
        await asyncio.sleep(seconds)
        activity.heartbeat()
