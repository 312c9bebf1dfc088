"""Whatever waits for a person in one delivery, or for one document of our own."""

from datetime import datetime

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, bindparam, exists, func, or_, select, text

from crossdock import workflow_ids
from crossdock.config.site import Config
from crossdock.records import deliveries, outbound
from crossdock.records.claims import HELD
from crossdock.records.replying import READY
from crossdock.records.schema import deliveries as delivery_rows
from crossdock.records.schema import documents, now, releases, sends
from crossdock.records.sends import FAILED, PENDING

MOST_IDS_SHOWN = 10

# Spelt out so that the database can see that its partial index applies.
OWED_ACKNOWLEDGEMENT = (text("(documents.acknowledgement = 'none' AND documents.wants_answer OR documents.ta1_owed)"),)
OWED_REPLY = (*READY, documents.c.reply == "owed")

_UNFINISHED = (deliveries.NOT_DONE, delivery_rows.c.status == "received")
_ITS = documents.c.delivery == bindparam("of")
_ANYTHING = select(
    or_(
        *(exists().where(_ITS, *waits) for waits in ((HELD,), OWED_ACKNOWLEDGEMENT, OWED_REPLY)),
        exists().where(sends.c.delivery == bindparam("of"), FAILED),
    )
)


class Several(Struct):
    count: int
    first: list[str]


class Waiting(Struct, kw_only=True):
    partner: str = ""
    approvers: list[str] = []
    held: dict[str, Several] = {}  # by cause
    failed_sends: Several | None = None
    owed: Several | None = None
    unreadable: bool = False
    stuck: bool = False

    @property
    def states(self) -> list[str]:
        found = {
            "held": self.held,
            "send_failed": self.failed_sends,
            "answer_owed": self.owed,
            "unreadable": self.unreadable,
            "stuck": self.stuck,
        }
        return [*(state for state, holds in found.items() if holds), *self.held]


def look(connection: Connection, subject: str, config: Config) -> Waiting:
    delivery = deliveries.find(connection, subject)
    source = delivery or outbound.find(connection, subject)
    held: dict[str, list[str]] = {}
    partners = [source.partner] if source else []
    for name, cause, partner in connection.execute(
        select(*documents.c["id", "cause", "partner"]).where(*_held(subject))
    ):
        held.setdefault(cause, []).append(name)
        partners.append(partner)
    known = [config.partners[key] for key in dict.fromkeys(partners) if key in config.partners]
    return Waiting(
        partner=partners[0] if partners else "",
        approvers=[address for partner in known for address in partner.approver],
        held={cause: Several(len(ids), ids[:MOST_IDS_SHOWN]) for cause, ids in held.items()},
        failed_sends=_several(failed_sends(connection, subject)),
        owed=_several(owed_answers(connection, subject)),
        unreadable=bool(delivery and delivery.error and delivery.status != "dismissed"),
        stuck=bool(stalled_drivers(connection, now() - config.alerts.stuck_after, subject)),
    )


def anything_in(connection: Connection, delivery: str) -> bool:
    """Whether any of its documents or sends waits: all that a delivery which went well needs to ask."""
    return bool(connection.scalar(_ANYTHING, {"of": delivery}))


def held_documents(connection: Connection, delivery: str) -> list[str]:
    return list(connection.scalars(select(documents.c.id).where(*_held(delivery)).order_by(documents.c.serial)))


def failed_sends(connection: Connection, subject: str) -> list[str]:
    about = or_(sends.c.delivery == subject, sends.c.outbound == subject, sends.c.id == subject)
    return list(connection.scalars(select(sends.c.id).where(FAILED, about).order_by(sends.c.serial)))


def owed_answers(connection: Connection, delivery: str) -> list[str]:
    """The documents whose sender is owed an acknowledgement or a turnaround."""
    ours = select(documents.c.serial, documents.c.id).where(documents.c.delivery == delivery)
    found = {row for owed in (OWED_ACKNOWLEDGEMENT, OWED_REPLY) for row in connection.execute(ours.where(*owed))}
    return [name for _, name in sorted(found)]


def stalled_drivers(connection: Connection, since: datetime, subject: str | None = None) -> dict[str, str]:
    """Workflows that owe work and have done none of it since a time, each with its subject."""
    awaiting_timer = exists().where(PENDING, sends.c.driver == delivery_rows.c.workflow_id, sends.c.due_at > since)
    unfinished = select(delivery_rows.c.workflow_id, delivery_rows.c.id).where(
        *_UNFINISHED, delivery_rows.c.progressed_at < since, ~awaiting_timer
    )
    if subject:
        unfinished = unfinished.where(delivery_rows.c.id == subject)
    return {**_stalled_sends(connection, since, subject), **dict(connection.execute(unfinished).all())}


def _stalled_sends(connection: Connection, since: datetime, subject: str | None) -> dict[str, str]:
    """Pending sends, and releases that are not packed yet, that no unfinished delivery accounts for."""
    pending = (
        select(sends.c.driver)
        .where(PENDING)
        .group_by(sends.c.driver)
        .having(func.max(func.coalesce(sends.c.due_at, sends.c.queued_at)) < since)
    )
    unpacked = select(releases.c.driver).where(releases.c.send.is_(None), releases.c.released_at < since).distinct()
    drivers = {*connection.scalars(pending), *connection.scalars(unpacked)}
    if drivers:
        drivers -= set(connection.scalars(select(delivery_rows.c.workflow_id).where(*_UNFINISHED)))
    found = {driver: workflow_ids.subject_of(driver) for driver in drivers}
    return {driver: its for driver, its in found.items() if subject in (None, its)}


def _held(delivery: str) -> tuple[ColumnElement[bool], ...]:
    return HELD, documents.c.delivery == delivery


def _several(ids: list[str]) -> Several | None:
    return Several(len(ids), ids[:MOST_IDS_SHOWN]) if ids else None
