"""The two databases, each set up so that what a write transaction has read stays true until it commits."""

import fcntl
import os
import socket
import sqlite3
import ssl
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import URL, Connection, Engine, create_engine, event, text
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import DataError, DBAPIError, IntegrityError, InvalidatePoolError, OperationalError
from sqlalchemy.pool import ConnectionPoolEntry

from crossdock.config.cluster import Postgres, Tls
from crossdock.config.values import SecretError

# Parameters are partners' documents, which must not reach a log or a workflow's history in an error.
_OPTIONS: dict[str, Any] = {"hide_parameters": True, "pool_size": 8, "max_overflow": -1}

SQLITE_WAIT_SECONDS = 30
POSTGRES_SECONDS, PING_SECONDS = 60, 5

# SQLSTATEs after which a connection is of no more use: it is broken, or its server is stopping or has been demoted.
_DISCONNECTS = ("08", "57P", "25006", "25P03")
_ERROR_CLASSES: dict[str, type[DBAPIError]] = {"22": DataError, "23": IntegrityError, "54": DataError}

_LOCK_ALL = text("SELECT pg_advisory_xact_lock(0)")
_LOCK_ONE = text("SELECT pg_advisory_xact_lock_shared(0), pg_advisory_xact_lock(1, hashtext(:scope))")
_LOCK_ALSO = text("SELECT pg_advisory_xact_lock(2, number) FROM unnest(CAST(:numbers AS integer[])) AS number")
_QUICK_COMPRESSION = (
    "SELECT set_config(name, 'lz4', false) FROM pg_settings "
    "WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)"
)


class Engines(NamedTuple):
    writer: Engine
    reader: Engine
    writers_at_once: int
    # Keeps out every other writer or, given a scope, those with the same scope or with none.
    lock: Callable[[Connection, str | None], object]
    inline_writer: Engine | None = None  # for the event loop: it fails where `writer` would wait for a lock


def sqlite(path: Path) -> Engines:
    """It has one writer at a time, who takes the lock on beginning. Any write empties the readers' caches."""

    def writer(wait_seconds: int) -> Engine:
        engine = _sqlite(path, "BEGIN IMMEDIATE", 32_000, wait_seconds)
        _keep_writers_from_checkpoints(engine, path.parent, wait_seconds)
        return engine

    inline = writer(0)
    # Its savepoints would each open a file, for a few pages.
    event.listen(inline, "connect", lambda connection, _: connection.execute("PRAGMA temp_store=MEMORY"))
    reader = _sqlite(path, "BEGIN", 2_000, SQLITE_WAIT_SECONDS)
    return Engines(writer(SQLITE_WAIT_SECONDS), reader, 1, lambda *_: None, inline)


def postgres(settings: Postgres) -> Engines:
    """Whatever the server's default, a writer must see what was committed while it waited for its lock."""

    def lock(connection: Connection, scope: str | None) -> None:
        connection.execute(_LOCK_ALL) if scope is None else connection.execute(_LOCK_ONE, {"scope": scope})

    return Engines(_postgres(settings, "READ COMMITTED"), _postgres(settings, "REPEATABLE READ"), 4, lock)


def lock_also(connection: Connection, numbers: Iterable[int]) -> None:
    """For what writers with different scopes share. Once in a transaction, and in order, so that none can deadlock."""
    if connection.dialect.name == "postgresql" and (ordered := sorted(set(numbers))):
        connection.execute(_LOCK_ALSO, {"numbers": ordered})


