"""The kinds of column and index that the tables are made of."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    DateTime,
    Dialect,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Text,
    TypeDecorator,
    text,
)

from crossdock.files.compression import compress, decompress

metadata = MetaData(naming_convention={"ix": "%(table_name)s_by_%(column_0_N_name)s", "pk": "%(table_name)s_key"})


class Moment(TypeDecorator[datetime]):
    """An instant, kept in UTC."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Compressed(TypeDecorator[bytes]):
    """Bytes that the database never looks into. Its `length` of them is that of their compressed form."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: bytes | None, dialect: Dialect) -> bytes | None:
        return value and compress(value)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> bytes | None:
        return value and decompress(value)


def now() -> datetime:
    return datetime.now(UTC)


def serial() -> Column[int]:
    """The order in which rows were written."""
    return Column("serial", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)


def needed(name: str, kind: Any = Text, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def key(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def partial_index(name: str, *columns: str, where: str) -> Index:
    """For the few rows that wait for something, so that the many which do not cost nothing."""
    return Index(name, *columns, sqlite_where=text(where), postgresql_where=text(where))
