"""The console's listener. Nothing here is served on the port that partners reach."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import structlog
from aiohttp import web

from console.web import acts, api, guard, mistakes
from console.web.calls import GATEWAY
from console.web.pages import (
    account,
    certificates,
    configuration,
    deliveries,
    lists,
    mapping,
    onboarding,
    provider_sign_in,
    queues,
    records,
    review,
    sign_in,
    site,
    users,
)
from console.web.pages import acts as act_pages
from crossdock.site import Site
from edge.gateway import Gateway
from edge.http import TLS, health_routes, listening
from edge.tls import server_context
from workers.client import connect

log = structlog.get_logger()

MOST_BODY_BYTES = 10_000_000


def console_app(gateway: Gateway) -> web.Application:
    app = web.Application(
        middlewares=[mistakes.return_forms, guard.explain_errors, guard.admit], client_max_size=MOST_BODY_BYTES
    )
    app[GATEWAY] = gateway
    app[acts.TRIALS] = asyncio.Semaphore(acts.TRIALS_AT_ONCE)
    app[sign_in.HASHING] = asyncio.Semaphore(sign_in.HASHES_AT_ONCE)
    app.on_response_prepare.append(guard.confine)
    app.add_routes([*health_routes(gateway), *api.routes(), web.static("/static", Path(__file__).with_name("static"))])
    for pages in (account, act_pages, deliveries, lists, mapping, queues, records, review, sign_in, site, users):
        app.add_routes(pages.ROUTES)
    app.add_routes([*certificates.ROUTES, *configuration.ROUTES, *onboarding.ROUTES, *provider_sign_in.ROUTES])
    return app


@asynccontextmanager
async def serving(gateway: Gateway) -> AsyncIterator[None]:
    app, listen = console_app(gateway), (await gateway.site.config()).listen
    if listen.console_tls:
        app[TLS] = server_context(listen.console_tls, "listen.console_tls")
    if listen.console_is_exposed:
        log.warning("the console has no TLS, and is not on loopback: set `listen.console_tls`, or use a proxy with TLS")
    async with listening(app, listen.console, "console"):
        yield


@asynccontextmanager
async def alone(running: Site) -> AsyncIterator[None]:
    """As a process of its own. Looking things up works while Temporal is down."""
    config = await running.config()
    async with serving(Gateway(running, await connect(config, lazy=True))):
        log.info("console up", console=config.listen.console_url)
        yield
