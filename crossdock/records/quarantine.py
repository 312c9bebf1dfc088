"""Messages that were refused, kept for a person to look at."""

from datetime import datetime
from hashlib import sha256

from msgspec import Struct, convert
from msgspec.structs import asdict
from sqlalchemy import Connection, select

from crossdock.records.database import upsert
from crossdock.records.schema import quarantine


class Quarantined(Struct, kw_only=True):
    id: str
    transport: str
    partner: str | None
    key: str | None
    reason: str
    headers: dict[str, str] = {}
    sha256: str
    size: int
    repeats: int = 0
    received_at: datetime
    resolved_at: datetime | None = None
    delivery: str | None = None


def id_for(transport: str, partner: str | None, key: str | None, content_hash: str) -> str:
    """Ours, and the same for the same message, so that a sender's retries make one record."""
    return "q" + sha256(repr((transport, partner, key, content_hash)).encode()).hexdigest()[:19]


def add(connection: Connection, refused: Quarantined) -> None:
    again = {"repeats": quarantine.c.repeats + 1, "reason": refused.reason, "resolved_at": None}
    connection.execute(upsert(connection, quarantine).on_conflict_do_update(["id"], set_=again), asdict(refused))


def find(connection: Connection, record: str) -> Quarantined | None:
    row = connection.execute(select(quarantine).where(quarantine.c.id == record)).first()
    return convert(row, Quarantined, from_attributes=True) if row else None


def unresolved(connection: Connection, partner: str | None = None) -> list[Quarantined]:
    """Oldest first."""
    query = select(quarantine).where(quarantine.c.resolved_at.is_(None)).order_by(quarantine.c.received_at)
    rows = connection.execute(query.where(quarantine.c.partner == partner) if partner else query)
    return convert(rows.all(), list[Quarantined], from_attributes=True)
