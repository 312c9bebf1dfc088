"""The steps that write what a partner is owed. Each gives the lanes in which its workflow now has sends."""

import asyncio
from collections.abc import Sequence

from sqlalchemy import Connection
from temporalio import activity

from activities.shares import Shares
from crossdock.assessment.batches import MOST_DOCUMENTS, SMALL_BYTES
from crossdock.config.site import Config
from crossdock.intake import acknowledging, turnarounds
from crossdock.records import deliveries, documents, envelopes, sends
from crossdock.records.database import in_batches
from crossdock.records.deliveries import Delivery, Job
from crossdock.records.sends import Lane, Purpose
from crossdock.runtime.workflow_ids import is_shared
from crossdock.sending import after_shared_sends
from crossdock.site import Site
from crossdock.syntax.envelope import Group

AT_A_TIME = 100


class Answers:
    def __init__(self, site: Site, shares: Shares | None = None) -> None:
        self._site, self._shares = site, shares or Shares()

    @activity.defn(name="owed")
    async def owed(self, job: Job) -> list[Lane]:
        return self._to_start(await self._site.records.read(sends.lanes, job.driver))

    @activity.defn(name="acknowledge")
    async def acknowledge(self, job: Job) -> list[Lane]:
        config, records = await self._site.config(), self._site.records
        delivery = await records.read_inline(deliveries.get, job.delivery)
        is_small = delivery.size <= SMALL_BYTES and (delivery.documents or 0) <= MOST_DOCUMENTS  # it may be packed
        units = await (records.read_inline if is_small else records.read)(envelopes.unanswered, job.delivery)
        circle = config.circle_of(delivery.partner)  # whose control numbers may be taken
        *earlier, last = [*in_batches(units, AT_A_TIME)] or [[]]
        for some in earlier:
            await records.write_scoped(circle, acknowledging.answer, delivery, some, config, job)
        write = records.write_inline if is_small else records.write_scoped
        return self._to_start(await write(circle, _answer_the_rest, delivery, last, config, job))

    @activity.defn(name="turnaround")
    async def turnaround(self, job: Job) -> list[Lane]:
        """Answer the documents that have reached their destinations, where their routes say to."""
        records = self._site.records
        due, lanes = await (records.read if is_shared(job.driver) else records.read_inline)(_replies, job)
        for ids in in_batches(due, AT_A_TIME):
            settings, rows = await self._site.settings(), await records.read(documents.by_ids, ids)
            drafted = await asyncio.to_thread(turnarounds.drafts, rows, settings)
            circle = settings.config.circle_of(rows[0].partner)
            await records.write_scoped(circle, turnarounds.reply_to_all, drafted, settings.config, job)
        return self._to_start((await records.read(_replies, job))[1] if due else lanes)

    def _to_start(self, lanes: list[Lane]) -> list[Lane]:
        return self._shares.all_short_or_none(lanes, self._site.loaded.config)


def _answer_the_rest(
    connection: Connection, delivery: Delivery, units: Sequence[list[Group]], config: Config, job: Job
) -> list[Lane]:
    acknowledging.answer(connection, delivery, units, config, job)
    return sends.lanes(connection, job.driver)


def _replies(connection: Connection, job: Job) -> tuple[list[str], list[Lane]]:
    """Those that are due to be written, and the lanes of those that have been."""
    lanes = [lane for lane in sends.lanes(connection, job.driver) if lane.purpose == Purpose.TURNAROUND]
    if is_shared(job.driver):
        return after_shared_sends.replies_due(connection, job.driver), lanes
    return turnarounds.due(connection, job.delivery), lanes
