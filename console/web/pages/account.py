"""A user's own password, time zone and tokens."""

from aiohttp import web
from msgspec import Struct

from console.web.calls import Call, converted, handler
from console.web.pages import sign_in, tokens
from console.web.rendering import render
from crossdock.errors import CrossdockError
from crossdock.records import accounts, zones


class ZoneForm(Struct):
    time_zone: str | None = None


async def account(call: Call, secret: str | None = None) -> web.Response:
    name = call.visitor.name
    user, held = await call.records.read(accounts.get, name), await call.records.read(accounts.tokens, name)
    return render(
        call, "account", user=user, tokens=held, secret=secret, zones=zones.names(), no_admin=accounts.NO_ADMIN
    )


async def change_password(call: Call) -> web.Response:
    form, name = await call.request.post(), call.visitor.name
    password_hash = await sign_in.hashed(call.request, str(form.get("password", "")))
    try:
        await sign_in.verify(call.request, name, str(form.get("current", "")))
    except sign_in.RefusedError as error:
        raise (CrossdockError("the present password is wrong") if error.status == 401 else error) from None
    await call.records.write(accounts.choose_password, name, password_hash)
    return await sign_in.signed_in(call.request, name, "/account?changed=password")


async def change_zone(call: Call) -> web.Response:
    asked, name = converted(await call.request.post(), ZoneForm), call.visitor.name
    await call.records.write(accounts.set_time_zone, name, asked.time_zone, name)
    raise web.HTTPSeeOther("/account?changed=zone")


async def add_token(call: Call) -> web.Response:
    return await account(call, secret=await tokens.add(call, call.visitor.name))


async def revoke_token(call: Call) -> web.Response:
    await tokens.revoke(call, call.visitor.name)
    raise web.HTTPSeeOther("/account")


ROUTES = [
    web.get("/account", handler(account)),
    web.post("/account/password", handler(change_password)),
    web.post("/account/zone", handler(change_zone)),
    web.post("/account/tokens", handler(add_token)),
    web.post("/account/tokens/revoke", handler(revoke_token)),
]
