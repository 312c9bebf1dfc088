"""What waits for a second person, as the command line, the API and the console give it."""

from datetime import datetime
from itertools import groupby
from operator import attrgetter

from msgspec import Struct
from sqlalchemy import Connection

from crossdock.records import approvals, labels
from crossdock.records.approvals import Standing
from crossdock.records.labels import Label


class Awaited(Struct, kw_only=True):
    id: str
    revision: int | None  # of a document
    number: str | None
    partner: str | None
    total: str | None
    currency: str | None
    why: str  # it takes two people
    would: str


class Approval(Struct, kw_only=True):
    """One person's act. Another approves it by the same act, with the same overrides, on the ids of its `lines`."""

    id: str
    act: str
    force: bool
    redispatch: bool
    named: bool  # False: its documents were chosen as a group
    by: str
    person: str | None
    at: datetime
    note: str | None
    lines: list[Awaited]


def waiting(connection: Connection, about: str | None = None) -> list[Approval]:
    """Oldest first. With `about`, only those on that record."""
    found = approvals.standing(connection, about)
    known = labels.of(connection, [one.target for one in found])
    return [_approval([*its], known) for _, its in groupby(found, attrgetter("act", "named"))]


def _approval(requests: list[Standing], known: dict[str, Label]) -> Approval:
    first = requests[0]
    return Approval(
        id=first.act,
        act=first.verb,
        force=first.force,
        redispatch=first.redispatch,
        named=first.named,
        by=first.actor,
        person=first.person,
        at=first.made_at,
        note=first.note,
        lines=[_awaited(one, known.get(one.target)) for one in requests],
    )


def _awaited(request: Standing, label: Label | None) -> Awaited:
    return Awaited(
        id=request.target,
        revision=None if request.send else request.seen,
        number=label.name + f" and {label.others:,} more" * bool(label.others) if label else None,
        partner=label.partner if label else None,
        total=label.total if label else None,
        currency=label.currency if label else None,
        why=request.why,
        would=request.would,
    )
