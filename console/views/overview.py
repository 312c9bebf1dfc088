"""How the site and each partner are faring."""

from collections import defaultdict
from datetime import datetime, timedelta

from msgspec import Struct
from sqlalchemy import Connection

from crossdock.config.site import Config
from crossdock.credentials import certificates
from crossdock.monitoring import conditions
from crossdock.monitoring.conditions import Alert, Kind
from crossdock.records import polls, stopped, traffic
from crossdock.records.polls import State as PollState
from crossdock.records.stopped import Stopped
from crossdock.records.traffic import Bucket, Span

NEAR_EXPIRY = timedelta(days=60)
STOPPED_WITHIN = timedelta(days=365)


class Need(Struct):
    """The alerts of one kind."""

    kind: Kind
    count: int
    partners: list[str]
    example: Alert


class Health(Struct):
    partner: str
    name: str
    last_heard: datetime | None
    last_day: int  # documents
    held: int
    troubles: list[Kind]
    polls: list[PollState]


class Certificate(Struct):
    partner: str | None  # None: it is ours
    subject: str | None
    fingerprint: str | None
    not_after: datetime | None
    state: str
    problem: str | None
    near_expiry: bool


class Overview(Struct):
    needs: list[Need]
    held: int
    stopped: list[Stopped]  # of the bills received in the last year
    traffic: list[Bucket]
    partners: list[Health]
    certificates: list[Certificate]


def of_site(connection: Connection, config: Config, span: Span, moment: datetime) -> Overview:
    alerts, held = conditions.current(connection, config, moment), traffic.held_by_cause(connection)
    by_kind = {kind: [alert for alert in alerts if alert.kind is kind] for kind in Kind}
    return Overview(
        needs=[
            Need(kind, len(some), sorted({alert.partner for alert in some if alert.partner}), some[0])
            for kind, some in by_kind.items()
            if some
        ],
        held=sum(sum(counts.values()) for counts in held.values()),
        stopped=stopped.since(connection, moment - STOPPED_WITHIN),
        traffic=traffic.over_time(connection, span, moment.astimezone(config.organization.time_zone)),
        partners=_health(connection, config, alerts, held, moment),
        certificates=certificates_of(config, moment),
    )


def of_partners(connection: Connection, config: Config, moment: datetime) -> list[Health]:
    alerts = conditions.current(connection, config, moment)
    return _health(connection, config, alerts, traffic.held_by_cause(connection), moment)


def certificates_of(config: Config, moment: datetime) -> list[Certificate]:
    return [
        Certificate(
            *(one.partner, one.subject, one.fingerprint, one.not_after, one.state(moment), one.problem),
            near_expiry=not one.not_after or one.not_after < moment + NEAR_EXPIRY,
        )
        for one in certificates.inventory(config)
    ]


def _health(
    connection: Connection, config: Config, alerts: list[Alert], held: dict[str, dict[str | None, int]], at: datetime
) -> list[Health]:
    troubles: defaultdict[str | None, set[Kind]] = defaultdict(set)
    for alert in conditions.by_record(connection, alerts):
        troubles[alert.partner].add(alert.kind)
    polled = polls.states(connection)
    return [
        Health(
            partner=key,
            name=partner.name or key,
            last_heard=conditions.last_heard(connection, key),
            last_day=traffic.from_partner(connection, key, at - timedelta(days=1)),
            held=sum(counts.get(key, 0) for counts in held.values()),
            troubles=[kind for kind in Kind if kind in troubles[key]],
            polls=[state for state in polled if state.partner == key],
        )
        for key, partner in config.partners.items()
    ]
