"""Every listener that partners reach, started and stopped together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from crossdock.errors import CrossdockError
from edge.gateway import Gateway
from edge.http import listening, partner_app
from edge.sftp.server import serving_sftp


@asynccontextmanager
async def receiving(gateway: Gateway) -> AsyncIterator[None]:
    with suppress(CrossdockError):  # a mistake in a spec is no reason to refuse deliveries
        gateway.site.begin_serving()
    config = await gateway.site.config()
    http = listening(partner_app(gateway), config.listen.http, "http", config.limits.idle)
    async with http, serving_sftp(gateway, config.listen.sftp):
        yield
