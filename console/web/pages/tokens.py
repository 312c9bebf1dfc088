"""The forms that make and revoke a token, on a user's own page and on an admin's."""

from typing import Literal

from msgspec import Struct

from console.web.calls import Call, converted
from crossdock.errors import CrossdockError
from crossdock.records import accounts

MOST_DAYS = 3650


class TokenForm(Struct):
    label: str = ""
    role: Literal["viewer", "operator"] | None = None
    days: int | None = None


async def add(call: Call, holder: str) -> str:
    asked = converted(await call.request.post(), TokenForm)
    if asked.days is not None and not 1 <= asked.days <= MOST_DAYS:
        raise CrossdockError(f"a token lasts from 1 to {MOST_DAYS} days, or leave the days blank for no end")
    by, label = call.visitor, "-".join(asked.label.lower().split())
    return await call.records.write(
        accounts.add_token, holder, label, asked.role, asked.days, by.actor, issued_by=by.may_be
    )


async def revoke(call: Call, holder: str) -> None:
    asked = converted(await call.request.post(), TokenForm)
    await call.records.write(accounts.revoke_token, holder, asked.label, call.visitor.actor)
