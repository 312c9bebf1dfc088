"""A partner's /outbound as a list of files, without their bytes."""

from datetime import datetime

from msgspec import Struct, convert
from sqlalchemy import Connection, func, select

from crossdock.records.database import equalities
from crossdock.records.outbound import UNCOLLECTED
from crossdock.records.schema import outbound


class Letter(Struct):
    id: str
    name: str
    size: int
    written_at: datetime


_LETTERS = select(
    outbound.c.id,
    outbound.c.filename.label("name"),
    func.length(outbound.c.data).label("size"),
    outbound.c.created_at.label("written_at"),
).order_by(outbound.c.serial)


def listed(connection: Connection, partner: str, name: str | None = None) -> list[Letter]:
    query = _LETTERS.where(UNCOLLECTED, outbound.c.mailbox == partner, *equalities(outbound, filename=name))
    return convert(connection.execute(query).all(), list[Letter], from_attributes=True)
