"""Whether a site can do its work, part by part, and what to do where it cannot. No document is sent."""

import asyncio
from collections.abc import Awaitable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from secrets import token_bytes
from typing import Literal

from sqlalchemy import Connection, func, select, text
from sqlalchemy.exc import DBAPIError
from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.service import RPCError

from console.doctor import connections
from crossdock.config.cleartext import ADVICE, credentials_in_the_clear
from crossdock.config.cluster import Bucket
from crossdock.config.sftp import HostedSftp
from crossdock.config.site import Config
from crossdock.config.values import Secret, Section, sections_of
from crossdock.credentials import certificates, ssh_keys
from crossdock.errors import CrossdockError
from crossdock.files.payload import Payload
from crossdock.files.site_folder import DATA
from crossdock.mapping.catalog import Catalog
from crossdock.monitoring.stores import low_disks, write_a_row
from crossdock.raw.opening import raw_store
from crossdock.records import pause
from crossdock.records.schema import deliveries, now
from crossdock.runtime.workflow_ids import INTAKE_QUEUE, SENDS_QUEUE
from crossdock.site import Settings, Site
from edge.tls import server_context
from workers.client import connect

PATIENCE_SECONDS = 15
MOST_SKEW = timedelta(seconds=30)
# A worker's poll lasts a minute, and Temporal goes on listing one that has gone for five.
POLLED_WITHIN = timedelta(seconds=90)
# Any user may read these columns, though not `sync_state`. Only logical replication is connected to a database.
_ASYNCHRONOUS = text(
    "SELECT current_setting('synchronous_standby_names') = '' AND EXISTS ("
    "SELECT FROM pg_stat_replication AS sender JOIN pg_stat_activity USING (pid) "
    "WHERE datid IS NULL AND sender.application_name NOT IN ('pg_basebackup', 'pg_receivewal'))"
)


@dataclass(frozen=True)
class Finding:
    subject: str
    state: Literal["ok", "warning", "failed"]
    detail: str
    advice: str | None = None


async def examine(root: Path) -> list[Finding]:
    try:
        config, specs, _ = Settings.of_site(root).checked()
    except CrossdockError as error:
        return [Finding("configuration", "failed", str(error), "put that right; nothing else was looked at")]
    sections = dict(sections_of("", config))
    trials = [
        tried("raw store", asyncio.to_thread(_raw_store, root, config), "see to `stores.raw`, or to the disk's room"),
        tried("Temporal", _temporal(config), "see that it runs, and to `temporal`: address, namespace, TLS and key"),
        *(
            tried(place, *probe)
            for place, section in sections.items()
            if not isinstance(section, Bucket) and (probe := connections.probe(section, root))
        ),
    ]
    records, found = await asyncio.gather(asyncio.to_thread(lambda: list(_records(root))), asyncio.gather(*trials))
    raw, temporal, *reached = found
    workers = [await tried("workers", _workers(config), "start `crossdock worker`")] if temporal.state == "ok" else []
    own = (*_configuration(config, specs), *_secrets(sections), *_keys(config, sections))
    return [*own, *records, raw, temporal, *workers, *reached]


async def tried(subject: str, probe: Awaitable[str], advice: str) -> Finding:
    try:
        return Finding(subject, "ok", await asyncio.wait_for(probe, PATIENCE_SECONDS))
    except (CrossdockError, OSError, RPCError) as error:
        return Finding(subject, "failed", str(error) or f"no answer within {PATIENCE_SECONDS} s", advice)


def _configuration(config: Config, specs: Catalog) -> Iterator[Finding]:
    yield Finding("configuration", "ok", f"partners: {len(config.partners)}, destinations: {len(config.destinations)}")
    if not (config.alerts.email or config.alerts.webhook):
        detail = "they go only to the log and the console"
        yield Finding("alerts", "warning", detail, "set `alerts.email` or `alerts.webhook`, so that somebody is told")
    for place, problem in credentials_in_the_clear(config):
        yield Finding(place, "warning", problem, ADVICE)
    if config.listen.console_is_exposed:
        advice = "set `listen.console_tls`, or name a proxy with TLS in `listen.trusted_proxies`"
        yield Finding("listen.console", "warning", "it has no TLS, and is not on loopback", advice)
    for key, partner in config.partners.items():
        if partner.approver and not config.alerts.email:
            yield Finding(f"partners.{key}.approver", "warning", "no mail can be sent to it", "set `alerts.email`")
        for route in partner.routes:
            if route.spec and not specs.get(route.spec):
                detail = f"the spec {route.spec} is missing or disabled, so its documents go to review"
                yield Finding(f"partners.{key}.routes", "warning", detail, "name one that `crossdock specs` shows")


def _secrets(sections: dict[str, Section]) -> Iterator[Finding]:
    secrets = {place: section for place, section in sections.items() if isinstance(section, Secret)}
    missing = 0
    for place, secret in secrets.items():
        try:
            secret.reveal()
        except CrossdockError as error:
            missing += 1
            yield Finding(place, "failed", str(error), "provide it to every process of the site, and to this command")
    if not missing:
        yield Finding("secrets", "ok", f"all {len(secrets)} can be read")


