"""Signing in at an OpenID Connect provider."""

from hmac import compare_digest
from secrets import token_urlsafe
from urllib.parse import quote, unquote

import structlog
from aiohttp import web

from console.web.calls import GATEWAY, NotFoundError
from console.web.pages.sign_in import RefusedError, config_of, is_secure, page, signed_in
from crossdock.clients import CallError, http
from crossdock.config.oidc import Oidc
from crossdock.config.values import SecretError
from crossdock.errors import CrossdockError
from crossdock.records import provider_users
lazy from crossdock.clients import oidc

log = structlog.get_logger()

ATTEMPT_COOKIE = "crossdock_sign_in"
ATTEMPT_SECONDS = 900
MOST_COOKIE_PATH = 3000  # browsers drop a cookie of over 4,096 bytes


async def to_provider(request: web.Request) -> web.Response:
    settings, following = await _oidc(request), request.query.get("next", "")
    attempt = oidc.Attempt(token_urlsafe(32))
    try:
        async with http.session() as session:
            address = await oidc.Provider(settings, session).authorization_url(attempt)
    except CallError as error:
        return await page(request, following, refusal=_failure(error))
    response = web.Response(status=303, headers={"Location": address})
    path = quote(following, safe="", errors="replace")
    response.set_cookie(
        ATTEMPT_COOKIE,
        f"{attempt.secret}.{path if len(path) <= MOST_COOKIE_PATH else ''}",
        path="/sign-in",
        max_age=ATTEMPT_SECONDS,
        httponly=True,
        samesite="Lax",
        secure=await is_secure(request),
    )
    return response


async def from_provider(request: web.Request) -> web.Response:
    settings = await _oidc(request)
    secret, _, path = request.cookies.get(ATTEMPT_COOKIE, "").partition(".")
    try:
        person = await _person(request, settings, oidc.Attempt(secret))
        response = await signed_in(request, await _admitted(request, settings, person), unquote(path))
    except RefusedError as error:
        return await page(request, unquote(path), refusal=error)
    response.del_cookie(ATTEMPT_COOKIE, path="/sign-in")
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
    records, config = request.app[GATEWAY].site.records, await config_of(request)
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


async def _oidc(request: web.Request) -> Oidc:
    if settings := (await config_of(request)).oidc:
        return settings
    raise NotFoundError("this site has no provider to sign in at")


ROUTES = [
    web.get("/sign-in/provider", to_provider),
    web.get("/sign-in/callback", from_provider),
]
