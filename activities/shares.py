"""How the lanes at one endpoint share it, so that one partner's traffic cannot keep another's waiting."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from activities.interceptor import not_yet
from crossdock.records.sends import Lane, Purpose
from crossdock.runtime.workflow_ids import is_shared, occasion_of, partner_of

# Lanes past this many wait in Temporal, so that a dead endpoint cannot take all of a worker's slots.
MOST_LANES = 50
# Up to here there is still room for one lane of each partner that has none.
MOST_LANES_OF_ALL = 100
# A local activity saves a round trip through Temporal, but holds one of the worker's workflow slots while it waits.
QUICK_CALL_SECONDS, MOST_LOCAL_LANES = 0.5, 20


class Shares:
    def __init__(self) -> None:
        self._lanes: Counter[tuple[object, ...]] = Counter()
        self._slots: dict[tuple[object, ...], asyncio.Semaphore] = {}
        self._slow: set[tuple[object, ...]] = set()  # endpoints, by their last call
        self._local_lanes = 0

    @contextmanager
    def local_slot(self, lane: Lane) -> Iterator[bool]:
        """Whether the lane may be sent from a local activity."""
        is_given = _sharers(lane)[0] not in self._slow and self._local_lanes < MOST_LOCAL_LANES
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
    async def turn(self, lane: Lane, concurrency: int) -> AsyncIterator[None]:
        """A partner's calls queue among themselves first, so that only a few are ever ahead of another's."""
        everyone, partner = (
            self._slots.setdefault((*who, concurrency), asyncio.Semaphore(concurrency)) for who in _sharers(lane)
        )
        async with partner, everyone:
            yield

    @contextmanager
    def timing(self, lane: Lane) -> Iterator[None]:
        """Around a call. The endpoint is slow as soon as the call is, and not only once it has ended."""
        place, _ = _sharers(lane)
        overdue = (loop := asyncio.get_running_loop()).call_later(QUICK_CALL_SECONDS, self._slow.add, place)
        try:
            yield
        finally:
            overdue.cancel()
            if loop.time() < overdue.when():
                self._slow.discard(place)


def _sharers(lane: Lane) -> tuple[tuple[object, ...], tuple[object, ...]]:
    """All at the lane's endpoint, and those of its partner. A destination and a partner may have the same name.

    An act on many deliveries counts as one partner, so that neither new traffic nor another act waits for its pages.
    """
    place = (lane.purpose == Purpose.DISPATCH, lane.endpoint)
    whose = ("act", occasion_of(lane.driver)) if is_shared(lane.driver) else partner_of(lane.driver)
    return place, (*place, whose)
