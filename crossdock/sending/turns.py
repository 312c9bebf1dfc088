"""Which released documents can be packed now, and into which bundles, so that each subject keeps its order."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

from sqlalchemy import Connection, bindparam, exists, literal_column, select

from crossdock.config.site import Config
from crossdock.records import places
from crossdock.records.deliveries import HISTORY
from crossdock.records.documents import Stored
from crossdock.records.schema import deliveries, now, sends
from crossdock.records.sends import UNSENT, Lane, Purpose
from crossdock.runtime.workflow_ids import is_send_workflow, subject_of

type Subjects = Mapping[str, Sequence[str]]  # by document

# Spelt out, not bound, so that the database can see that its partial index applies.
UNREAD = deliveries.c.documents.is_(None) & (deliveries.c.status == literal_column("'received'"))
_own = deliveries.alias("own")
_EARLIER_UNREAD = (
    select(*deliveries.c["id", "partner", "progressed_at"], *_own.c["partner", "progressed_at"])
    .join_from(_own, deliveries, deliveries.c.received_at < _own.c.received_at)
    .where(_own.c.id == bindparam("own"), UNREAD, deliveries.c.transport != HISTORY)
)
_IS_FAILING = select(
    exists().where(
        UNSENT,
        sends.c.state != "abandoned",
        sends.c.last_error.is_not(None),
        sends.c.purpose == Purpose.DISPATCH,
        sends.c.endpoint == bindparam("to"),
    )
)


def earlier_unread(connection: Connection, delivery: str, config: Config) -> str | None:
    """A delivery of the same partner that came before this one, and whose subjects nobody knows yet.

    One that is stuck has its alert, and is waited for only as long as it takes to be called stuck.
    """
    patience = now() - config.alerts.stuck_after
    for name, partner, progressed_at, our_partner, since in connection.execute(
        _EARLIER_UNREAD, {"own": delivery}
    ).all():
        if max(progressed_at, since) > patience and config.circle_of(partner) == config.circle_of(our_partner):
            return str(name)
    return None


def awaits_reading(connection: Connection, lane: Lane, ids: Sequence[str], config: Config) -> bool:
    is_unknown = earlier_unread(connection, subject_of(lane.driver), config)
    return bool(is_unknown and places.subjects(connection, ids, lane.endpoint, lane.driver))


def free_to_share_a_send(connection: Connection, lane: Lane, ids: Sequence[str]) -> Sequence[str]:
    """A file waits whole for sends that are under way. Behind one that is failing, its other subjects go ahead."""
    behind = places.behind_earlier_deliveries(connection, ids, lane.endpoint, lane.driver)
    if not behind:
        return ids
    if not connection.scalar(_IS_FAILING, {"to": lane.endpoint}):
        return []
    behind = with_followers(ids, behind, places.subjects(connection, ids, lane.endpoint, lane.driver))
    return [name for name in ids if name not in behind]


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
