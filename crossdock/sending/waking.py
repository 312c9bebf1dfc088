"""Which parked workflows are worth a signal. One that is woken in vain costs as much as a send, and parks again."""

from datetime import datetime

from sqlalchemy import Connection

from crossdock.config.site import Config
from crossdock.records import parking
from crossdock.records.sends import Lane
from crossdock.sending import packing, turns


def ready(
    connection: Connection, config: Config, moment: datetime, endpoint: str | None = None, *, untold: bool = False
) -> list[str]:
    """With `untold`, only those that have had no signal. In a backlog, one that has may take minutes to run."""
    lanes = parking.ready(connection, moment, endpoint, untold=untold)
    woken = (lane.driver for lane, is_sure in lanes if is_sure or _can_pack(connection, lane, config))
    return list(dict.fromkeys(woken))


def _can_pack(connection: Connection, lane: Lane, config: Config) -> bool:
    return any(turns.free_to_pack(connection, lane, packing.waiting(connection, lane), config).values())
