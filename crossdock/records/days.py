"""Days in a time zone. One on which the clocks change is not 24 hours long, and may not start at midnight."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo


def start_of(day: date, zone: tzinfo | None) -> datetime:
    """Its first instant, in UTC, so that a length of time can be added to it."""
    return datetime.combine(day, time.min, zone).astimezone(UTC)


def starts(first: date, count: int, zone: tzinfo | None, every: int = 1) -> list[datetime]:
    return [start_of(first + timedelta(index * every), zone) for index in range(count)]
