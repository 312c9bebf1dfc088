"""A send is a row that fixes its endpoint, body and key. Its attempts are counted here."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any

from msgspec import Struct, convert
from msgspec.structs import asdict
from sqlalchemy import (
    Boolean,
    ColumnElement,
    Connection,
    bindparam,
    case,
    cast,
    func,
    literal_column,
    null,
    or_,
    select,
    tuple_,
    union_all,
)

from crossdock.lifecycle.states import SendState
from crossdock.lifecycle.transitions import DISPATCH, SendEvent
from crossdock.records import pause, places
from crossdock.records.bulk import among, insert_all
from crossdock.records.outbound import start_waiting
from crossdock.records.schema import (
    attempts,
    deliveries,
    documents,
    envelopes,
    now,
    outbound,
    releases,
    send_bodies,
    sends,
)
from crossdock.runtime.workflow_ids import is_shared, subject_of

# In a memo, the `intent` of a call that must not be made twice.
BEGUN, DONE = "begun", "done"
# A short lane has up to this many sends and unpacked documents. The event loop packs those, so their files are small.
SHORT_LANE, SMALL_FILE_BYTES = 20, 32_000

# Spelt out, not bound, so that the database can see that its partial index applies.
UNSENT = sends.c.state != literal_column("'sent'")
PENDING = UNSENT & (sends.c.state == "pending")
FAILED = UNSENT & (sends.c.state == "failed")
# The sends of one delivery, or of one document of our own. A subquery, so that no plan goes through everyone's.
ABOUT = sends.c.serial.in_(
    union_all(*(select(sends.c.serial).where(its == bindparam("of")) for its in sends.c["delivery", "outbound", "id"]))
)


class Purpose(StrEnum):
    DISPATCH = "dispatch"
    ACKNOWLEDGEMENT = "acknowledgement"
    TURNAROUND = "turnaround"
    DOCUMENT = "document"
    RECEIPT = "receipt"


class Lane(Struct, frozen=True, omit_defaults=True):
    """The sends that one workflow owes one endpoint. No other workflow touches them."""

    driver: str
    purpose: str
    endpoint: str
    awaited: bool = True  # False: the turnarounds of its documents do not wait for it
    is_short: bool = False  # a quick endpoint takes all of it in a moment

    @property
    def scope(self) -> str | None:
        """Of its writes. Those of a shared driver are about many deliveries, so none may run beside them."""
        return None if is_shared(self.driver) else subject_of(self.driver)


class Send(Struct, kw_only=True):
    id: str
    delivery: str | None
    driver: str
    purpose: str
    endpoint: str
    outbound: str | None = None
    content_type: str
    path: str
    memo: dict[str, Any] = {}
    state: str = "pending"
    attempts: int = 0
    allowed_attempts: int
    due_at: datetime | None = None
    last_error: str | None = None
    in_doubt: bool = False

    @property
    def may_have_acted(self) -> bool:
        """Whether a call that must not be made twice began, and how it ended is not known."""
        return self.memo.get("intent") == BEGUN


class Attempt(Struct, frozen=True):
    """How one try ended. With an error and no time to try again, the send has failed."""

    send: Send
    at: datetime
    error: str | None = None
    again_at: datetime | None = None
    made: bool = True  # False: nothing was tried, and only a wait has run out
    refused: bool = False  # the other side plainly did not take it
    retry_after: datetime | None = None  # it asks to be sent nothing before this
    is_spared: bool = False  # it does not count against the allowed attempts


_IN_LANE = PENDING & (sends.c.driver == bindparam("by")) & (sends.c.purpose == bindparam("what"))
_IN_LANE &= sends.c.endpoint == bindparam("to")
_DUE = select(sends).where(_IN_LANE, sends.c.due_at.is_(None) | (sends.c.due_at <= bindparam("moment")))
_DUE = _DUE.add_columns(places.SEND_WAITS.label("waits")).where(sends.c.serial > bindparam("after"))
_DUE = _DUE.order_by(sends.c.serial).limit(bindparam("most"))
_NEXT_TIMED = select(func.min(sends.c.due_at)).where(_IN_LANE, sends.c.due_at > bindparam("moment"))
_NEXT = select(sends.c.due_at).where(_IN_LANE).order_by(sends.c.due_at.nulls_first()).limit(1)
_FILE_BYTES = (
    select(deliveries.c.size)
    .join_from(documents, deliveries, deliveries.c.id == documents.c.delivery)
    .where(documents.c.id == releases.c.document)
    .scalar_subquery()
)
_LANES = union_all(
    select(*sends.c["purpose", "endpoint"], cast(null(), Boolean), func.count(), literal_column("0"))
    .where(PENDING, sends.c.driver == bindparam("by"))
    .group_by(*sends.c["purpose", "endpoint"]),
    select(literal_column("'dispatch'"), *releases.c["destination", "awaited"], func.count(), func.max(_FILE_BYTES))
    .where(releases.c.send.is_(None), releases.c.driver == bindparam("by"))
    .group_by(*releases.c["destination", "awaited"]),
)
_DOUBT = sends.update().where(among(sends.c.id, "ids")).values(in_doubt=True)
# Not if another attempt has been recorded since, by a worker that took this one's lane over.
_NO_DOUBT = _DOUBT.where(sends.c.attempts == bindparam("so_far")).values(in_doubt=False)
_BY_IDS = select(sends).where(among(sends.c.id, "ids")).order_by(sends.c.serial)
_BODY = select(send_bodies.c.body).where(send_bodies.c.send == bindparam("send"))
_SMALL_BODIES = select(send_bodies).where(among(send_bodies.c.send, "ids"), func.length(send_bodies.c.body) < 8_000)
_MOVES = {
    event: sends.update()
    .where(among(sends.c.id, "ids"), or_(*(sends.c.state == state for state in event.applies_in)))
    .values(state=event.leads_to)
    for event in SendEvent
}

_SEVERITY = case(
    {state: rank for rank, state in enumerate(DISPATCH)}, value=func.coalesce(sends.c.state, SendState.PENDING)
)
_WORST = (
    select(case(dict(enumerate(DISPATCH.values())), value=func.max(_SEVERITY), else_="none"))
    .select_from(releases.outerjoin(sends, sends.c.id == releases.c.send))
    .where(releases.c.document == documents.c.id, ~releases.c.withdrawn)
    .scalar_subquery()
)
_CARRIED = select(releases.c.document).where(among(releases.c.send, "ids"))
_REFRESH_DISPATCH = documents.update().where(documents.c.id.in_(_CARRIED.correlate(None))).values(dispatch=_WORST)
_REFRESH_NAMED = documents.update().where(among(documents.c.id, "ids")).values(dispatch=_WORST)

# An acknowledgement that has been given up stays `failed` on the documents that it answers.
_AS_ANSWER = case((sends.c.state == "abandoned", "failed"), else_=sends.c.state)
_STATE = select(_AS_ANSWER).where(sends.c.id == bindparam("send")).scalar_subquery()
_LAST_STATE = select(sends.c.state).where(sends.c.outbound == func.coalesce(outbound.c.interchange, outbound.c.id))
_REFRESH_OUTBOUND = (
    outbound.update()
    .where(among(outbound.c.id, "ids") | among(outbound.c.interchange, "ids"))
    .values(state=_LAST_STATE.order_by(sends.c.serial.desc()).limit(1).scalar_subquery())
)
_GROUP = ("delivery", "interchange", "group")
_ANSWERED = select(*envelopes.c[_GROUP]).where(envelopes.c.answered_by == bindparam("written"))
_REFRESH_ACKNOWLEDGEMENT = (
    documents.update().where(tuple_(*documents.c[_GROUP]).in_(_ANSWERED)).values(acknowledgement=_STATE)
)


def add(connection: Connection, new: Sequence[tuple[Send, bytes]]) -> None:
    moment = now()
    insert_all(connection, sends, [asdict(send) | {"queued_at": moment} for send, _ in new])
    insert_all(connection, send_bodies, [{"send": send.id, "body": body} for send, body in new])


def lanes(connection: Connection, driver: str) -> list[Lane]:
    """Where a workflow still has something to send."""
    found: defaultdict[tuple[str, str], set[bool]] = defaultdict(set)
    lengths: Counter[tuple[str, str]] = Counter()
    large = set()
    for purpose, endpoint, awaited, length, largest_file in connection.execute(_LANES, {"by": driver}):
        found[purpose, endpoint].update(() if awaited is None else [awaited])
        lengths[purpose, endpoint] += length
        if largest_file > SMALL_FILE_BYTES:
            large.add((purpose, endpoint))
    short = {lane for lane, length in lengths.items() if length <= SHORT_LANE} - large
    return [Lane(driver, *lane, awaited=found[lane] != {False}, is_short=lane in short) for lane in sorted(found)]


def pending_drivers(connection: Connection, written: Sequence[str]) -> list[str]:
    """The workflows that have yet to send these documents of ours."""
    query = select(sends.c.driver).where(sends.c.state == "pending", among(sends.c.outbound, "ids")).distinct()
    return list(connection.scalars(query, {"ids": written}))


def due(connection: Connection, lane: Lane, moment: datetime, most: int, after: int = 0) -> tuple[list[Send], int]:
    """The first few whose time and turn have come, from a serial on. Gives the serial to look from the next time."""
    pause.require_running(connection)
    while True:
        rows = connection.execute(_DUE, _bound(lane) | {"moment": moment, "most": most, "after": after}).all()
        free = [row for row in rows if not row.waits]
        if free or len(rows) < most:
            return convert(free, list[Send], from_attributes=True), after
        after = rows[-1].serial


def next_timed(connection: Connection, lane: Lane, moment: datetime) -> datetime | None:
    """The lane's first attempt that is set for after this moment."""
    first: datetime | None = connection.scalar(_NEXT_TIMED, _bound(lane) | {"moment": moment})
    return first


