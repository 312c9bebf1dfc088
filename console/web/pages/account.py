"""Signing in and out, and a user's own password and tokens."""

import asyncio
import re
from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from console.web.calls import GATEWAY, Call, converted, handler
from console.web.guard import COOKIE
from console.web.rendering import render
from crossdock.credentials import passwords
from crossdock.errors import CrossdockError
from crossdock.records import accounts
from edge.proxies import caller_address

HASHING = web.AppKey("hashing", asyncio.Semaphore)
HASHES_AT_ONCE = 2  # each takes 64 MB
MOST_FORM_BYTES = 10_000

_OUR_PATH = re.compile(r"/(?![/\\])[!-~]*")


class WrongPasswordError(CrossdockError):
    status = 401


class TooManyGuessesError(WrongPasswordError):
    status = 429


class NewToken(Struct):
    label: str
    role: accounts.Role | None = None
    days: Annotated[int, Meta(ge=1, le=3650)] | None = None


async def sign_in_form(request: web.Request) -> web.Response:
    return render(None, "sign_in", next=request.query.get("next", ""), name="", problem=None)


async def sign_in(request: web.Request) -> web.Response:
    form = await request.clone(client_max_size=MOST_FORM_BYTES).post()
    name, password, following = (str(form.get(field, "")) for field in ("name", "password", "next"))
    name = name.strip().lower().replace("\0", "")[:100]
    try:
        await _verify(request, name, password)
    except WrongPasswordError as error:
        return render(None, "sign_in", status=error.status, next=following, name=name, problem=str(error))
    return await _signed_in(request, name, following if _OUR_PATH.fullmatch(following) else "/")


async def sign_out(call: Call) -> web.Response:
    await call.records.write(accounts.close_session, call.request.cookies[COOKIE])
    response = web.Response(status=303, headers={"Location": "/sign-in"})
    response.del_cookie(COOKIE)
    return response


async def account(call: Call, secret: str | None = None) -> web.Response:
    return render(call, "account", tokens=await call.records.read(accounts.tokens, call.visitor.name), secret=secret)


async def change_password(call: Call) -> web.Response:
    form, name = await call.request.post(), call.visitor.name
    await _verify(call.request, name, str(form.get("current", "")))
    async with call.request.app[HASHING]:
        password_hash = await asyncio.to_thread(passwords.hashed, str(form.get("password", "")))
    await call.records.write(accounts.set_password, name, password_hash, name)
    return await _signed_in(call.request, name, "/account?changed=1")


async def add_token(call: Call) -> web.Response:
    asked, name = converted(await call.request.post(), NewToken), call.visitor.name
    return await account(
        call, await call.records.write(accounts.add_token, name, asked.label, asked.role, asked.days, name)
    )


async def revoke_token(call: Call) -> web.Response:
    asked, name = converted(await call.request.post(), NewToken), call.visitor.name
    await call.records.write(accounts.revoke_token, name, asked.label, name)
    raise web.HTTPSeeOther("/account")


async def _verify(request: web.Request, name: str, password: str) -> None:
    records = request.app[GATEWAY].site.records
    if not await records.write(accounts.take_guess, name, await _address(request)):
        minutes = accounts.GUESSES_COUNT_FOR.seconds // 60
        raise TooManyGuessesError(f"too many wrong passwords: try again in {minutes} minutes")
    password_hash = await records.read(accounts.password_hash_of, name)
    async with request.app[HASHING]:
        if not await asyncio.to_thread(passwords.is_right, password, password_hash):
            raise WrongPasswordError("the name or the password is wrong")


async def _address(request: web.Request) -> str:
    return caller_address(request, (await request.app[GATEWAY].site.config()).listen.trusted_proxies)


async def _signed_in(request: web.Request, name: str, following: str) -> web.Response:
    secret = await request.app[GATEWAY].site.records.write(accounts.open_session, name, await _address(request))
    response = web.Response(status=303, headers={"Location": following})
    # The browser's own word for it, which holds behind a proxy too.
    secure = request.secure or request.headers.get("Origin", "").startswith("https:")
    response.set_cookie(COOKIE, secret, httponly=True, samesite="Lax", secure=secure)
    return response


ROUTES = [
    web.get("/sign-in", sign_in_form),
    web.post("/sign-in", sign_in),
    web.post("/sign-out", handler(sign_out)),
    web.get("/account", handler(account)),
    web.post("/account/password", handler(change_password)),
    web.post("/account/tokens", handler(add_token)),
    web.post("/account/tokens/revoke", handler(revoke_token)),
]
