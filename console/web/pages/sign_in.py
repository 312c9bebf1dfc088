"""The sign-in page, signing in with a password, and signing out."""

import asyncio
import re

from aiohttp import web
from yarl import URL

from console.web.calls import GATEWAY, Call, handler
from console.web.guard import COOKIE
from console.web.rendering import render
from crossdock.config.site import Config
from crossdock.config.values import is_loopback
from crossdock.credentials import passwords
from crossdock.errors import CrossdockError
from crossdock.records import accounts
from edge.proxies import caller_address, is_https

HASHING = web.AppKey("hashing", asyncio.Semaphore)
HASHES_AT_ONCE = 2  # each takes 64 MB
MOST_FORM_BYTES = 10_000

_OUR_PATH = re.compile(r"/(?![/\\])[!-~]*")
_PLAIN_ORIGIN = re.compile(r"http://\[?(?P<host>.+?)\]?(?::\d+)?")


class RefusedError(CrossdockError):
    def __init__(self, status: int, problem: str) -> None:
        super().__init__(problem)
        self.status = status


async def form(request: web.Request) -> web.Response:
    return await page(request, request.query.get("next", ""))


async def with_password(request: web.Request) -> web.Response:
    sent = await request.clone(client_max_size=MOST_FORM_BYTES).post()
    name, password, following = (str(sent.get(field, "")) for field in ("name", "password", "next"))
    name = name.strip().lower().replace("\0", "")[:100]
    try:
        _require_private_connection(request)
        await verify(request, name, password)
        return await signed_in(request, name, following)
    except RefusedError as error:
        return await page(request, following, name, error)


async def sign_out(call: Call) -> web.Response:
    await call.records.write(accounts.close_session, call.request.cookies[COOKIE])
    response = web.Response(status=303, headers={"Location": "/sign-in"})
    response.del_cookie(COOKIE)
    return response


async def verify(request: web.Request, name: str, password: str) -> None:
    records = request.app[GATEWAY].site.records
    if not await records.write(accounts.take_guess, name, await _address(request)):
        minutes = accounts.GUESSES_COUNT_FOR.seconds // 60
        raise RefusedError(429, f"too many wrong passwords: try again in {minutes} minutes")
    password_hash = await records.read(accounts.password_hash_of, name)
    async with request.app[HASHING]:
        if not await asyncio.to_thread(passwords.is_right, password, password_hash):
            raise RefusedError(401, "the name or the password is wrong")


async def hashed(request: web.Request, password: str) -> str:
    async with request.app[HASHING]:
        return await asyncio.to_thread(passwords.hashed, password)


async def signed_in(request: web.Request, name: str, following: str) -> web.Response:
    try:
        secret = await request.app[GATEWAY].site.records.write(accounts.open_session, name, await _address(request))
    except accounts.DisabledError as error:
        raise RefusedError(403, str(error)) from None
    response = web.Response(status=303, headers={"Location": following if _OUR_PATH.fullmatch(following) else "/"})
    response.set_cookie(COOKIE, secret, httponly=True, samesite="Lax", secure=await is_secure(request))
    return response


async def page(
    request: web.Request, following: str, name: str = "", refusal: RefusedError | None = None
) -> web.Response:
    settings = (await config_of(request)).oidc
    # The attempt's cookie must be set on the host that the provider returns to, however this page was reached.
    start = settings and URL(f"{settings.console_url}/sign-in/provider").with_query(
        {"next": following} if following else {}
    )
    return render(
        None,
        "sign_in",
        status=refusal.status if refusal else 200,
        problem=refusal and str(refusal),
        next=following,
        name=name,
        provider=settings and settings.name,
        start=start,
    )


async def is_secure(request: web.Request) -> bool:
    """Behind a proxy that is not trusted, the browser's own word for it still holds, and so does `console_url`."""
    config = await config_of(request)
    origin = request.headers.get("Origin", "")
    if request.method == "GET" and config.oidc:
        origin = config.oidc.console_url
    return is_https(request, config.listen.trusted_proxies) or origin.startswith("https:")


def _require_private_connection(request: web.Request) -> None:
    """Only the browser knows whether a proxy gave it HTTPS, and it says so in `Origin`."""
    origin = _PLAIN_ORIGIN.fullmatch(request.headers.get("Origin", ""))
    if origin and not is_loopback(origin["host"]):
        raise RefusedError(
            403,
            "this page came over plain HTTP, so others on the network could read your password and session: use "
            "https://, once `listen.console_tls` is set or a proxy with TLS is in front",
        )


async def _address(request: web.Request) -> str:
    return caller_address(request, (await config_of(request)).listen.trusted_proxies)


async def config_of(request: web.Request) -> Config:
    return await request.app[GATEWAY].site.config()


ROUTES = [
    web.get("/sign-in", form),
    web.post("/sign-in", with_password),
    web.post("/sign-out", handler(sign_out)),
]
