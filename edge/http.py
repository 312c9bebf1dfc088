"""The HTTP listener that partners reach."""

import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler
from sqlalchemy.exc import OperationalError

from crossdock.as2.credentials import CredentialError
from crossdock.config.values import Address, SecretError
from crossdock.errors import CrossdockError
from crossdock.payload import TooLargeError
from edge.as2 import As2
from edge.bodies import SPOOL, QuotaError, Spool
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
    app[SPOOL] = Spool(gateway.site)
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
async def listening(app: web.Application, address: Address, setting: str) -> AsyncIterator[None]:
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=10)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, *address, backlog=4096, ssl_context=app.get(TLS)).start()
        except OSError as error:
            raise CrossdockError(f"cannot listen on {address} (listen.{setting}): {error.strerror}") from None
        yield
    finally:
        await runner.cleanup()


@web.middleware
async def _refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except TooLargeError as error:
        return web.json_response({"error": str(error)}, status=413)
    except (UnavailableError, OperationalError, SecretError, CredentialError) as error:
        log.error("a delivery is refused for now", error=str(error))
        why = error if isinstance(error, QuotaError) else "not available"
        return web.json_response({"error": f"{why}: try again"}, status=503, headers={"Retry-After": "10"})
    except (web.RequestPayloadError, ConnectionError):
        return web.json_response({"error": "the body is cut short, or is not in its Content-Encoding"}, status=400)
