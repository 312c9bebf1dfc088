"""What every request passes through: sign-in, CSRF, errors and the headers that confine a page."""

from hashlib import sha256
from hmac import compare_digest

import msgspec
import structlog
from aiohttp import web
from aiohttp.typedefs import Handler
from sqlalchemy.exc import OperationalError
from yarl import URL

from console.operating import AskedError
from console.web.calls import CALL, GATEWAY, RESULT, Call, ForbiddenError, NotFoundError, routed
from console.web.rendering import render
from console.workbench.spec_editing import ChangedError
from crossdock.acts.requests import ReusedIdError
from crossdock.errors import CrossdockError
from crossdock.records import accounts
from edge.gateway import UnavailableError

log = structlog.get_logger()

COOKIE = "crossdock_session"
OPEN_PATHS = ("/sign-in", "/sign-in/provider", "/sign-in/callback", "/healthz", "/readyz", "/api/openapi.json")
SAFE_METHODS = ("GET", "HEAD")
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}
_MEANINGS = {404: "there is nothing at this address", 413: "the request is over the limit on its size"}
_STATUSES: dict[type, int] = {
    ForbiddenError: 403,
    NotFoundError: 404,
    AskedError: 409,
    ChangedError: 409,
    ReusedIdError: 409,
    UnavailableError: 503,
}


async def confine(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
    response.headers["Cache-Control"] = "no-cache" if _is_static(request) else "no-store"
    if RESULT in request:
        response.headers["Content-Location"] = f"/api/acts/{request[RESULT]}"


@web.middleware
async def explain_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except (CrossdockError, msgspec.DecodeError) as error:
        status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)
        return _refusal(request, status, str(error))
    except UnicodeError:
        return _refusal(request, 400, "the request is not in UTF-8")
    except web.HTTPClientError as error:
        refusal = _refusal(request, error.status, _MEANINGS.get(error.status, error.reason))
        if "Allow" in error.headers:
            refusal.headers["Allow"] = error.headers["Allow"]
        return refusal
    except (OperationalError, OSError) as error:
        if request.writer.output_size:  # too late for a status: a download must break off, not seem whole
            raise
        log.error("a store cannot be read", error=str(error))
        return _refusal(request, 503, "a store cannot be reached: try again")


@web.middleware
async def admit(request: web.Request, handler: Handler) -> web.StreamResponse:
    """A path is closed unless it is listed as open."""
    changes = request.method not in SAFE_METHODS
    if changes and request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
        raise ForbiddenError("the request came from another site's page")
    if request.path in OPEN_PATHS or _is_static(request):
        return await handler(request)
    gateway = request.app[GATEWAY]
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    is_token = scheme.lower() == "bearer" and _is_for_programs(request)
    secret = token.strip() if is_token else request.cookies.get(COOKIE, "")
    visitor = await gateway.site.records.read(accounts.visitor, secret, is_token=is_token) if secret else None
    if visitor is None:
        if _wants_json(request):
            return _refusal(
                request, 401, "sign in, or send `Authorization: Bearer` with one from `crossdock tokens add`"
            )
        raise web.HTTPSeeOther(URL("/sign-in").with_query({} if changes else {"next": request.raw_path}))
    csrf = sha256(f"csrf {secret}".encode()).hexdigest()
    request[CALL] = Call(request, gateway, await gateway.site.settings(), visitor, csrf)
    if changes and not is_token:
        shown = request.headers.get("X-CSRF-Token") or str((await request.post()).get("csrf", ""))
        if not compare_digest(shown.encode(errors="replace"), csrf.encode()):
            raise ForbiddenError("the form is from an earlier session, or is not ours: load the page again")
    return await handler(request)


def _refusal(request: web.Request, status: int, problem: str) -> web.Response:
    if _wants_json(request) or "X-CSRF-Token" in request.headers:
        challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
        return web.json_response({"error": problem}, status=status, headers=challenge)
    return render(request.get(CALL), "problem", status=status, problem=problem, missing=status == 404)


def _is_for_programs(request: web.Request) -> bool:
    return request.path == "/metrics" or request.path.startswith("/api/")


def _wants_json(request: web.Request) -> bool:
    """A page's download buttons lead into the API too. Some programs accept HTML by default, but they send a token."""
    is_browser = "text/html" in request.headers.get("Accept", "") and "Authorization" not in request.headers
    return _is_for_programs(request) and not is_browser


def _is_static(request: web.Request) -> bool:
    return isinstance(routed(request).route.resource, web.StaticResource)
