"""The steps that take a delivery from its bytes to recorded verdicts."""

import asyncio
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

from cachetools import TTLCache
from msgspec import Struct
from sqlalchemy import Connection
from temporalio import activity

from activities.reading_order import wake_those_behind
from activities.starting import nudge_review
from activities.workspace import Cores, Workspace
from crossdock.assessment.batches import SMALL_BYTES
from crossdock.assessment.stages import Assessment, check_document, map_document
from crossdock.errors import CrossdockError
from crossdock.intake import recording, unread_bills
from crossdock.intake.event import IntakeEvent
from crossdock.intake.shaping import Shaper
from crossdock.records import deliveries, documents, envelopes, members, waiting
from crossdock.records.deliveries import Delivery, Job
from crossdock.site import Site
from crossdock.site.identities import RenamedError

MOST_ERRORS_NAMED = 3
LARGE_BYTES = 5_000_000


class Parsed(Struct):
    documents: int
    unreadable: int


class Finished(Struct):
    status: str
    needs_a_person: bool


class Intake:
    def __init__(self, site: Site, cores: Cores) -> None:
        self._site, self._cores = site, cores
        # One that is left here, because another worker took the next step, expires.
        self._workspaces: TTLCache[str, Workspace] = TTLCache(maxsize=500, ttl=3600)
        # A large document takes several times its size in the edge's own process, so large deliveries take turns.
        self._large, self._reading = asyncio.Lock(), asyncio.Semaphore(2)

    @activity.defn(name="persist")
    async def persist(self, event: IntakeEvent) -> None:
        """Prove that the delivery is durably ours, row and bytes, before anything is built on it."""
        await self._site.bursts.give_way(event.partner)
        delivery = await self._site.records.read_inline(deliveries.find, event.delivery)
        if delivery is None:
            raise CrossdockError(f"these records have no delivery {event.delivery}: does the worker serve this site?")
        await self.require_intact(delivery)

    async def require_intact(self, delivery: Delivery) -> None:
        if not await self._on_raw(delivery, partial(self._site.raw.is_intact, delivery.sha256)):
            raise _must_be_restored(delivery, "do not have their hash")

    @activity.defn(name="parse")
    async def parse(self, delivery: str) -> Parsed:
        workspace = await self._workspace(delivery)
        return Parsed(workspace.count, len(workspace.errors))

    @activity.defn(name="map")
    async def map(self, delivery: str) -> None:
        await (await self._workspace(delivery)).run(map_document)

    @activity.defn(name="conformance")
    async def conformance(self, delivery: str) -> None:
        await (await self._workspace(delivery)).run(check_document)

    @activity.defn(name="record")
    async def record(self, job: Job) -> dict[str, int]:
        """Decide and commit each document, a batch at a time. Gives the number with each status."""
        try:
            return await self._record(job)
        except RenamedError:
            return await self._record(job)

    async def _record(self, job: Job) -> dict[str, int]:
        await self._site.settings()  # so that an edit since `parse` applies to the verdicts
        workspace, records = await self._workspace(job.delivery), self._site.records
        await workspace.run(map_document)
        await workspace.run(check_document)
        if workspace.members:
            await records.write_scoped(job.delivery, members.keep, job.delivery, workspace.members)
            if not await asyncio.to_thread(workspace.has_its_attachments):
                self._workspaces.pop(job.delivery, None)
                return await self._record(job)
        async with self._large if workspace.longest > LARGE_BYTES else nullcontext():
            return await self._commit(job, workspace)

    async def _commit(self, job: Job, workspace: Workspace) -> dict[str, int]:
        records, circle = self._site.records, workspace.settings.config.circle_of(workspace.delivery.partner)
        superseded: set[str] = set()
        first = partial(workspace.assessed, 0)
        batch = await self._on_raw(workspace.delivery, first, is_quick=workspace.is_small) if workspace.batches else {}
        shaper = await self._shaper_for(job, workspace, batch)

        async def prepare(index: int) -> tuple[dict[str, Assessment], Shaper]:
            following = await asyncio.to_thread(workspace.assessed, index)
            return following, await self._shaper_for(job, workspace, following)

        for index in range(1, workspace.batches):  # the next batch is unpacked and shaped while this one is committed
            writing = shaper.commit(partial(records.write_scoped, circle, _record_some, workspace, job, batch, shaper))
            more, (batch, shaper) = await asyncio.gather(writing, prepare(index))
            superseded |= more
        write = records.write_inline if workspace.is_small else records.write_scoped
        last = partial(write, circle, _record_the_rest, workspace, job, batch, shaper)
        counts, more = await shaper.commit(last)
        self._workspaces.pop(job.delivery, None)
        await wake_those_behind(self._site, job.delivery)
        for other in (superseded | more) - {job.delivery}:
            await nudge_review(activity.client(), other)
        return counts

    async def _shaper_for(self, job: Job, workspace: Workspace, batch: dict[str, Assessment]) -> Shaper:
        shaper = Shaper(*workspace.settings)
        if names := [name for name, assessment in batch.items() if shaper.may_shape(assessment)]:
            recorded = await self._site.records.read_inline(documents.existing, names)
            recording.expect(
                shaper, workspace.delivery, job, {name: batch[name] for name in names if name not in recorded}
            )
            await shaper.make_wanted()
        return shaper

    @activity.defn(name="finish")
    async def finish(self, delivery: str) -> Finished:
        return await self._site.records.write_inline(delivery, _finish, delivery)

    async def _workspace(self, delivery: str) -> Workspace:
        workspace = self._workspaces.get(delivery)
        if workspace is None or workspace.settings is not self._site.loaded:
            settings, row = await self._site.settings(), await self._site.records.read_inline(deliveries.get, delivery)
            workspace = Workspace(self._site, row, settings, self._cores)
            if not (row.size <= SMALL_BYTES and await self._on_raw(row, workspace.parse_if_plain)):
                async with self._large if row.size > LARGE_BYTES else self._reading:
                    await self._on_raw(row, workspace.parse, is_quick=False)
            self._workspaces[delivery] = workspace
        return workspace

    async def _on_raw[T](self, delivery: Delivery, work: Callable[[], T], *, is_quick: bool = True) -> T:
        """In a thread, except for a small file that has just been written to this machine's own disk."""
        at_hand = is_quick and delivery.size <= SMALL_BYTES and self._site.raw.is_local
        try:
            return work() if at_hand else await asyncio.to_thread(work)
        except FileNotFoundError:
            raise _must_be_restored(delivery, "are gone") from None


