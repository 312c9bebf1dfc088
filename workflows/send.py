"""Sends that no delivery's workflow owes: after an approval or a retry, our own documents, and late receipts."""

from temporalio import workflow

from activities.answers import Answers
from activities.review import Review
from crossdock.records.deliveries import Job
from crossdock.runtime import workflow_ids
from workflows.lanes import Lanes
from workflows.steps import run_local
from workflows.stopping import reporting_failure


@workflow.defn(name="SendWorkflow")
class SendWorkflow:
    """Sees through every row that names this workflow's ID as its driver."""

    @workflow.run
    async def run(self) -> None:
        driver = workflow.info().workflow_id
        job = Job(workflow_ids.subject_of(driver), driver)
        lanes = Lanes(job, run_local)

        async with reporting_failure():
            await lanes.dispatch(await run_local(Answers.owed, job))
            await lanes.turn_around()

            if not await lanes.see_through():
                workflow.continue_as_new()
            await run_local(Review.escalate, job.delivery)
