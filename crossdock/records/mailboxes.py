"""A partner's /outbound as a list of files, without their bytes."""

from datetime import datetime

from msgspec import Struct
from sqlalchemy import Connection, LargeBinary, bindparam, func, select

from crossdock.files.compression import HEADER_BYTES, size_of
from crossdock.records.outbound import UNCOLLECTED
from crossdock.records.schema import outbound


class MailboxFile(Struct):
    id: str
    name: str
    size: int
    written_at: datetime


_LETTERS = select(
    outbound.c.id,
    outbound.c.filename,
    func.substr(outbound.c.data, 1, HEADER_BYTES, type_=LargeBinary),
    func.length(outbound.c.data),
    outbound.c.created_at,
).where(UNCOLLECTED, outbound.c.mailbox == bindparam("whose"))
_IN_ORDER = _LETTERS.order_by(outbound.c.serial)
_NAMED = _IN_ORDER.where(outbound.c.filename == bindparam("name"))


def listed(connection: Connection, partner: str) -> list[MailboxFile]:
    return [_file(*row) for row in connection.execute(_IN_ORDER, {"whose": partner})]


def find(connection: Connection, partner: str, name: str) -> MailboxFile | None:
    row = connection.execute(_NAMED, {"whose": partner, "name": name}).first()
    return _file(*row) if row else None


def _file(document: str, name: str, header: bytes | None, stored_size: int, written_at: datetime) -> MailboxFile:
    return MailboxFile(document, name, size_of(header or b"", stored_size), written_at)
