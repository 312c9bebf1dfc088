"""Deliveries, outbound documents, quarantine and events, a page at a time and by default newest first."""

from typing import Any

from msgspec import convert
from sqlalchemy import Column, ColumnElement, Connection, Table, func, select

from crossdock.errors import CrossdockError
from crossdock.records import schema, ties
from crossdock.records.database import equalities, paged
from crossdock.records.deliveries import NOT_DONE, Delivery
from crossdock.records.events import Event
from crossdock.records.quarantine import Quarantined
from crossdock.records.sends import UNSENT


class Numbered(Event, kw_only=True):
    serial: int
    result: str | None = None  # the id of its act, where that has a stored result


def deliveries(
    connection: Connection,
    partner: str | None = None,
    status: str | None = None,
    after: str | None = None,
    *,
    limit: int,
    newest_first: bool = True,
) -> list[Delivery]:
    table = schema.deliveries
    which = equalities(table, partner=partner, status=status)
    if status not in (None, "done"):
        few = select(table.c.id).where(NOT_DONE, table.c.status == status).correlate(None)
        which = [table.c.id.in_(few), *_unindexed(table, partner)]
    return _page(connection, Delivery, [table.c.received_at, table.c.id], which, after, limit, newest_first)


def outbound(
    connection: Connection,
    partner: str | None = None,
    only: str | None = None,
    after: int | None = None,
    *,
    limit: int,
    newest_first: bool = True,
    search: str | None = None,
) -> list[ties.NumberedOutgoing]:
    """`only` is a state other than sent, or a partner's verdict."""
    table = schema.outbound
    few = search or (only and only != "accepted")
    which = _unindexed(table, partner) if few else equalities(table, partner=partner)
    if search:
        which.append(ties.sent_with(search))
    if only in ("pending", "failed"):
        unsent = select(schema.sends.c.outbound).where(UNSENT)
        which += [table.c.state == only, table.c.id.in_(unsent) | table.c.interchange.in_(unsent)]
    elif only:
        which.append(table.c.verdict == only)
    return _page(connection, ties.NumberedOutgoing, [table.c.serial], which, after, limit, newest_first)


def quarantine(
    connection: Connection, partner: str | None, resolved: bool, after: str | None, limit: int
) -> list[Quarantined]:
    table = schema.quarantine
    which = [*equalities(table, partner=partner), table.c.resolved_at.is_not(None) == resolved]
    return _page(connection, Quarantined, [table.c.received_at, table.c.id], which, after, limit)


def events(
    connection: Connection, after: int | None, limit: int, *, actor: str | None = None, action: str | None = None
) -> list[Numbered]:
    """An actor's events include those such as `ann (token erp)`."""
    table, which = schema.events, list[ColumnElement[bool]]()
    if actor := (actor or "").strip():
        who = func.lower(table.c.actor)
        which.append((who == func.lower(actor)) | who.startswith(f"{actor.lower()} (", autoescape=True))
    if action := (action or "").strip().lower():
        which.append(table.c.action == action)
    found = _page(connection, Numbered, [table.c.serial], which, after, limit)
    asked = schema.acts.c.id.in_({event.command for event in found if event.command})
    stored = set(connection.scalars(select(schema.acts.c.id).where(asked)))
    for event in found:
        event.result = event.command if event.command in stored else None
    return found


def _unindexed(table: Table, partner: str | None) -> list[ColumnElement[bool]]:
    """Beside a condition that few rows meet, whose index is then the one to use."""
    return [table.c.partner.concat("") == partner] if partner else []


def _page[T](
    connection: Connection,
    kind: type[T],
    order: list[Column[Any]],
    which: list[ColumnElement[bool]],
    after: object,
    limit: int,
    newest_first: bool = True,
) -> list[T]:
    """`after` is a value of the last column of the order."""
    last = connection.execute(select(*order).where(order[-1] == after)).first() if after else None
    if after and not last:
        raise CrossdockError(f"{after!r} is not a place in this list")
    rows = connection.execute(paged(select(order[0].table).where(*which), order, last, limit, newest_first))
    return [convert(row._mapping, kind) for row in rows]
