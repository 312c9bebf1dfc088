"""An admin's pages of users and their tokens."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime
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
from crossdock.records import accounts, vouching, zones


class UserForm(Struct):
    name: str = ""
    role: accounts.Role = "viewer"
    reach: Literal["all", "some"] = "some"  # so that nothing left out of a request can widen it
    partners: tuple[str, ...] = ()
    time_zone: str | None = None
    seen: str = ""  # the access that the page showed


class VouchForm(Struct):
    seen: datetime  # when the password was chosen, as the page showed it


async def users(call: Call) -> web.Response:
    call.require_admin()
    listed = await call.records.read(accounts.listed)
    counts = Counter(token.holder for token in await call.records.read(accounts.tokens))
    return render(call, "users", users=listed, tokens=counts, zones=zones.names())


async def user(call: Call) -> web.Response:
    return await _page(call, (await _named(call)).name)


async def add(call: Call) -> web.Response:
    actor, asked, password = call.admin, await _asked(call), passwords.generated()
    name, password_hash = asked.name.lower(), await sign_in.hashed(call.request, password)
    if (there := await call.records.read(accounts.get, name)) and not (there.issuer or there.signed_in_at):
        remedy = "if you added this user and did not copy the password, open the user and reset it"
        raise CrossdockError(f"the name {name!r} is taken: {remedy}")
    await call.records.write(
        accounts.add,
        name,
        asked.role,
        password_hash,
        actor,
        partners=asked.partners,
        time_zone=asked.time_zone,
        issued_by=call.visitor.may_be,
    )
    return await _page(call, name, password)


async def change(call: Call) -> web.Response:
    name, asked = (await _named(call)).name, await _asked(call)
    await call.records.write(accounts.keeping_an_admin, partial(_change, name=name, asked=asked, actor=call.admin))
    if name == call.visitor.name and asked.role != "admin":
        raise web.HTTPSeeOther("/account")
    raise web.HTTPSeeOther(url("/users", name, changed="1"))


async def reset_password(call: Call) -> web.Response:
    one, password = await _named(call), passwords.generated()
    if one.name == call.visitor.name:
        raise CrossdockError("change your own password on your account page")
    password_hash = await sign_in.hashed(call.request, password)
    await call.records.write(accounts.set_password, one.name, password_hash, call.admin, issued_by=call.visitor.may_be)
    return await _page(call, one.name, password)


async def vouch(call: Call) -> web.Response:
    name, asked = (await _named(call)).name, converted(await call.request.post(), VouchForm)
    await call.records.write(vouching.vouch_as, name, call.visitor, asked.seen)
    raise web.HTTPSeeOther(url("/users", name))


async def switch(act: Callable[[Connection, str, str], None], call: Call) -> web.Response:
    name, actor = (await _named(call)).name, call.admin
    await call.records.write(accounts.keeping_an_admin, lambda connection: act(connection, name, actor))
    raise web.HTTPSeeOther("/users" if act is _remove else url("/users", name))


async def issue(call: Call) -> web.Response:
    name = (await _named(call)).name
    return await _page(call, name, secret=await tokens.add(call, name))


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


def _remove(connection: Connection, name: str, actor: str) -> None:
    """A provider's user would be back at the next sign-in, perhaps under another name and so as another person."""
    if accounts.existing(connection, name).issuer:
        raise CrossdockError(f"{name} would be added again at the next sign-in: disable the user instead")
    accounts.remove(connection, name, actor)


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


async def _page(call: Call, name: str, password: str | None = None, secret: str | None = None) -> web.Response:
    one, held = await call.records.read(accounts.existing, name), await call.records.read(accounts.tokens, name)
    return render(
        call,
        "user",
        user=one,
        tokens=held,
        password=password,
        secret=secret,
        zones=zones.names(),
        cannot_vouch=vouching.obstacle(one, call.visitor),
    )


ROUTES = [
    web.get("/users", handler(users)),
    web.post("/users", handler(add)),
    web.get("/users/{name}", handler(user)),
    web.post("/users/{name}", handler(change)),
    web.post("/users/{name}/password", handler(reset_password)),
    web.post("/users/{name}/vouch", handler(vouch)),
    web.post("/users/{name}/tokens", handler(issue)),
    web.post("/users/{name}/tokens/revoke", handler(revoke)),
    web.post("/users/{name}/disable", handler(partial(switch, accounts.disable))),
    web.post("/users/{name}/enable", handler(partial(switch, accounts.enable))),
    web.post("/users/{name}/remove", handler(partial(switch, _remove))),
]
