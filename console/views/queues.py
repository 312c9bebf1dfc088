"""What waits for each destination and partner, as the command line, the API and the page give it."""

from datetime import datetime

from msgspec import Struct
from sqlalchemy import Connection

from console.pausing import recipients_in
from crossdock.config.site import Config
from crossdock.records import backlogs
from crossdock.records.backlogs import Backlog, Blocker
from crossdock.records.recipients import Recipient

MOST_BLOCKERS = 100


class Blocking(Struct):
    """A document whose send has failed, and which later ones on its subject wait behind."""

    document: str
    subject: str
    partner: str
    behind: int
    error: str | None
    retry: str  # the commands that free the rest
    give_up: str


class Queue(Struct):
    id: str
    kind: str
    name: str
    state: str  # running, paused, waiting (it has sent `Retry-After`) or down
    waiting: int
    retrying: int
    failed: int
    since: datetime | None  # it has been paused or down
    until: datetime | None
    paused_by: str | None
    note: str | None
    error: str | None
    blocked_subjects: int
    blocking: list[Blocking]  # the oldest


def of_site(connection: Connection, config: Config, moment: datetime) -> list[Queue]:
    """One that has left the configuration is listed while it is paused, or anything is unsent."""
    found, blockers = backlogs.by_recipient(connection), backlogs.blockers(connection)
    others = [one for one, its in found.items() if its.state.paused_at or its.failed + its.retrying + its.waiting]
    return [
        _queue(connection, one, found.get(one, Backlog()), [its for its in blockers if its.recipient == one], moment)
        for one in dict.fromkeys([*recipients_in(config), *others])
    ]


def _queue(
    connection: Connection, recipient: Recipient, backlog: Backlog, blockers: list[Blocker], moment: datetime
) -> Queue:
    state = backlog.state
    down_since = state.down_since if backlog.newest_failing else None
    holds = {"paused": state.paused_at, "waiting": state.asks_to_wait(moment), "down": down_since}
    return Queue(
        id=recipient.full_name,
        kind=recipient.kind,
        name=recipient.name,
        state=next((name for name, applies in holds.items() if applies), "running"),
        waiting=backlog.waiting,
        retrying=backlog.retrying,
        failed=backlog.failed,
        since=state.paused_at or down_since,
        until=state.retry_after if holds["waiting"] else None,
        paused_by=state.paused_by,
        note=state.note,
        error=backlogs.failure(connection, backlog.newest_failing)[1] if backlog.newest_failing else None,
        blocked_subjects=len(blockers),
        blocking=[*map(_blocking, blockers[:MOST_BLOCKERS])],
    )


def _blocking(one: Blocker) -> Blocking:
    give_up = f"crossdock reject {one.document}" + (" --force" if one.recipient.destination else "")
    return Blocking(
        one.document, one.subject, one.partner, one.behind, one.error, f"crossdock retry {one.document}", give_up
    )
