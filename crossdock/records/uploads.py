"""The names in a partner's /inbound, which every edge process must see alike."""

from datetime import datetime, timedelta

from msgspec import Struct, convert, field
from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Connection, func, select

from crossdock.records.database import upsert
from crossdock.records.schema import now, uploads

# Clients look for a file after they have closed it, and fail if it has gone.
VISIBLE_FOR = timedelta(minutes=10)


class Upload(Struct, kw_only=True):
    partner: str
    name: str
    sha256: str
    size: int
    waiting: bool
    written_at: datetime = field(default_factory=now)


def listed(connection: Connection, partner: str) -> list[Upload]:
    return _where(connection, uploads.c.partner == partner, _visible())


def find(connection: Connection, partner: str, name: str) -> Upload | None:
    return next(iter(_where(connection, _named(partner, name), _visible())), None)


def count_waiting(connection: Connection, partner: str) -> int:
    return connection.execute(select(func.count()).where(uploads.c.partner == partner, uploads.c.waiting)).scalar_one()


def abandoned(connection: Connection, before: datetime) -> list[Upload]:
    """Whole files that were left under a temporary name. Their sender may think that we have them."""
    return _where(connection, uploads.c.waiting, uploads.c.size > 0, uploads.c.written_at < before)


def put(connection: Connection, upload: Upload, instead_of: Upload | None = None) -> None:
    connection.execute(uploads.delete().where(uploads.c.partner == upload.partner, ~_visible()))
    if instead_of:
        # Another connection may have put a new file under the old name meanwhile.
        same = _named(instead_of.partner, instead_of.name) & (uploads.c.sha256 == instead_of.sha256)
        connection.execute(uploads.delete().where(same))
    row = asdict(upload)
    connection.execute(
        upsert(connection, uploads).on_conflict_do_update(index_elements=["partner", "name"], set_=row), row
    )


def remove(connection: Connection, partner: str, name: str) -> None:
    connection.execute(uploads.delete().where(_named(partner, name)))


def _named(partner: str, name: str) -> ColumnElement[bool]:
    return (uploads.c.partner == partner) & (uploads.c.name == name)


def _visible() -> ColumnElement[bool]:
    return uploads.c.waiting | (uploads.c.written_at > now() - VISIBLE_FOR)


def _where(connection: Connection, *conditions: ColumnElement[bool]) -> list[Upload]:
    rows = connection.execute(select(uploads).where(*conditions).order_by(uploads.c.partner, uploads.c.name))
    return convert(rows.all(), list[Upload], from_attributes=True)
