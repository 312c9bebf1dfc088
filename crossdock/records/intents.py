"""Word, written before a call that must not be made twice, that it is about to be."""

from typing import Any

from sqlalchemy import Connection, select

from crossdock.records import sends
from crossdock.records.schema import sends as table


def declare(connection: Connection, send: str, intent: str) -> dict[str, Any]:
    """Gives the memo as it was. Of two attempts that race, only one finds no `intent` in it."""
    query = select(table.c.memo).where(table.c.id == send).with_for_update()
    memo: dict[str, Any] = connection.execute(query).scalar_one()
    if not memo.get("intent"):
        sends.remember(connection, send, memo | {"intent": intent})
    return memo
