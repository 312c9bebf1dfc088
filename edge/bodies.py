"""An HTTP request's body, taken in without being held in memory."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Protocol

from aiohttp import web

from crossdock.config.site import Limits
from crossdock.errors import CrossdockError
from crossdock.files.payload import IN_MEMORY_BYTES, Payload, TooLargeError
from edge.gateway import UnavailableError

# No quota refuses a body this small, so most deliveries get through a flood.
ALWAYS_TAKEN_BYTES = 64_000


class QuotaError(UnavailableError):
    """A quota is used up for now. The caller is told which."""


class SlowError(CrossdockError):
    pass


class BodyError(CrossdockError):
    pass


class Digest(Protocol):
    def update(self, data: bytes, /) -> None: ...


class Spool:
    """The memory and disk that bodies take while they arrive, which is before anyone knows who sent them."""

    def __init__(self) -> None:
        self.in_memory = self.on_disk = 0

    def note(self, before: int, after: int) -> None:
        """One body's size has changed."""
        for size in (-before, after):
            if abs(size) > IN_MEMORY_BYTES:
                self.on_disk += size
            else:
                self.in_memory += size

    def check(self, size: int, limits: Limits) -> None:
        if size > IN_MEMORY_BYTES and self.on_disk > max(limits.unverified_bytes, limits.delivery_bytes):
            raise QuotaError("too many large bodies are arriving at once (limits.unverified_bytes)")
        if ALWAYS_TAKEN_BYTES < size <= IN_MEMORY_BYTES and self.in_memory > limits.unverified_memory:
            raise QuotaError("too many bodies are arriving at once (limits.unverified_memory)")


SPOOL = web.AppKey("spool", Spool)


@asynccontextmanager
async def body_of(request: web.Request, limits: Limits, digests: Iterable[Digest] = ()) -> AsyncIterator[Payload]:
    """The size limit applies after inflating too, which aiohttp does as the body is read."""
    if (request.content_length or 0) > limits.delivery_bytes:
        raise TooLargeError(limits.delivery_bytes)
    spool, held, began = request.app[SPOOL], 0, asyncio.get_running_loop().time()
    try:
        with Payload(limits.delivery_bytes) as payload:
            while request.body_exists and (chunk := await _next_chunk(request, limits, began)):
                payload.write(chunk)
                spool.note(held, payload.size)
                held = payload.size
                spool.check(held, limits)
                for digest in digests:
                    digest.update(chunk)
                if held > IN_MEMORY_BYTES:
                    await asyncio.sleep(0)  # a body that inflates has its next chunk ready, and would keep the loop
            yield payload
    finally:
        spool.note(held, 0)


async def _next_chunk(request: web.Request, limits: Limits, began: float) -> bytes:
    """Each byte earns its sender time, so that a trickle cannot hold its share of the quotas for ever."""
    earned = began + request.content.total_raw_bytes / limits.slowest_bytes_per_second
    try:
        async with asyncio.timeout_at(min(asyncio.get_running_loop().time(), earned) + limits.idle.total_seconds()):
            return await request.content.readany()
    except TimeoutError:
        raise SlowError("the body comes too slowly (limits.idle, limits.slowest_bytes_per_second)") from None
    except web.RequestPayloadError, ConnectionError:
        raise BodyError("the body is cut short, or is not in its Content-Encoding") from None
