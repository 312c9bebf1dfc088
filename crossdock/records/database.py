"""Connections and transactions."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import URL, Column, ColumnElement, Connection, Engine, Select, Table, create_engine, event, tuple_
from sqlalchemy.dialects import sqlite

from crossdock.records import migrations

P = ParamSpec("P")
Q = TypeVar("Q", bound=Select[*tuple[Any, ...]])
T = TypeVar("T")
Work = Callable[Concatenate[Connection, P], T]

READERS = 4
# Well within what any database takes in one IN (...).
MOST_PARAMETERS = 2000


class Database:
    """Runs a function in one transaction, off the event loop. A write has reached the disk when it returns."""

    def __init__(self, path: Path) -> None:
        # Taking the write lock at the start makes a transaction's reads hold until it commits.
        self._writer, self._reader = _sqlite(path, "BEGIN IMMEDIATE"), _sqlite(path, "BEGIN")
        self._writing = ThreadPoolExecutor(1, "records-write")
        self._reading = ThreadPoolExecutor(READERS, "records-read")
        if not self.read_now(migrations.is_current):
            self.write_now(migrations.upgrade)

    def write_now(self, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        with self._writer.begin() as connection:
            return work(connection, *args, **kwargs)

    def read_now(self, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        with self._reader.begin() as connection:
            return work(connection, *args, **kwargs)

    async def write(self, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.wrap_future(self._writing.submit(partial(self.write_now, work, *args, **kwargs)))

    async def read(self, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.wrap_future(self._reading.submit(partial(self.read_now, work, *args, **kwargs)))

    def close(self) -> None:
        for threads, engine in ((self._writing, self._writer), (self._reading, self._reader)):
            threads.shutdown()
            engine.dispose()


def _sqlite(path: Path, begin: str) -> Engine:
    # Parameters are partners' documents, which must not reach a log or a workflow's history in an error.
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": 30, "isolation_level": None},
        hide_parameters=True,
        max_overflow=-1,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "fullfsync=ON", "cache_size=-32000"):
            connection.execute(f"PRAGMA {pragma}")

    event.listen(engine, "begin", lambda connection: connection.connection.driver_connection.execute(begin))
    return engine


def upsert(connection: Connection, table: Table) -> sqlite.Insert:
    """An INSERT that can say what to do on a conflict."""
    return sqlite.insert(table)


def insert_all(connection: Connection, table: Table, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        connection.execute(table.insert(), rows)


def in_batches(items: Sequence[T], size: int = MOST_PARAMETERS) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def equalities(table: Table, **values: object) -> list[ColumnElement[bool]]:
    """A condition for each value that is given."""
    return [table.c[name] == value for name, value in values.items() if value]


def paged(query: Q, order: Sequence[Column[Any]], after: Sequence[object] | None, limit: int, backwards: bool) -> Q:
    """The rows that follow the one whose `order` columns are `after`. A late page costs no more than the first."""
    if after:
        here, last = tuple_(*order), tuple(after)
        query = query.where(here < last if backwards else here > last)
    return query.order_by(*(column.desc() if backwards else column for column in order)).limit(limit)
