"""The steps that write what a partner is owed."""

from sqlalchemy import Connection
from temporalio import activity

from crossdock.config.site import Config
from crossdock.records import answering, deliveries, sends
from crossdock.records.sends import Lane
from crossdock.site import Site
from crossdock.syntax.envelope import Group

UNITS_AT_A_TIME = 100


class Answers:
    def __init__(self, site: Site) -> None:
        self._site = site

    @activity.defn
    async def owed(self, driver: str) -> list[Lane]:
        return await self._site.records.read(sends.lanes, driver)

    @activity.defn
    async def acknowledge(self, delivery: str) -> list[Lane]:
        """Write the acknowledgements. Gives every lane in which this workflow has something to send."""
        config, driver = await self._site.config(), activity.info().workflow_id or ""
        units = await self._site.records.read(answering.unanswered, delivery)
        while True:
            some, units = units[:UNITS_AT_A_TIME], units[UNITS_AT_A_TIME:]
            lanes = await self._site.records.write(_answer, delivery, some, config, driver)
            if not units:
                return lanes


def _answer(connection: Connection, delivery: str, units: list[list[Group]], config: Config, driver: str) -> list[Lane]:
    answering.answer(connection, deliveries.get(connection, delivery), units, config, driver)
    return sends.lanes(connection, driver)
