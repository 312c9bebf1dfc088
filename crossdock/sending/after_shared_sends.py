"""What follows from a shared driver's sends, found for all of its deliveries at once."""

from sqlalchemy import Connection, bindparam, func, select, tuple_

from crossdock.lifecycle.states import Reply, SendState
from crossdock.records import waiting
from crossdock.records.schema import attempts, documents, sends
from crossdock.records.shared_drivers import ITS_SENDS, bound

_ITS_DELIVERIES = select(sends.c.delivery).where(ITS_SENDS).correlate(None)
_own = documents.alias("own")
_FOLLOWED = select(*_own.c["partner", "subject"]).where(_own.c.delivery.in_(_ITS_DELIVERIES), _own.c.reply == Reply.DUE)
_REPLIES = (
    select(*documents.c["received_at", "serial", "id"])
    .where(waiting.READY_REPLY, documents.c.reply == Reply.DUE)
    .where(
        documents.c.delivery.concat("").in_(_ITS_DELIVERIES)
        | tuple_(documents.c.partner.concat(""), documents.c.subject).in_(_FOLLOWED)
    )
)
_ENDED = (
    select(sends.c.delivery, func.max(attempts.c.serial).label("attempt"))
    .outerjoin(attempts, attempts.c.send == sends.c.id)
    .where(ITS_SENDS, sends.c.state != SendState.PENDING)
    .group_by(sends.c.delivery)
    .subquery()
)
_ATTEMPT = func.coalesce(_ENDED.c.attempt, 1)
_WAITING = select(_ENDED.c.delivery, _ATTEMPT).where(
    bindparam("after") < _ATTEMPT, waiting.anything_about(_ENDED.c.delivery)
)


def replies_due(connection: Connection, driver: str) -> list[str]:
    """With any on their subjects that other workflows have yet to come to, in the order of their receipt."""
    return [row.id for row in sorted(connection.execute(_REPLIES, bound(driver)))]


def needing_a_person(connection: Connection, driver: str, after: int) -> dict[str, int]:
    """The deliveries in which a send has ended since the attempt with this serial, each with the latest serial."""
    return dict(connection.execute(_WAITING, bound(driver) | {"after": after}).all())
