"""The queue of each subject. A document has a place in it until it has reached the destination or partner.

A send waits while any of its places has another ahead of it. All the places of one send have the same rank, that of its
first document. So sends are in one order in every queue, and no two can wait for each other.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    FromClause,
    bindparam,
    case,
    exists,
    func,
    literal,
    select,
    tuple_,
    union_all,
)

from crossdock.records.bulk import among, each_of, update_all
from crossdock.records.schema import Moment, documents, outbound, places, sends

TO_PARTNER = ""  # as a destination
_TEST = "test "  # before a subject
# Documents of ours go in the order in which they were queued, whatever any machine's clock says.
_NO_TIME = datetime(1970, 1, 1, tzinfo=UTC)

ahead = places.alias("ahead")
_first_bill = documents.alias("first_bill")


def in_one_queue(one: FromClause, other: FromClause) -> ColumnElement[bool]:
    return (
        (one.c.subject == other.c.subject)
        & (one.c.partner == other.c.partner)
        & (one.c.destination == other.c.destination)
    )


IS_AHEAD = in_one_queue(ahead, places) & (tuple_(*ahead.c["at", "serial"]) < tuple_(*places.c["at", "serial"]))
MUST_WAIT = exists().where(IS_AHEAD).correlate(places)
SEND_WAITS = exists().where(places.c.send == sends.c.id, MUST_WAIT).correlate(sends)


def _scoped(table: FromClause) -> ColumnElement[str]:
    """Test traffic has queues of its own."""
    return case((table.c.test, literal(_TEST) + table.c.subject), else_=table.c.subject)


_COLUMNS = ["document", "destination", "driver", "partner", "at", "serial", "subject"]
_RELEASED = select(
    documents.c.id,
    bindparam("to", type_=places.c.destination.type),
    bindparam("by", type_=places.c.driver.type),
    *documents.c["partner", "received_at", "serial"],
).where(among(documents.c.id, "ids"), documents.c.partner.is_not(None))
# An adjustment need not name the first bill of its chain, and takes a place in that one's queue all the same.
_TAKE = places.insert().from_select(
    _COLUMNS,
    union_all(
        _RELEASED.add_columns(_scoped(documents)).where(documents.c.subject.is_not(None)),
        _RELEASED.add_columns(_scoped(_first_bill))
        .join_from(documents, _first_bill, _first_bill.c.id == documents.c.chain)
        .where(_first_bill.c.subject != func.coalesce(documents.c.subject, "")),
    ),
)
_TAKE_OURS = places.insert().from_select(
    [*_COLUMNS, "send"],
    select(
        *(outbound.c.id, literal(TO_PARTNER), sends.c.driver, outbound.c.partner),
        *(literal(_NO_TIME, Moment), sends.c.serial, _scoped(outbound), sends.c.id),
    )
    .join_from(outbound, sends, sends.c.id == func.coalesce(outbound.c.interchange, outbound.c.id))
    .where(among(outbound.c.id, "ids"), outbound.c.subject.is_not(None)),
)
_IN_LANE = among(places.c.document, "ids") & (places.c.destination == bindparam("to"))
_IN_LANE &= places.c.driver == bindparam("by")
_PACK = places.update().where(_IN_LANE).values(send=bindparam("into"), serial=bindparam("rank"))
_SUBJECTS = select(*places.c["document", "subject"]).where(_IN_LANE)
_BEHIND_EARLIER = select(places.c.document).where(
    _IN_LANE, exists().where(in_one_queue(ahead, places), ahead.c.at < places.c.at)
)
_QUEUE = ("subject", "partner", "destination", "at")
_IS_PACKED_AMONG = ahead.c.send.is_not(None) & (ahead.c.serial >= bindparam("first"))
_OTHERS_OF_FILE = (
    select(ahead.c.subject, documents.c.serial, ahead.c.serial)
    .join_from(ahead, documents, documents.c.id == ahead.c.document)
    .where(tuple_(*ahead.c[_QUEUE]).in_(select(*places.c[_QUEUE]).where(_IN_LANE)))
    .where((ahead.c.driver != bindparam("by")) | _IS_PACKED_AMONG)
    .order_by(documents.c.serial)
)
_HAS_OURS = select(
    exists().where(
        among(places.c.subject, "subjects"), places.c.partner == bindparam("whose"), places.c.destination == TO_PARTNER
    )
)
_LEAVE = places.delete().where(among(places.c.send, "ids")).returning(*places.c["partner", "subject"])
_WITHDRAW = places.delete().where(
    places.c.document == bindparam("its_document"), places.c.send.concat("") == bindparam("its_send")
)
_FIRST = (
    select(func.coalesce(select(sends.c.driver).where(sends.c.id == places.c.send).scalar_subquery(), places.c.driver))
    .where(places.c.subject == (_subjects := each_of("subjects")).c.value)
    .where(places.c.partner == bindparam("whose"), places.c.destination == bindparam("to"))
    .order_by(places.c.at, places.c.serial)
    .limit(1)
)
_NEXT = select(_FIRST.correlate(_subjects).scalar_subquery()).select_from(_subjects).distinct()

type Freed = list[tuple[str, str]]  # partners, each with a subject


def take(connection: Connection, ids: Sequence[str], destination: str, driver: str) -> None:
    """For documents that have just been released. One that has no subject takes none."""
    connection.execute(_TAKE, {"ids": ids, "to": destination, "by": driver})


def take_ours(connection: Connection, ids: Sequence[str]) -> None:
    """For outbound documents that have just been queued."""
    connection.execute(_TAKE_OURS, {"ids": ids})


def pack(connection: Connection, destination: str, driver: str, packed: dict[str, list[Any]]) -> None:
    """By send: the rows of its documents, oldest first."""
    lane = {"destination": destination, "driver": driver}
    alone = [{"document": rows[0].id, "send": send, **lane} for send, rows in packed.items() if len(rows) == 1]
    update_all(connection, places, alone, "document", "destination", "driver")
    for send, rows in packed.items():
        if len(rows) > 1:
            ids = [row.id for row in rows]
            connection.execute(
                _PACK, {"ids": ids, "to": destination, "by": driver, "into": send, "rank": rows[0].serial}
            )


def subjects(connection: Connection, ids: Sequence[str], destination: str, driver: str) -> defaultdict[str, list[str]]:
    found: defaultdict[str, list[str]] = defaultdict(list)
    for name, subject in connection.execute(_SUBJECTS, {"ids": ids, "to": destination, "by": driver}):
        found[name].append(subject)
    return found


def behind_earlier_deliveries(connection: Connection, ids: Sequence[str], destination: str, driver: str) -> set[str]:
    return set(connection.scalars(_BEHIND_EARLIER, {"ids": ids, "to": destination, "by": driver}))


def ranks_to_follow(connection: Connection, rows: Sequence[Any], destination: str, driver: str) -> dict[str, int]:
    """For the rows of documents to be packed, oldest first: the last rank of what else precedes each in its file."""
    ids = [row.id for row in rows]
    asked = {"ids": ids, "to": destination, "by": driver, "first": rows[0].serial}
    others = deque(connection.execute(_OTHERS_OF_FILE, asked))
    if not others:
        return {}
    its_subjects, found, last = subjects(connection, ids, destination, driver), {}, defaultdict[str, int](int)
    for row in rows:
        while others and others[0][1] < row.serial:
            subject, _, rank = others.popleft()
            last[subject] = max(last[subject], rank)
        if rank := max((last[subject] for subject in its_subjects[row.id]), default=0):
            found[row.id] = rank
    return found


def has_ours(connection: Connection, partner: str, on: Iterable[tuple[str, bool]]) -> bool:
    """Whether a document of ours has yet to reach the partner on any of these subjects. Each says if it is a test."""
    asked = list({_TEST + subject if is_test else subject for subject, is_test in on})
    return bool(asked and connection.scalar(_HAS_OURS, {"subjects": asked, "whose": partner}))


def leave(connection: Connection, send_ids: Sequence[str]) -> Freed:
    """These have been delivered or given up."""
    return [(partner, subject) for partner, subject in connection.execute(_LEAVE, {"ids": send_ids})]


def withdraw(connection: Connection, taken_out: Sequence[tuple[str, str | None]]) -> None:
    """Documents, each with its send."""
    connection.execute(_WITHDRAW, [{"its_document": document, "its_send": send} for document, send in taken_out])


def next_drivers(connection: Connection, freed: Freed, destination: str) -> set[str]:
    """The workflows whose turn it is on these subjects."""
    by_partner = defaultdict(list)
    for partner, subject in freed:
        by_partner[partner].append(subject)
    asked = ({"subjects": some, "whose": partner, "to": destination} for partner, some in by_partner.items())
    return {driver for one in asked for driver in connection.scalars(_NEXT, one) if driver}
