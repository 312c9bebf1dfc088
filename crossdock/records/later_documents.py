"""What has gone to a destination since a held document came, on the same subject."""

from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import Connection, bindparam, or_, select

from crossdock.lifecycle.states import RELEASED, Later
from crossdock.records.bulk import among
from crossdock.records.documents import Stored
from crossdock.records.schema import Moment, documents, places, releases, sends

_SENT_SINCE = (
    select(
        *documents.c["subject", "received_at", "serial", "id", "type", "kind"],
        releases.c.destination,
        or_(sends.c.state == "sent", sends.c.in_doubt).label("may_have_arrived"),
        select(places.c.serial).where(places.c.send == sends.c.id).limit(1).scalar_subquery().label("rank"),
    )
    .join_from(documents, releases, releases.c.document == documents.c.id)
    .join(sends, sends.c.id == releases.c.send)
    .where(documents.c.partner == bindparam("whose"), documents.c.test == bindparam("is_test"))
    .where(documents.c.received_at >= bindparam("since", type_=Moment), among(documents.c.subject, "subjects"))
    .where(~releases.c.withdrawn)
    .order_by(documents.c.received_at.desc(), documents.c.serial.desc())
)


def of(connection: Connection, rows: Iterable[Stored]) -> dict[str, tuple[Later, ...]]:
    """By document, for those that are no bills and have not been released. The newest of each type and kind."""
    by_scope: defaultdict[tuple[str, bool], list[Stored]] = defaultdict(list)
    for row in rows:
        if row.subject and row.partner and not row.bill and row.status not in RELEASED:
            by_scope[row.partner, row.test].append(row)
    found = {}
    for (partner, test), held in by_scope.items():
        asked = {"since": min(row.received_at for row in held), "subjects": list({row.subject for row in held})}
        newest: defaultdict[str, dict[object, Stored]] = defaultdict(dict)
        for one in connection.execute(_SENT_SINCE, asked | {"whose": partner, "is_test": test}):
            newest[one.subject].setdefault((one.type, one.kind, one.destination, one.may_have_arrived), one)
        for row in held:
            later = (one for one in newest[row.subject].values() if _arrives_before(one, row))
            found[row.id] = tuple(Later(one.id, one.type, one.kind, one.destination) for one in later)
    return found


def _arrives_before(sent: Stored, held: Stored) -> bool:
    """And was received after it. It may share a send with a document that was received before them both."""
    if (sent.received_at, sent.serial) <= (held.received_at, held.serial):
        return False
    is_ranked_ahead = sent.received_at == held.received_at and sent.rank is not None and sent.rank < held.serial
    return bool(sent.may_have_arrived or is_ranked_ahead)
