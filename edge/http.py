"""The HTTP listener that partners reach."""

import logging
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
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
from edge.gateway import Gateway, UnavailableError
from edge.tls import server_context
from edge.webhook import Webhooks

log = structlog.get_logger()

TLS = web.AppKey("tls", ssl.SSLContext)


def partner_app(gateway: Gateway) -> web.Application:
    async def secure(app: web.Application) -> None:
        if tls := (await gateway.site.config()).listen.tls:
            app[TLS] = server_context(tls)

    app = web.Application(middlewares=[_refusals])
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
    logger = logging.getLogger("aiohttp.server")
    logger.addFilter(_is_our_fault)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=10, keepalive_timeout=idle.total_seconds())
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, *address, backlog=4096, ssl_context=app.get(TLS)).start()
        except OSError as error:
            raise CrossdockError(f"cannot listen on {address} (listen.{setting}): {error.strerror}") from None
        yield
    finally:
        await runner.cleanup()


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
