"""Documents, envelopes and bodies may be compressed from here on, and small raw payloads may be packed.

What is stored stays as it is. Two indexes no longer have an entry for every acknowledgement and every dispatch.
"""

import sqlalchemy as sa
from alembic import op

from crossdock.files.compression import MAGIC, decompress

revision = "0018"
down_revision = "0017"

_COMPRESSED = (
    ("contents", "text", ["document"]),
    ("contents", "data", ["document"]),
    ("envelopes", "headers", ["delivery", "interchange", "group"]),
    ("outbound", "data", ["serial"]),
    ("send_bodies", "body", ["send"]),
)
_INDEXES = (
    ("outbound_by_verdict_verdict_at", "outbound", ["verdict", "verdict_at"]),
    ("sends_by_outbound", "sends", ["outbound"]),
)
_AT_A_TIME = 100


def upgrade() -> None:
    for name, table, columns in _INDEXES:
        where = sa.text(f"{columns[0]} IS NOT NULL")
        op.drop_index(name, table)
        op.create_index(name, table, columns, sqlite_where=where, postgresql_where=where)


def downgrade() -> None:
    for name, table, columns in _INDEXES:
        op.drop_index(name, table)
        op.create_index(name, table, columns)
    for table, column, key in _COMPRESSED:
        _decompress(table, column, key)


def _decompress(table_name: str, column_name: str, key_names: list[str]) -> None:
    connection, value = op.get_bind(), sa.column(column_name, sa.LargeBinary)
    key: list[sa.ColumnClause[object]] = [sa.column(name) for name in key_names]
    table = sa.table(table_name, value, *key)
    first = sa.select(value, *key).where(sa.func.substr(value, 1, len(MAGIC)) == sa.literal(MAGIC, sa.LargeBinary))
    query = first = first.order_by(*key).limit(_AT_A_TIME)
    update = table.update().where(*(one == sa.bindparam(f"its_{one.name}") for one in key))
    names = [f"its_{name}" for name in key_names]
    while rows := connection.execute(query).all():
        plain = [{column_name: decompress(stored), **dict(zip(names, its, strict=True))} for stored, *its in rows]
        connection.execute(update, plain)
        query = first.where(sa.tuple_(*key) > tuple(rows[-1][1:]))
