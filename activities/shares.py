"""How the lanes at one endpoint share it, so that one partner's traffic cannot keep another's waiting."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from datetime import timedelta

from msgspec.structs import replace

from activities.interceptor import not_yet
from activities.outlet import endpoint_of
from crossdock.config.site import Config
from crossdock.records.sends import Lane, Purpose
from crossdock.runtime.workflow_ids import is_shared, occasion_of, partner_of

# Lanes past this many wait in Temporal, so that a dead endpoint cannot take all of a worker's slots.
MOST_LANES = 50
# Up to here there is still room for one lane of each partner that has none.
MOST_LANES_OF_ALL = 100
# A local activity saves a round trip through Temporal, but holds one of the worker's workflow slots while it waits.
QUICK_CALL_SECONDS, MOST_LOCAL_LANES = 0.5, 20

type _Sharers = tuple[object, ...]


class Shares:
    def __init__(self) -> None:
        self._lanes: Counter[_Sharers] = Counter()
        self._slots: dict[_Sharers, asyncio.Semaphore] = {}
        self._calls: defaultdict[_Sharers, list[float]] = defaultdict(list)  # when those under way began, oldest first
        self._was_slow: dict[_Sharers, bool] = {}  # each endpoint's last call
        self._local_lanes = 0

    def all_short_or_none(self, lanes: list[Lane], config: Config) -> list[Lane]:
        """While a local activity hangs, its workflow cannot start a regular one for another endpoint.

        It is also cut off if its workflow task times out, so it makes no call that a person would then have to check.
        """

        def may_be_local(lane: Lane) -> bool:
            endpoint = endpoint_of(config, lane)
            return lane.is_short and not self._is_slow(lane) and (not endpoint or endpoint.is_safe_to_repeat)

        return lanes if all(map(may_be_local, lanes)) else [replace(lane, is_short=False) for lane in lanes]

    @contextmanager
    def local_slot(self, lane: Lane) -> Iterator[bool]:
        """Whether the lane may be sent from a local activity."""
        is_given = not self._is_slow(lane) and self._local_lanes < MOST_LOCAL_LANES
        self._local_lanes += is_given
        try:
            yield is_given
        finally:
            self._local_lanes -= is_given

    @contextmanager
    def admitted(self, lane: Lane) -> Iterator[None]:
        everyone, partner = _sharers(lane)
        if self._lanes[everyone] >= (MOST_LANES if self._lanes[partner] else MOST_LANES_OF_ALL):
            raise not_yet(f"{lane.endpoint} is busy", "Busy")
        self._lanes.update((everyone, partner))
        try:
            yield
        finally:
            self._lanes.subtract((everyone, partner))

    @asynccontextmanager
    async def turn(self, lane: Lane, concurrency: int, within: timedelta) -> AsyncIterator[bool]:
        """Whether it came in time. A partner's calls queue among themselves first, so few are ahead of another's."""
        everyone, partner = (
            self._slots.setdefault((*who, concurrency), asyncio.Semaphore(concurrency)) for who in _sharers(lane)
        )
        async with AsyncExitStack() as held:
            try:
                async with asyncio.timeout(within.total_seconds()):
                    await held.enter_async_context(partner)
                    await held.enter_async_context(everyone)
            except TimeoutError:
                yield False
            else:
                yield True

    @contextmanager
    def timing(self, lane: Lane) -> Iterator[None]:
        """Around a call."""
        place, _ = _sharers(lane)
        self._calls[place].append(began := time.monotonic())
        try:
            yield
        finally:
            self._calls[place].remove(began)
            self._was_slow[place] = _is_overdue(began)

    def _is_slow(self, lane: Lane) -> bool:
        """By the endpoint's last call, or by one that is under way: quick answers must not hide a call that hangs."""
        place, _ = _sharers(lane)
        return self._was_slow.get(place) or any(map(_is_overdue, self._calls[place][:1]))


def _is_overdue(began: float) -> bool:
    return time.monotonic() - began >= QUICK_CALL_SECONDS


def _sharers(lane: Lane) -> tuple[_Sharers, _Sharers]:
    """All at the lane's endpoint, and those of its partner. A destination and a partner may have the same name.

    An act on many deliveries counts as one partner, so that neither new traffic nor another act waits for its pages.
    """
    place = (lane.purpose == Purpose.DISPATCH, lane.endpoint)
    whose = ("act", occasion_of(lane.driver)) if is_shared(lane.driver) else partner_of(lane.driver)
    return place, (*place, whose)
