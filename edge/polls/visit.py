"""One run of a pick-up: what it is given, and the log that it keeps."""

import asyncio
import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from aiohttp import ClientSession
from cachetools import LRUCache

from crossdock.errors import CrossdockError
from crossdock.files.payload import Payload
from crossdock.records import seen_files
from crossdock.records.seen_files import SeenFile
from edge.gateway import Arrival, Gateway, UnavailableError

LINES_KEPT = 1000

# By partner, poll and name, when this process last saw an item fail slowly.
_SLOW_FAILURES: LRUCache[tuple[str, str, str], float] = LRUCache(10_000)


class Visit:
    def __init__(self, gateway: Gateway, http: ClientSession, partner: str, name: str, limit: int) -> None:
        self.gateway, self.site, self.http = gateway, gateway.site, http
        self.partner, self.name, self.limit = partner, name, limit
        self.lines: deque[str] = deque(maxlen=LINES_KEPT)
        self.problems: list[str] = []
        self.taken = 0
        self.cut_off: str | None = None  # the item that the run's time limit interrupted

    async def observe(self, versions: Mapping[str, str]) -> list[SeenFile]:
        """Of all that is listed, by name and version, what has not been taken."""
        return await self.site.records.write(seen_files.observe, self.partner, self.name, versions)

    async def emit(self, transport: str, payload: Payload, filename: str, key: str | None = None) -> None:
        arrival = Arrival(
            transport=transport, partner=self.partner, key=key or payload.sha256, payload=payload, filename=filename
        )
        delivery = await self.gateway.emit(arrival)
        self.taken += not delivery.repeats
        self.lines.append(f"{filename}: {'a repeat of ' if delivery.repeats else ''}delivery {delivery.id}")

    def fail(self, problem: str) -> None:
        problem = problem.replace("\0", "").encode(errors="backslashreplace").decode()
        self.problems.append(problem)
        self.lines.append(problem)

    def failed_slowly_at(self, item: str) -> float:
        """To sort by, so that such items come last and take turns. It is zero for any other."""
        return _SLOW_FAILURES.get((self.partner, self.name, item), 0)

    @contextmanager
    def watching(self, item: str, seconds: float) -> Iterator[None]:
        """Notes an item that fails, or is cut off, after that long."""
        key, began = (self.partner, self.name, item), time.monotonic()
        try:
            yield
        except BaseException as error:
            if isinstance(error, asyncio.CancelledError):
                self.cut_off = item
            if time.monotonic() - began > seconds and not isinstance(error, UnavailableError):
                _SLOW_FAILURES[key] = time.monotonic()
            raise
        _SLOW_FAILURES.pop(key, None)

    @contextmanager
    def one_item(self, name: str) -> Iterator[None]:
        """A file that cannot be taken fails the run, and holds up no other. An outage of ours ends it."""
        try:
            yield
        except UnavailableError:
            raise
        except CrossdockError as error:
            self.fail(f"{name}: {error}")
