"""Workflows that owe work, and have done none of it since a time."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, Executable, bindparam, exists, func, select, union

from crossdock.records.deliveries import NOT_DONE, find
from crossdock.records.schema import deliveries, releases, sends
from crossdock.records.schema.columns import Moment
from crossdock.records.sends import ABOUT, PENDING
from crossdock.runtime import workflow_ids

_SINCE = bindparam("since", type_=Moment)
_TIMED = exists().where(PENDING, sends.c.driver == deliveries.c.workflow_id, sends.c.due_at > _SINCE)
_HAS_STALLED = (deliveries.c.progressed_at < _SINCE) & ~_TIMED
_UNFINISHED = select(*deliveries.c["workflow_id", "id"], _HAS_STALLED).where(deliveries.c.status == "received")
_LAST_DUE = func.max(func.coalesce(sends.c.due_at, sends.c.queued_at))
_OVERDUE = select(sends.c.driver).group_by(sends.c.driver).having(_LAST_DUE < _SINCE)
_UNPACKED = select(releases.c.driver).where(releases.c.send.is_(None), releases.c.released_at < _SINCE)


class _Queries(NamedTuple):
    unfinished: Executable
    not_sending: Executable


_EVERYWHERE = _Queries(_UNFINISHED.where(NOT_DONE), union(_OVERDUE.where(PENDING), _UNPACKED))
_IN_DELIVERY = _Queries(
    _UNFINISHED.where(deliveries.c.id == bindparam("of")),
    union(_OVERDUE.where(ABOUT, sends.c.state == "pending"), _UNPACKED),
)


def stalled_drivers(connection: Connection, since: datetime, subject: str | None = None) -> dict[str, str]:
    """Each with its subject. An unfinished delivery is judged by its own progress, and any other by its sends."""
    queries = _IN_DELIVERY if subject and find(connection, subject) else _EVERYWHERE
    given = {"since": since, "of": subject}
    found = {driver: workflow_ids.subject_of(driver) for driver in connection.scalars(queries.not_sending, given)}
    for driver, delivery, has_stalled in connection.execute(queries.unfinished, given):
        found.pop(driver, None)
        if has_stalled:
            found[driver] = delivery
    return {driver: its for driver, its in found.items() if subject in (None, its)}
