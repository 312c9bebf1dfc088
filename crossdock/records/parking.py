"""Lanes that can do nothing for now, and the ones among them whose wait is over."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import Connection, bindparam, exists, select

from crossdock.records.bulk import among
from crossdock.records.database import upsert
from crossdock.records.places import MUST_WAIT, SEND_WAITS
from crossdock.records.recipients import is_that_of
from crossdock.records.schema import Moment, act_lines, deliveries, parked_lanes, places, recipients, releases, sends
from crossdock.records.sends import PENDING, Lane, Purpose
from crossdock.records.unread import UNREAD

_LANE = ("driver", "purpose", "endpoint")
_MOMENT = bindparam("moment", type_=Moment)
_PENDING = exists().where(PENDING, *(sends.c[name] == parked_lanes.c[name] for name in _LANE))
_UNPACKED = exists().where(
    parked_lanes.c.purpose == Purpose.DISPATCH,
    releases.c.send.is_(None),
    releases.c.driver == parked_lanes.c.driver,
    releases.c.destination == parked_lanes.c.endpoint,
)
_RELEASE_WAITS = (
    exists()
    .where(*(places.c[name] == releases.c[name] for name in ("document", "destination", "driver")), MUST_WAIT)
    .correlate(releases)
)
_STOPPED = exists().where(
    is_that_of(parked_lanes.c.purpose, parked_lanes.c.endpoint),
    recipients.c.paused_at.is_not(None) | (recipients.c.retry_after > _MOMENT),
)
_CAN_GO_ON = _PENDING.where(sends.c.due_at.is_(None) | (sends.c.due_at <= _MOMENT), ~SEND_WAITS)
_AWAITS_READING = exists().where(deliveries.c.id == parked_lanes.c.unread, UNREAD)
_IS_OPEN = ~_STOPPED & ~_AWAITS_READING
_CAN_GO_ON_OR_END = (_IS_OPEN & _CAN_GO_ON) | ~(_PENDING | _UNPACKED)
_READY = select(*parked_lanes.c[_LANE], _CAN_GO_ON_OR_END).where(
    _CAN_GO_ON_OR_END | (_IS_OPEN & _UNPACKED.where(~_RELEASE_WAITS))
)
_BEHIND_UNREAD = select(parked_lanes.c.driver).where(parked_lanes.c.unread == bindparam("delivery"))
_THEIRS = among(parked_lanes.c.driver, "ids")
_ASLEEP = parked_lanes.c.until > _MOMENT
_WAKE = parked_lanes.update().where(_THEIRS, _ASLEEP).values(until=_MOMENT).returning(parked_lanes.c.driver)
_UNPARK = parked_lanes.delete().where(*(parked_lanes.c[name] == bindparam(f"its_{name}") for name in _LANE))


def park(connection: Connection, lane: Lane, until: datetime, unread: str | None = None) -> None:
    wait = {"until": until, "unread": unread}
    insert = upsert(connection, parked_lanes).on_conflict_do_update(index_elements=_LANE, set_=wait)
    connection.execute(insert, {name: getattr(lane, name) for name in _LANE} | wait)


def unpark(connection: Connection, lane: Lane) -> None:
    connection.execute(_UNPARK, {f"its_{name}": getattr(lane, name) for name in _LANE})


def ready(connection: Connection, moment: datetime, endpoint: str | None, *, untold: bool) -> list[tuple[Lane, bool]]:
    """Each lane that may have something to do, and whether that is sure. A document may wait with its whole file."""
    query = _READY.where(_ASLEEP) if untold else _READY
    query = query.where(parked_lanes.c.endpoint == endpoint) if endpoint else query
    return [(Lane(*lane), is_sure) for *lane, is_sure in connection.execute(query, {"moment": moment})]


def note_signal(connection: Connection, drivers: Collection[str], moment: datetime) -> set[str]:
    """Their sleep ends now, so one that does nothing from here on is stuck. Gives those that nobody else has told."""
    return set(connection.scalars(_WAKE, {"ids": list(drivers), "moment": moment}))


def behind_unread(connection: Connection, delivery: str) -> set[str]:
    """The workflows that sleep until this delivery has been read."""
    return set(connection.scalars(_BEHIND_UNREAD, {"delivery": delivery}))


def has_all_sends_of(connection: Connection, act: str) -> bool:
    """Whether every send that an act still waits for is in a parked lane."""
    is_parked = exists().where(*(sends.c[name] == parked_lanes.c[name] for name in _LANE))
    moving = exists().where(
        act_lines.c.act == act, sends.c.id == act_lines.c.send, sends.c.state == "pending", ~is_parked
    )
    return not connection.scalar(select(moving))


def expect_progress(connection: Connection, drivers: Sequence[str], moment: datetime) -> None:
    """They have been signalled once more. A lane that has nothing left is forgotten."""
    note_signal(connection, drivers, moment)
    connection.execute(parked_lanes.delete().where(_THEIRS, ~(_PENDING | _UNPACKED)), {"ids": drivers})
