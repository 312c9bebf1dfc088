"""Keeps a site in which every kind of work waits, on each database: `python -m tests.stored.store_busy`.

Run it for each release. The sites that are there already stay.
"""

import asyncio
import json
import os
import subprocess
import tarfile
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import ClientSession

from crossdock.simulation.audit import audit_system
from crossdock.simulation.documents import freight_invoice, interchange, purchase_order
from drill.servers import Postgres, serving
from tests.command import crossdock
from tests.end_to_end.test_processes import carrier_for, process
from tests.harness import ROUTE_210, base_config, eventually, json_lines, partner, write_config
from tests.stored.store import KEPT, anonymous, listings

BUSY_SITES = Path(__file__).with_name("busy")
DUMP = "records.sql"
ROUTES = [
    ROUTE_210 | {"receiver": "BATCHED", "action": "erp"},
    ROUTE_210 | {"receiver": "REVIEWED", "action": "review", "on_approve": "audit"},
    ROUTE_210,
    {"document": "850", "action": "audit", "turnaround": "855"},
]


def bills(*numbers, cents=124_500, **envelope):
    return interchange([freight_invoice(number, cents=cents) for number in numbers], **envelope)


def settings_for(audit, stores):
    settings = base_config(audit.url) | {"stores": stores, "partners": {"abcd": partner(routes=ROUTES)}}
    settings["organization"]["ids"] += [{"qualifier": "ZZ", "id": name} for name in ("BATCHED", "REVIEWED")]
    settings["destinations"]["audit"] |= {"attempts": 1000, "retry_every": "10s"}
    settings["destinations"]["erp"] = {"type": "webhook", "url": f"{audit.url}/erp", "attempts": 1}
    return settings


async def play(root, stores):
    async def command(*words):
        return await asyncio.to_thread(crossdock, *words, "--site", root)

    async def post(event, data):
        assert (await carrier_for(root, http).post(event, data)).status == 202
        await asyncio.sleep(2)

    async with audit_system() as audit, ClientSession() as http:
        settings = settings_for(audit, stores)
        write_config(root, settings)
        (root / "specs").mkdir()
        async with process("up", root, http):
            await post("paid", bills("PAID"))
            await post("rebill", bills("PAID", cents=130_000, control=2))
            await post("held", bills("HELD-1", "HELD-2", "APPROVED", receiver="ZZ/REVIEWED", control=3))
            audit.statuses["/erp"] = 422
            await post("batch", bills("BATCH-1", "BATCH-2", receiver="ZZ/BATCHED", control=4))
            await post("stranger", bills("STRANGER", sender="02/NEW", wants_ta1=True, control=5))
            await post("cut", bills("CUT", control=6)[:300])
            settings["partners"]["abcd"]["ids"].append({"qualifier": "02", "id": "NEW"})
            write_config(root, settings)
            await command("replay", "--cause", "unknown_sender")
            await eventually(lambda: len(audit.documents()) == 2)
            audit.statuses["/"] = 503
            await post("waiting", bills("WAITING", control=7))
            await post("order", interchange([purchase_order("PO-1")], kind="850", control=8))
            await command("approve", json_lines(await command("documents", "APPROVED", "--json"))[0]["id"])
            await asyncio.sleep(2)
    (root / "listed.json").write_text(json.dumps(listings(root), indent=1))


def dump(postgres, database, file):
    """As plain statements, without the settings that only this version of the server knows."""
    program = Path(os.readlink(f"/proc/{postgres.process.pid}/exe")).with_name("pg_dump")  # noqa: PTH115
    address = f"postgresql://crossdock:{postgres.password}@{postgres.address}/{database}"
    text = subprocess.check_output([program, "--inserts", "--no-owner", address], text=True)
    lines = (line for line in text.split("\n") if not line.startswith(("SET ", "\\", "--")))
    file.write_text("\n".join(filter(None, lines)))


def keep(root, kind):
    with tarfile.open(BUSY_SITES / f"{version('crossdock')}-{kind}.tar.xz", "x:xz") as archive:
        for name in (*KEPT, DUMP):
            if (root / name).exists():
                archive.add(root / name, name, filter=anonymous)


async def main(scratch):
    await play(scratch / "sqlite", {})
    keep(scratch / "sqlite", "sqlite")
    async with serving(Postgres) as postgres:
        records = postgres.new_database()
        await play(scratch / "postgresql", {"records": records})
        dump(postgres, records["database"], scratch / "postgresql" / DUMP)
    keep(scratch / "postgresql", "postgresql")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder)))
