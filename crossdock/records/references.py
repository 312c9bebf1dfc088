"""Which raw bytes the records still need."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from crossdock.records.schema import as2_messages, deliveries, members, quarantine, sends, uploads
from crossdock.records.sends import UNSENT


def raw_references(connection: Connection, among: Sequence[str] | None = None) -> set[str]:
    """Those of deliveries, attachments, refused messages and uploads, and of AS2 messages."""
    found = {memo.get("message") for memo in connection.scalars(select(sends.c.memo).where(UNSENT))}
    for table in (deliveries, members, quarantine, uploads):
        query = select(table.c.sha256) if among is None else select(table.c.sha256).where(table.c.sha256.in_(among))
        found.update(
            connection.scalars(query.where(deliveries.c.pruned_at.is_(None)) if table is deliveries else query)
        )
    for column in as2_messages.c["body", "transmitted"]:
        found.update(
            connection.scalars(select(column).where(column.is_not(None) if among is None else column.in_(among)))
        )
    return found - {None}


def in_memos(connection: Connection) -> set[str]:
    """The AS2 messages and MDNs of earlier formats. Their backups left these out, so the raw store may lack them."""
    memos = connection.scalars(select(sends.c.memo).where(sends.c.outbound.is_not(None)))
    return {memo.get(name) for memo in memos for name in ("message", "mdn")} - {None}
