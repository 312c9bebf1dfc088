"""A request as an operation sees it: who asks, of which site, and with what."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, cast

import msgspec
from aiohttp import web

from console.limited_site import LimitedGateway, LimitedSite
from console.web import limited_routes
from crossdock.errors import CrossdockError
from crossdock.records.accounts import NO_ADMIN, Visitor
from crossdock.records.database import Database
from crossdock.records.reach.connections import OutOfReachError
from crossdock.records.reach.rules import WITHHELD_BYTES
from crossdock.site import Settings, Site
from edge.gateway import Gateway

GATEWAY = web.AppKey("gateway", Gateway)


class NotFoundError(CrossdockError):
    pass


class ForbiddenError(CrossdockError):
    pass


@dataclass
class Call:
    """For a user who is limited to some partners, its site, records and settings hold nothing of the others."""

    request: web.Request
    gateway: Gateway
    settings: Settings
    visitor: Visitor
    csrf: str

    def __post_init__(self) -> None:
        if self.visitor.partners is not None:
            site = LimitedSite(self.gateway.site, self.settings, self.visitor.name, self.visitor.partners)
            self.gateway, self.settings = LimitedGateway(self.gateway, site), site.loaded

    @property
    def site(self) -> Site:
        return self.gateway.site

    @property
    def records(self) -> Database:
        return self.gateway.site.records

    @property
    def parts(self) -> web.UrlMappingMatchInfo:
        """Of the path, by their names in the route."""
        return routed(self.request)

    @property
    def operator(self) -> str:
        """The name for the record. Every act needs it, so no act can forget to ask whether it is allowed."""
        if not self.visitor.may_act:
            raise ForbiddenError("this takes the operator role, and yours is viewer")
        return self.visitor.actor

    @property
    def may_save_specs(self) -> bool:
        """A spec says what a bill's amount is, so whoever saves one could bring every bill under the limit."""
        return self.visitor.is_admin if self.settings.config.approvals.above else self.visitor.may_act

    @property
    def spec_author(self) -> str:
        """The name for the record."""
        if self.visitor.may_act and not self.may_save_specs:
            raise ForbiddenError("large bills take two people here, so only an admin saves a spec")
        return self.operator

    @property
    def admin(self) -> str:
        """The name for the record, for a change to the site's configuration or its users."""
        self.require_admin()
        return self.visitor.actor

    def require_admin(self) -> None:
        if not self.visitor.is_admin:
            problem = f"this takes the admin role, and yours is {self.visitor.role}"
            raise ForbiddenError(problem if self.visitor.site_has_admin else f"{problem}: {NO_ADMIN}")

    def reaches(self, route: str) -> bool:
        """Whether a route, as it is registered, is served in spite of the user's limit."""
        return self.visitor.partners is None or route in limited_routes.SERVED

    def reaches_bytes(self, sha256: str) -> bool:
        """False for a file that may also hold documents of a partner outside the user's limit."""
        return sha256 != WITHHELD_BYTES

    def may_pause(self, kind: str, name: str) -> bool:
        """As far as the user's limit goes. A destination takes many partners' documents, and so may a VAN."""
        if (limit := self.visitor.partners) is None:
            return True
        return kind == "partner" and limit.issuperset([name, *self.settings.config.partners[name].carries])

    def asked[T](self, kind: type[T]) -> T:
        """From the query and the path."""
        return converted({**self.request.query, **self.parts}, kind)


CALL = web.RequestKey("call", Call)
ROUTED = web.RequestKey(
    "routed", web.UrlMappingMatchInfo
)  # of a copy for another path: aiohttp leaves it the old route
RESULT = web.RequestKey("result", str)  # the id of the act that the request has made


def routed(request: web.Request) -> web.UrlMappingMatchInfo:
    return cast(web.UrlMappingMatchInfo, request.get(ROUTED, request.match_info))


def handler(serve: Callable[[Call], Awaitable[web.StreamResponse]]) -> Callable[[web.Request], Any]:
    async def handle(request: web.Request) -> web.StreamResponse:
        call = request[CALL]
        resource = call.parts.route.resource
        if not call.reaches(resource.canonical if resource else ""):
            raise ForbiddenError("this concerns the whole site, and you are limited to some partners")
        try:
            return await serve(call)
        except OutOfReachError as error:
            raise ForbiddenError(str(error)) from None

    return handle


def converted[T](written: Mapping[str, object], kind: type[T]) -> T:
    """A form sends its blank fields too. They say nothing."""
    tidy = {name: value.strip() if isinstance(value, str) else value for name, value in written.items()}
    if any("\0" in value for value in tidy.values() if isinstance(value, str)):
        raise CrossdockError("a value has a NUL character in it")
    return msgspec.convert({name: value for name, value in tidy.items() if value != ""}, kind, strict=False)


def found[T](record: T | None, what: str, name: str) -> T:
    if record is None:
        raise NotFoundError(f"there is no {what} {name[:100]!r}")
    return record


def require_content(content: object, name: str) -> None:
    if not content:
        raise NotFoundError(f"the content of {name} has been pruned")
