"""A user's own password, time zone and tokens."""

from aiohttp import web

from console.web.calls import Call, handler
from console.web.pages import sign_in
from console.web.pages.user_forms import Entry, add_token, field, revoke_token, submitted
from console.web.rendering import render
from crossdock.errors import CrossdockError
from crossdock.records import accounts, zones


async def account(call: Call, entry: Entry | None = None, secret: str | None = None) -> web.Response:
    name, entry = call.visitor.name, entry or Entry()
    user, tokens = await call.records.read(accounts.get, name), await call.records.read(accounts.tokens, name)
    return render(
        call, "account", status=entry.status, entry=entry, user=user, tokens=tokens, secret=secret, zones=zones.names()
    )


async def change_password(call: Call) -> web.Response:
    form, name = await call.request.post(), call.visitor.name
    password_hash = await sign_in.hashed(call.request, str(form.get("password", "")))
    try:
        await sign_in.verify(call.request, name, str(form.get("current", "")))
    except sign_in.RefusedError as error:
        raise (CrossdockError("the present password is wrong") if error.status == 401 else error) from None
    await call.records.write(accounts.set_password, name, password_hash, name)
    return await sign_in.signed_in(call.request, name, "/account?changed=password")


async def change_zone(call: Call) -> web.Response:
    name = call.visitor.name
    await call.records.write(accounts.set_time_zone, name, await field(call, "time_zone"), name)
    raise web.HTTPSeeOther("/account?changed=zone")


async def add_own_token(call: Call) -> web.Response:
    return await account(call, secret=await add_token(call, call.visitor.name))


async def revoke_own_token(call: Call) -> web.Response:
    await revoke_token(call, call.visitor.name)
    raise web.HTTPSeeOther("/account")


ROUTES = [
    web.get("/account", handler(account)),
    web.post("/account/password", submitted("password", change_password, account)),
    web.post("/account/zone", submitted("zone", change_zone, account)),
    web.post("/account/tokens", submitted("token", add_own_token, account)),
    web.post("/account/tokens/revoke", submitted("revoke", revoke_own_token, account)),
]
