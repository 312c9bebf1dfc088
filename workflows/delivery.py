"""One workflow for each delivery. Its ID is the dedup key."""

from msgspec import Struct
from temporalio import workflow

from activities.answers import Answers
from activities.intake import Intake
from activities.workspace import SMALL_BYTES
from crossdock.intake_event import IntakeEvent
from workflows.lanes import drain
from workflows.steps import long, quick


class Outcome(Struct):
    status: str
    documents: dict[str, int]  # how many have each status


@workflow.defn
class DeliveryWorkflow:
    @workflow.run
    async def run(self, event: IntakeEvent) -> Outcome:
        step = quick if event.size <= SMALL_BYTES else long
        delivery = event.delivery

        await step(Intake.persist, event)
        await step(Intake.parse, delivery)
        await step(Intake.map, delivery)
        await step(Intake.conformance, delivery)
        documents = await step(Intake.record, delivery)
        await drain(await step(Answers.acknowledge, delivery))
        return Outcome(await quick(Intake.finish, delivery), documents)
