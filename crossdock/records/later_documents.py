"""What has gone to a destination or partner since a document came, on the same subject."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import timedelta

from sqlalchemy import Connection, bindparam, exists, func, or_, select

from crossdock.lifecycle.states import Later, Release, SendState
from crossdock.records.bulk import among
from crossdock.records.documents import Stored
from crossdock.records.places import SEND_WAITS
from crossdock.records.schema import Moment, documents, now, outbound, places, releases, sends

# An attempt may begin, before the act is committed, for any send whose turn has come and whose time is near.
_SOON = timedelta(seconds=10)
_IS_DUE = sends.c.due_at.is_(None) | (sends.c.due_at <= bindparam("soon", type_=Moment))
_MAY_BE_UNDER_WAY = (sends.c.state == "pending") & _IS_DUE & ~SEND_WAITS

_SENT_SINCE = (
    select(
        *documents.c["subject", "received_at", "serial", "id", "type", "kind"],
        *releases.c["destination", "send"],
        sends.c.state,
        or_(sends.c.state == "sent", sends.c.in_doubt, _MAY_BE_UNDER_WAY).label("may_have_arrived"),
        select(places.c.serial).where(places.c.send == sends.c.id).limit(1).scalar_subquery().label("rank"),
    )
    .join_from(documents, releases, releases.c.document == documents.c.id)
    .join(sends, sends.c.id == releases.c.send)
    .where(documents.c.partner == bindparam("whose"), documents.c.test == bindparam("is_test"))
    .where(documents.c.received_at >= bindparam("since", type_=Moment), among(documents.c.subject, "subjects"))
    .where(~releases.c.withdrawn)
    .order_by(documents.c.received_at.desc(), documents.c.serial.desc())
)


def of(
    connection: Connection, rows: Iterable[Stored], released: Mapping[str, list[Release]]
) -> dict[str, tuple[Later, ...]]:
    """By document, for those that are no bills. The newest of each type and kind."""
    by_scope: defaultdict[tuple[str, bool], list[Stored]] = defaultdict(list)
    for row in rows:
        if row.subject and row.partner and not row.bill:
            by_scope[row.partner, row.test].append(row)
    found = {}
    for (partner, test), held in by_scope.items():
        asked = {"since": min(row.received_at for row in held), "subjects": list({row.subject for row in held})}
        newest: defaultdict[str, dict[object, Stored]] = defaultdict(dict)
        for one in connection.execute(_SENT_SINCE, asked | {"whose": partner, "is_test": test, "soon": now() + _SOON}):
            failed = one.send if one.state == SendState.FAILED else None
            newest[one.subject].setdefault((one.type, one.kind, one.destination, one.may_have_arrived, failed), one)
        for row in held:
            # What has failed together with it is packed anew, behind it, once it has left their send.
            shared = {one.send for one in released.get(row.id, ()) if one.state is SendState.FAILED}
            later = (
                one for one in newest[row.subject].values() if one.send not in shared and _arrives_before(one, row)
            )
            found[row.id] = tuple(
                Later(one.id, one.type, one.kind, one.destination, one.state == SendState.SENT) for one in later
            )
    return found


def of_ours(connection: Connection, name: str) -> list[Later]:
    """What was written after a document of ours, in other interchanges, and is not known to have come to nothing."""
    own, carrier = outbound.alias("own"), func.coalesce(outbound.c.interchange, outbound.c.id)
    may_have_arrived = exists().where(sends.c.outbound == carrier, (sends.c.state == "sent") | sends.c.in_doubt)
    query = (
        select(*outbound.c["id", "type", "kind", "partner"], (outbound.c.state == "sent").label("is_sent"))
        .where(own.c.id == name, *(outbound.c[same] == own.c[same] for same in ("partner", "test", "subject")))
        .where(outbound.c.serial > own.c.serial, carrier != func.coalesce(own.c.interchange, own.c.id))
        .where(outbound.c.state.in_(("sent", "pending")) | may_have_arrived)
        .order_by(outbound.c.serial.desc())
    )
    return [Later(row.id, row.type, row.kind, row.partner, row.is_sent) for row in connection.execute(query)]


def _arrives_before(sent: Stored, held: Stored) -> bool:
    """And was received after it. It may share a send with a document that was received before them both."""
    if (sent.received_at, sent.serial) <= (held.received_at, held.serial):
        return False
    is_ranked_ahead = sent.received_at == held.received_at and sent.rank is not None and sent.rank < held.serial
    return bool(sent.may_have_arrived or is_ranked_ahead)
