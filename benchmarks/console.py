"""Times the console over HTTP, on a site with a million documents.

    python -m benchmarks.console [--documents 1000000] [--per-delivery 5] [--days 365] [--site DIR | --clustered]

The documents are written straight into the tables. A folder given as --site is filled once, and used again.
"""

import argparse
import asyncio
import random
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import closing, suppress
from datetime import timedelta
from hashlib import sha256
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.error import URLError
from urllib.request import Request, urlopen

import yaml
from msgspec.json import encode
from msgspec.structs import asdict

from crossdock.assessment.plan import plan
from crossdock.assessment.stages import assess
from crossdock.credentials import passwords
from crossdock.lifecycle import transitions
from crossdock.lifecycle.states import Rivals
from crossdock.records import accounts, changes, schema
from crossdock.records.bulk import insert_all
from crossdock.records.documents import search_form
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.simulation.ports import free_listen
from crossdock.site import Site
from crossdock.syntax.reader import read
from drill.servers import Postgres, serving

PARTNERS = [f"p{index:02}" for index in range(40)]
SHARES = [1 / rank**1.3 for rank in range(1, len(PARTNERS) + 1)]  # the largest sends over a third
STATUSES = {"accepted": 97.5, "duplicate": 1.5, "approved": 0.75, "review": 0.2, "rejected": 0.05}
CAUSES = ("not_conformant", "mapping_failed", "sent_again", "routed_to_review")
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


def fill(site, count, per_delivery, days):
    """Every document has the content of one real invoice, under a number, amount and state of its own."""
    document = next(read(interchange([freight_invoice("INV-0")], sender="02/p00"))).documents[0]
    assessment = assess(plan(*site.loaded, "p00", document), document)
    model = changes.assessed_columns(assessment) | asdict(transitions.arrive(assessment, Rivals()).state)
    content = {"text": document.text.encode(), **changes.content_columns(assessment)}
    chance, start, rows = random.Random(1), schema.now() - timedelta(days), defaultdict(list)
    for first in range(0, count, per_delivery):
        name, at = sha256(b"%d" % first).hexdigest()[:20], start + timedelta(days) * first / count
        partner, size = chance.choices(PARTNERS, SHARES)[0], min(per_delivery, count - first)
        rows[schema.deliveries].append(delivery_row(name, partner, at, size))
        rows[schema.outbound].append(outbound_row(name, partner, at, first + 1))
        rows[schema.envelopes].append(
            {"delivery": name, "interchange": 1, "group": 1, "headers": encode(document.group)}
        )
        for position in range(1, size + 1):
            row = (
                model | document_row(chance, name, position, first + position) | {"partner": partner, "received_at": at}
            )
            numbers = (
                row["number"],
                f"PO-{first + position}",
                f"BOL-{first + position}",
                row["control"],
                f"9{first:08}",
            )
            rows[schema.documents].append(row)
            rows[schema.contents].append({"document": row["id"], **content})
            rows[schema.identifiers] += [{"value": search_form(it), "document": row["id"]} for it in numbers]
        if len(rows[schema.documents]) >= 50_000 or first + size == count:
            for table in list(rows):
                site.records.write_now(insert_all, table, rows.pop(table))


def delivery_row(name, partner, at, size):
    names = {"id": name, "workflow_id": f"sftp/{partner}/{name}", "key": name * 3, "sha256": name * 3}
    times = {"received_at": at, "progressed_at": at}
    counts = {"size": 700, "repeats": 0, "status": "done", "documents": size}
    return names | times | {"transport": "sftp", "partner": partner} | counts


def outbound_row(name, partner, at, number):
    kind = {"purpose": "acknowledgement", "standard": "x12", "type": "997", "group_type": "FA", "test": False}
    names = {"id": f"{name}-997", "partner": partner, "delivery": name, "filename": name, "interchange_control": number}
    return kind | names | {"data": b"x" * 300, "state": "sent", "created_at": at}