def _must_be_restored(delivery: Delivery, problem: str) -> CrossdockError:
    return CrossdockError(
        f"the stored bytes of delivery {delivery.id} {problem}: restore {delivery.sha256} to the raw store"
    )


def _record_some(
    connection: Connection, workspace: Workspace, job: Job, batch: dict[str, Assessment], shaper: Shaper
) -> set[str]:
    deliveries.note_progress(connection, job.delivery)
    return recording.record(connection, workspace.delivery, job, batch, shaper)


def _record_the_rest(
    connection: Connection, workspace: Workspace, job: Job, last: dict[str, Assessment], shaper: Shaper
) -> tuple[dict[str, int], set[str]]:
    """The last batch, which for most deliveries is the only one, and what is known of the file as a whole."""
    delivery, errors = workspace.delivery, workspace.errors
    superseded = recording.record(connection, delivery, job, last, shaper)
    envelopes.keep(connection, delivery.id, workspace.asking)
    unread_bills.mark(connection, delivery.id, workspace.members)
    more = f"; and {len(errors) - MOST_ERRORS_NAMED} more" if len(errors) > MOST_ERRORS_NAMED else ""
    error = "; ".join(errors[:MOST_ERRORS_NAMED]) + more
    counts = documents.count_by_status(connection, delivery.id)
    deliveries.note_progress(connection, delivery.id, documents=sum(counts.values()), error=error or None)
    return counts, superseded


def _finish(connection: Connection, delivery: str) -> Finished:
    status = deliveries.finish(connection, delivery).status
    return Finished(status, status == "failed" or waiting.anything_in(connection, delivery))
