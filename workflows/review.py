"""One workflow for each delivery that needs a person. The running ones are the queue of work."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta

import msgspec
from temporalio import workflow
from temporalio.common import RawValue
from temporalio.exceptions import ActivityError

from activities.acts import Acts
from activities.review import Review
from activities.starting import LOOK
from crossdock.acts.signals import Command, Signal, Tally
from crossdock.lifecycle.waits import VERBS
from workflows.review_details import PARTNER, STATE, details
from workflows.steps import Runner, reason_for, run_activity, run_local
from workflows.waiting import wait_until

# Whatever ends a wait says so at once. This is for a word that was lost in a crash.
LOOK_AGAIN = timedelta(hours=12)


@workflow.defn(name="ReviewWorkflow")
class ReviewWorkflow:
    @workflow.init
    def __init__(self, subject: str) -> None:
        self._subject = subject
        self._one_at_a_time = asyncio.Lock()
        self._changed = True
        self._latest: tuple[str, Tally] | None = None

    @workflow.run
    async def run(self, subject: str) -> None:
        while True:
            self._changed = False
            waits = await self._look()
            await workflow.wait_condition(workflow.all_handlers_finished)
            if not self._changed and not waits:
                return
            if workflow.info().is_continue_as_new_suggested():
                workflow.continue_as_new(subject)
            await wait_until(lambda: self._changed, LOOK_AGAIN)

    @workflow.update
    async def command(self, command: Command) -> Tally:
        """How the command line of format 1 came in. Reviews that it reached have that in their histories."""
        return await self._handle(command)

    @workflow.signal(dynamic=True)
    async def signal(self, name: str, payloads: Sequence[RawValue]) -> None:
        """Untyped, because a typed handler drops a wrong payload in silence, or takes it for an empty one."""
        if name == LOOK:
            self._changed = True
            return
        request, malformed = Signal(), None
        try:
            request = _request(name, payloads)
        except (ValueError, msgspec.DecodeError) as error:
            malformed = f"the signal is malformed: {str(error)[:200]}"
        act = name if name in VERBS else "signal"
        await self._handle(
            Command(id=workflow.uuid4().hex, subject=self._subject, act=act, request=request, malformed=malformed)
        )

    @workflow.query
    def status(self) -> str:
        return workflow.get_current_details()

    async def _handle(self, command: Command) -> Tally:
        step: Runner = run_activity
        if not workflow.patched("commands-as-activities"):  # as a history of format 1 has it
            named = command.request.documents
            step = run_local if 0 < len(named) <= 20 and self._subject not in named else run_activity
        async with self._one_at_a_time:
            try:
                tally = await step(Acts.handle_command, command)
            except ActivityError as error:  # the work still waits, so the review must stay
                tally = Tally(refused=1, reasons=[reason_for(error)])
            self._latest, self._changed = (command.act, tally), True
            return tally

    async def _look(self) -> bool:
        state = await run_local(Review.look, self._subject)
        waiting = state.waiting
        workflow.set_current_details(details(self._subject, waiting, self._latest))
        if state.searchable:
            workflow.upsert_search_attributes(
                [PARTNER.value_set(waiting.partner), STATE.value_set([*waiting.waits, *waiting.held] or ["closed"])]
            )
        return bool(waiting.waits)


def _request(name: str, payloads: Sequence[RawValue]) -> Signal:
    if name not in VERBS:
        raise ValueError(f"there is no signal {name[:40]!r}, only {', '.join(VERBS)}")
    if len(payloads) > 1:
        raise ValueError("it takes one JSON object, or nothing")
    data = payloads[0].payload.data if payloads else b""
    return (msgspec.json.decode(data, type=Signal | None) if data.strip() else None) or Signal()