def next_due(connection: Connection, lane: Lane, moment: datetime) -> datetime | None:
    """When the lane next has something to do, or None if it is done."""
    first = connection.execute(_NEXT, _bound(lane)).first()
    return (first.due_at or moment) if first else None


def small_bodies(connection: Connection, page: Sequence[Send]) -> dict[str, bytes]:
    """In one query. A large one is read when its turn comes, so that few are in memory."""
    return dict(connection.execute(_SMALL_BODIES, {"ids": [send.id for send in page]}).all())


def body_of(connection: Connection, send: str) -> bytes:
    body: bytes = connection.execute(_BODY, {"send": send}).scalar_one()
    return body


def find(connection: Connection, send: str) -> Send | None:
    return next(iter(where(connection, sends.c.id == send)), None)


def where(connection: Connection, *conditions: ColumnElement[bool]) -> list[Send]:
    rows = connection.execute(select(sends).where(*conditions).order_by(sends.c.serial))
    return convert(rows.all(), list[Send], from_attributes=True)


def remember(connection: Connection, send: str, memo: dict[str, Any]) -> None:
    connection.execute(sends.update().where(sends.c.id == send).values(memo=memo))


def by_ids(connection: Connection, ids: Iterable[str]) -> dict[str, Send]:
    """Oldest first."""
    rows = connection.execute(_BY_IDS, {"ids": list(ids)})
    return {send.id: send for send in convert(rows.all(), list[Send], from_attributes=True)}