def document_row(chance, delivery, position, number):
    status = chance.choices(list(STATUSES), list(STATUSES.values()))[0]
    dispatch = "none" if status not in ("accepted", "approved") else "failed" if number % 20_000 == 0 else "dispatched"
    return {
        "id": f"{delivery}-1-{position}",
        "delivery": delivery,
        "interchange": 1,
        "group": 1,
        "standard": "x12",
        "control": f"{position:04}",
        "version": "004010",
        "sender": "02/ABCD",
        "test": False,
        "reply": "none",
        "status": status,
        "dispatch": dispatch,
        "acknowledgement": "sent",
        "currency": "USD",
        "type": chance.choices(("210", "214", "810", "990"), (70, 25, 5, 0.002))[0],
        "fingerprint": sha256(b"f%d" % number).hexdigest(),
        "business_key": sha256(b"k%d" % number).hexdigest(),
        "number": f"INV-{number}",
        "total": f"{chance.randrange(50, 9000)}.{chance.randrange(100):02}",
        "note": "held for the benchmark" if status == "review" else None,
        "cause": chance.choice(CAUSES) if status == "review" else None,
    }


def paths(count, days):
    def day(ago):
        return (schema.now() - timedelta(ago)).date()

    oldest = sha256(b"0").hexdigest()[:20]
    filters = (
        f"search=INV-{count // 2} search=po-7 search=nothing search=0001 search=0001&partner=p39 partner=p00 "
        f"partner=p39 type=990 type=none status=review status=superseded cause=sent_again dispatch=failed "
        f"acknowledgement=failed partner=p00&status=superseded partner=p39&type=810&dispatch=failed "
        f"until={day(days - 2)} since={day(30)}&type=810 after={count // 10} delivery={oldest}"
    )
    others = (
        f"/documents/{oldest}-1-1 /api/documents /review /partners /deliveries /deliveries?status=failed "
        "/deliveries?partner=p00 /outbound /outbound?partner=p00 /outbound?only=failed /outbound?only=rejected"
    )
    listed = ["/", "/?span=month", "/documents", *(f"/documents?{it}" for it in filters.split()), *others.split()]
    return listed, [f"/report?since={day(30)}", "/metrics"]


def timed(request):
    started = time.perf_counter()
    with urlopen(request) as response:
        response.read()
        assert response.url == request.full_url
    return 1000 * (time.perf_counter() - started)


def measure(base, session, title, some, runs):
    print(f"\n{title:<60} {'first':>7} {'median':>7} {'worst':>7}  (ms, {runs} runs)")  # noqa: T201
    for path in some:
        times = [timed(Request(base + path, headers={"Cookie": f"crossdock_session={session}"})) for _ in range(runs)]
        print(f"{path:<60} {times[0]:7.0f} {median(times):7.0f} {max(times):7.0f}")  # noqa: T201


def wait_for(base, console):
    while console.poll() is None:
        with suppress(URLError), urlopen(f"{base}/sign-in"):
            return
        time.sleep(0.1)
    sys.exit("the console did not start")


def main(root, options, stores):
    configure(root, stores)
    with closing(Site(root)) as site:
        if passwords.first_operator(site.records):
            fill(site, options.documents, options.per_delivery, options.days)
        session = site.records.write_now(accounts.open_session, passwords.FIRST_USER, "")
        base = f"http://{site.loaded.config.listen.console}"
    command = [sys.executable, "-m", "console", "console", "--site", root]
    with subprocess.Popen(command) as console:
        try:
            wait_for(base, console)
            listed, totalled = paths(options.documents, options.days)
            measure(base, session, "The overview, lists and searches", listed, RUNS)
            measure(base, session, "Totals, which read every row that they count", totalled, 3)
        finally:
            console.terminate()


async def on_postgres(root, options):
    async with serving(Postgres) as postgres:
        await asyncio.to_thread(main, root, options, {"records": postgres.new_database()})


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
