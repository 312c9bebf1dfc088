"""Receipts come first. A sender times out and sends again, while what has been receipted can wait.

So where the edge and the worker share a process, few of a partner's deliveries are begun while its burst is arriving.
Those that are held back take up the worker's slots, so one of them makes room for each delivery of another partner.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

BURST_SECONDS = 1  # a spell that lasts longer is a burst
# Between two deliveries that are begun meanwhile. Each frees a slot, which an act or a retry may be waiting for.
PACE_SECONDS = 0.5


@dataclass
class _Spell:
    """A time in which some delivery of a partner's has been waiting for its receipt at every moment."""

    began: float = field(default_factory=time.monotonic)
    waiting: int = 0
    make_room: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def is_burst(self) -> bool:
        return time.monotonic() > self.began + BURST_SECONDS


class Bursts:
    def __init__(self) -> None:
        self._spells = defaultdict[str, _Spell](_Spell)
        self._turns = defaultdict[str, asyncio.Lock](asyncio.Lock)

    @contextmanager
    def receipting(self, partner: str) -> Iterator[None]:
        spell = self._spells[partner]
        spell.waiting += 1
        try:
            yield
        finally:
            spell.waiting -= 1
            if not spell.waiting:
                self._spells.pop(partner).make_room.set()
            for other in () if spell.is_burst else self._spells.values():
                if other.is_burst:
                    other.make_room.set()

    async def give_way(self, partner: str) -> None:
        async with self._turns[partner]:
            if (spell := self._spells.get(partner)) and spell.is_burst:
                with suppress(TimeoutError):
                    await asyncio.wait_for(spell.make_room.wait(), PACE_SECONDS)
                spell.make_room.clear()
