"""Which released documents can be packed now, and into which bundles, so that each subject keeps its order."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from itertools import chain
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, exists, select

from crossdock.config.site import Config
from crossdock.records import deliveries, places, unread
from crossdock.records.documents import Stored
from crossdock.records.schema import now, sends
from crossdock.records.sends import UNSENT, Lane, Purpose
from crossdock.runtime.workflow_ids import is_send_workflow

type Files = Mapping[str, Sequence[str]]  # documents, by delivery
type Subjects = Mapping[str, Sequence[str]]  # by document

_EVER = datetime(1970, 1, 1, tzinfo=UTC)
_IS_FAILING = select(
    exists().where(
        UNSENT,
        sends.c.state != "abandoned",
        sends.c.last_error.is_not(None),
        sends.c.purpose == Purpose.DISPATCH,
        sends.c.endpoint == bindparam("to"),
    )
)


class Unread(NamedTuple):
    """An earlier delivery from the same partner, whose subjects nobody knows yet."""

    delivery: str
    patience: timedelta  # what is left of it
    ahead_of: str


def awaited_reading(connection: Connection, lane: Lane, files: Files, config: Config) -> Unread | None:
    """The last one that came before the lane's newest, since it is likely to be read last.

    One that is stuck has its alert, and is waited for only as long as it takes to be called stuck.
    """
    *_, newest = deliveries.in_order_of_receipt(connection, files) if len(files) > 1 else files
    own = deliveries.get(connection, newest)
    stuck_since = now() - config.alerts.stuck_after
    since = _EVER if own.progressed_at > stuck_since else stuck_since
    earlier = unread.latest_before(connection, own, config.circle(own.partner), since)
    if not (earlier and places.subjects(connection, _all_in(files), lane.endpoint, lane.driver)):
        return None
    return Unread(earlier.id, max(earlier.progressed_at, own.progressed_at) - stuck_since, own.id)


def lately_unread(connection: Connection, delivery: str, config: Config) -> list[str]:
    """Those ahead of a delivery that are not stuck, newest first."""
    own = deliveries.get(connection, delivery)
    return unread.all_before(connection, own, config.circle(own.partner), now() - config.alerts.stuck_after)


def free_to_pack(connection: Connection, lane: Lane, files: Files, config: Config) -> Files:
    """A file waits whole for sends that are under way. Behind one that is failing, its other subjects go ahead."""
    endpoint = config.destinations.get(lane.endpoint)
    if not endpoint or endpoint.per == "document":
        return files
    ids = _all_in({name: its for name, its in files.items() if len(its) > 1})
    if not (ids and (behind := places.behind_earlier_deliveries(connection, ids, lane.endpoint, lane.driver))):
        return files
    if not connection.scalar(_IS_FAILING, {"to": lane.endpoint}):
        return {name: its for name, its in files.items() if behind.isdisjoint(its)}
    behind = with_followers(ids, behind, places.subjects(connection, ids, lane.endpoint, lane.driver))
    return {name: [one for one in its if one not in behind] for name, its in files.items()}


def _all_in(files: Files) -> list[str]:
    return [*chain.from_iterable(files.values())]


def ranks_to_follow(connection: Connection, lane: Lane, rows: Sequence[Stored]) -> dict[str, int]:
    """A send has the rank of its first document. So only those that follow the same rank may share one.

    Nothing can lie between the documents of an unbroken run that a delivery sends by itself.
    """
    is_unbroken = rows[-1].serial - rows[0].serial < len(rows)
    if is_unbroken and not is_send_workflow(lane.driver):
        return {}
    return places.ranks_to_follow(connection, rows, lane.endpoint, lane.driver)


def with_followers(ids: Iterable[str], some: set[str], subjects: Subjects) -> set[str]:
    """`some` of the ids, and each that comes after one of those on its subject."""
    found, theirs = set(), set[str]()
    for name in ids:
        if name in some or not theirs.isdisjoint(subjects[name]):
            found.add(name)
            theirs.update(subjects[name])
    return found


def bundles(kinds: Mapping[str, Hashable], subjects: Subjects) -> list[list[str]]:
    """Documents of one kind share a bundle, unless that would take one past an earlier document on its subject."""
    made: list[list[str]] = []
    newest: dict[Hashable, int] = {}
    last_with: dict[str, int] = {}
    for name, kind in kinds.items():
        if newest.get(kind, -1) < max((last_with.get(subject, 0) for subject in subjects[name]), default=0):
            newest[kind] = len(made)
            made.append([])
        made[newest[kind]].append(name)
        last_with |= dict.fromkeys(subjects[name], newest[kind])
    return made
