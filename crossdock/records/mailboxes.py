"""A partner's /outbound as a list of files, without their bytes."""

from datetime import datetime

from msgspec import Struct, convert
from sqlalchemy import Connection, bindparam, func, select

from crossdock.records.outbound import UNCOLLECTED
from crossdock.records.schema import outbound


class MailboxFile(Struct):
    id: str
    name: str
    size: int
    written_at: datetime


_LETTERS = select(
    outbound.c.id,
    outbound.c.filename.label("name"),
    func.length(outbound.c.data).label("size"),
    outbound.c.created_at.label("written_at"),
).where(UNCOLLECTED, outbound.c.mailbox == bindparam("whose"))
_IN_ORDER = _LETTERS.order_by(outbound.c.serial)
_NAMED = _IN_ORDER.where(outbound.c.filename == bindparam("name"))


def listed(connection: Connection, partner: str) -> list[MailboxFile]:
    return convert(connection.execute(_IN_ORDER, {"whose": partner}).all(), list[MailboxFile], from_attributes=True)


def find(connection: Connection, partner: str, name: str) -> MailboxFile | None:
    row = connection.execute(_NAMED, {"whose": partner, "name": name}).first()
    return convert(row, MailboxFile, from_attributes=True) if row else None
