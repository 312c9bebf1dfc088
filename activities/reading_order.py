"""A lane's wait for an earlier delivery that has yet to be read, and so may be on any of its subjects."""

from datetime import datetime

from cachetools import TTLCache
from temporalio import activity

from activities.outlet import Outlet
from activities.starting import nudge_all, start_once
from crossdock.config.site import Config
from crossdock.records import deliveries, parking, unread
from crossdock.records.sends import Lane
from crossdock.sending import turns
from crossdock.sending.turns import Unread
from crossdock.site import Site


class ReadingOrder:
    def __init__(self, site: Site) -> None:
        self._site = site
        # So that the lanes of a backlog do not each ask Temporal about all that is ahead of them.
        self._started: TTLCache[str, bool] = TTLCache(maxsize=100_000, ttl=600)

    async def park(self, lane: Lane, earlier: Unread, outlet: Outlet) -> datetime | None:
        """Gives when it must wake. None if the delivery has just been read, and its signal may have missed."""
        records, until = self._site.records, outlet.moment + earlier.patience
        await self._start_those_ahead(earlier.ahead_of, outlet.config)
        await records.write_scoped(lane.scope, parking.park, lane, until, earlier.delivery)
        return until if await records.read_inline(unread.includes, earlier.delivery) else None

    async def _start_those_ahead(self, delivery: str, config: Config) -> None:
        """An edge may have stored one and then died, or found Temporal down. Its sender may not try again for hours."""
        records = self._site.records
        ahead = await records.read(turns.lately_unread, delivery, config)
        ours = [name for name in ahead if name not in self._started]
        # No other lane waits for this one. Each would heartbeat meanwhile, and hundreds of them slow Temporal down.
        self._started.update(dict.fromkeys(ours, True))
        try:
            while ours:
                await start_once(activity.client(), await records.read_inline(deliveries.get, ours[-1]), config)
                ours.pop()
        finally:
            for name in ours:
                self._started.pop(name, None)


async def wake_those_behind(site: Site, delivery: str) -> None:
    """After the commit that made it read or failed, so that a lane either sees that, or is found here."""
    if drivers := await site.records.read_inline(parking.behind_unread, delivery):
        await nudge_all(activity.client(), drivers)
