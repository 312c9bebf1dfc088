"""An HTTP request's body, taken in without being held in memory."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Protocol

from aiohttp import web

from crossdock.payload import IN_MEMORY_BYTES, Payload, TooLargeError
from crossdock.site import Site
from edge.gateway import UnavailableError

# A caller that goes quiet for this long gives up the room that its body holds.
IDLE_SECONDS = 120


class QuotaError(UnavailableError):
    """A quota is used up for now. The caller is told which."""


class Digest(Protocol):
    def update(self, data: bytes, /) -> None: ...


class Spool:
    """The disk that large bodies take while they arrive, which is before anyone knows who sent them."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.held = 0

    async def check(self) -> None:
        limits = (await self._site.config()).limits
        if self.held > max(limits.unverified_bytes, limits.delivery_bytes):
            raise QuotaError("too many large bodies are arriving at once (limits.unverified_bytes)")


SPOOL = web.AppKey("spool", Spool)


@asynccontextmanager
async def body_of(request: web.Request, limit: int, digests: Iterable[Digest] = ()) -> AsyncIterator[Payload]:
    """The limit applies after inflating too, which aiohttp does as the body is read."""
    if (request.content_length or 0) > limit:
        raise TooLargeError(limit)
    spool, held = request.app[SPOOL], 0
    try:
        with Payload(limit) as payload:
            while chunk := await _next_chunk(request):
                if payload.size > IN_MEMORY_BYTES:
                    held += len(chunk)
                    spool.held += len(chunk)
                    await spool.check()
                try:
                    payload.write(chunk)
                except OSError:
                    raise UnavailableError("there is no room for the body") from None
                for digest in digests:
                    digest.update(chunk)
            yield payload
    finally:
        spool.held -= held


async def _next_chunk(request: web.Request) -> bytes:
    try:
        async with asyncio.timeout(IDLE_SECONDS):
            return await request.content.readany()
    except TimeoutError:
        raise web.HTTPRequestTimeout from None
