"""What came of an act, as the command line, the API and the console give it."""

from datetime import datetime

from msgspec import Struct
from sqlalchemy import Connection

from crossdock.errors import CrossdockError
from crossdock.records import acts
from crossdock.records.acts import Act, Line, Progress


class Done(Struct, omit_defaults=True):
    """One line of a result."""

    id: str
    act: str
    done: bool
    outcome: str
    pending: bool = False  # it has no result yet
    override: str | None = None
    asked: bool = False  # it is not done until a second person does the same


class ActResult(Struct, kw_only=True):
    id: str
    act: str
    by: str
    at: datetime
    note: str | None
    overrides: list[str]
    finished: bool
    total: int
    counts: dict[Progress, int]
    lines: list[Done]


def result_of(connection: Connection, name: str, most: int | None = None) -> ActResult:
    """With `most`, only so many lines, and those that were not done first."""
    act = acts.find(connection, name)
    if act is None:
        raise CrossdockError(f"there is no act {name[:100]!r}")
    counts = acts.counts(connection, name)
    if most is None:
        lines = acts.lines_of(connection, name)
    else:
        lines = acts.lines_of(connection, name, Progress.NOT_DONE, limit=most)
        others = (state for state in Progress if state is not Progress.NOT_DONE)
        lines += acts.lines_of(connection, name, *others, limit=most - len(lines))
    return ActResult(
        id=act.id,
        act=act.verb,
        by=act.actor,
        at=act.made_at,
        note=act.note,
        overrides=act.overrides,
        finished=bool(act.finished_at) and not counts[Progress.SENDING],
        total=act.lines,
        counts=counts,
        lines=[_done(act, line) for line in lines],
    )


def _done(act: Act, line: Line) -> Done:
    pending = line.state in (Progress.WAITING, Progress.SENDING)
    outcome = line.outcome or "it waits its turn"
    return Done(
        line.target, act.verb, line.is_done, outcome, pending, line.overrides(act), line.state is Progress.ASKED
    )
