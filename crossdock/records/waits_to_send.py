"""Why a document has not been sent yet, where no attempt of its own says why."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, and_, bindparam, exists, func, or_, select

from crossdock.records import recipients
from crossdock.records.bulk import among
from crossdock.records.places import IS_AHEAD, ahead
from crossdock.records.recipients import Recipient
from crossdock.records.schema import now, outbound, parked_lanes, places, releases, sends
from crossdock.records.schema import recipients as recipient_rows
from crossdock.records.sends import PENDING

_other = releases.alias("other")
_IS_UNTRIED_AND_ALONE = and_(
    sends.c.state == "pending",
    sends.c.attempts == 0,
    ~sends.c.in_doubt,
    ~exists().where(_other.c.send == sends.c.id, _other.c.document != places.c.document),
)
_failed = sends.alias("failed")
_BEHIND_FAILURE = (
    select(*places.c["document", "destination", "send"])
    .outerjoin_from(places, sends, sends.c.id == places.c.send)
    .where(among(places.c.document, "ids"), or_(places.c.send.is_(None), _IS_UNTRIED_AND_ALONE))
    .where(exists().where(IS_AHEAD, _failed.c.id == ahead.c.send, _failed.c.state == "failed").correlate(places))
)
_STILL_QUEUED = exists().where(PENDING, sends.c.outbound.is_not(None), sends.c.endpoint == recipient_rows.c.partner)
_MAILBOX_MUST_WAIT = select(recipient_rows.c.paused_at.is_not(None) | _STILL_QUEUED).where(
    recipient_rows.c.destination == "", recipient_rows.c.partner == bindparam("whose")
)
_PARKED_UNPACKED = (
    select(releases.c.destination)
    .join_from(releases, parked_lanes, parked_lanes.c.driver == releases.c.driver)
    .where(releases.c.document == bindparam("name"), releases.c.send.is_(None))
    .where(parked_lanes.c.purpose == "dispatch", parked_lanes.c.endpoint == releases.c.destination)
)


class Reason(NamedTuple):
    text: str
    behind: str | None = None  # the id of the document that is first on its subject


def behind_failures(connection: Connection, ids: Sequence[str]) -> set[tuple[str, str, str | None]]:
    """Releases that have not been tried and cannot be, each as its document, destination and send."""
    return {(row.document, row.destination, row.send) for row in connection.execute(_BEHIND_FAILURE, {"ids": ids})}


def mailbox_must_wait(connection: Connection, partner: str) -> bool:
    """It is paused, or what waited for its pause to end has yet to go in."""
    return bool(connection.scalar(_MAILBOX_MUST_WAIT, {"whose": partner}))


def of(connection: Connection, name: str) -> list[Reason]:
    """For a document that was received, or one of ours."""
    found = []
    for recipient in _unreached(connection, name):
        state = recipients.state_of(connection, recipient)
        if state.paused_at:
            found.append(Reason(f"waits for {recipient.name}, which {state.paused_by} has paused"))
        elif state.asks_to_wait(now()):
            found.append(
                Reason(f"waits for {recipient.name}, which takes nothing before {state.retry_after:%Y-%m-%d %H:%M}Z")
            )
        first = connection.execute(
            select(ahead.c.document, ahead.c.subject, sends.c.state)
            .join_from(places, ahead, IS_AHEAD)
            .outerjoin(sends, sends.c.id == ahead.c.send)
            .where(places.c.document == name, places.c.destination == recipient.destination)
            .order_by(ahead.c.at, ahead.c.serial)
            .limit(1)
        ).first()
        if first:
            how = "has failed: retry or reject that one" if first.state == "failed" else "has yet to arrive"
            text = f"waits to go to {recipient.name} behind {first.document} ({first.subject}), which {how}"
            found.append(Reason(text, first.document))
    return found or [
        Reason(f"waits to go to {destination} until earlier files from its partner have been dealt with")
        for destination in connection.scalars(_PARKED_UNPACKED, {"name": name})
    ]


def _unreached(connection: Connection, name: str) -> list[Recipient]:
    destinations = (
        select(releases.c.destination)
        .outerjoin_from(releases, sends, sends.c.id == releases.c.send)
        .where(releases.c.document == name, ~releases.c.withdrawn, func.coalesce(sends.c.state, "pending") == "pending")
    )
    partners = (
        select(sends.c.endpoint)
        .join_from(outbound, sends, sends.c.outbound == func.coalesce(outbound.c.interchange, outbound.c.id))
        .where(outbound.c.id == name, sends.c.state == "pending")
    )
    found = {Recipient(destination=one) for one in connection.scalars(destinations)}
    return sorted(found | {Recipient(partner=one) for one in connection.scalars(partners)})
