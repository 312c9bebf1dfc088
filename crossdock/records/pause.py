"""After a restore, nothing is numbered or sent until an operator has seen to the control numbers."""

from sqlalchemy import Connection, select

from crossdock.errors import CrossdockError
from crossdock.records import events
from crossdock.records.events import Event
from crossdock.records.schema import pauses

_REASON = select(pauses.c.reason)


class PausedError(CrossdockError):
    pass


def pause(connection: Connection, reason: str) -> None:
    connection.execute(pauses.delete())
    connection.execute(pauses.insert(), {"reason": reason})


def reason(connection: Connection) -> str | None:
    found: str | None = connection.scalar(_REASON)
    return found


def require_running(connection: Connection) -> None:
    if found := reason(connection):
        raise PausedError(f"sends are paused, since {found}: see `crossdock resume`")


def resume(connection: Connection, actor: str) -> None:
    connection.execute(pauses.delete())
    events.add(connection, [Event(actor=actor, action="resume", detail="the control numbers are confirmed")])