def _keys(config: Config, sections: dict[str, Section]) -> Iterator[Finding]:
    """An old certificate is no fault while its owner has one that lasts."""
    installed, moment = certificates.inventory(config), now()
    for owner in dict.fromkeys(one.partner for one in installed):
        theirs = [one for one in installed if one.partner == owner]
        subject = f"AS2 certificates of {owner}" if owner else "AS2 keys"
        advice = "get a current one, and see `crossdock certs --help`" if owner else "run `crossdock certs new`"
        ends = [one.not_after for one in theirs if one.not_after and one.state(moment) == "valid"]
        if problems := [one.problem for one in theirs if one.problem]:
            yield Finding(subject, "failed", "; ".join(problems), advice)
        elif not ends:
            yield Finding(subject, "failed", "none is valid now", advice)
        elif max(ends) < moment + config.alerts.certificate_expiry:
            yield Finding(subject, "warning", f"valid only until {max(ends):%Y-%m-%d}", advice)
        else:
            yield Finding(subject, "ok", f"valid until {max(ends):%Y-%m-%d}")
    for place, section in sections.items():
        try:
            if section is config.listen.tls or section is config.listen.console_tls:
                server_context(section, place)
                yield Finding(place, "ok", "the certificate and its key fit")
            for written in section.public_keys if isinstance(section, HostedSftp) else ():
                ssh_keys.keys_in(written)
        except CrossdockError as error:
            yield Finding(place, "failed", str(error), "replace that file")


def _records(root: Path) -> Iterator[Finding]:
    try:
        with closing(Site(root)) as site:
            paused, clock = site.records.read_now(pause.reason), site.records.read_now(_clock)
            low, lagging = list(low_disks(site)), site.records.read_now(has_only_asynchronous_standbys)
            site.records.write_now(write_a_row)
    except (CrossdockError, OSError, DBAPIError) as error:
        yield Finding("records", "failed", str(error), "see to `stores.records` and its server, or to the disk's room")
        return
    yield Finding("records", "ok", "they can be written and read")
    yield from (Finding("disk", "warning", *alert.text.rsplit(": ", 1)) for alert in low)
    if lagging:
        detail = "commits wait for no standby, so promoting one could lose deliveries that have been receipted"
        yield Finding("standby", "warning", detail, "name it in PostgreSQL's `synchronous_standby_names`")
    if paused:
        yield Finding("sends", "failed", f"they are paused, since {paused}", "see `crossdock resume`")
    yield clock


def has_only_asynchronous_standbys(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql" and bool(connection.scalar(_ASYNCHRONOUS))


def _clock(connection: Connection) -> Finding:
    advice = "keep every host on NTP: signatures, certificates and retries go by the clock"
    if connection.dialect.name == "postgresql":
        skew = abs(connection.execute(select(func.clock_timestamp())).scalar_one() - now())
        detail = f"{skew.total_seconds():.1f} s from PostgreSQL's"
        return Finding("clock", "failed", detail, advice) if skew > MOST_SKEW else Finding("clock", "ok", detail)
    latest = connection.scalar(select(func.max(deliveries.c.received_at)))
    if latest and latest > now() + MOST_SKEW:
        return Finding("clock", "failed", f"it is behind the latest delivery, of {latest:%Y-%m-%d %H:%M}Z", advice)
    return Finding("clock", "ok", "it is not behind the records; an embedded site has no other to compare")


def _raw_store(root: Path, config: Config) -> str:
    if not config.stores.raw:
        (root / DATA).mkdir(mode=0o700, exist_ok=True)
    with closing(raw_store(root, config.stores)) as store:
        for size in store.probe_sizes:
            with Payload.of(token_bytes(size)) as probe:
                store.put(probe)
            if not store.is_intact(probe.sha256):
                raise CrossdockError("it gave back other bytes than it was given")
            store.delete(probe.sha256)
    return "a probe was written, read and removed"


async def _temporal(config: Config) -> str:
    await _last_polled(config, INTAKE_QUEUE)
    return f"namespace {config.temporal.namespace} answers at {config.temporal.address or config.listen.temporal}"


async def _workers(config: Config) -> str:
    for queue in (INTAKE_QUEUE, SENDS_QUEUE):
        polled = await _last_polled(config, queue)
        if not polled or polled < now() - POLLED_WITHIN:
            raise CrossdockError(f"none polls {queue}, so deliveries are receipted and then wait")
    return f"{INTAKE_QUEUE} and {SENDS_QUEUE} are polled"


async def _last_polled(config: Config, queue: str) -> datetime | None:
    temporal, kind = await connect(config), TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY
    request = DescribeTaskQueueRequest(
        namespace=temporal.namespace, task_queue=TaskQueue(name=queue), task_queue_type=kind
    )
    pollers = (await temporal.workflow_service.describe_task_queue(request)).pollers
    return max((poller.last_access_time.ToDatetime(UTC) for poller in pollers), default=None)
