"""Operators' acts, each with a line for everything that it is on."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum

from msgspec import Struct, convert, field
from msgspec.structs import asdict
from sqlalchemy import Connection, bindparam, func, literal_column, select

from crossdock.records import events, limited_acts
from crossdock.records.bulk import among, insert_all, update_all
from crossdock.records.events import Event
from crossdock.records.schema import act_lines, acts, now


class Progress(StrEnum):
    WAITING = "waiting"
    SENDING = "sending"  # it is done if its send succeeds
    ASKED = "asked"  # nothing is done until a second person does the same
    DONE = "done"
    NOT_DONE = "not done"


class Act(Struct, kw_only=True):
    id: str
    verb: str
    actor: str
    person: str | None = None  # the console user behind it, under whichever token
    note: str | None = None
    force: bool = False
    redispatch: bool = False
    request: str = ""
    lines: int = 0
    made_at: datetime = field(default_factory=now)
    finished_at: datetime | None = None

    @property
    def overrides(self) -> list[str]:
        return ["force"] * self.force + ["redispatch"] * self.redispatch


class Line(Struct, kw_only=True):
    position: int = 0
    subject: str
    target: str
    named: bool = False
    seen: int | None = None
    send: str | None = None
    state: Progress = Progress.WAITING
    summary: str = ""  # it holds nothing of any document, so it may go into a workflow's history
    detail: str = ""
    override: str | None = None

    @property
    def outcome(self) -> str:
        return f"{self.summary} ({self.detail})" if self.detail else self.summary

    @property
    def is_done(self) -> bool:
        return self.state is Progress.DONE

    def overrides(self, act: Act) -> str | None:
        return ", ".join([*act.overrides, *filter(None, [self.override])]) or None

    def end(self, done: bool, summary: str, detail: str = "") -> Line:
        self.state, self.summary, self.detail = Progress.DONE if done else Progress.NOT_DONE, summary, detail
        return self


_ITS = act_lines.c.act == bindparam("of")
_LINES = select(act_lines).where(_ITS).order_by(act_lines.c.position)
_STILL_WAITING = select(act_lines.c.position).where(
    _ITS, among(act_lines.c.position, "positions"), act_lines.c.state == Progress.WAITING
)
_COUNTS = select(act_lines.c.state, func.count()).where(_ITS).group_by(act_lines.c.state)
_BEING_SENT = select(act_lines).where(act_lines.c.state == literal_column("'sending'"), among(act_lines.c.send, "ids"))
_RESULT = ("position", "send", "state", "summary", "detail", "override")


def add(connection: Connection, act: Act, lines: Sequence[Line]) -> None:
    """Lines that have their result already go on the record too."""
    limited_acts.confine(connection, act.id, act.verb, lines)
    act.lines = len(lines)
    for position, line in enumerate(lines):
        line.position = position
    insert_all(connection, acts, [asdict(act)])
    insert_all(connection, act_lines, [{"act": act.id} | asdict(line) for line in lines])
    events.add(connection, [_event(act, line) for line in lines if line.state is not Progress.WAITING])


def save_results(connection: Connection, act: Act, lines: Sequence[Line], *, as_events: bool = True) -> None:
    rows = [{"act": act.id} | {name: getattr(line, name) for name in _RESULT} for line in lines]
    update_all(connection, act_lines, rows, "act", "position")
    events.add(connection, [_event(act, line) for line in lines if as_events])


def finish(connection: Connection, name: str) -> None:
    connection.execute(acts.update().where(acts.c.id == name, acts.c.finished_at.is_(None)).values(finished_at=now()))


def find(connection: Connection, name: str) -> Act | None:
    row = connection.execute(select(acts).where(acts.c.id == name)).first()
    return convert(row._mapping, Act) if row else None


def unfinished(connection: Connection, before: datetime) -> list[Act]:
    rows = connection.execute(select(acts).where(acts.c.finished_at.is_(None), acts.c.made_at < before))
    return [convert(row._mapping, Act) for row in rows]


def lines_of(connection: Connection, name: str, *states: Progress, limit: int | None = None) -> list[Line]:
    query = _LINES.where(act_lines.c.state.in_(states)) if states else _LINES
    return [convert(row._mapping, Line) for row in connection.execute(query.limit(limit), {"of": name})]


def subjects_of(connection: Connection, name: str) -> list[str]:
    query = select(act_lines.c.subject).where(_ITS).group_by("subject").order_by(func.min(act_lines.c.position))
    return list(connection.scalars(query, {"of": name}))


def still_waiting(connection: Connection, name: str, lines: Sequence[Line]) -> list[Line]:
    """Of these, the ones that no other worker has dealt with."""
    positions = set(connection.scalars(_STILL_WAITING, {"of": name, "positions": [line.position for line in lines]}))
    return [line for line in lines if line.position in positions]


def counts(connection: Connection, name: str) -> dict[Progress, int]:
    found = dict(connection.execute(_COUNTS, {"of": name}).all())
    return {state: found.get(state, 0) for state in Progress}


def progress_of(connection: Connection, name: str) -> tuple[dict[Progress, int], bool]:
    """Its counts, and whether it has been carried out, although sends may still be under way."""
    finished_at = connection.scalar(select(acts.c.finished_at).where(acts.c.id == name))
    return counts(connection, name), finished_at is not None


def being_sent(connection: Connection, sends: Iterable[str]) -> dict[str, list[Line]]:
    """By act: the lines whose result these sends decide."""
    found: dict[str, list[Line]] = {}
    for row in connection.execute(_BEING_SENT, {"ids": list(sends)}):
        found.setdefault(row.act, []).append(convert(row._mapping, Line))
    return found


def _event(act: Act, line: Line) -> Event:
    return Event(
        delivery=line.subject,
        document=None if line.target == line.subject else line.target,
        actor=act.actor,
        action=act.verb,
        detail=line.outcome,
        note=act.note,
        command=act.id,
        done=line.state is not Progress.NOT_DONE,
        override=line.overrides(act),
    )
