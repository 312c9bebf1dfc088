"""Prometheus metrics. They are read from the records, so every console gives the same, whatever has restarted."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from types import SimpleNamespace
from typing import Any

from prometheus_client import Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from sqlalchemy import Connection, func, literal_column, select

from crossdock.credentials import certificates
from crossdock.monitoring import conditions, stores
from crossdock.records import polls, traffic
from crossdock.records.deliveries import NOT_DONE
from crossdock.records.quarantine import BAD_SIGNATURE, WAITING
from crossdock.records.schema import deliveries, documents, outbound, quarantine, sends
from crossdock.records.sends import FAILED, PENDING
from crossdock.site import Site

Rows = Iterable[Sequence[Any]]
_CONNECTION = ("partner", "transport")


def exposition(connection: Connection, site: Site, moment: datetime) -> bytes:
    found = [*_intake(connection), *_refusals(connection), *_work(connection), *_health(connection, site, moment)]
    source: Any = SimpleNamespace(collect=lambda: found)
    return generate_latest(source)


def _intake(connection: Connection) -> Iterator[Metric]:
    by = deliveries.c[_CONNECTION]
    figures = (func.count(), func.sum(deliveries.c.repeats), func.count(deliveries.c.receipt))
    # Grouped by expressions, so that the table is read in order and not by way of an index.
    plain = [column.concat(literal_column("''")) for column in by]
    rows = connection.execute(select(*plain, *figures).group_by(*plain)).all()
    yield _counter("deliveries", "Deliveries taken in, one for each dedup key", _CONNECTION, _figure(rows, 2))
    yield _counter("repeats_dropped", "Deliveries that came again, and were dropped", _CONNECTION, _figure(rows, 3))
    mdns = ((row[0], row[4]) for row in rows if row[1] == "as2")
    yield _counter("as2_positive_mdns", "Distinct Message-IDs answered with a positive MDN", ["partner"], mdns)
    received = connection.execute(select(documents.c.partner, func.count()).group_by(documents.c.partner))
    yield _gauge("documents", "Documents on record", ["partner"], received)


def _refusals(connection: Connection) -> Iterator[Metric]:
    by, times = quarantine.c[_CONNECTION], func.sum(quarantine.c.repeats + 1)
    rows = connection.execute(select(*by, times, func.count().filter(WAITING)).group_by(*by)).all()
    yield _counter("refusals", "Messages refused and quarantined, with their repeats", _CONNECTION, _figure(rows, 2))
    yield _gauge("quarantined", "Messages that wait in quarantine", _CONNECTION, _figure(rows, 3))
    unverified = select(quarantine.c.partner, times).where(quarantine.c.headers[BAD_SIGNATURE].as_string().is_not(None))
    invalid = connection.execute(unverified.group_by(quarantine.c.partner))
    yield _counter("as2_signature_invalid", "AS2 messages whose signature did not verify", ["partner"], invalid)


def _work(connection: Connection) -> Iterator[Metric]:
    held = traffic.held_by_cause(connection).items()
    rows = ((partner, cause, count) for cause, counts in held for partner, count in counts.items())
    yield _gauge("documents_held", "Documents that wait for review", ["partner", "cause"], rows)
    unfinished = select(deliveries.c.status, func.count()).where(NOT_DONE).group_by(deliveries.c.status)
    yield _gauge("deliveries_not_done", "Deliveries in progress or failed", ["status"], connection.execute(unfinished))
    verdicts = (
        select(outbound.c.verdict, func.count()).where(outbound.c.verdict.is_not(None)).group_by(outbound.c.verdict)
    )
    yield _gauge("outbound_verdicts", "Documents of ours, by verdict", ["verdict"], connection.execute(verdicts))
    by = sends.c["purpose", "endpoint"]
    for name, which in (("pending", PENDING), ("failed", FAILED)):
        counted = connection.execute(select(*by, func.count()).where(which).group_by(*by))
        yield _gauge(f"sends_{name}", f"Sends that are {name}", ["purpose", "endpoint"], counted)


def _health(connection: Connection, site: Site, moment: datetime) -> Iterator[Metric]:
    config = site.loaded.config
    current = (*stores.outside_the_records(site), *conditions.current(connection, config, moment))
    counts = Counter(alert.kind for alert in current)
    yield _gauge(
        "alerts", "What needs a person now", ["kind"], ((it.name.lower(), counts[it]) for it in conditions.Kind)
    )
    room = ((str(folder), disk.f_bavail * disk.f_frsize) for folder, disk in stores.disks(site).items())
    yield _gauge("disk_free_bytes", "Room on the disks that this machine writes deliveries to", ["folder"], room)
    heard = ((key, conditions.last_heard(connection, key)) for key in config.partners)
    yield _gauge("last_heard_timestamp_seconds", "When a partner last sent anything", ["partner"], heard)
    failing = ((state.partner, state.name, state.failures) for state in polls.states(connection))
    yield _gauge("poll_failures", "Runs in a row that a poll has failed", ["partner", "poll"], failing)
    ends = {(one.partner, one.fingerprint, one.not_after) for one in certificates.inventory(config)}
    yield _gauge("certificate_expiry_timestamp_seconds", "When one expires", ["partner", "fingerprint"], ends)


def _figure(rows: Rows, index: int) -> Rows:
    return ((*row[: len(_CONNECTION)], row[index]) for row in rows)


def _counter(name: str, meaning: str, labels: Sequence[str], rows: Rows) -> Metric:
    return _filled(CounterMetricFamily(f"crossdock_{name}", meaning, labels=labels), rows)


def _gauge(name: str, meaning: str, labels: Sequence[str], rows: Rows) -> Metric:
    return _filled(GaugeMetricFamily(f"crossdock_{name}", meaning, labels=labels), rows)


def _filled(family: CounterMetricFamily | GaugeMetricFamily, rows: Rows) -> Metric:
    for *labels, value in rows:
        if value is not None:
            figure = value.timestamp() if isinstance(value, datetime) else value
            family.add_metric([label or "" for label in labels], figure)
    return family
