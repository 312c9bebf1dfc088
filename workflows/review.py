"""One workflow for each delivery that needs a person. The running ones are the queue of work."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

import msgspec
from temporalio import workflow
from temporalio.common import RawValue
from temporalio.exceptions import ActivityError

from activities.review import Review
from activities.starting import LOOK
from crossdock.review.commands import ACTS, Command, Outcome, Request
from workflows.review_details import PARTNER, STATE, details
from workflows.steps import Runner, run_activity, run_local

# Whatever ends a wait says so at once. This is for a word that was lost in a crash.
LOOK_AGAIN = timedelta(hours=12)
FEW = 20  # documents, which are as quickly dealt with as a small delivery


@workflow.defn
class ReviewWorkflow:
    @workflow.init
    def __init__(self, subject: str) -> None:
        self._subject = subject
        self._one_at_a_time = asyncio.Lock()
        self._changed = True
        self._latest: tuple[str, Outcome] | None = None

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
            with suppress(TimeoutError):
                await workflow.wait_condition(lambda: self._changed, timeout=LOOK_AGAIN)

    @workflow.update
    async def command(self, command: Command) -> Outcome:
        """The way in for the CLI and the console, which report the outcome."""
        return await self._obey(command)

    @workflow.signal(dynamic=True)
    async def signal(self, name: str, payloads: Sequence[RawValue]) -> None:
        """Untyped, because a typed handler drops a wrong payload in silence, or takes it for an empty one."""
        if name == LOOK:
            self._changed = True
            return
        request, malformed = Request(), None
        try:
            request = _request(name, payloads)
        except (ValueError, msgspec.DecodeError) as error:
            malformed = f"the signal is malformed: {str(error)[:200]}"
        act = name if name in ACTS else "signal"
        await self._obey(
            Command(id=workflow.uuid4().hex, subject=self._subject, act=act, request=request, malformed=malformed)
        )

    @workflow.query
    def status(self) -> str:
        return workflow.get_current_details()

    async def _obey(self, command: Command) -> Outcome:
        named = command.request.documents
        step: Runner = run_local if 0 < len(named) <= FEW and self._subject not in named else run_activity
        async with self._one_at_a_time:
            try:
                outcome = await step(Review.obey, command)
            except ActivityError as error:  # the work still waits, so the review must stay
                outcome = Outcome(refused=1, reasons=[str(error.cause)[:200]])
            self._latest, self._changed = (command.act, outcome), True
            return outcome

    async def _look(self) -> bool:
        sight = await run_local(Review.look, self._subject)
        waiting = sight.waiting
        workflow.set_current_details(details(self._subject, waiting, self._latest))
        if sight.searchable:
            workflow.upsert_search_attributes(
                [PARTNER.value_set(waiting.partner), STATE.value_set(waiting.states or ["closed"])]
            )
        return bool(waiting.states)


def _request(name: str, payloads: Sequence[RawValue]) -> Request:
    if name not in ACTS:
        raise ValueError(f"there is no signal {name[:40]!r}, only {', '.join(ACTS)}")
    if len(payloads) > 1:
        raise ValueError("it takes one JSON object, or nothing")
    data = payloads[0].payload.data if payloads else b""
    return (msgspec.json.decode(data, type=Request | None) if data.strip() else None) or Request()
