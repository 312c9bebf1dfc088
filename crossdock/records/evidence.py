"""AS2 messages and partners' MDNs, as they are kept for a dispute."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct, convert
from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Connection, func, select

from crossdock.as2.evidence import Evidence, as2_headers
from crossdock.as2.mic import Mic
from crossdock.as2.mime import Entity
from crossdock.records.bulk import insert_all
from crossdock.records.schema import as2_messages, mdns, now, sends

# Anyone who has seen an MDN can post it again with other headers.
MOST_IDLE_MDNS = 20
_ADD_MESSAGE = as2_messages.insert()


class KeptMessage(Struct, kw_only=True):
    subject: str = ""
    at: datetime
    headers: dict[str, str]
    layers: list[str]
    mic: str
    head: bytes
    body: str | None = None
    signature: bytes | None = None
    signer: bytes | None = None
    recipient: bytes | None = None
    transmitted: str | None = None

    @classmethod
    def of(cls, message: Entity, layers: Sequence[str], mic: Mic, evidence: Evidence) -> KeptMessage:
        return cls(
            at=now(),
            headers=as2_headers(message),
            layers=list(layers),
            mic=str(mic),
            head=evidence.head,
            signature=evidence.signature,
            signer=evidence.signer.der if evidence.signer else None,
        )


class KeptMdn(Struct, kw_only=True):
    send: str
    sha256: str
    at: datetime
    message_id: str
    disposition: str
    failure: str | None
    entity: bytes
    signer: bytes | None


def add_message(connection: Connection, subject: str, message: KeptMessage) -> None:
    connection.execute(_ADD_MESSAGE, asdict(message) | {"subject": subject})


def messages_of(connection: Connection, subject: str) -> list[KeptMessage]:
    query = select(as2_messages).where(as2_messages.c.subject == subject).order_by(as2_messages.c.serial)
    return convert(connection.execute(query).all(), list[KeptMessage], from_attributes=True)


def add_mdn(connection: Connection, mdn: KeptMdn, *, settles: bool) -> None:
    """The same one again adds nothing."""
    counted = select(func.count()).where(mdns.c.send == mdn.send)
    if settles or connection.execute(counted).scalar_one() < MOST_IDLE_MDNS:
        insert_all(connection, mdns, [asdict(mdn)], unless_there=True)


def mdns_of(connection: Connection, which: ColumnElement[bool]) -> list[KeptMdn]:
    """Those of the sends that meet the condition, oldest first."""
    query = select(mdns).where(mdns.c.send.in_(select(sends.c.id).where(which))).order_by(mdns.c.at)
    return convert(connection.execute(query).all(), list[KeptMdn], from_attributes=True)


def prune(connection: Connection, deliveries: Sequence[str]) -> list[str]:
    """Gives the hashes of the content that their messages, and our answers to them, had. Signatures and MDNs stay."""
    theirs = connection.execute(select(sends.c.id, sends.c.memo).where(sends.c.delivery.in_(deliveries))).all()
    found = [memo.get("message") for _, memo in theirs]
    for subjects in (deliveries, select(sends.c.id).where(sends.c.delivery.in_(deliveries))):
        which = as2_messages.c.subject.in_(subjects)
        for row in connection.execute(select(*as2_messages.c["body", "transmitted"]).where(which)):
            found += row
        connection.execute(as2_messages.update().where(which).values(body=None, transmitted=None))
    return list(filter(None, found))
