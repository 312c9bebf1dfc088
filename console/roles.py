"""What each long-running command runs, and how it stops."""

import asyncio
import gc
import signal
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress

import structlog
import uvloop

from console.web.server import serving
from crossdock.runtime import logs
from crossdock.site import Site
from edge.gateway import Gateway
from edge.receivers import receiving
from workers.client import connect, forward_core_logs
from workers.polling import polling
from workers.stack import Stack, embedded
from workers.worker import working

log = structlog.get_logger()


def serve(role: AbstractAsyncContextManager[object], *, until_stopped: bool = True) -> None:
    """Run until Ctrl-C or SIGTERM, then stop each part in the reverse of the order that it started in."""

    async def main() -> None:
        stop, task = asyncio.Event(), asyncio.current_task()
        assert task
        _on_signal(task.cancel)
        async with role:
            _on_signal(stop.set)
            if until_stopped:
                await stop.wait()

    logs.configure()
    forward_core_logs()
    gc.freeze()  # all that has been imported, which no collection need look at again
    with suppress(asyncio.CancelledError):
        uvloop.run(main())


@asynccontextmanager
async def everything(site: Site) -> AsyncIterator[Stack]:
    async with embedded(site) as stack, serving(stack.gateway):
        listen = (await site.config()).listen
        log.info(
            "up",
            webhooks=f"http://{listen.http}/webhooks/",
            sftp=str(listen.sftp),
            console=listen.console_url,
            temporal_ui=f"http://{listen.temporal_ui}",
        )
        yield stack


@asynccontextmanager
async def edge(site: Site) -> AsyncIterator[None]:
    config = await site.config()
    async with receiving(Gateway(site, await connect(config, lazy=True))):
        log.info("edge up", http=str(config.listen.http), sftp=str(config.listen.sftp))
        yield


@asynccontextmanager
async def worker(site: Site) -> AsyncIterator[None]:
    temporal = await connect(await site.config())
    async with working(site, temporal), polling(Gateway(site, temporal)):
        log.info("worker up")
        yield


def _on_signal(action: Callable[[], object]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, action)
