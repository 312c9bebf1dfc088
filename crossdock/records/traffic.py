"""How much has come in, and how much of it is held."""

from bisect import bisect_right
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Literal

from msgspec import Struct
from sqlalchemy import Connection, bindparam, func, select

from crossdock.records import days
from crossdock.records.schema import documents
from crossdock.records.waiting import HELD

Span = Literal["day", "fortnight", "month"]

_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
_STEPS: dict[Span, tuple[int, timedelta]] = {"day": (24, _HOUR), "fortnight": (14, _DAY), "month": (30, _DAY)}
_SINCE = select(func.count()).where(documents.c.received_at >= bindparam("since"))
_BETWEEN = _SINCE.where(documents.c.received_at < bindparam("until"))
_OF_PARTNER = _SINCE.where(documents.c.partner == bindparam("partner"))
# With the cause, SQLite reads the small index of held documents, and not the one that lists them all.
_HELD_SINCE = select(documents.c.received_at, documents.c.cause).where(HELD)


class Bucket(Struct):
    since: datetime
    until: datetime
    received: int
    held: int  # of those, now


def over_time(connection: Connection, span: Span, moment: datetime) -> list[Bucket]:
    """Whole hours or days in the zone of `moment`, the last being the one that it is in."""
    count, step = _STEPS[span]
    if step == _DAY:
        starts = days.starts(moment.date() - step * (count - 1), count + 1, moment.tzinfo)
    else:
        hour = moment.replace(minute=0, second=0, microsecond=0).astimezone(UTC)
        starts = [hour + step * index for index in range(1 - count, 2)]
    held = Counter(bisect_right(starts, at) - 1 for at in connection.scalars(_HELD_SINCE))
    bounds = [{"since": since, "until": until} for since, until in pairwise(starts)]
    return [
        Bucket(**ends, received=connection.execute(_BETWEEN, ends).scalar_one(), held=held[index])
        for index, ends in enumerate(bounds)
    ]


def from_partner(connection: Connection, partner: str, since: datetime) -> int:
    return connection.execute(_OF_PARTNER, {"partner": partner, "since": since}).scalar_one()


def held_by_cause(connection: Connection) -> dict[str, dict[str | None, int]]:
    """For each cause, how many of each partner's."""
    together = (documents.c.cause, documents.c.partner)
    found: dict[str, dict[str | None, int]] = {}
    for cause, partner, count in connection.execute(select(*together, func.count()).where(HELD).group_by(*together)):
        found.setdefault(cause, {})[partner] = count
    return found
