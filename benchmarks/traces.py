"""Times traces on a site with a million documents.

    python -m benchmarks.traces [--documents 1000000] [--clustered] [--plans]

One load is played through the library: a tender, a 990, two 214s, a freight bill and a remittance, with their 997s and
dispatches. SQL then copies its rows under other ids and numbers, all for one partner. Every bill has the same word for
its bill of lading, which a trace has to notice and not follow. The tables that no trace reads are not filled.
"""

import argparse
import asyncio
import random
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from sqlalchemy import MetaData, Text, case, cast, event, func, literal, select, text, true

from benchmarks.console import measure, wait_for
from crossdock.credentials import passwords
from crossdock.records import accounts, schema
from crossdock.tracing import traces
from drill.servers import Postgres, serving
from tests.harness import Unattended
from tests.tracing.traffic import Traffic

STORY = ["204", "990", "214", "214", "210", "820"]
FIRST = 10_000_000  # a copy's number, which goes in front of its ids and numbers
EVERYWHERE = "TRUCK"
AT_A_TIME = 20_000
SAMPLES = 200
TABLES = "deliveries envelopes documents contents ties releases sends attempts outbound outbound_history events"
NAMES = {"id", "delivery", "document", "send", "outbound", "answered_by", "number"}


async def play(unattended):
    traffic = Traffic(unattended)
    await traffic.tender("LD77")
    await traffic.receive("abcd", "990", "B1*ABCD*LD77*20260915*A")
    await traffic.status("LD77", "PRO77")
    await traffic.status("LD77", "PRO77", "L11*DOCK 4*ZZ")
    await traffic.bill("INV77", "PRO77", f"N9*BM*{EVERYWHERE}")
    await traffic.pay("INV77")
    await unattended.attempt_sends()


def copy_rows(connection, table, first, last):
    """Of the rows that were played, which are kept in a table beside it."""
    copies = select(literal(first).label("copy")).cte(recursive=True)
    copies = copies.union_all(select(copies.c.copy + 1).where(copies.c.copy < last))
    played, prefix = table.to_metadata(MetaData(), name=f"played_{table.name}"), cast(copies.c.copy, Text)

    def renamed(column):
        if column.name == "subject":
            return func.replace(column, ":", ":" + prefix)
        if column.name.endswith("_control") and column.name != "document_control":
            return column + (copies.c.copy - FIRST + 1) * 10
        if column.name in NAMES or (table is schema.ties and column.name == "text"):
            return case((column == EVERYWHERE, column), else_=prefix + column)
        return column

    columns = [column for column in played.c if column.name != "serial"]
    rows = select(*map(renamed, columns)).join_from(copies, played, true())
    connection.execute(table.insert().from_select([column.name for column in columns], rows, include_defaults=False))


def fill(records, loads):
    for name in TABLES.split():
        records.write_now(run, f"CREATE TABLE played_{name} AS SELECT * FROM {name}")
        for first in range(FIRST, FIRST + loads, AT_A_TIME):
            records.write_now(copy_rows, schema.metadata.tables[name], first, min(first + AT_A_TIME, FIRST + loads) - 1)


def run(connection, statement):
    connection.execute(text(statement))


def show_plans(connection, settings, number):
    statements = {}

    def note(_connection, _cursor, statement, parameters, *_):
        statements.setdefault(statement, parameters)

    event.listen(connection, "before_cursor_execute", note)
    traces.find(connection, settings, number)
    event.remove(connection, "before_cursor_execute", note)
    explain = "EXPLAIN QUERY PLAN" if connection.dialect.name == "sqlite" else "EXPLAIN"
    for statement, parameters in statements.items():
        steps = [row[-1] for row in connection.exec_driver_sql(f"{explain} {statement}", parameters)]
        print("", " ".join(statement.split())[-150:], *steps, sep="\n  ")  # noqa: T201


def time_the_query(site, loads):
    chance = random.Random(1)
    print(f"\n{'The query, by the number of':<60} {'median':>7} {'worst':>7}  (ms, {SAMPLES} loads each)")  # noqa: T201
    for kind, number in (("a load", "LD77"), ("a PRO", "PRO77"), ("an invoice", "INV77")):
        times = []
        for _ in range(SAMPLES):
            started = time.perf_counter()
            [trace] = site.records.read_now(traces.find, site.loaded, f"{FIRST + chance.randrange(loads)}{number}")
            times.append(1000 * (time.perf_counter() - started))
            assert [document.type for document in trace.documents] == STORY
            assert all(document.timeline for document in trace.documents)
        print(f"{kind:<60} {median(times):7.0f} {max(times):7.0f}")  # noqa: T201


def time_the_console(site, loads):
    passwords.first_operator(site.records)
    session = site.records.write_now(accounts.open_session, passwords.FIRST_USER, "")
    base, load = f"http://{site.loaded.config.listen.console}", f"{FIRST + loads // 2}LD77"
    paths = [f"/api/traces?number={load}", f"/traces?number={load}", "/traces?number=nothing"]
    with subprocess.Popen([sys.executable, "-m", "console", "console", "--site", site.root]) as console:
        try:
            wait_for(base, console)
            measure(base, session, "The console", paths, 7)
            measure(base, session, "A number that every bill has", [f"/traces?number={EVERYWHERE}"], 3)
        finally:
            console.terminate()


def time_traces(site, options):
    loads, started = -(-options.documents // len(STORY)), time.perf_counter()
    fill(site.records, loads)
    if options.clustered:
        site.records.write_now(run, "ANALYZE")  # as autovacuum would have
    print(f"{loads * len(STORY):,} documents, filled in {time.perf_counter() - started:.0f} s")  # noqa: T201
    site.records.read_now(traces.find, site.loaded, f"{FIRST}LD77")
    if options.plans:
        site.records.read_now(show_plans, site.loaded, f"{FIRST}LD77")
    time_the_query(site, loads)
    time_the_console(site, loads)


async def main(root, options, stores):
    unattended = Unattended(root, stores=stores)
    with closing(unattended.site) as site:
        await play(unattended)
        await asyncio.to_thread(time_traces, site, options)


async def on_postgres(root, options):
    async with serving(Postgres) as postgres:
        await main(root, options, {"records": postgres.new_database()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--documents", type=int, default=1_000_000)
    parser.add_argument("--clustered", action="store_true", help="On PostgreSQL.")
    parser.add_argument("--plans", action="store_true", help="Print the plan of each query that a trace makes.")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        site_root = Path(scratch)
        asyncio.run(on_postgres(site_root, arguments) if arguments.clustered else main(site_root, arguments, {}))
