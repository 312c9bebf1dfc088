"""What became of each outbound document, beside its attempts and MDNs. Rows are added and never changed."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct, convert, field
from msgspec.structs import asdict
from sqlalchemy import Connection, select

from crossdock.records.bulk import among, insert_all
from crossdock.records.schema import now, outbound_history

# An event is one of these, or the verdict that the document was given.
IN_MAILBOX, COLLECTED = "in_mailbox", "collected"
RECEIVED = "received"  # an acknowledgement of the envelope alone
REPEATED = "repeated"  # a duplicate of an acknowledgement, which changed nothing

_OF = select(outbound_history).where(among(outbound_history.c.outbound, "ids")).order_by(outbound_history.c.serial)


class Happening(Struct, kw_only=True):
    outbound: str
    at: datetime = field(default_factory=now)
    event: str
    detail: str | None = None
    acknowledgement: str | None = None


def add(connection: Connection, happened: Sequence[Happening]) -> None:
    insert_all(connection, outbound_history, [asdict(one) for one in happened])


def of(connection: Connection, ids: Sequence[str]) -> list[Happening]:
    """Oldest first."""
    return convert(connection.execute(_OF, {"ids": ids}).all(), list[Happening], from_attributes=True)
