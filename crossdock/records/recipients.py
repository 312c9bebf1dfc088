"""Whether a destination or a partner takes sends now: it may be paused, be down, or have asked us to wait."""

from datetime import datetime
from typing import Any, NamedTuple

from msgspec import Struct, convert
from sqlalchemy import ColumnElement, Connection, bindparam, case, func, select

from crossdock.records import events
from crossdock.records.database import upsert
from crossdock.records.events import Event
from crossdock.records.schema import now, recipients

_ONE = (recipients.c.destination == bindparam("its_destination")) & (recipients.c.partner == bindparam("its_partner"))
_FIND = select(recipients).where(_ONE)
_UPDATE = recipients.update().where(_ONE)


class Recipient(NamedTuple):
    """One of the two is empty. A destination and a partner may have the same name."""

    destination: str = ""
    partner: str = ""

    @classmethod
    def of(cls, purpose: str, endpoint: str) -> Recipient:
        return cls(destination=endpoint) if purpose == "dispatch" else cls(partner=endpoint)

    @property
    def name(self) -> str:
        return self.destination or self.partner

    @property
    def kind(self) -> str:
        return "destination" if self.destination else "partner"

    @property
    def full_name(self) -> str:
        return f"{self.kind}:{self.name}"


class State(Struct, frozen=True):
    paused_at: datetime | None = None
    paused_by: str | None = None
    note: str | None = None
    retry_after: datetime | None = None
    down_since: datetime | None = None

    def asks_to_wait(self, moment: datetime) -> bool:
        return bool(self.retry_after and self.retry_after > moment)

    def takes_sends(self, moment: datetime) -> bool:
        return not (self.paused_at or self.asks_to_wait(moment))


def state_of(connection: Connection, recipient: Recipient) -> State:
    row = connection.execute(_FIND, _bound(recipient)).first()
    return convert(row, State, from_attributes=True) if row else State()


def states(connection: Connection) -> dict[Recipient, State]:
    rows = connection.execute(select(recipients))
    return {Recipient(row.destination, row.partner): convert(row, State, from_attributes=True) for row in rows}


def is_that_of(purpose: ColumnElement[Any], endpoint: ColumnElement[Any]) -> ColumnElement[bool]:
    """A row of `recipients`, for a send's or a lane's columns."""
    return case((purpose == "dispatch", recipients.c.destination), else_=recipients.c.partner) == endpoint


def pause(connection: Connection, recipient: Recipient, actor: str, note: str) -> bool:
    """False if it is paused already."""
    if state_of(connection, recipient).paused_at:
        return False
    _set(connection, recipient, paused_at=now(), paused_by=actor[:200], note=note[:2000] or None)
    _record(connection, recipient, "pause", actor, note)
    return True


def resume(connection: Connection, recipient: Recipient, actor: str, note: str) -> bool:
    """It ends a wait for `Retry-After` too. False if there is neither."""
    if state_of(connection, recipient).takes_sends(now()):
        return False
    _set(connection, recipient, paused_at=None, paused_by=None, note=None, retry_after=None)
    _record(connection, recipient, "resume", actor, note)
    return True


def wait_until(connection: Connection, recipient: Recipient, moment: datetime) -> None:
    later = case((recipients.c.retry_after > moment, recipients.c.retry_after), else_=_as("retry_after", moment))
    _set(connection, recipient, retry_after=later)


def went_down(connection: Connection, recipient: Recipient, moment: datetime) -> None:
    _set(connection, recipient, down_since=func.coalesce(recipients.c.down_since, _as("down_since", moment)))


def came_up(connection: Connection, recipient: Recipient) -> None:
    connection.execute(_CAME_UP, _bound(recipient))


_CAME_UP = _UPDATE.where(recipients.c.down_since.is_not(None)).values(down_since=None)


def _as(column: str, moment: datetime) -> ColumnElement[datetime]:
    return bindparam(None, moment, type_=recipients.c[column].type)


def _set(connection: Connection, recipient: Recipient, **columns: object) -> None:
    connection.execute(upsert(connection, recipients).on_conflict_do_nothing(), recipient._asdict())
    connection.execute(_UPDATE.values(**columns), _bound(recipient))


def _record(connection: Connection, recipient: Recipient, action: str, actor: str, note: str) -> None:
    detail = f"sends to the {recipient.kind} {recipient.name}"
    events.add(connection, [Event(actor=actor[:200], action=action, detail=detail, note=note[:2000] or None)])


def _bound(recipient: Recipient) -> dict[str, str]:
    return {"its_destination": recipient.destination, "its_partner": recipient.partner}
