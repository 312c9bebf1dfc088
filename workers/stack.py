"""All of Crossdock in one process, with a Temporal server beside it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from typing import NamedTuple

from crossdock.site import Site
from edge.gateway import Gateway
from edge.receivers import receiving
from workers.client import connect
from workers.polling import polling
from workers.temporal_server import TemporalServer, temporal_server
from workers.worker import working


class Stack(NamedTuple):
    gateway: Gateway
    server: TemporalServer | None


@asynccontextmanager
async def embedded(site: Site) -> AsyncIterator[Stack]:
    """The edge and the worker share one client, so a new workflow goes straight to the worker."""
    site.begin_serving()
    config = await site.config()
    async with nullcontext() if config.temporal.address else temporal_server(config, site.data) as server:
        gateway = Gateway(site, await connect(config))
        async with working(site, gateway.temporal), polling(gateway), receiving(gateway):
            yield Stack(gateway, server)
