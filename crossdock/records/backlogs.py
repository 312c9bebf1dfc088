"""What has yet to reach each destination and partner, and what holds it up."""

from datetime import datetime

from msgspec import Struct
from sqlalchemy import Connection, case, exists, func, select

from crossdock.records import recipients
from crossdock.records.places import MUST_WAIT
from crossdock.records.recipients import Recipient, State
from crossdock.records.schema import deliveries, places, releases, sends
from crossdock.records.sends import FAILED, UNSENT

_HAS_FAILED = sends.c.state == "failed"
_IS_FAILING = sends.c.last_error.is_not(None)
_TROUBLED = (
    select(
        *sends.c["purpose", "endpoint"],
        func.count().filter(_HAS_FAILED),
        func.count().filter(~_HAS_FAILED & _IS_FAILING),
        func.count().filter(~_IS_FAILING),
        func.min(case((~_HAS_FAILED & _IS_FAILING, sends.c.queued_at))),
        func.max(sends.c.serial).filter(_HAS_FAILED),
        func.max(sends.c.serial).filter(_IS_FAILING),
        func.min(deliveries.c.partner).filter(_IS_FAILING),
        func.max(deliveries.c.partner).filter(_IS_FAILING),
    )
    .outerjoin_from(sends, deliveries, deliveries.c.id == sends.c.delivery)
    .where(sends.c.serial.in_(select(sends.c.serial).where(UNSENT, sends.c.state != "abandoned").correlate(None)))
    .group_by(*sends.c["purpose", "endpoint"])
)
_UNPACKED = (
    select(releases.c.destination, func.count()).where(releases.c.send.is_(None)).group_by(releases.c.destination)
)


class Backlog(Struct):
    state: State = State()
    failed: int = 0  # sends
    retrying: int = 0  # sends that have had an attempt fail, and have more to come
    waiting: int = 0  # sends that have not been tried, and documents that are in no send yet
    retrying_since: datetime | None = None
    newest_failed: int = 0  # a send's serial
    newest_failing: int = 0
    senders: set[str] = set()  # of what is failing: all of them if there is one, and otherwise some


class Blocker(Struct):
    """A document whose send has failed, and which is first among several on its subject."""

    document: str
    subject: str
    partner: str
    recipient: Recipient
    error: str | None
    behind: int  # documents


def by_recipient(connection: Connection) -> dict[Recipient, Backlog]:
    found = {recipient: Backlog(state) for recipient, state in recipients.states(connection).items()}
    for purpose, endpoint, failed, retrying, waiting, since, newest, failing, *senders in connection.execute(_TROUBLED):
        one = found.setdefault(Recipient.of(purpose, endpoint), Backlog())
        one.failed, one.retrying, one.waiting = one.failed + failed, one.retrying + retrying, one.waiting + waiting
        one.retrying_since = min(filter(None, (since, one.retrying_since)), default=None)
        one.newest_failed, one.newest_failing = (
            max(newest or 0, one.newest_failed),
            max(failing or 0, one.newest_failing),
        )
        one.senders.update(filter(None, senders))
    for destination, count in connection.execute(_UNPACKED):
        found.setdefault(Recipient(destination=destination), Backlog()).waiting += count
    return found


def failure(connection: Connection, serial: int) -> tuple[str, str]:
    """The record that a send is about, and its last error."""
    about = func.coalesce(sends.c.delivery, sends.c.outbound, sends.c.id)
    subject, error = connection.execute(select(about, sends.c.last_error).where(sends.c.serial == serial)).one()
    return subject, error or ""


def blockers(connection: Connection) -> list[Blocker]:
    """Oldest first."""
    own = places.alias("own")
    same = [own.c[name] == places.c[name] for name in ("subject", "partner", "destination")]
    behind = select(func.count()).where(*same, own.c.send.is_distinct_from(places.c.send)).scalar_subquery()
    query = (
        select(
            *places.c["document", "subject", "partner"],
            *sends.c["purpose", "endpoint", "last_error"],
            behind.label("behind"),
        )
        .join_from(sends, places, places.c.send == sends.c.id)
        .where(FAILED, ~MUST_WAIT, exists().where(*same, own.c.send.is_distinct_from(places.c.send)))
        .order_by(places.c.at, places.c.serial, places.c.document)
    )
    return [
        Blocker(
            row.document, row.subject, row.partner, Recipient.of(row.purpose, row.endpoint), row.last_error, row.behind
        )
        for row in connection.execute(query)
    ]
