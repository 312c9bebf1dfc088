"""Puts on record the workflows that somebody ended, since Temporal forgets them after its retention period.

Work that Temporal has forgotten looks like work that was never started, and would be started again.
"""

from datetime import datetime, timedelta

from temporalio.client import Client, WorkflowExecutionDescription, WorkflowExecutionStatus
from temporalio.service import RPCError, RPCStatusCode

from activities.starting import open_review
from crossdock.records import stalls
from crossdock.site import Site

ASK_TEMPORAL = timedelta(seconds=10)
LISTED_WITHIN = timedelta(minutes=10)  # Temporal's list lags behind, and its clock may differ

ENDINGS = {
    WorkflowExecutionStatus.TERMINATED: "was terminated",
    WorkflowExecutionStatus.CANCELED: "was cancelled",
    WorkflowExecutionStatus.FAILED: "failed",
    WorkflowExecutionStatus.TIMED_OUT: "timed out",
}
_ENDED = (
    "WorkflowType IN ('DeliveryWorkflow', 'SendWorkflow', 'SharedSendWorkflow') "
    "AND ExecutionStatus IN ('Terminated', 'Canceled', 'Failed', 'TimedOut')"
)


class Terminations:
    def __init__(self, site: Site, temporal: Client) -> None:
        self._site, self._temporal = site, temporal
        self._listed_at: datetime | None = None

    async def record_new(self, moment: datetime) -> None:
        """The first call looks at all that Temporal remembers."""
        since = f" AND CloseTime > '{(self._listed_at - LISTED_WITHIN).isoformat()}'" if self._listed_at else ""
        try:
            ended = {one.id async for one in self._temporal.list_workflows(_ENDED + since, rpc_timeout=ASK_TEMPORAL)}
        except RPCError as error:
            if error.status in (RPCStatusCode.UNIMPLEMENTED, RPCStatusCode.INVALID_ARGUMENT):
                return  # a server with no such list. The sweeper finds them once they have stalled
            raise
        for driver in ended:
            if await self._site.records.read(stalls.owes_work, driver):
                await self.status(driver)
        self._listed_at = moment

    async def status(self, driver: str) -> WorkflowExecutionStatus | None:
        """That of its latest run, or None if Temporal knows of none. One that was ended is recorded as stopped."""
        run = await latest_run(self._temporal, driver)
        if run is None:
            return None
        if run.status in ENDINGS and not await self._has_reported_itself(run):
            reason = f"its workflow {ENDINGS[run.status]} in Temporal (run {run.run_id})"
            for subject in await self._site.records.write(stalls.stop_once, driver, reason):
                await open_review(self._temporal, subject)
        return run.status

    async def _has_reported_itself(self, run: WorkflowExecutionDescription) -> bool:
        """A workflow that fails says why. A second record of that could undo a `retry` that is under way."""
        has_failed = run.status is WorkflowExecutionStatus.FAILED
        return has_failed and await self._site.records.read(stalls.has_stopped_since, run.id, run.start_time)


async def latest_run(temporal: Client, workflow_id: str) -> WorkflowExecutionDescription | None:
    """None if it was never started, or Temporal has forgotten it."""
    try:
        return await temporal.get_workflow_handle(workflow_id).describe(rpc_timeout=ASK_TEMPORAL)
    except RPCError as error:
        if error.status != RPCStatusCode.NOT_FOUND:
            raise
        return None
