"""Every listener that partners reach, started and stopped together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from edge.gateway import Gateway
from edge.http import listening, partner_app
from edge.sftp.server import serving_sftp


@asynccontextmanager
async def receiving(gateway: Gateway) -> AsyncIterator[None]:
    config = await gateway.site.config()
    http = listening(partner_app(gateway), config.listen.http, "http", config.limits.idle)
    async with http, serving_sftp(gateway, config.listen.sftp):
        yield
