"""Who got there first, for the lines of an act that found its work done or its document changed."""

from functools import cache, partial

from sqlalchemy import Connection

from crossdock.records import events
from crossdock.records.acts import Line
from crossdock.records.events import Event

CHANGED = "it has changed since you saw it"


def say_by_whom(connection: Connection, verb: str, lines: list[Line]) -> list[Line]:
    """Adds to each line's detail the last thing that was done to its target, if anything was."""
    on_targets = events.last_changes(connection, [line.target for line in lines]) if lines else {}
    # One act can send or answer for many documents, and name only their send or their delivery.
    alike = ("retry", "split") if verb in ("retry", "split") else (verb,)
    in_subject = cache(partial(events.latest_in, connection, actions=alike))
    for line in lines:
        event = on_targets.get(line.target)
        if line.target == line.subject or (line.summary != CHANGED and verb in ("retry", "split", "answer")):
            event = in_subject(line.subject)
        if event:
            line.detail = _first(event)
    return lines


def _first(event: Event) -> str:
    return f"{event.actor} got there first, at {event.at:%Y-%m-%d %H:%M:%S}Z: {event.detail}"
