"""Small writes to SQLite, run on the event loop and committed together.

In a thread, each statement would hand the interpreter over and wait to get it back, and each write would have its own
sync. Here only the commit is in a thread, and the writes that come meanwhile share the next one.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from contextvars import Context
from typing import Any, NamedTuple

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import OperationalError


class NotWrittenError(Exception):
    """The work must be run again alone: another writer has the database, or another write ended the transaction."""


class _Write(NamedTuple):
    work: Callable[[Connection], Any]
    result: asyncio.Future[Any]


class GroupCommit:
    def __init__(self, engine: Engine) -> None:
        """The engine must refuse to begin where another would wait."""
        self._engine, self._committing = engine, ThreadPoolExecutor(1, "records-commit")
        self._waiting: list[_Write] = []
        self._task: asyncio.Task[None] | None = None

    async def write[T](self, work: Callable[[Connection], T]) -> T:
        """If it raises, what it wrote is undone, and the rest of its group is not."""
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Write(work, result))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._write_all(), context=Context())
        return await result

    def close(self) -> None:
        self._committing.shutdown()
        self._engine.dispose()

    async def _write_all(self) -> None:
        while self._waiting:
            group, self._waiting = [write for write in self._waiting if not write.result.done()], []
            try:
                await self._write(group)
            except Exception as error:
                for write in group:
                    if not write.result.done():
                        write.result.set_exception(error)

    async def _write(self, group: list[_Write]) -> None:
        connection = self._begin()
        try:
            values = [_in_savepoint(connection, write) for write in group]
            commit = self._committing.submit(_commit, connection)
        except BaseException:
            connection.close()
            raise
        await asyncio.shield(asyncio.wrap_future(commit))
        for write, value in zip(group, values, strict=True):
            if not write.result.done():
                write.result.set_result(value)

    def _begin(self) -> Connection:
        connection = None
        try:
            connection = self._engine.connect()
            connection.begin()
        except OperationalError:
            if connection:
                connection.close()
            raise NotWrittenError from None
        return connection


def _in_savepoint(connection: Connection, write: _Write) -> object:
    driver: Any = connection.connection.driver_connection  # SQLAlchemy would compile each of these anew
    driver.execute("SAVEPOINT one")
    try:
        value = write.work(connection)
    except Exception as error:
        value = None
        write.result.set_exception(error)
    if not driver.in_transaction:  # as after a full disk, or a conflict under OR ROLLBACK
        raise NotWrittenError
    if write.result.done():
        driver.execute("ROLLBACK TO one")
    driver.execute("RELEASE one")
    return value


def _commit(connection: Connection) -> None:
    with closing(connection):
        connection.commit()
