"""The HTTP listener that partners reach."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler

from crossdock.config.values import Address, SecretError
from crossdock.errors import CrossdockError
from crossdock.payload import TooLargeError
from edge.gateway import Gateway, UnavailableError
from edge.webhook import Webhooks

log = structlog.get_logger()


def partner_app(gateway: Gateway) -> web.Application:
    app = web.Application(middlewares=[_refusals])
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
            await web.TCPSite(runner, *address, backlog=4096).start()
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
    except (UnavailableError, SecretError) as error:
        log.error("a delivery is refused for now", error=str(error))
        return web.json_response({"error": "not available: try again"}, status=503, headers={"Retry-After": "10"})
    except (web.RequestPayloadError, ConnectionError):
        return web.json_response({"error": "the body is cut short, or is not in its Content-Encoding"}, status=400)
