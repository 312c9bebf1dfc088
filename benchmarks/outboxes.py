"""python -m benchmarks.outboxes: 1,000 tenders, from their drop in an outbox until the partner has them all."""

import asyncio
import json
import os
import sys
import time
from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.stack import Up, up
from drill.servers import children_of

TENDERS = 1000
TRANSFORM = """{
  "shipmentId": Load, "purpose": "00", "carrier": "ABCD", "paymentMethod": "prepaid", "weight": Weight,
  "weightUnit": "lb", "references": [{"code": "PO", "value": Order}],
  "stops": [rows#$i.{
    "number": $i + 1, "reason": Stop, "dates": [{"code": "10", "date": Day}],
    "parties": [{"role": Role, "name": Name, "street": [Street], "city": City, "state": State, "postalCode": Zip}]
  }]
}"""
STOPS = (
    ("LD", "2027-01-13", "shipper", "RIVERSIDE PAPER MILL", "18 CANAL ROAD", "DAYTON", "OH", "45402"),
    ("UL", "2027-01-14", "consignee", "NORTHGATE DISTRIBUTION", "7400 DEPOT AVENUE", "JOLIET", "IL", "60431"),
)


def tender(load: str, weight: int) -> dict[str, Any]:
    stops = [
        {
            "number": number,
            "reason": reason,
            "dates": [{"code": "10", "date": day}],
            "parties": [
                {"role": role, "name": name, "street": [street], "city": city, "state": state, "postalCode": zip_}
            ],
        }
        for number, (reason, day, role, name, street, city, state, zip_) in enumerate(STOPS, 1)
    ]
    heading = {"shipmentId": load, "purpose": "00", "carrier": "ABCD", "paymentMethod": "prepaid"}
    return heading | {
        "weight": weight,
        "weightUnit": "lb",
        "references": [{"code": "PO", "value": f"PO-{load}"}],
        "stops": stops,
    }


def files(kind: str, series: str, count: int) -> dict[str, str]:
    loads = {f"{series}-{index}": 1000 + index for index in range(count)}
    if kind == "csv":
        rows = [f"{load},PO-{load},{weight},{','.join(stop)}\n" for load, weight in loads.items() for stop in STOPS]
        return {f"{series}.csv": "Load,Order,Weight,Stop,Day,Role,Name,Street,City,State,Zip\n" + "".join(rows)}
    if kind == "list":
        return {f"{series}.json": json.dumps([tender(*load) for load in loads.items()])}
    return {f"{load}.json": json.dumps(tender(load, weight)) for load, weight in loads.items()}


async def report(folder: Path) -> AsyncIterator[str]:
    """The clock starts when the files are there, so up to a second of it is the wait for the outbox's next run."""
    yield "| 1,000 tenders | To | Seconds | CPU seconds |\n|---|---|---|---|"
    async with up(folder, dispatch=False) as site:
        (site.root / "transforms").mkdir(exist_ok=True)
        (site.root / "transforms/tender.jsonata").write_text(TRANSFORM)
        webhook = {"type": "webhook", "url": site.audit.url}
        by_transform = {"transform": "transforms/tender.jsonata", "group_by": "Load"}
        for index, (title, kind, outbound, settings) in enumerate([
            ("One JSON list", "list", webhook, {}),
            ("One JSON list", "list", {"type": "folder", "path": "out"}, {}),
            ("One JSON list", "list", {"type": "mailbox"}, {}),
            ("One JSON list, 100 in an interchange", "list", webhook, {"batch": 100}),
            ("One CSV file, through a transform", "csv", webhook, by_transform),
            ("A file each", "each", webhook, {}),
        ]):  # fmt: skip
            usual = {"type": "folder", "path": "outbox", "partner": "abcd", "spec": "x12/204"}
            site.config["outboxes"] = {"tms": usual | {"ready": "renamed", "every": "1s"} | settings}
            site.config["partners"]["abcd"]["outbound"] = outbound
            site.reconfigure()
            await _send(site, files(kind, f"WARM{index}", 1), 1)
            seconds, cpu = await _send(site, files(kind, f"LOAD{index}", TENDERS), TENDERS)
            yield f"| {title} | {outbound['type']} | {seconds:.1f} | {cpu:.1f} |"


async def _send(site: Up, contents: dict[str, str], count: int) -> tuple[float, float]:
    sent, outbox, staged = "outbound WHERE state = 'sent'", site.root / "outbox", site.root / "staged"
    for folder in (outbox, staged):
        folder.mkdir(exist_ok=True)
    for name, text in contents.items():
        (staged / name).write_text(text)
    goal, cpu = site.count(sent) + count, cpu_seconds(site.process.pid)
    began = time.perf_counter()
    for name in contents:
        (staged / name).rename(outbox / name)
    async with asyncio.timeout(120):
        while site.count(sent) < goal or not all((outbox / "sent" / name).exists() for name in reversed(contents)):
            assert not site.count("outbox_failures"), [note.read_text()[:500] for note in outbox.glob("failed/*.txt")][
                :1
            ]
            await asyncio.sleep(0.05)
    return time.perf_counter() - began, cpu_seconds(site.process.pid) - cpu


def cpu_seconds(pid: int) -> float:
    """With its children, Temporal's server among them."""
    stats = (Path(f"/proc/{one}/stat").read_text().rpartition(")")[2].split() for one in (pid, *children_of(pid)))
    return sum(int(fields[11]) + int(fields[12]) for fields in stats) / os.sysconf("SC_CLK_TCK")


async def _main() -> None:
    with TemporaryDirectory() as scratch:
        async for row in report(Path(scratch)):
            sys.stdout.write(f"{row}\n")


if __name__ == "__main__":
    asyncio.run(_main())
