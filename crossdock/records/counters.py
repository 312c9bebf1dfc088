"""Control numbers: one sequence of each kind for each partner."""

from collections.abc import Mapping
from typing import Literal, get_args

from sqlalchemy import Connection, select

from crossdock.errors import CrossdockError
from crossdock.records import events, pause
from crossdock.records.database import for_each_dialect, upsert
from crossdock.records.events import Event
from crossdock.records.schema import counters

Kind = Literal["interchange", "group"]
KINDS: tuple[Kind, ...] = get_args(Kind)
GREATEST = 999_999_999

_STEP = for_each_dialect(
    lambda insert: insert.on_conflict_do_update(
        index_elements=["partner", "name"], set_={"last": (counters.c.last + insert.excluded.last - 1) % GREATEST + 1}
    ).returning(counters.c.last),
    counters,
)


def reserve(connection: Connection, partner: str, counts: Mapping[Kind, int]) -> dict[Kind, list[int]]:
    """So many numbers of each kind."""
    pause.require_running(connection)
    step, found = _STEP(connection), {}
    for kind, count in counts.items():
        last = connection.scalar(step, {"partner": partner, "name": kind, "last": count}) if count else 0
        found[kind] = [(last - count + index) % GREATEST + 1 for index in range(count)]
    return found


def upcoming(connection: Connection, partner: str) -> dict[Kind, int]:
    """The numbers that will be used next."""
    used = dict(connection.execute(select(counters.c.name, counters.c.last).where(counters.c.partner == partner)).all())
    return {kind: used.get(kind, 0) % GREATEST + 1 for kind in KINDS}


def advance(connection: Connection, partner: str, kind: Kind, following: int, actor: str) -> None:
    """Only forwards: a partner refuses a number that it has seen."""
    current = upcoming(connection, partner)[kind]
    if not current <= following <= GREATEST:
        raise CrossdockError(f"the next {kind} number for {partner} must be from {current} to {GREATEST}")
    change = upsert(connection, counters).on_conflict_do_update(
        index_elements=["partner", "name"], set_={"last": following - 1}
    )
    connection.execute(change, {"partner": partner, "name": kind, "last": following - 1})
    detail = f"the next {kind} number for {partner} is {following}, not {current}"
    events.add(connection, [Event(actor=actor, action="advance", detail=detail)])


def resume(connection: Connection, partners: list[str], step: int, actor: str) -> None:
    """End a pause, with each of these partners' numbers moved on by a step."""
    for partner in partners if step else ():
        for kind, following in upcoming(connection, partner).items():
            advance(connection, partner, kind, min(following + step, GREATEST), actor)
    pause.resume(connection, actor)
