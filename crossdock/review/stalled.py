"""Workflows that owe work, and have done none of it since a time."""

from datetime import datetime

from sqlalchemy import Connection, bindparam, exists, func, select, union

from crossdock import workflow_ids
from crossdock.records.deliveries import NOT_DONE
from crossdock.records.schema import deliveries, releases, sends
from crossdock.records.schema.columns import Moment
from crossdock.records.sends import ABOUT, PENDING

_SINCE = bindparam("since", type_=Moment)
_ITS = deliveries.c.id == bindparam("of")

_TIMED = exists().where(PENDING, sends.c.driver == deliveries.c.workflow_id, sends.c.due_at > _SINCE)
_UNFINISHED = select(deliveries.c.workflow_id, deliveries.c.id, (deliveries.c.progressed_at < _SINCE) & ~_TIMED)
_UNFINISHED = _UNFINISHED.where(deliveries.c.status == "received")
_OVERDUE = select(sends.c.driver).group_by(sends.c.driver)
_OVERDUE = _OVERDUE.having(func.max(func.coalesce(sends.c.due_at, sends.c.queued_at)) < _SINCE)
_UNPACKED = select(releases.c.driver).where(releases.c.send.is_(None), releases.c.released_at < _SINCE)

_EVERYWHERE = _UNFINISHED.where(NOT_DONE), union(_OVERDUE.where(PENDING), _UNPACKED)
_IN_ONE = _UNFINISHED.where(_ITS), union(_OVERDUE.where(ABOUT, sends.c.state == "pending"), _UNPACKED)


def stalled_drivers(connection: Connection, since: datetime, subject: str | None = None) -> dict[str, str]:
    """Each with its subject. An unfinished delivery is judged by its own progress, and any other by its sends."""
    unfinished, sending = _IN_ONE if subject else _EVERYWHERE
    given = {"since": since, "of": subject}
    found = {driver: workflow_ids.subject_of(driver) for driver in connection.scalars(sending, given)}
    for driver, delivery, has_stalled in connection.execute(unfinished, given):
        found.pop(driver, None)
        if has_stalled:
            found[driver] = delivery
    return {driver: its for driver, its in found.items() if subject in (None, its)}
