"""What the look-alike rules cost intake on a site with a million bills, and how fast `audit` is.

    python -m benchmarks.bills [--bills 1000000] [--site DIR]

The site is filled through intake's own recording. A folder given as --site is filled once, and used again.
"""

import argparse
import asyncio
import logging
import random
import subprocess
import sys
import time
from contextlib import closing
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import platformdirs
import yaml
from aiohttp import ClientSession, TCPConnector
from sqlalchemy import func, select

from benchmarks import inputs
from benchmarks.commands import CROSSDOCK
from benchmarks.stack import Up, load, serving
from console import new_site
from crossdock.assessment.batches import apply, batched
from crossdock.assessment.plan import with_plans
from crossdock.assessment.stages import assess
from crossdock.intake import recording
from crossdock.intake.shaping import Shaper
from crossdock.records import deliveries, schema
from crossdock.records.deliveries import Delivery, Job
from crossdock.runtime import logs
from crossdock.runtime.processes import on_every_core
from crossdock.simulation import year
from crossdock.simulation.audit import audit_system
from crossdock.simulation.documents import interchange
from crossdock.simulation.ports import free_listen
from crossdock.site import Site
from crossdock.syntax.reader import read

IN_A_FILE, SINGLES, ROUNDS = 10_000, 300, 5
AUDITED, AUDITS = 100_000, 3
# The same program, in which no spec gives a bill anything to be compared by.
WITHOUT_RULES = """
from crossdock.config.partners import Partner
Partner.tuning = None
from console.cli import main
main()
"""


def varied(number, chance):
    return inputs.freight_bill(number, chance)


def with_one_number(number, chance):
    """A parcel invoice, whose shipments are known only by their tracking numbers."""
    heading, *rest = inputs.freight_bill(number, chance)
    return ["B3**WEEKLY**" + heading.split("*", 4)[4], f"N9*2I*1Z{number:016}", *rest]


def with_one_total(number, _):
    """A flat rate."""
    return [
        f"B3**F{number:08}*S{number:07}*PP*L*20260914*95000****ABCD",
        f"N9*BM*B{number}",
        "LX*1",
        "L1*1***95000****400",
    ]


KINDS = {"varied": varied, "one number": with_one_number, "one total": with_one_total}


def file_of(make, numbers, size):
    first = next(numbers)
    chance = random.Random(first)
    return interchange(
        [make(number, chance) for number in (first, *(next(numbers) for _ in range(size - 1)))], control=first
    )


def assessed(batch):
    return dict(zip((name for name, _, _ in batch), apply(assess, batch), strict=True))


