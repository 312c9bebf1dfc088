"""What the account page and the admin's pages of users share: tokens, and showing a form again after a mistake."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

import msgspec
from aiohttp import web
from multidict import MultiMapping

from console.web.calls import Call, ForbiddenError, NotFoundError, converted, handler
from crossdock.errors import CrossdockError
from crossdock.records import accounts

MOST_TOKEN_DAYS = 3650


@dataclass(frozen=True)
class Entry:
    """What was typed into which form of a page, and what was wrong with it."""

    form: str | None = None
    fields: MultiMapping[Any] | None = None
    problem: str | None = None
    status: int = 200

    def of(self, form: str) -> MultiMapping[Any] | None:
        return self.fields if form == self.form else None


class NewToken(msgspec.Struct):
    label: str = ""
    role: Literal["viewer", "operator"] | None = None
    days: str | None = None


def submitted(
    form: str, act: Callable[[Call], Awaitable[web.Response]], page: Callable[[Call, Entry], Awaitable[web.Response]]
) -> Callable[[web.Request], Any]:
    async def submit(call: Call) -> web.Response:
        try:
            return await act(call)
        except ForbiddenError, NotFoundError:
            raise
        except (CrossdockError, msgspec.ValidationError) as error:
            return await page(call, Entry(form, await call.request.post(), str(error), getattr(error, "status", 400)))

    return handler(submit)


async def field(call: Call, name: str) -> str:
    return converted({name: (await call.request.post()).get(name, "")}, dict[str, str]).get(name, "")


async def add_token(call: Call, holder: str) -> str:
    asked = converted(await call.request.post(), NewToken)
    days = asked.days
    if days and not (days.isdecimal() and len(days) < 5 and 1 <= int(days) <= MOST_TOKEN_DAYS):
        raise CrossdockError(f"a token lasts from 1 to {MOST_TOKEN_DAYS} days, or leave the days blank for no end")
    return await call.records.write(
        accounts.add_token, holder, asked.label, asked.role, int(days) if days else None, call.visitor.actor
    )


async def revoke_token(call: Call, holder: str) -> None:
    await call.records.write(accounts.revoke_token, holder, await field(call, "label"), call.visitor.actor)
