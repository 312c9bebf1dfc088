"""A stretch of time, as people give one."""

from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any, NamedTuple

from sqlalchemy import Column, ColumnElement

from crossdock.errors import CrossdockError
from crossdock.records import days


class Period(NamedTuple):
    since: datetime | None = None
    until: datetime | None = None  # the first moment that is outside it

    @classmethod
    def of(cls, since: str | None, until: str | None, zone: tzinfo) -> Period:
        """Dates or times, in `zone` unless they say otherwise. A date as `until` takes in the whole of that day."""
        period = cls(_moment(since, 0, zone) if since else None, _moment(until, 1, zone) if until else None)
        if period.since and period.until and period.until <= period.since:
            raise CrossdockError(f"the period from {since} to {until} ends before it starts")
        return period

    def on(self, column: Column[Any]) -> list[ColumnElement[bool]]:
        return [*([column >= self.since] if self.since else []), *([column < self.until] if self.until else [])]


def _moment(written: str, days_on: int, zone: tzinfo) -> datetime:
    try:
        if len(written) <= len("2026-09-30"):
            return days.start_of(date.fromisoformat(written) + timedelta(days_on), zone)
        moment = datetime.fromisoformat(written)
        return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
    except ValueError, OverflowError:
        raise CrossdockError(f"{written[:40]!r} is no date or time: write 2026-09-30 or 2026-09-30T17:00Z") from None
