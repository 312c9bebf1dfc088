"""The steps that carry out an operator's act, and set going whatever follows from it."""

import asyncio
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection
from temporalio import activity

from activities.intake import Intake
from activities.review import Review
from activities.starting import start_driver, wake_lanes
from activities.workspace import Cores
from crossdock.acts import opening
from crossdock.acts.handler import ActHandler, tally
from crossdock.acts.signals import Command, Tally
from crossdock.errors import CrossdockError
from crossdock.records import acts, deliveries, sends, shared_drivers
from crossdock.records.database import in_batches
from crossdock.records.deliveries import Job
from crossdock.site import Site

AT_ONCE = 8


class Abandonment(Struct):
    act: str
    reason: str


class Acts:
    def __init__(self, site: Site, intake: Intake, review: Review, cores: Cores) -> None:
        self._site, self._review, self._worker = site, review, _Worker(site, intake, cores)

    @activity.defn(name="carry_out")
    async def carry_out(self, act: str) -> Tally:
        return await self._carry_out(act)

    @activity.defn(name="obey")
    async def handle_command(self, command: Command) -> Tally:
        """An act that came as a signal."""
        act = await self._site.records.write(opening.open_signalled, command)
        return await self._carry_out(act.id, in_review_of=command.subject)

    @activity.defn(name="abandon")
    async def abandon(self, asked: Abandonment) -> Tally:
        """What was done before the error stands, and the rest of the lines say why they were not."""
        await (await self._handler(asked.act)).give_up(f"the act stopped at an error: {asked.reason}")
        return await self._finish(asked.act, set())

    async def _carry_out(self, act: str, in_review_of: str | None = None) -> Tally:
        handler = await self._handler(act)
        await handler.run()
        return await self._finish(act, handler.superseded_in, in_review_of)

    async def _handler(self, name: str) -> ActHandler:
        act = await self._site.records.read_inline(acts.find, name)
        if act is None:
            raise CrossdockError(f"these records have no act {name}: does the worker serve this site?")
        return ActHandler(self._site, await self._site.settings(), act, self._worker)

    async def _finish(self, act: str, others: set[str], in_review_of: str | None = None) -> Tally:
        """A subject's sends start only now, so that none is added to a workflow that is just ending."""
        records = self._site.records
        subjects, drivers = await records.read(_to_follow_up, act)
        for some in in_batches(drivers, AT_ONCE):
            await asyncio.gather(*map(self._worker.start, some))
        untold = len(subjects) > shared_drivers.FEW_SUBJECTS and not in_review_of
        # A review looks again after each signal, and one that is about to close would keep its own activity waiting.
        to_tell = (others.difference(subjects) if untold else others.union(subjects)) - {in_review_of}
        for some in in_batches(sorted(to_tell), AT_ONCE):
            await asyncio.gather(*map(self._review.tell, some))
        await wake_lanes(activity.client(), self._site)  # what was given up may have held others back
        await records.write(acts.finish, act)
        return replace(await records.read(tally, act), untold=untold)


def _to_follow_up(connection: Connection, act: str) -> tuple[list[str], list[str]]:
    """Its subjects, and those of its drivers that have something to send."""
    subjects, drivers = acts.subjects_of(connection, act), shared_drivers.of_act(connection, act)
    return subjects, [driver for driver in dict.fromkeys(map(drivers.of, subjects)) if sends.lanes(connection, driver)]


class _Worker:
    def __init__(self, site: Site, intake: Intake, cores: Cores) -> None:
        self._site, self._intake, self._cores = site, intake, cores

    async def on_another_core[T](self, work: Callable[[], T]) -> T:
        return await self._cores.run(work)

    async def read_again(self, job: Job) -> None:
        await self._intake.record(job)

    async def require_readable(self, subject: str) -> None:
        delivery = await self._site.records.read_inline(deliveries.find, subject)
        if delivery and delivery.status == "failed":
            await self._intake.require_intact(delivery)

    async def start(self, driver: str) -> bool:
        return await start_driver(activity.client(), self._site, driver)
