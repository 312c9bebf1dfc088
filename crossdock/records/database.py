"""Connections and transactions."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from copy import copy
from functools import partial
from typing import Any, Concatenate

from sqlalchemy import Column, ColumnElement, Connection, Executable, Select, Table, tuple_
from sqlalchemy.dialects import postgresql, sqlite

from crossdock.records import migrations
from crossdock.records.engines import Engines
from crossdock.records.group_commit import GroupCommit, NotWrittenError
from crossdock.records.reach import connections
from crossdock.records.reach.rules import Reach

type Work[**P, T] = Callable[Concatenate[Connection, P], T]

Insert = sqlite.Insert | postgresql.Insert

READERS = 4


class Database:
    """Runs a function in one transaction, off the event loop. A write has reached the disk when it returns."""

    def __init__(self, engines: Engines) -> None:
        self._engines = engines
        self._reach: Reach | None = None
        self._writing = ThreadPoolExecutor(engines.writers_at_once, "records-write")
        self._reading = ThreadPoolExecutor(READERS, "records-read")
        self._group = engines.inline_writer and GroupCommit(engines.inline_writer)
        if not self.read_now(migrations.is_current):
            self.write_now(migrations.upgrade)

    def within(self, reach: Reach) -> Database:
        """The same records, in which whatever is read is limited to some partners."""
        limited = copy(self)
        limited._reach = reach
        return limited

    def write_now[**P, T](self, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return self._write(None, work, *args, **kwargs)

    def read_now[**P, T](self, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        with self._engines.reader.begin() as connection:
            if self._reach:
                connections.limit(connection, self._reach)
            return work(connection, *args, **kwargs)

    async def write[**P, T](self, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Alone: no other write runs beside it, in any process."""
        return await self.write_scoped(None, work, *args, **kwargs)

    async def write_scoped[**P, T](self, scope: str | None, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """For work that reads and changes only what belongs to one thing. Others may be written beside it."""
        return await asyncio.wrap_future(self._writing.submit(partial(self._write, scope, work, *args, **kwargs)))

    async def write_inline[**P, T](self, scope: str | None, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """`write_scoped`, of a few rows. The work may be run twice, of which only the second is committed."""
        if self._group and not self._reach:
            with suppress(NotWrittenError):
                return await self._group.write(lambda connection: work(connection, *args, **kwargs))
        return await self.write_scoped(scope, work, *args, **kwargs)

    async def read[**P, T](self, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.wrap_future(self._reading.submit(partial(self.read_now, work, *args, **kwargs)))

    async def read_inline[**P, T](self, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """`read`, of a few rows by their key. SQLite's readers never wait, and finish before a thread could wake."""
        if self._engines.reader.dialect.name == "sqlite":
            return self.read_now(work, *args, **kwargs)
        return await self.read(work, *args, **kwargs)

    def close(self) -> None:
        if self._group:
            self._group.close()
        for threads, engine in ((self._writing, self._engines.writer), (self._reading, self._engines.reader)):
            threads.shutdown()
            engine.dispose()

    def _write[**P, T](self, scope: str | None, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        with self._engines.writer.begin() as connection:
            self._engines.lock(connection, scope)
            if self._reach:
                connections.limit(connection, self._reach)
            return work(connection, *args, **kwargs)


def upsert(connection: Connection, table: Table) -> Insert:
    """An INSERT that can say what to do on a conflict."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def for_each_dialect(build: Callable[[Insert], Executable], table: Table) -> Callable[[Connection], Executable]:
    """A statement on conflicts that runs often, built once."""
    built = {"sqlite": build(sqlite.insert(table)), "postgresql": build(postgresql.insert(table))}
    return lambda connection: built[connection.dialect.name]


def in_batches[T](items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def equalities(table: Table, **values: object) -> list[ColumnElement[bool]]:
    """A condition for each value that is given."""
    return [table.c[name] == value for name, value in values.items() if value]


def paged[Q: Select[*tuple[Any, ...]]](
    query: Q, order: Sequence[Column[Any]], after: Sequence[object] | None, limit: int, backwards: bool
) -> Q:
    """The rows that follow the one whose `order` columns are `after`. A late page costs no more than the first."""
    if after:
        here, last = tuple_(*order), tuple(after)
        query = query.where(here < last if backwards else here > last)
    return query.order_by(*(column.desc() if backwards else column for column in order)).limit(limit)
