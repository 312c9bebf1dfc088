"""Messages that were refused, kept for a person to look at."""

from datetime import datetime
from hashlib import sha256

from msgspec import Struct, convert
from msgspec.structs import asdict, replace
from sqlalchemy import Connection, func, select

from crossdock.as2.errors import As2Error
from crossdock.as2.headers import Addressing, unquoted
from crossdock.as2.mime import Entity
from crossdock.records import events, schema
from crossdock.records.database import equalities, upsert
from crossdock.records.events import Event
from crossdock.records.schema import now, quarantine

WAITING = quarantine.c.resolved_at.is_(None)
# What we add to a message's headers. No HTTP header can have such a name.
VERIFIED = ":verified"  # the payload is unwrapped and verified already
BAD_SIGNATURE = ":bad-signature"
FILENAME = "filename"  # of a file that a poll's script left

# Those that it takes to verify a message again, or to tell who sent it. Any other may hold a credential.
SAFE_HEADERS = frozenset(
    {VERIFIED, BAD_SIGNATURE, FILENAME, "webhook-timestamp"}
    | {"as2-from", "as2-to", "as2-version", "ediint-features", "message-id", "mime-version", "date", "subject"}
    | {"content-type", "content-transfer-encoding", "content-disposition", "content-length", "content-encoding"}
    | {"disposition-notification-to", "disposition-notification-options", "receipt-delivery-option", "user-agent"}
)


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

    def __post_init__(self) -> None:
        """On the way out of the records too, since earlier releases stored other headers."""
        self.headers = {name: value for name, value in self.headers.items() if name.lower() in SAFE_HEADERS}

    @property
    def state(self) -> str:
        return "waiting" if self.resolved_at is None else "accepted" if self.delivery else "dismissed"

    @property
    def claimed_sender(self) -> str:
        return unquoted(Entity(self.headers, b"").get("AS2-From"))

    @property
    def is_authentic(self) -> bool:
        """It is refused because another delivery has its key, or because it may not be whole."""
        return self.transport != "as2" or VERIFIED in self.headers

    @property
    def can_reprocess(self) -> bool:
        """Whether a change of settings or certificates could let it in."""
        if self.resolved_at or self.is_authentic:
            return False
        try:
            Addressing.of(Entity(self.headers, b""))
        except As2Error as error:
            return self.reason != str(error)  # an MDN is taken without these headers, and is refused for other reasons
        return True


def id_for(transport: str, partner: str | None, key: str | None, content_hash: str) -> str:
    """Ours, and the same for the same message, so that a sender's retries make one record."""
    return "q" + sha256(repr((transport, partner, key, content_hash)).encode()).hexdigest()[:19]


def add(connection: Connection, refused: Quarantined) -> None:
    again = {"repeats": quarantine.c.repeats + 1, "reason": refused.reason, "resolved_at": None}
    connection.execute(
        upsert(connection, quarantine).on_conflict_do_update(index_elements=["id"], set_=again), asdict(refused)
    )


def find(connection: Connection, record: str) -> Quarantined | None:
    row = connection.execute(select(quarantine).where(quarantine.c.id == record)).first()
    return convert(row, Quarantined, from_attributes=True) if row else None


def unresolved(connection: Connection, partner: str | None = None) -> list[Quarantined]:
    return listed(connection, partner, resolved_too=False)


def listed(connection: Connection, partner: str | None = None, *, resolved_too: bool) -> list[Quarantined]:
    """Oldest first."""
    query = select(quarantine).where(*equalities(quarantine, partner=partner)).order_by(quarantine.c.received_at)
    rows = connection.execute(query if resolved_too else query.where(WAITING))
    return convert(rows.all(), list[Quarantined], from_attributes=True)


def usage(connection: Connection, partner: str | None) -> tuple[int, int]:
    """How many messages wait under a partner's name, or under none, and their bytes."""
    totals = select(func.count(), func.coalesce(func.sum(quarantine.c.size), 0))
    count, size = connection.execute(totals.where(WAITING, quarantine.c.partner == partner)).one()
    return count, int(size)


def restate(connection: Connection, record: str, reason: str) -> None:
    """It has been tried again, and this is what stands in its way now."""
    connection.execute(quarantine.update().where(quarantine.c.id == record).values(reason=reason))


def resolve(connection: Connection, record: str, act: Event) -> bool:
    """Close a record that waits, and keep who did it. It was accepted if the act names a delivery."""
    closing = quarantine.update().where(quarantine.c.id == record, WAITING)
    if not connection.execute(closing.values(resolved_at=now(), delivery=act.delivery)).rowcount:
        return False
    # Events have no column for a quarantine record, so its id stands where a document's would.
    events.add(connection, [replace(act, delivery=None, document=record), *([act] if act.delivery else [])])
    return True


def dismiss(connection: Connection, record: str, by: str, note: str | None = None) -> bool:
    """Its bytes are kept. If the sender sends it again, it waits again."""
    return resolve(connection, record, Event(actor=by, action="dismiss", detail=f"{record} is dismissed", note=note))


def history(connection: Connection, record: str) -> list[Event]:
    rows = connection.execute(select(schema.events).where(schema.events.c.document == record).order_by("serial"))
    return convert(rows.all(), list[Event], from_attributes=True)
