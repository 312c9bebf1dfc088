"""The steps of a review: seeing what waits, and carrying out an operator's command."""

from msgspec import Struct
from temporalio import activity

from activities.intake import Intake
from activities.starting import nudge_review, open_review, start_driver
from activities.workspace import Cores
from crossdock.intake.recording import Job
from crossdock.records import deliveries, sends
from crossdock.records.schema import now
from crossdock.review import waiting
from crossdock.review.commands import Command, Outcome, Result
from crossdock.review.obeying import Obedience
from crossdock.review.stalled import stalled_drivers
from crossdock.review.waiting import Waiting
from crossdock.site import Site


class Sight(Struct):
    waiting: Waiting
    searchable: bool  # whether the namespace has our search attributes


class Review:
    def __init__(self, site: Site, intake: Intake, cores: Cores, *, searchable: bool) -> None:
        self._site, self._intake, self._cores, self._searchable = site, intake, cores, searchable

    @activity.defn
    async def escalate(self, subject: str) -> bool:
        """Open a review if anything waits for a person."""
        states = (await self.look(subject)).waiting.states
        if states:
            await open_review(activity.client(), subject)
        return bool(states)

    @activity.defn
    async def look(self, subject: str) -> Sight:
        return Sight(await self._site.records.read(waiting.look, subject, await self._site.config()), self._searchable)

    @activity.defn
    async def obey(self, command: Command) -> Outcome:
        obedience = Obedience(self._site, await self._site.settings(), command, self._cores.run)
        outcome = await obedience.run(self._reread, self._resume)
        if await self._site.records.read_inline(sends.lanes, obedience.job.driver):
            await start_driver(activity.client(), self._site, obedience.job.driver)
        for other in obedience.touched:
            await nudge_review(activity.client(), other)
        return outcome

    async def _reread(self, job: Job) -> Result:
        delivery = await self._site.records.read(deliveries.find, job.delivery)
        if delivery is None or delivery.status not in ("failed", "dismissed"):
            return Result(False, "only a delivery that has failed is read again: name its documents")
        await self._intake.record(job)
        delivery = await self._site.records.write(deliveries.finish, job.delivery)
        if delivery.error:
            return Result(False, "it is still unreadable", delivery.error)
        return Result(True, f"it is read, and has {delivery.documents} documents")

    async def _resume(self, job: Job) -> Result:
        drivers = await self._site.records.read(stalled_drivers, now(), job.delivery)
        started = [driver for driver in drivers if await start_driver(activity.client(), self._site, driver)]
        if started:
            await self._site.records.write(deliveries.note_progress, job.delivery)
            return Result(True, "its work is resumed")
        return Result(
            False,
            "its workflow is still running: its history says what it waits for" if drivers else "it has no work left",
        )
