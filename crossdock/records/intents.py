"""Word, written before a call that must not be made twice, that it is about to be."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection, exists, select, union

from crossdock.records import events, sends, shared_drivers
from crossdock.records.events import Event
from crossdock.records.schema import deliveries, releases
from crossdock.records.schema import events as event_rows
from crossdock.records.schema import sends as table
from crossdock.runtime import workflow_ids


def declare(connection: Connection, send: str, intent: str) -> dict[str, Any]:
    """Gives the memo as it was. Of two attempts that race, only one finds no `intent` in it."""
    query = select(table.c.memo).where(table.c.id == send).with_for_update()
    memo: dict[str, Any] = connection.execute(query).scalar_one()
    if not memo.get("intent"):
        sends.remember(connection, send, memo | {"intent": intent})
    return memo


def note_restore(connection: Connection, reason: str) -> None:
    """Work that was under way in a backup went on afterwards, and its intents are lost."""
    drivers = union(
        select(deliveries.c.workflow_id).where(deliveries.c.status == "received"),
        select(table.c.driver).where(sends.PENDING),
        select(releases.c.driver).where(releases.c.send.is_(None)),
    )
    restored = [
        Event(delivery=subject, action="restore", detail=reason, command=driver)
        for driver in connection.scalars(drivers).all()
        for subject in shared_drivers.subjects_of(connection, driver)
    ]
    events.add(connection, restored)


def are_lost(connection: Connection, driver: str) -> bool:
    """A person's `retry` gives a send another driver, and so ends the doubt."""
    return bool(connection.scalar(select(exists().where(event_rows.c.command == driver))))


def pass_on_loss(connection: Connection, driver: str, heirs: Iterable[str]) -> None:
    """The doubt stays with sends that a shared driver has handed over, since no person has decided about them."""
    for heir in heirs if are_lost(connection, driver) else ():
        its = (event_rows.c.command == driver, event_rows.c.delivery == workflow_ids.subject_of(heir))
        connection.execute(event_rows.update().where(*its).values(command=heir))
