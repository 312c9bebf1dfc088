"""The time zones that a user may have."""

from functools import cache
from zoneinfo import available_timezones

from crossdock.errors import CrossdockError


@cache
def names() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def named(written: str) -> str:
    """The zone's own spelling of its name. Its city alone will do, where no other zone has that city."""
    wanted = written.strip().replace(" ", "_").lower()
    if found := next((name for name in names() if name.lower() == wanted), None):
        return found
    if len(in_city := [name for name in names() if name.lower().endswith(f"/{wanted}")]) == 1:
        return in_city[0]
    raise CrossdockError(f"there is no time zone {written[:100]!r}: write one such as America/Chicago")
