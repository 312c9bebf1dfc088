"""What has waited for a partner to be set up."""

from collections.abc import Collection

from sqlalchemy import Connection, or_, select

from crossdock.records.schema import deliveries, documents
from crossdock.records.waiting import HELD, OWED_ACKNOWLEDGEMENT, OWED_REPLY


def held(
    connection: Connection, partner: str, senders: Collection[str], causes: Collection[str], most: int
) -> list[str]:
    """Those that are the partner's, or were nobody's and have one of its ids. Oldest first."""
    theirs = or_(documents.c.partner == partner, documents.c.partner.is_(None) & documents.c.sender.in_(senders))
    query = select(documents.c.id).where(HELD, documents.c.cause.in_(causes), theirs)
    return list(connection.scalars(query.order_by(documents.c.serial).limit(most)))


def unanswered(connection: Connection, partner: str, most: int) -> list[str]:
    queries = (
        select(documents.c.id).where(owed, documents.c.partner == partner)
        for owed in (OWED_ACKNOWLEDGEMENT, OWED_REPLY)
    )
    return [*dict.fromkeys(name for query in queries for name in connection.scalars(query.limit(most)))][:most]


def senders_over(connection: Connection, partner: str, cause: str) -> list[str]:
    """The ids that documents with this cause came under, over the partner's connection."""
    query = select(documents.c.sender).join(deliveries, deliveries.c.id == documents.c.delivery)
    query = query.where(HELD, documents.c.cause == cause, deliveries.c.partner == partner, documents.c.sender != "")
    return list(connection.scalars(query.distinct().limit(20)))
