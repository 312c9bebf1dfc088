"""The alerts that stand, and which channels have carried each, so that none is told twice or not at all."""

from collections.abc import Callable, Collection, Sequence
from datetime import datetime, timedelta

from msgspec import Struct, convert
from sqlalchemy import Connection, bindparam, func, select

from crossdock.monitoring.conditions import OUTAGE, Alert, Kind
from crossdock.records import backlogs, recipients
from crossdock.records.bulk import among
from crossdock.records.database import upsert
from crossdock.records.recipients import Recipient
from crossdock.records.schema import Moment, alerts

LEASE = timedelta(minutes=5)
REMIND_AFTER = timedelta(days=1)
ENDS = (Kind.RECOVERED, Kind.GIVEN_UP)  # of an outage
# These are told once, since no act would end them.
_NEWS = (
    Kind.REJECTED,
    Kind.ACCEPTED_WITH_ERRORS,
    Kind.OVERDUE,
    Kind.UNMATCHED,
    Kind.UNREAD_BILL,
    Kind.QUARANTINE,
    *ENDS,
)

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
    reminded_at: datetime | None = None

    @property
    def about(self) -> str:
        """Such as `destination erp`, for an alert of a recipient."""
        return self.key.partition("/")[0]


def standing(connection: Connection) -> list[Standing]:
    rows = connection.execute(select(alerts).order_by(alerts.c.raised_at, alerts.c.key))
    return convert(rows.all(), list[Standing], from_attributes=True)


def post(connection: Connection, current: Sequence[Alert], moment: datetime) -> None:
    """Make the board show just these, and word of each outage that has ended. What stands for a day is told again."""
    before, wanted = standing(connection), {alert.key: alert for alert in current}
    texts, yesterday = {one.key: one.text for one in before}, moment - REMIND_AFTER
    gone = [one for one in before if one.key not in wanted and (one.kind not in ENDS or one.raised_at < yesterday)]
    connection.execute(alerts.delete().where(among(alerts.c.key, "over")), {"over": [one.key for one in gone]})
    ended = {one.about: one for one in gone if one.key == f"{one.about}/{OUTAGE}" and one.told}
    wanted |= {word.key: word for word in (_word_of_end(connection, one) for one in ended.values())}
    is_old = func.coalesce(alerts.c.reminded_at, alerts.c.raised_at) <= bindparam(None, yesterday, Moment)
    connection.execute(alerts.update().where(is_old, alerts.c.kind.not_in(_NEWS)).values(told=[], reminded_at=moment))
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
            insert.on_conflict_do_update(
                index_elements=["key"], set_={name: insert.excluded[name] for name in ("text", "kind", "subject")}
            ),
            rows,
        )
    for key in wanted:  # word of an outage's end says what it has left failed
        if (outage := ended.get(key.partition("/")[0])) and key.startswith(f"{outage.about}/failed/"):
            connection.execute(_CHANGE, {"alert": key, "told": outage.told})


def _word_of_end(connection: Connection, outage: Standing) -> Alert:
    which, _, name = outage.about.partition(" ")
    recipient, since = Recipient(**{which: name}), f"after the alert of {outage.raised_at:%Y-%m-%d %H:%M}Z"
    if recipients.state_of(connection, recipient).down_since:
        kind, text = (
            Kind.GIVEN_UP,
            f"no send to the {outage.about} is left failed, {since}, but none has been delivered",
        )
    else:
        kind, text = Kind.RECOVERED, f"sends to the {outage.about} are being delivered again, {since}"
        if (backlog := backlogs.by_recipient(connection).get(recipient)) and backlog.failed:
            text += f"; still failed, until `crossdock retry --to {name}`: {backlog.failed:,}"
    return Alert(kind, outage.partner, None, text, f"over/{outage.raised_at.isoformat()}", outage.about)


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
