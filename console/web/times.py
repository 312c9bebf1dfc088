"""Times as a page shows them: in the user's zone, or else the site's, and with the zone named."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from console.web.calls import Call

# As Crossdock's own messages write a time. Some of those are stored, and serve the command line and alerts too.
_IN_A_MESSAGE = re.compile(r"\b2\d{3}-\d\d-\d\d \d\d:\d\d(:\d\d)?Z")


def zone_of(call: Call) -> ZoneInfo:
    return ZoneInfo(call.visitor.time_zone) if call.visitor.time_zone else call.settings.config.organization.time_zone


def written(moment: datetime, zone: ZoneInfo, seconds: bool = False) -> str:
    """Such as `2026-11-01 01:30 CDT`. The abbreviation tells apart the two times that a night may have."""
    local = moment.astimezone(zone)
    name = str(local.tzname())
    return f"{local:%Y-%m-%d %H:%M{':%S' * seconds}} {name if name.isalpha() else 'UTC' + name}"


def rewritten(message: str, zone: ZoneInfo) -> str:
    def local(found: re.Match[str]) -> str:
        try:
            return written(datetime.fromisoformat(found[0]), zone, seconds=bool(found[1]))
        except ValueError:  # a message may quote a partner
            return found[0]

    return _IN_A_MESSAGE.sub(local, message)
