"""Which raw bytes the records still need."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from crossdock.records.schema import deliveries, members, quarantine, sends, uploads
from crossdock.records.sends import UNSENT


def raw_references(connection: Connection, among: Sequence[str] | None = None) -> set[str]:
    """Those of deliveries, attachments, refused messages and uploads, and the AS2 message of an open send."""
    found = {memo.get("message") for memo in connection.scalars(select(sends.c.memo).where(UNSENT))}
    for table in (deliveries, members, quarantine, uploads):
        query = select(table.c.sha256) if among is None else select(table.c.sha256).where(table.c.sha256.in_(among))
        found.update(
            connection.scalars(query.where(deliveries.c.pruned_at.is_(None)) if table is deliveries else query)
        )
    return found - {None}
