"""A step that fails for good ends its workflow. That goes on the record first, or nobody would hear of it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from temporalio import workflow
from temporalio.exceptions import ActivityError, is_cancelled_exception

from activities.review import Review, Stop
from workflows.steps import reason_for, run_activity


@asynccontextmanager
async def reporting_failure() -> AsyncIterator[None]:
    try:
        yield
    except ActivityError as error:
        if not is_cancelled_exception(error) and workflow.patched("report-failure"):
            await run_activity(Review.stop, Stop(workflow.info().workflow_id, reason_for(error)))
        raise
