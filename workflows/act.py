"""One workflow for each act from the command line, the console or the API. It goes on when its caller has gone."""

from temporalio import workflow
from temporalio.exceptions import ActivityError

from activities.acts import Abandonment, Acts
from activities.shared_sends import SharedSends
from activities.starting import StoredAct
from crossdock.acts.signals import Tally
from crossdock.runtime.workflow_ids import SENDS_QUEUE
from workflows.steps import Runner, reason_for, run_activity, run_local


@workflow.defn(name="ActWorkflow")
class ActWorkflow:
    @workflow.run
    async def run(self, act: StoredAct) -> Tally:
        step: Runner = run_local if act.local else run_activity
        try:
            tally = await step(Acts.carry_out, act.id)
        except ActivityError as error:
            tally = await run_activity(Acts.abandon, Abandonment(act.id, reason_for(error)))
        if tally.untold:
            await run_activity(SharedSends.tell_reviews, act.id, SENDS_QUEUE)
        return tally
