"""An admin's pages of users and their tokens."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Literal

from aiohttp import web
from msgspec import Struct
from sqlalchemy import Connection

from console.web.calls import Call, converted, found, handler
from console.web.pages import sign_in, tokens
from console.web.rendering import render, url
from console.workbench.spec_editing import ChangedError
from crossdock.credentials import passwords
from crossdock.errors import CrossdockError
from crossdock.records import accounts, zones


class UserForm(Struct):
    name: str = ""
    role: accounts.Role = "viewer"
    reach: Literal["all", "some"] = "some"  # so that nothing left out of a request can widen it
    partners: tuple[str, ...] = ()
    time_zone: str | None = None
    seen: str = ""  # the access that the page showed


async def users(call: Call) -> web.Response:
    call.require_admin()
    listed = await call.records.read(accounts.listed)
    counts = Counter(token.holder for token in await call.records.read(accounts.tokens))
    return render(call, "users", users=listed, tokens=counts, zones=zones.names())


async def user(call: Call) -> web.Response:
    return await _page(call, await _named(call))


async def add(call: Call) -> web.Response:
    actor, asked, password = call.admin, await _asked(call), passwords.generated()
    name, password_hash = asked.name.lower(), await sign_in.hashed(call.request, password)
    await call.records.write(
        accounts.add, name, asked.role, password_hash, actor, partners=asked.partners, time_zone=asked.time_zone
    )
    return await _page(call, found(await call.records.read(accounts.get, name), "user", name), password)


async def change(call: Call) -> web.Response:
    name, asked = (await _named(call)).name, await _asked(call)
    await call.records.write(_change, name, asked, call.admin)
    if name == call.visitor.name and asked.role != "admin":
        raise web.HTTPSeeOther("/account")
    raise web.HTTPSeeOther(url("/users", name, changed="1"))


async def reset_password(call: Call) -> web.Response:
    one, password = await _named(call), passwords.generated()
    if one.name == call.visitor.name:
        raise CrossdockError("change your own password on your account page")
    await call.records.write(accounts.set_password, one.name, await sign_in.hashed(call.request, password), call.admin)
    return await _page(call, one, password)


async def switch(act: Callable[[Connection, str, str], None], call: Call) -> web.Response:
    name = (await _named(call)).name
    await call.records.write(act, name, call.admin)
    raise web.HTTPSeeOther("/users" if act is accounts.remove else url("/users", name))


async def issue(call: Call) -> web.Response:
    one = await _named(call)
    return await _page(call, one, secret=await tokens.add(call, one.name))


async def revoke(call: Call) -> web.Response:
    name = (await _named(call)).name
    await tokens.revoke(call, name)
    raise web.HTTPSeeOther(url("/users", name))


def _change(connection: Connection, name: str, asked: UserForm, actor: str) -> None:
    present = found(accounts.get(connection, name), "user", name)
    if present.access not in (asked.seen, accounts.described(asked.role, asked.partners)):
        raise ChangedError(f"somebody has made {name} {present.access} meanwhile: start again to see it")
    accounts.set_access(connection, name, actor, role=asked.role, partners=asked.partners)
    accounts.set_time_zone(connection, name, asked.time_zone, actor)


async def _asked(call: Call) -> UserForm:
    form = await call.request.post()
    asked = converted({**form, "partners": form.getall("partners", [])}, UserForm)
    if asked.reach == "some" and not asked.partners:
        raise CrossdockError("tick at least one partner, or choose every partner")
    if asked.reach == "all":
        asked.partners = ()  # the page hides them
    return asked


async def _named(call: Call) -> accounts.User:
    """Only an admin learns whether there is such a user."""
    call.require_admin()
    name = call.asked(dict[str, str]).get("name", "")
    return found(await call.records.read(accounts.get, name), "user", name)


async def _page(call: Call, one: accounts.User, password: str | None = None, secret: str | None = None) -> web.Response:
    held = await call.records.read(accounts.tokens, one.name)
    return render(call, "user", user=one, tokens=held, password=password, secret=secret, zones=zones.names())


ROUTES = [
    web.get("/users", handler(users)),
    web.post("/users", handler(add)),
    web.get("/users/{name}", handler(user)),
    web.post("/users/{name}", handler(change)),
    web.post("/users/{name}/password", handler(reset_password)),
    web.post("/users/{name}/tokens", handler(issue)),
    web.post("/users/{name}/tokens/revoke", handler(revoke)),
    web.post("/users/{name}/disable", handler(partial(switch, accounts.disable))),
    web.post("/users/{name}/enable", handler(partial(switch, accounts.enable))),
    web.post("/users/{name}/remove", handler(partial(switch, accounts.remove))),
]
