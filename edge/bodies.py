"""An HTTP request's body, taken in without being held in memory."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Protocol

from aiohttp import web

from crossdock.payload import Payload, TooLargeError
from edge.gateway import UnavailableError


class Digest(Protocol):
    def update(self, data: bytes, /) -> None: ...


@asynccontextmanager
async def body_of(request: web.Request, limit: int, digests: Iterable[Digest] = ()) -> AsyncIterator[Payload]:
    """The limit applies after inflating too, which aiohttp does as the body is read."""
    if (request.content_length or 0) > limit:
        raise TooLargeError(limit)
    with Payload(limit) as payload:
        async for chunk in request.content.iter_any():
            try:
                payload.write(chunk)
            except OSError:
                raise UnavailableError("there is no room for the body") from None
            for digest in digests:
                digest.update(chunk)
        yield payload
