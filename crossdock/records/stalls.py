"""Workflows that owe work and do none: stalled since a time, or stopped at an error."""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection, Executable, bindparam, exists, func, select, union

from crossdock.records import events, intents, shared_drivers
from crossdock.records.bulk import among, insert_all
from crossdock.records.database import equalities
from crossdock.records.deliveries import NOT_DONE, find
from crossdock.records.events import Event
from crossdock.records.schema import deliveries, documents, now, parked_lanes, releases, sends, stoppages
from crossdock.records.schema import events as event_rows
from crossdock.records.schema.columns import Moment
from crossdock.records.sends import ABOUT, PENDING
from crossdock.runtime import workflow_ids

_END_OF_TIME = datetime(9000, 1, 1, tzinfo=UTC)
_SINCE = bindparam("since", type_=Moment)
_TIMED = exists().where(PENDING, sends.c.driver == deliveries.c.workflow_id, sends.c.due_at > _SINCE)
_HAS_STALLED = (deliveries.c.progressed_at < _SINCE) & ~_TIMED
_UNFINISHED = select(*deliveries.c["workflow_id", "id"], _HAS_STALLED).where(deliveries.c.status == "received")
_LAST_DUE = func.max(func.coalesce(sends.c.due_at, sends.c.queued_at))
_OVERDUE = select(sends.c.driver).group_by(sends.c.driver).having(_LAST_DUE < _SINCE)
_UNPACKED = select(releases.c.driver).where(releases.c.send.is_(None), releases.c.released_at < _SINCE)
_PARKED = select(parked_lanes.c.driver).where(among(parked_lanes.c.driver, "ids"), parked_lanes.c.until > _SINCE)
_BEING_SENT = select(documents.c.id).where(
    documents.c.delivery == bindparam("of"), documents.c.dispatch != "dispatched"
)


class _Queries(NamedTuple):
    unfinished: Executable
    not_sending: Executable


_EVERYWHERE = _Queries(_UNFINISHED.where(NOT_DONE), union(_OVERDUE.where(PENDING), _UNPACKED))
_IN_DELIVERY = _Queries(
    _UNFINISHED.where(deliveries.c.id == bindparam("of")),
    union(_OVERDUE.where(ABOUT, sends.c.state == "pending"), _UNPACKED.where(releases.c.document.in_(_BEING_SENT))),
)


def stalled_drivers(connection: Connection, since: datetime, subject: str | None = None) -> dict[str, str]:
    """Each with its subject, or with one of them if it is shared.

    An unfinished delivery is judged by its own progress, and any other driver by its sends.
    """
    own = subject if subject and find(connection, subject) else None
    queries, given = _IN_DELIVERY if own else _EVERYWHERE, {"since": since, "of": subject}
    found = {
        driver: own if own and workflow_ids.is_shared(driver) else shared_drivers.subjects_of(connection, driver)[0]
        for driver in connection.scalars(queries.not_sending, given).all()
    }
    for driver, delivery, has_stalled in connection.execute(queries.unfinished, given):
        found.pop(driver, None)
        if has_stalled:
            found[driver] = delivery
    found = {driver: its for driver, its in found.items() if subject in (None, its)}
    parked = _parked(connection, since, found)
    return {driver: its for driver, its in found.items() if driver not in parked}


def stalled_senders(connection: Connection, since: datetime) -> set[str]:
    """The stalled drivers that only send. To find them takes no look at a backlog of deliveries."""
    found = set(filter(workflow_ids.is_send_workflow, connection.scalars(_EVERYWHERE.not_sending, {"since": since})))
    return found - _parked(connection, since, found)


def _parked(connection: Connection, since: datetime, drivers: Collection[str]) -> set[str]:
    return set(connection.scalars(_PARKED, {"since": since, "ids": list(drivers)}) if drivers else ())


def stalled_subjects(connection: Connection, stalled: dict[str, str]) -> set[str]:
    shared = filter(workflow_ids.is_shared, stalled)
    return set(stalled.values()).union(*(shared_drivers.subjects_of(connection, driver) for driver in shared))


