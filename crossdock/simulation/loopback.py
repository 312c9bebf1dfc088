"""HTTP servers on a free port of this machine. Each gives its URL."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from aiohttp import web
from aiohttp.typedefs import Handler


def loopback_server(handler: Handler) -> AbstractAsyncContextManager[str]:
    """One handler for every POST."""
    app = web.Application(client_max_size=0)
    app.router.add_post("/{path:.*}", handler)
    return on_loopback(app)


@asynccontextmanager
async def on_loopback(app: web.Application) -> AsyncIterator[str]:
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield "http://{}:{}".format(*runner.addresses[0])
    finally:
        await runner.cleanup()
