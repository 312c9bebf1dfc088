"""Where a lane's sends go, as things stand at each attempt. An edit or a pause applies in the middle of a lane."""

import time
from datetime import datetime, timedelta

from temporalio import activity

from crossdock.config.endpoint import Endpoint
from crossdock.config.site import Config
from crossdock.records import recipients
from crossdock.records.recipients import Recipient, State
from crossdock.records.sends import Lane, Purpose
from crossdock.site import Site

FRESH_SECONDS = 0.05
# One activity begins no attempt after this long. Its workflow then starts another.
BUDGET, LOCAL_BUDGET = timedelta(minutes=10), timedelta(seconds=1)


class Outlet:
    def __init__(self, site: Site, lane: Lane) -> None:
        self._site, self._lane = site, lane
        # Due times are by Temporal's clock, as the timers that wait for them are.
        info = activity.info()
        self.started, self._clock = max(info.started_time, info.scheduled_time), time.monotonic()
        self.is_local = info.is_local
        self.config, self._state = site.loaded.config, State()
        self._looked_at = float("-inf")
        self._heeded: datetime | None = None  # a `Retry-After` that may not be on the record yet

    async def refresh(self) -> None:
        if (asked_at := time.monotonic()) < self._looked_at + FRESH_SECONDS:
            return
        self.config, lane = await self._site.config(), self._lane
        if lane.purpose != Purpose.RECEIPT:  # an MDN is a part of receiving, which no pause stops
            recipient = Recipient.of(lane.purpose, lane.endpoint)
            self._state = await self._site.records.read_inline(recipients.state_of, recipient)
        self._looked_at = asked_at

    def heed(self, retry_after: datetime | None) -> None:
        if retry_after and self._lane.purpose != Purpose.RECEIPT:
            self._heeded = max(retry_after, self._heeded or retry_after)

    @property
    def elapsed(self) -> timedelta:
        return timedelta(seconds=time.monotonic() - self._clock)

    @property
    def time_left(self) -> timedelta:
        return (LOCAL_BUDGET if self.is_local else BUDGET) - self.elapsed

    @property
    def is_out_of_time(self) -> bool:
        return self.time_left <= timedelta(0)

    @property
    def moment(self) -> datetime:
        return self.started + self.elapsed

    @property
    def opens_at(self) -> datetime | None:
        """When a wait that the other side has asked for ends. A pause has no such time."""
        asked = [one for one in (self._heeded, self._state.retry_after) if one and one > self.started]
        return None if self._state.paused_at else max(asked, default=None)

    @property
    def is_open(self) -> bool:
        return not (self._state.paused_at or self.opens_at)

    @property
    def endpoint(self) -> Endpoint | None:
        return endpoint_of(self.config, self._lane)


def endpoint_of(config: Config, lane: Lane) -> Endpoint | None:
    if lane.purpose == Purpose.DISPATCH:
        return config.destinations.get(lane.endpoint)
    partner = config.current_key(lane.endpoint)
    if lane.purpose == Purpose.RECEIPT:
        as2 = config.partners[partner].inbound.as2 if partner in config.partners else None
        return as2.receipts if as2 else None
    way_out = config.way_out(partner)
    return way_out[1] if way_out else None
