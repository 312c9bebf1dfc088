"""Sends that no delivery's workflow owes: after an approval or a retry, our own documents, and late receipts."""

from temporalio import workflow

from activities.answers import Answers
from workflows.lanes import drain
from workflows.steps import quick


@workflow.defn
class SendWorkflow:
    """Sees through every row that names this workflow's ID as its driver."""

    @workflow.run
    async def run(self) -> None:
        await drain(await quick(Answers.owed, workflow.info().workflow_id))
