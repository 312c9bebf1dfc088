"""The steps that write what a partner is owed. Each gives the lanes in which its workflow now has sends."""

import asyncio
from collections.abc import Sequence

from sqlalchemy import Connection
from temporalio import activity

from crossdock.config.site import Config
from crossdock.records import answering, deliveries, documents, replying, sends
from crossdock.records.database import in_batches
from crossdock.records.recording import Job
from crossdock.records.sends import Lane, Purpose
from crossdock.site import Site
from crossdock.syntax.envelope import Group

AT_A_TIME = 100


class Answers:
    def __init__(self, site: Site) -> None:
        self._site = site

    @activity.defn
    async def owed(self, job: Job) -> list[Lane]:
        return await self._site.records.read(sends.lanes, job.driver)

    @activity.defn
    async def acknowledge(self, job: Job) -> list[Lane]:
        config = await self._site.config()
        units = await self._site.records.read(answering.unanswered, job.delivery)
        *earlier, last = [*in_batches(units, AT_A_TIME)] or [[]]
        for some in earlier:
            await self._site.records.write_about(job.delivery, _answer, some, config, job)
        return await self._site.records.write_about(job.delivery, _answer, last, config, job)

    @activity.defn
    async def turnaround(self, job: Job) -> list[Lane]:
        """Answer the documents that have reached their destinations, where their routes say to."""
        settings, records = await self._site.settings(), self._site.records
        due = await records.read(replying.due, job.delivery)
        for ids in in_batches(due, AT_A_TIME):
            drafted = await asyncio.to_thread(replying.drafts, await records.read(documents.by_ids, ids), settings)
            await records.write_about(job.delivery, replying.reply_to_all, drafted, settings.config, job)
        return [lane for lane in await self.owed(job) if lane.purpose == Purpose.TURNAROUND]


def _answer(connection: Connection, units: Sequence[list[Group]], config: Config, job: Job) -> list[Lane]:
    answering.answer(connection, deliveries.get(connection, job.delivery), units, config, job)
    return sends.lanes(connection, job.driver)
