"""How each pick-up is faring, and the logs of its runs."""

from collections.abc import Collection
from datetime import datetime

from msgspec import Struct, convert
from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Connection, Table, select

from crossdock.records.database import upsert
from crossdock.records.schema import poll_runs, polls

# Of each kind: runs that found nothing must not crowd out those that took a file or failed.
RUNS_KEPT = 200


class State(Struct, kw_only=True):
    partner: str
    name: str
    failures: int
    last_error: str | None
    ran_at: datetime
    succeeded_at: datetime | None


class Run(Struct, kw_only=True):
    partner: str
    name: str
    started_at: datetime
    finished_at: datetime
    taken: int
    error: str | None
    log: str


def states(connection: Connection) -> list[State]:
    return failing(connection, 0)


def failing(connection: Connection, at_least: int) -> list[State]:
    """The polls that have failed this many times in a row, or more."""
    rows = connection.execute(select(polls).where(polls.c.failures >= at_least).order_by(polls.c.partner, polls.c.name))
    return convert(rows.all(), list[State], from_attributes=True)


def last_success(connection: Connection, partner: str, name: str) -> datetime | None:
    found: datetime | None = connection.scalar(select(polls.c.succeeded_at).where(_of(polls, partner, name)))
    return found


def runs(connection: Connection, partner: str, name: str, limit: int | None = None) -> list[Run]:
    """Newest first."""
    query = select(poll_runs).where(_of(poll_runs, partner, name)).order_by(poll_runs.c.serial.desc())
    return convert(connection.execute(query.limit(limit)).all(), list[Run], from_attributes=True)


def add_run(connection: Connection, run: Run) -> None:
    latest = {"last_error": run.error, "ran_at": run.started_at}
    first = latest | ({"failures": 1} if run.error else {"failures": 0, "succeeded_at": run.started_at})
    later = first | ({"failures": polls.c.failures + 1} if run.error else {})
    statement = upsert(connection, polls).on_conflict_do_update(index_elements=["partner", "name"], set_=later)
    connection.execute(statement, {"partner": run.partner, "name": run.name, **first})

    connection.execute(poll_runs.insert(), asdict(run))
    quiet = (poll_runs.c.taken == 0) & poll_runs.c.error.is_(None)
    alike = _of(poll_runs, run.partner, run.name) & (~quiet if run.taken or run.error else quiet)
    kept = select(poll_runs.c.serial).where(alike).order_by(poll_runs.c.serial.desc()).limit(RUNS_KEPT)
    connection.execute(poll_runs.delete().where(alike, poll_runs.c.serial.not_in(kept.correlate(None))))


def keep_only(connection: Connection, configured: Collection[tuple[str, str]]) -> None:
    """A poll that has left the configuration is no longer failing. Its logs stay."""
    for state in states(connection):
        if (state.partner, state.name) not in configured:
            connection.execute(polls.delete().where(_of(polls, state.partner, state.name)))


def _of(table: Table, partner: str, name: str) -> ColumnElement[bool]:
    return (table.c.partner == partner) & (table.c.name == name)
