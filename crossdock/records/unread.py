"""Deliveries that have been received and not yet read, so that nobody knows their subjects."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Connection, bindparam, exists, literal_column, select

from crossdock.records.bulk import among
from crossdock.records.deliveries import HISTORY, Delivery, from_row
from crossdock.records.schema import Moment, deliveries

# Spelt out, not bound, so that the database can see that its partial index applies.
UNREAD = deliveries.c.documents.is_(None) & (deliveries.c.status == literal_column("'received'"))

_EARLIER = (
    select(deliveries)
    .where(UNREAD, deliveries.c.received_at < bindparam("before", type_=Moment), deliveries.c.transport != HISTORY)
    .where(among(deliveries.c.partner.concat(""), "partners"))  # not by the index of all that a partner has sent
    .where(deliveries.c.progressed_at > bindparam("since", type_=Moment))
    .order_by(deliveries.c.received_at.desc())
)
_LATEST = _EARLIER.limit(1)
_IDS = _EARLIER.with_only_columns(deliveries.c.id)
_IS_UNREAD = select(exists().where(deliveries.c.id == bindparam("delivery"), UNREAD))


def latest_before(connection: Connection, own: Delivery, partners: Collection[str], since: datetime) -> Delivery | None:
    """Among those of these partners that have made progress since then."""
    row = connection.execute(_LATEST, {"before": own.received_at, "partners": list(partners), "since": since}).first()
    return from_row(row) if row else None


def all_before(connection: Connection, own: Delivery, partners: Collection[str], since: datetime) -> list[str]:
    """The ids of the same, newest first."""
    return list(connection.scalars(_IDS, {"before": own.received_at, "partners": list(partners), "since": since}))


def includes(connection: Connection, delivery: str) -> bool:
    return bool(connection.scalar(_IS_UNREAD, {"delivery": delivery}))
