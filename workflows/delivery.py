"""One workflow for each delivery. Its ID is the dedup key."""

from msgspec import Struct
from temporalio import workflow

from activities.answers import Answers
from activities.intake import Intake
from activities.review import Review
from crossdock.intake.event import IntakeEvent
from crossdock.records.deliveries import Job
from workflows.lanes import Lanes
from workflows.steps import Runner, run_activity, run_local
from workflows.stopping import reporting_failure


class DeliveryResult(Struct):
    status: str
    documents: dict[str, int]  # how many have each status


@workflow.defn(name="DeliveryWorkflow")
class DeliveryWorkflow:
    @workflow.run
    async def run(self, event: IntakeEvent) -> DeliveryResult:
        async with reporting_failure():
            return await self._process(event)

    async def _process(self, event: IntakeEvent) -> DeliveryResult:
        step: Runner = run_local if event.local else run_activity
        job = Job(event.delivery, workflow.info().workflow_id)
        lanes = Lanes(job, step)

        await step(Intake.persist, event)
        parsed = await step(Intake.parse, job.delivery)
        # One after the other: side by side they save little, and each may have to read the file.
        await step(Intake.map, job.delivery)
        await step(Intake.conformance, job.delivery)
        documents = await step(Intake.record, job)
        owed = await step(Answers.acknowledge, job)
        if "review" in documents or parsed.unreadable:  # a person should not wait for the sends of the rest
            await run_local(Review.escalate, job.delivery)
        await lanes.dispatch(owed)
        await lanes.turn_around()

        if not await lanes.see_through():
            workflow.continue_as_new(event)
        finished = await run_local(Intake.finish, job.delivery)
        if finished.needs_a_person:
            await run_local(Review.escalate, job.delivery)
        return DeliveryResult(finished.status, documents)
