"""Signing in, with a password or at a provider, and signing out."""

import asyncio
import re
from hmac import compare_digest
from secrets import token_urlsafe
from urllib.parse import quote, unquote

import structlog
from aiohttp import web
from yarl import URL

from console.web.calls import GATEWAY, Call, NotFoundError, handler
from console.web.guard import COOKIE
from console.web.rendering import render
from crossdock.clients import CallError, http
from crossdock.config.oidc import Oidc
from crossdock.config.site import Config
from crossdock.config.values import SecretError
from crossdock.credentials import passwords
from crossdock.errors import CrossdockError
from crossdock.records import accounts, provider_users
from edge.proxies import caller_address, is_https
lazy from crossdock.clients import oidc

log = structlog.get_logger()

HASHING = web.AppKey("hashing", asyncio.Semaphore)
HASHES_AT_ONCE = 2  # each takes 64 MB
MOST_FORM_BYTES = 10_000
ATTEMPT_COOKIE = "crossdock_sign_in"
ATTEMPT_SECONDS = 900
MOST_COOKIE_PATH = 3000  # browsers drop a cookie of over 4,096 bytes

_OUR_PATH = re.compile(r"/(?![/\\])[!-~]*")


class RefusedError(CrossdockError):
    def __init__(self, status: int, problem: str) -> None:
        super().__init__(problem)
        self.status = status


async def form(request: web.Request) -> web.Response:
    return await _form(request, request.query.get("next", ""))


async def with_password(request: web.Request) -> web.Response:
    sent = await request.clone(client_max_size=MOST_FORM_BYTES).post()
    name, password, following = (str(sent.get(field, "")) for field in ("name", "password", "next"))
    name = name.strip().lower().replace("\0", "")[:100]
    try:
        await verify(request, name, password)
        return await signed_in(request, name, following)
    except RefusedError as error:
        return await _form(request, following, name, error)


async def to_provider(request: web.Request) -> web.Response:
    settings, following = await _oidc(request), request.query.get("next", "")
    attempt = oidc.Attempt(token_urlsafe(32))
    try:
        async with http.session() as session:
            address = await oidc.Provider(settings, session).authorization_url(attempt)
    except CallError as error:
        return await _form(request, following, refusal=_failure(error))
    response = web.Response(status=303, headers={"Location": address})
    path = quote(following, safe="", errors="replace")
    response.set_cookie(
        ATTEMPT_COOKIE,
        f"{attempt.secret}.{path if len(path) <= MOST_COOKIE_PATH else ''}",
        path="/sign-in",
        max_age=ATTEMPT_SECONDS,
        httponly=True,
        samesite="Lax",
        secure=await _is_secure(request),
    )
    return response


async def from_provider(request: web.Request) -> web.Response:
    settings = await _oidc(request)
    secret, _, path = request.cookies.get(ATTEMPT_COOKIE, "").partition(".")
    try:
        person = await _person(request, settings, oidc.Attempt(secret))
        response = await signed_in(request, await _admitted(request, settings, person), unquote(path))
    except RefusedError as error:
        return await _form(request, unquote(path), refusal=error)
    response.del_cookie(ATTEMPT_COOKIE, path="/sign-in")
    return response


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
    response.set_cookie(COOKIE, secret, httponly=True, samesite="Lax", secure=await _is_secure(request))
    return response


async def _person(request: web.Request, settings: Oidc, attempt: oidc.Attempt) -> oidc.Person:
    answer = request.query
    state = answer.get("state", "").encode(errors="replace")
    if not attempt.secret or not compare_digest(state, attempt.state.encode()):
        raise RefusedError(400, "this sign-in is too old, or was started in another browser or tab: try again")
    if not answer.get("code"):
        reason = ": ".join(filter(None, (answer.get("error"), answer.get("error_description"))))
        raise RefusedError(403, f"the provider did not sign you in ({reason[:300] or 'it gave no reason'})")
    try:
        async with http.session() as session:
            return await oidc.Provider(settings, session).person(attempt, answer["code"])
    except (CallError, SecretError) as error:
        raise _failure(error) from None


async def _admitted(request: web.Request, settings: Oidc, person: oidc.Person) -> str:
    records, config = request.app[GATEWAY].site.records, await _config(request)
    if grant := settings.grant_for(person.groups or set()):
        partners = set(map(config.current_key, grant.partners))
        return await records.write(
            provider_users.admit, settings.issuer, person.subject, person.name, grant.role, partners
        )
    await records.write(provider_users.turn_away, settings.issuer, person.subject)
    log.warning("no group gives a role", name=person.name, groups=person.groups and sorted(person.groups))
    problem = f"you are signed in as {person.name[:100]}, but are in no group that may use this console. Ask an admin"
    if person.groups is None:
        problem += f", and say that the provider sent no `{settings.groups_claim}` claim"
    raise RefusedError(403, problem)


def _failure(error: CrossdockError) -> RefusedError:
    log.error("sign-in at the provider failed", problem=str(error))
    return RefusedError(502, f"sign-in at the provider failed: {error}")


async def _form(
    request: web.Request, following: str, name: str = "", refusal: RefusedError | None = None
) -> web.Response:
    settings = (await _config(request)).oidc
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


async def _is_secure(request: web.Request) -> bool:
    """Behind a proxy that is not trusted, the browser's own word for it still holds, and so does `console_url`."""
    config = await _config(request)
    origin = request.headers.get("Origin", "")
    if request.method == "GET" and config.oidc:
        origin = config.oidc.console_url
    return is_https(request, config.listen.trusted_proxies) or origin.startswith("https:")


async def _oidc(request: web.Request) -> Oidc:
    if settings := (await _config(request)).oidc:
        return settings
    raise NotFoundError("this site has no provider to sign in at")


async def _address(request: web.Request) -> str:
    return caller_address(request, (await _config(request)).listen.trusted_proxies)


async def _config(request: web.Request) -> Config:
    return await request.app[GATEWAY].site.config()


ROUTES = [
    web.get("/sign-in", form),
    web.post("/sign-in", with_password),
    web.get("/sign-in/provider", to_provider),
    web.get("/sign-in/callback", from_provider),
    web.post("/sign-out", handler(sign_out)),
]