def fill(root, bills):
    """A twentieth share one number, and a twentieth one total."""
    with closing(Site(root)) as site:
        stored = site.records.read_now(lambda it: it.scalar(select(func.count()).select_from(schema.documents)))
        numbers = count(stored + 1)
        for position in range(stored // IN_A_FILE, bills // IN_A_FILE):
            make, name, at = (
                {7: with_one_number, 13: with_one_total}.get(position % 20, varied),
                f"{position:020}",
                schema.now(),
            )
            names = {"id": name, "workflow_id": name, "key": name, "sha256": name, "partner": "abcd"}
            delivery = Delivery(**names, transport="sftp", size=0, received_at=at, progressed_at=at)
            site.records.write_now(deliveries.admit, delivery)
            [received] = read(file_of(make, numbers, IN_A_FILE))
            planned = with_plans(received.documents, lambda document: site.loaded.plan(delivery, document))  # noqa: B023
            named = ((f"{name}-1-{index}", *pair) for index, pair in enumerate(planned, 1))
            for batch in on_every_core(assessed, batched(named, lambda item: len(item[2].text))):
                site.records.write_now(recording.record, delivery, Job(name, name), batch, Shaper(*site.loaded))
            site.records.write_now(deliveries.finish, name)
        return numbers


def configure(root, audit_url):
    config = yaml.safe_load((root / "crossdock.yaml").read_bytes())
    config |= {
        "listen": free_listen(),
        "destinations": {"audit": {"type": "webhook", "url": audit_url or "http://127.0.0.1:9"}},
    }
    config["partners"]["abcd"]["routes"] = [
        {"document": "*", "action": "audit" if audit_url else "accept", "acknowledge": bool(audit_url)}
    ]
    (root / "crossdock.yaml").write_text(yaml.safe_dump(config))
    return config


async def timed(site, files):
    """Seconds from the first post until all are acknowledged and dispatched."""
    site.audit.calls.clear()
    began = time.perf_counter()
    await load(lambda data: site.carrier.post(f"event-{time.time_ns()}", data), files)
    await site.drained()
    seconds = time.perf_counter() - began
    assert len(site.audit.documents()) == sum(data.count(b"~ST*") for data in files)
    return seconds


async def one_round(root, program, numbers, can_release_parcels):
    async with audit_system() as audit, ClientSession(connector=TCPConnector(limit=0)) as http:
        config = configure(root, audit.url)
        ready = f"http://{config['listen']['http']}/readyz"
        async with serving([*program, "up", "--site", root], root / "up.log", http, ready) as process:
            with closing(Site(root)) as opened:
                site = Up(root, config, http, audit, opened.records, process)
                await timed(site, [file_of(varied, numbers, 2000)])
                # Without the rules, one number with no shipment id is a re-bill, and so is timed with one.
                kinds = KINDS | ({} if can_release_parcels else {"one number": with_shipment_ids})
                seconds = {name: await timed(site, [file_of(make, numbers, IN_A_FILE)]) for name, make in kinds.items()}
                return seconds | {"singles": await timed(site, [file_of(varied, numbers, 1) for _ in range(SINGLES)])}


def with_shipment_ids(number, chance):
    heading, *rest = with_one_number(number, chance)
    return [heading.replace("WEEKLY**", f"WEEKLY*S{number}*"), *rest]


async def intake(root, numbers):
    rounds = {True: [], False: []}
    for _ in range(ROUNDS):
        for has_rules, program in ((True, CROSSDOCK), (False, [sys.executable, "-c", WITHOUT_RULES])):
            rounds[has_rules].append(await one_round(root, program, numbers, has_rules))
    for job in rounds[True][0]:
        ours, bare = (median(one[job] for one in rounds[has_rules]) for has_rules in (True, False))
        print(f"{job:<12} {ours:6.2f} s, and {bare:6.2f} s without the rules: {ours / bare - 1:+.0%}")  # noqa: T201


def audit(folder):
    def rate(name, bills):
        seconds = []
        for _ in range(AUDITS):
            began = time.perf_counter()
            done = subprocess.run([*CROSSDOCK, "audit", folder / name, "--csv"], check=False, capture_output=True)
            seconds.append(time.perf_counter() - began)
            assert f"Bills compared: {bills:,}.".encode() in done.stderr, done.stderr
        print(f"audit, {name}: {bills / median(seconds):,.0f} bills a second")  # noqa: T201

    bills, numbers = year.year(1, AUDITED), count(1)
    archives = {
        "a generated year": (len(bills), (data for _, data in year.files(bills))),
        "longer bills": (AUDITED, (file_of(varied, numbers, 100) for _ in range(AUDITED // 100))),
        "a file for each": (AUDITED // 5, (file_of(varied, numbers, 1) for _ in range(AUDITED // 5))),
    }
    for name, (size, files) in archives.items():
        (folder / name).mkdir()
        for position, data in enumerate(files):
            (folder / name / f"{position}.edi").write_bytes(data)
        rate(name, size)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*", default=["intake", "audit"])
    parser.add_argument("--bills", type=int, default=1_000_000)
    parser.add_argument("--site", type=Path)
    options = parser.parse_args()
    logs.configure(level=logging.WARNING)
    with TemporaryDirectory(dir=platformdirs.user_cache_path("crossdock", ensure_exists=True)) as scratch:
        if "intake" in options.jobs:
            root = options.site or Path(scratch, "site")
            if not (root / "crossdock.yaml").exists():
                root.mkdir(exist_ok=True)
                new_site.create(root)
            configure(root, None)
            asyncio.run(intake(root, fill(root, options.bills)))
        if "audit" in options.jobs:
            audit(Path(scratch))
