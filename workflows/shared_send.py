"""The sends that one act leaves in many of a partner's deliveries. They go in pages, as those of one file do."""

from temporalio import workflow
from temporalio.exceptions import ActivityError, is_cancelled_exception

from activities.answers import Answers
from activities.sending import Next
from activities.shared_sends import Escalation, SharedSends
from crossdock.records.deliveries import Job
from crossdock.records.sends import Lane
from crossdock.runtime.workflow_ids import SENDS_QUEUE
from workflows.lanes import Lanes
from workflows.steps import HEARTBEAT, run_activity, run_local


@workflow.defn(name="SharedSendWorkflow")
class SharedSendWorkflow:
    """Sees through every row that names this workflow's ID as its driver."""

    @workflow.run
    async def run(self, has_failed: bool = False) -> None:
        driver = workflow.info().workflow_id
        if has_failed:
            await workflow.sleep(HEARTBEAT)  # by when the last run's activities have heard that it has ended
            await run_activity(SharedSends.hand_over, driver, SENDS_QUEUE)
        else:
            await self._send(Job(delivery="", driver=driver))
        await run_activity(SharedSends.escalate_each, Escalation(driver), SENDS_QUEUE)

    async def _send(self, job: Job) -> None:
        lanes = _SharedLanes(job)
        try:
            await lanes.dispatch(await run_local(Answers.owed, job))
            await lanes.turn_around()
            if not await lanes.see_through():
                workflow.continue_as_new()
        except ActivityError as error:
            if is_cancelled_exception(error):
                raise
            workflow.continue_as_new(args=[True])  # one delivery may be the cause, and should not stop the rest


class _SharedLanes(Lanes):
    """No delivery's turnarounds or review wait for another lane, or for another delivery's next attempt."""

    def __init__(self, job: Job) -> None:
        super().__init__(job, run_activity)
        self._escalated = 0

    async def dispatch(self, owed: list[Lane]) -> None:
        self._is_held_up = len(owed) > 1
        await super().dispatch(owed)

    def _holds_up(self, due: Next) -> bool:
        return due is not None

    async def _escalate(self) -> None:
        asked = Escalation(self._job.driver, self._escalated)
        last = await run_activity(SharedSends.escalate_each, asked, SENDS_QUEUE)
        self._escalated = max(self._escalated, last)
