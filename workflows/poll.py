"""One run of a pick-up. A schedule starts it, and each file that it finds becomes a delivery with its own workflow."""

from datetime import timedelta

from msgspec import Struct
from temporalio import workflow

from workflows.steps import ONCE

POLLS_QUEUE = "crossdock.polls"
SCHEDULE_PREFIX = "poll/"
# By name, since the activity ends in `Gateway.emit`, and the edge stands above workflows.
PICK_UP = "pick_up"


class PollName(Struct, frozen=True):
    partner: str
    name: str

    @property
    def schedule(self) -> str:
        return f"{SCHEDULE_PREFIX}{self.partner}:{self.name}"


@workflow.defn(name="PollWorkflow")
class PollWorkflow:
    @workflow.run
    async def run(self, poll: PollName) -> int:
        """Gives the number of files taken. The activity keeps to the poll's own time limit."""
        taken: int = await workflow.execute_activity(
            PICK_UP,
            poll,
            result_type=int,
            start_to_close_timeout=timedelta(days=1),
            heartbeat_timeout=timedelta(seconds=30),
            retry_policy=ONCE,  # the next run is the retry
        )
        return taken
