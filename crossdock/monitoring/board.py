"""The alerts that stand, and which channels have carried each, so that none is told twice or not at all."""

from collections.abc import Callable, Collection, Sequence
from datetime import datetime, timedelta

from msgspec import Struct, convert
from sqlalchemy import Connection, bindparam, select

from crossdock.monitoring.conditions import Alert
from crossdock.records.bulk import among
from crossdock.records.database import upsert
from crossdock.records.schema import alerts

LEASE = timedelta(minutes=5)

_CHANGE = alerts.update().where(alerts.c.key == bindparam("alert"))


class Standing(Struct):
    key: str
    kind: str
    partner: str | None
    subject: str | None
    text: str
    raised_at: datetime
    told: list[str]
    telling_until: datetime | None


def standing(connection: Connection) -> list[Standing]:
    rows = connection.execute(select(alerts).order_by(alerts.c.raised_at, alerts.c.key))
    return convert(rows.all(), list[Standing], from_attributes=True)


def post(connection: Connection, current: Sequence[Alert], moment: datetime) -> None:
    """Make the board show just these."""
    texts = dict(connection.execute(select(alerts.c.key, alerts.c.text)).all())
    wanted = {alert.key: alert for alert in current}
    connection.execute(alerts.delete().where(among(alerts.c.key, "over")), {"over": [*texts.keys() - wanted.keys()]})
    rows = [
        {
            "key": key,
            "kind": alert.kind,
            "partner": alert.partner,
            "subject": alert.subject,
            "text": alert.text,
            "raised_at": moment,
        }
        for key, alert in wanted.items()
        if texts.get(key) != alert.text
    ]
    if rows:
        insert = upsert(connection, alerts)
        connection.execute(
            insert.on_conflict_do_update(index_elements=["key"], set_={"text": insert.excluded.text}), rows
        )


def take_untold(
    connection: Connection, channels_for: Callable[[str | None], Collection[str]], moment: datetime
) -> list[Standing]:
    """Leased, so that of several workers one tells them."""
    free = (alert for alert in standing(connection) if not alert.telling_until or alert.telling_until < moment)
    taken = [alert for alert in free if set(channels_for(alert.partner)) - set(alert.told)]
    if taken:
        connection.execute(_CHANGE, [{"alert": alert.key, "telling_until": moment + LEASE} for alert in taken])
    return taken


def give_back(connection: Connection, taken: Sequence[Standing]) -> None:
    connection.execute(_CHANGE, [{"alert": alert.key, "told": alert.told, "telling_until": None} for alert in taken])
