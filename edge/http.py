"""The HTTP listener that partners reach."""

import asyncio
import errno
import logging
import os
import socket
import ssl
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta

import structlog
from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler
from sqlalchemy.exc import DBAPIError

from crossdock.as2.credentials import CredentialError
from crossdock.config.values import Address, SecretError
from crossdock.errors import CrossdockError
from crossdock.files.payload import TooLargeError
from edge.as2 import As2
from edge.bodies import SPOOL, BodyError, QuotaError, SlowError, Spool
from edge.connections import Acceptor, Caps, open_files
from edge.gateway import Gateway, UnavailableError
from edge.tls import server_context
from edge.webhook import Webhooks

log = structlog.get_logger()

TLS = web.AppKey("tls", ssl.SSLContext)
CAPS = web.AppKey[Callable[[], Caps]]("caps")

# Each listener may have this share of the process's open files. A large body takes a second one.
PARTNERS_SHARE, CONSOLE_SHARE = 4, 16
CONSOLE_CAPS = Caps(in_all=1024, per_address=512)


def partner_app(gateway: Gateway) -> web.Application:
    async def secure(app: web.Application) -> None:
        if tls := (await gateway.site.config()).listen.tls:
            app[TLS] = server_context(tls)

    def caps() -> Caps:
        config = gateway.site.loaded.config
        limits = config.limits
        return Caps(limits.connections, limits.connections_per_address, config.listen.trusted_proxies).within(most)

    app, most = web.Application(middlewares=[_refusals]), open_files() // PARTNERS_SHARE
    app[CAPS] = caps
    app[SPOOL] = Spool()
    app.on_startup.append(secure)
    app.add_routes([web.post("/as2", As2(gateway).receive)])
    app.add_routes([web.post("/webhooks/{partner}", Webhooks(gateway).receive), *health_routes(gateway)])
    return app


def health_routes(gateway: Gateway) -> list[web.RouteDef]:
    async def alive(_: web.Request) -> web.Response:
        return web.json_response({"alive": True})

    async def ready(_: web.Request) -> web.Response:
        is_ready = await gateway.is_ready()
        return web.json_response({"ready": is_ready}, status=200 if is_ready else 503)

    return [web.get("/healthz", alive), web.get("/readyz", ready)]


@asynccontextmanager
async def listening(
    app: web.Application, address: Address, setting: str, idle: timedelta = timedelta(hours=1)
) -> AsyncIterator[None]:
    """A connection is closed once it has gone `idle` without bringing the whole head of a request."""

    @web.middleware
    async def mark_as_busy(request: web.Request, handler: Handler) -> web.StreamResponse:
        task, accepted = asyncio.current_task(), request.get_extra_info("socket")
        if task and accepted and (connection := acceptor.open.get(accepted.fileno())):
            connection.idle_since = None
            task.add_done_callback(connection.rest)  # which is when the response has been written
        return await handler(request)

    logger = logging.getLogger("aiohttp.server")
    logger.addFilter(_is_our_fault)
    app.middlewares.insert(0, mark_as_busy)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=10, keepalive_timeout=idle.total_seconds())
    await runner.setup()
    assert runner.server
    console_caps = CONSOLE_CAPS.within(open_files() // CONSOLE_SHARE)
    acceptor = Acceptor(runner.server, app.get(TLS), app.get(CAPS, lambda: console_caps))
    async with AsyncExitStack() as stack:
        stack.push_async_callback(runner.cleanup)
        try:
            listeners = [stack.enter_context(listener) for listener in _bound(address)]
        except OSError as error:
            raise CrossdockError(f"cannot listen on {address} (listen.{setting}): {error.strerror}") from None
        stack.push_async_callback(_cancel, [asyncio.create_task(acceptor.serve(one)) for one in listeners])
        yield


def _bound(address: Address) -> Iterator[socket.socket]:
    """A name such as localhost has several addresses, and this machine may lack one of their families."""
    found = dict.fromkeys(socket.getaddrinfo(*address, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE))
    failures = []
    for family, *_, where in found:
        try:
            yield socket.create_server(where, family=family, backlog=4096)
        except OSError as error:
            failures.append(error)
            if error.errno not in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT) or len(failures) == len(found):
                raise OSError(error.errno, os.strerror(error.errno or 0).lower()) from None


async def _cancel(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)


def _is_our_fault(record: logging.LogRecord) -> bool:
    """aiohttp logs a traceback for a malformed request, by which anyone could fill the log."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError | web.RequestPayloadError))


@web.middleware
async def _refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except TooLargeError as error:
        return web.json_response({"error": str(error)}, status=413)
    except SlowError as error:
        return web.json_response({"error": str(error)}, status=408)
    except BodyError as error:
        return web.json_response({"error": str(error)}, status=400)
    except (UnavailableError, OSError, DBAPIError, SecretError, CredentialError) as error:
        log.error("a delivery is refused for now", error=str(error))
        why = error if isinstance(error, QuotaError) else "not available"
        return web.json_response({"error": f"{why}: try again"}, status=503, headers={"Retry-After": "10"})
    finally:
        # aiohttp reads what is left of a refused body before it closes, and would inflate a bomb to do so.
        if "Content-Encoding" in request.headers and not request.content.is_eof():
            request.content.set_exception(web.RequestPayloadError())