def _postgres(settings: Postgres, isolation: str) -> Engine:
    url = URL.create("postgresql+pg8000", settings.username, None, *settings.address, settings.database)
    arguments = {
        "ssl_context": _context(settings.tls) if settings.tls else False,
        "timeout": POSTGRES_SECONDS,
        "application_name": "crossdock",
    }
    engine = create_engine(url, connect_args=arguments, isolation_level=isolation, **_OPTIONS)

    @event.listens_for(engine, "do_connect")
    def sign_in(_dialect: object, _record: object, _arguments: object, keywords: dict[str, Any]) -> None:
        try:
            keywords["password"] = settings.password.reveal() if settings.password else None
        except SecretError as error:  # its file may be in the middle of being replaced
            raise OSError(str(error)) from None

    @event.listens_for(engine, "handle_error")
    def sort_error(context: ExceptionContext) -> DBAPIError | None:
        """The driver does not tell an outage from bad data, and repeats the row that it was about."""
        said = next(iter(context.original_exception.args), None)
        if not context.sqlalchemy_exception:
            return None
        if isinstance(said, dict):
            context.is_disconnect |= str(said.get("C")).startswith(_DISCONNECTS)
            context.original_exception.args = (f"{said.get('C')}: {said.get('M')}",)
        kind = (
            _ERROR_CLASSES.get(str(said.get("C"))[:2], OperationalError) if isinstance(said, dict) else OperationalError
        )
        return kind(context.statement, None, context.original_exception, connection_invalidated=context.is_disconnect)

    @event.listens_for(engine, "checkout")
    def ping(connection: Any, _record: object, _proxy: object) -> None:
        """After a restart or a failover, every pooled connection is made anew. A demoted server's reads are stale."""
        try:
            connection._usock.settimeout(PING_SECONDS)  # a machine that has gone says nothing
            is_stale = _is_read_only(connection)
            connection._usock.settimeout(POSTGRES_SECONDS)
        except engine.dialect.loaded_dbapi.Error, OSError:
            is_stale = True
        if is_stale:
            raise InvalidatePoolError

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # The driver writes a long statement in pieces, and would wait 40 ms for the server to acknowledge each.
        connection._usock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if connection.run("SHOW server_encoding")[0][0] != "UTF8":
            raise OSError(f"the database {settings.database} cannot hold every character: make it with ENCODING UTF8")
        if _is_read_only(connection):
            raise engine.dialect.loaded_dbapi.Error(f"the server at {settings.address} is a standby, or is read-only")
        connection.run("SET client_encoding = UTF8")
        # A receipt follows a commit, which must then outlast a crash of the server, and a failover.
        if connection.run("SHOW synchronous_commit")[0][0] in ("off", "local", "remote_write"):
            connection.run("SET synchronous_commit = on")
        # PostgreSQL's text cannot hold a NUL, and a JSON bill's can.
        connection.register_out_adapter(str, lambda value: value.replace("\0", "\x1a"))
        # A process that vanishes in mid-transaction must not keep its locks.
        connection.run("SET idle_in_transaction_session_timeout = '5min'")
        # Every query has an index. Just after a large file, the statistics still say that the tables are small.
        connection.run("SET enable_seqscan = off")
        connection.run("SET jit = off")
        connection.run(_QUICK_COMPRESSION)
        connection.commit()

    return engine


def _is_read_only(connection: Any) -> bool:
    return bool(connection.run("SHOW transaction_read_only")[0][0] == "on")


def _sqlite(path: Path, begin: str, cache_kilobytes: int, wait_seconds: int) -> Engine:
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(url, connect_args={"timeout": wait_seconds, "isolation_level": None}, **_OPTIONS)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, record: ConnectionPoolEntry) -> None:
        record.info["begin"] = begin
        for pragma in (
            "page_size=4096",  # of a new file. A single invoice changes some 70 pages, each of which is written whole
            "journal_mode=WAL",
            "synchronous=FULL",
            "fullfsync=ON",
            f"cache_size=-{cache_kilobytes}",
            "wal_autocheckpoint=5000",
        ):
            connection.execute(f"PRAGMA {pragma}")

    # Not by the event `begin`: an engine with any listener looks for them all around every statement.
    engine.dialect.do_begin = _begin  # type: ignore[method-assign]
    return engine


def _begin(dbapi_connection: Any) -> None:
    if take_lock := dbapi_connection.info.get("take_lock"):
        take_lock()
    dbapi_connection.driver_connection.execute(dbapi_connection.info["begin"])


def _keep_writers_from_checkpoints(writer: Engine, folder: Path, wait_seconds: int) -> None:
    """SQLite before 3.51.3 can lose commits if one connection writes while another begins a checkpoint.

    A checkpoint runs inside a commit, once SQLite has let go of its own lock. So writers hold a second lock until
    their commit has returned. It is on the folder, since closing the database's file would drop SQLite's locks.
    """

    # It is taken on beginning. A refusal at `checkout` would make the pool throw its connection away.
    @event.listens_for(writer, "connect")
    def require_lock(_connection: object, record: ConnectionPoolEntry) -> None:
        assert record.record_info is not None
        record.info["take_lock"] = partial(_lock, folder, wait_seconds, record.record_info)

    @event.listens_for(writer, "checkin")
    def unlock(_connection: object, record: ConnectionPoolEntry) -> None:
        if record.record_info and (descriptor := record.record_info.pop("lock", None)) is not None:
            fcntl.flock(descriptor, fcntl.LOCK_UN)  # a forked child may have the descriptor too
            os.close(descriptor)


def _lock(folder: Path, wait_seconds: int, held: dict[str, int]) -> None:
    if "lock" not in held:
        held["lock"] = os.open(folder, os.O_RDONLY)
    deadline = time.monotonic() + wait_seconds
    while True:
        try:
            return fcntl.flock(held["lock"], fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                raise sqlite3.OperationalError("database is locked") from None
            time.sleep(0.005)


def _context(tls: Tls) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=tls.ca)
    if tls.certificate:
        context.load_cert_chain(tls.certificate, tls.key)
    return context