def move(connection: Connection, event: SendEvent, ids: Sequence[str], **columns: object) -> places.Freed:
    """Those of the sends that are in a state which the event applies in. `refresh` should follow."""
    connection.execute(_MOVES[event], {"ids": ids, **columns})
    return places.leave(connection, ids) if event.leads_to in (SendState.SENT, SendState.ABANDONED) else []


def add_attempts(connection: Connection, tried: Sequence[Attempt]) -> None:
    rows = [{"send": attempt.send.id, "at": attempt.at, "error": attempt.error} for attempt in tried if attempt.made]
    insert_all(connection, attempts, rows)


def put_in_doubt(connection: Connection, ids: Sequence[str]) -> None:
    """Before they are tried, since a worker that dies in the middle of an attempt can write nothing."""
    if ids:
        connection.execute(_DOUBT, {"ids": ids})


def lift_doubt(connection: Connection, not_taken: Sequence[Send]) -> None:
    """For sends that were refused or not tried after all, as they were before `put_in_doubt`."""
    for so_far in {send.attempts for send in not_taken}:
        ids = [send.id for send in not_taken if send.attempts == so_far and not send.in_doubt]
        connection.execute(_NO_DOUBT, {"ids": ids, "so_far": so_far})


def refresh(connection: Connection, changed: Sequence[Send]) -> None:
    """A document's `dispatch` is the worst of its sends, and its `acknowledgement` that of its answer."""
    if ids := [send.id for send in changed if send.purpose == Purpose.DISPATCH]:
        connection.execute(_REFRESH_DISPATCH, {"ids": ids})
    if ids := [send.outbound for send in changed if send.outbound]:
        connection.execute(_REFRESH_OUTBOUND, {"ids": ids})
        start_waiting(connection, ids)
    for send in changed:
        if send.purpose == Purpose.ACKNOWLEDGEMENT:
            connection.execute(_REFRESH_ACKNOWLEDGEMENT, {"send": send.id, "written": send.outbound})


def refresh_dispatch(connection: Connection, ids: Sequence[str]) -> None:
    """For documents whose releases have changed."""
    connection.execute(_REFRESH_NAMED, {"ids": ids})


def _bound(lane: Lane) -> dict[str, Any]:
    return {"by": lane.driver, "what": lane.purpose, "to": lane.endpoint}
