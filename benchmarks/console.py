"""Times the console over HTTP, on a site with a million documents.

    python -m benchmarks.console [--documents 1000000] [--per-delivery 5] [--days 365] [--site DIR | --clustered]

The documents are written straight into the tables. A folder given as --site is filled once, and used again.
"""

import argparse
import asyncio
import subprocess
import sys
import time
from contextlib import closing, suppress
from datetime import timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.error import URLError
from urllib.request import Request, urlopen

import pg8000.native
import yaml

from benchmarks.full_site import OLDEST, PARTNERS, fill
from crossdock.credentials import passwords
from crossdock.records import accounts, schema
from crossdock.simulation.ports import free_listen
from crossdock.site import Site
from drill.servers import Postgres, serving

SORTS = ("time", "number", "partner", "amount", "invoice_date")
RUNS = 7


def configure(root, stores):
    route = {"document": "*", "action": "audit"}
    settings = {
        "organization": {"name": "Example Shipper", "ids": [{"qualifier": "ZZ", "id": "SHIPPER"}]},
        "listen": free_listen(),
        "stores": stores,
        "destinations": {"audit": {"type": "folder", "path": "audit"}},
        "partners": {key: {"ids": [{"qualifier": "02", "id": key}], "routes": [route]} for key in PARTNERS},
    }
    root.mkdir(exist_ok=True)
    (root / "crossdock.yaml").write_text(yaml.safe_dump(settings))


def paths(count, days):
    def day(ago):
        return (schema.now() - timedelta(ago)).date()

    filters = (
        f"partner=p00 partner=p39 type=990 type=none status=review status=superseded cause=sent_again dispatch=failed "
        f"acknowledgement=failed partner=p00&status=superseded partner=p39&type=810&dispatch=failed "
        f"until={day(days - 2)} since={day(30)}&type=810 after={count // 10} delivery={OLDEST}"
    )
    others = (
        f"/documents/{OLDEST}-1-1 /api/documents /api/documents?search=INV-1000007 /review /partners "
        "/deliveries /deliveries?status=failed /deliveries?partner=p00 "
        "/outbound /outbound?partner=p00 /outbound?only=failed /outbound?only=rejected"
    )
    listed = ["/", "/?span=month", "/documents", *(f"/documents?{it}" for it in filters.split()), *others.split()]
    searches = (
        "search=INV-1000007 search=inv1034821 search=00007 search=4512 search=123 search=nothing search=99999999 "
        "search=inv search=bol&partner=p39 search=inv&currency=MXN search=inv&status=superseded search=inv100 "
        "search=0001 search=0001&partner=p39 search=1,234.50 search=$1234.5 search=out&direction=received "
        "direction=sent currency=CAD currency=MXN currency=JPY min_amount=8990 min_amount=100&max_amount=101 "
        f"min_amount=100&currency=JPY invoiced_since={day(200)}&invoiced_until={day(170)} invoiced_until={day(180)} "
        f"invoiced_since={day(200)}&invoiced_until={day(170)}&status=accepted"
    )
    sorts = [f"sort={by}&order={order}" for by in SORTS for order in ("ascending", "descending")]
    sorts += (
        f"sort=amount&after={count // 10} sort=amount&partner=p00 sort=amount&partner=p39 sort=amount&currency=MXN "
        "sort=amount&status=accepted sort=amount&status=duplicate sort=amount&status=superseded sort=amount&type=214 "
        "sort=amount&search=inv sort=amount&search=123 sort=amount&search=nothing sort=amount&direction=sent "
        f"sort=number&status=review sort=number&type=990 sort=number&order=ascending&since={day(30)} "
        f"sort=invoice_date&order=ascending&since={day(180)} sort=invoice_date&until={day(180)}&partner=p00 "
        "sort=partner&min_amount=8000 sort=partner&dispatch=failed"
    ).split()
    found = [*(f"/documents?{it}" for it in (*searches.split(), *sorts)), "/api/search?search=inv&sort=amount"]
    return listed, found, [f"/report?since={day(30)}", "/metrics"]


def timed(request):
    started = time.perf_counter()
    with urlopen(request) as response:
        response.read()
        assert response.url == request.full_url
    return 1000 * (time.perf_counter() - started)


def measure(base, session, title, some, runs):
    print(f"\n{title:<92} {'first':>7} {'median':>7} {'worst':>7}  (ms, {runs} runs)")  # noqa: T201
    for path in some:
        times = [timed(Request(base + path, headers={"Cookie": f"crossdock_session={session}"})) for _ in range(runs)]
        print(f"{path:<92} {times[0]:7.0f} {median(times):7.0f} {max(times):7.0f}")  # noqa: T201


def wait_for(base, console):
    while console.poll() is None:
        with suppress(URLError), urlopen(f"{base}/sign-in"):
            return
        time.sleep(0.1)
    sys.exit("the console did not start")


def main(root, options, stores, settle=lambda: None):
    configure(root, stores)
    with closing(Site(root)) as site:
        if passwords.first_operator(site.records):
            started = time.perf_counter()
            fill(site, options.documents, options.per_delivery, options.days)
            settle()
            print(f"Filled in {time.perf_counter() - started:.0f} s")  # noqa: T201
        session = site.records.write_now(accounts.open_session, passwords.FIRST_USER, "")
        base = f"http://{site.loaded.config.listen.console}"
    command = [sys.executable, "-m", "console", "console", "--site", root]
    with subprocess.Popen(command) as console:
        try:
            wait_for(base, console)
            listed, found, totalled = paths(options.documents, options.days)
            measure(base, session, "The overview and lists", listed, RUNS)
            measure(base, session, "Searches and sorts", found, RUNS)
            measure(base, session, "Totals, which read every row that they count", totalled, 3)
        finally:
            console.terminate()


def vacuum(postgres, records):
    """As autovacuum would have done, had the documents come over a year."""
    address = ("127.0.0.1", records["database"], postgres.port)
    with closing(pg8000.native.Connection("crossdock", *address, postgres.password, ssl_context=False)) as connection:
        connection.run("VACUUM ANALYZE documents, search_entries, deliveries, outbound, identifiers")


async def on_postgres(root, options):
    async with serving(Postgres) as postgres:
        records = postgres.new_database()
        await asyncio.to_thread(main, root, options, {"records": records}, lambda: vacuum(postgres, records))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for option, default in (("--documents", 1_000_000), ("--per-delivery", 5), ("--days", 365)):
        parser.add_argument(option, type=int, default=default)
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--site", type=Path)
    where.add_argument("--clustered", action="store_true", help="On PostgreSQL.")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if arguments.clustered:
            asyncio.run(on_postgres(Path(scratch), arguments))
        else:
            main(arguments.site or Path(scratch), arguments, {})