class Stoppage(NamedTuple):
    driver: str
    subject: str
    reason: str
    at: datetime


def stopped(connection: Connection, subject: str | None = None) -> list[Stoppage]:
    query = select(stoppages).where(*equalities(stoppages, subject=subject)).order_by(stoppages.c.at)
    return [Stoppage(*row) for row in connection.execute(query)]


def stop(connection: Connection, driver: str, reason: str) -> str:
    """If it is a delivery's own workflow, the delivery has failed. Gives its subject."""
    row = Stoppage(driver, workflow_ids.subject_of(driver), reason, now())
    unfinished = deliveries.update().where(deliveries.c.id == row.subject, deliveries.c.workflow_id == driver)
    is_ours = connection.execute(unfinished.values(status="failed", error=reason)).rowcount
    if is_ours or workflow_ids.is_send_workflow(driver):
        insert_all(connection, stoppages, [row._asdict()], unless_there=True)
        events.add(connection, [Event(delivery=row.subject, action="stop", detail=reason, done=False)])
    return row.subject


def left_to_a_person(connection: Connection, drivers: Collection[str]) -> set[str]:
    """Of these, the ones that have stopped, or whose delivery is dismissed. Only `retry` starts such a one again."""
    given = {"drivers": list(drivers), "ids": [*map(workflow_ids.delivery_id, drivers)]}
    at_an_error = select(stoppages.c.driver).where(among(stoppages.c.driver, "drivers"))
    dismissed = select(deliveries.c.workflow_id).where(
        among(deliveries.c.id, "ids"), deliveries.c.status == "dismissed"
    )
    return set(connection.scalars(union(at_an_error, dismissed), given))


def owes_work(connection: Connection, driver: str) -> bool:
    """Whether it should be running."""
    if workflow_ids.is_shared(driver):
        return bool(shared_drivers.unfinished(connection, driver))
    owing = stalled_drivers(connection, _END_OF_TIME, workflow_ids.subject_of(driver))
    return driver in owing and not left_to_a_person(connection, [driver])


def stop_once(connection: Connection, driver: str, reason: str) -> list[str]:
    """Gives the subjects whose work has stopped.

    Not for a reason that is on record already: a `retry` has then cleared it, and is about to start a new run.
    """
    is_shared = workflow_ids.is_shared(driver)
    subjects = shared_drivers.unfinished(connection, driver) if is_shared else [workflow_ids.subject_of(driver)]
    is_known = select(exists().where(among(event_rows.c.delivery, "ids"), event_rows.c.detail == reason))
    if connection.scalar(is_known, {"ids": subjects}) or not owes_work(connection, driver):
        return []
    return [stop(connection, one, reason) for one in (hand_over(connection, driver) if is_shared else [driver])]


def hand_over(connection: Connection, driver: str) -> list[str]:
    """A shared driver cannot go on. Gives the drivers that now have its work, one for each delivery."""
    heirs = shared_drivers.hand_over(connection, driver)
    intents.pass_on_loss(connection, driver, heirs)
    return heirs


def has_stopped_since(connection: Connection, driver: str, moment: datetime) -> bool:
    """Even if a `retry` has cleared that."""
    its = event_rows.c.delivery == workflow_ids.subject_of(driver)
    return bool(
        connection.scalar(select(exists().where(its, event_rows.c.action == "stop", event_rows.c.at >= moment)))
    )


def clear(connection: Connection, driver: str, *, status: str) -> None:
    """Forget that it stopped. If it is a delivery's own workflow, the delivery gets this status."""
    if connection.execute(stoppages.delete().where(stoppages.c.driver == driver)).rowcount:
        its = (deliveries.c.id == workflow_ids.subject_of(driver)) & (deliveries.c.workflow_id == driver)
        error = None if status == "received" else deliveries.c.error
        connection.execute(deliveries.update().where(its).values(status=status, error=error, progressed_at=now()))
