"""Keeps a site as this version leaves it, with workflows still running: `python -m tests.stored.store`.

Run it for each release. The sites that are there already stay, since users have sites like them.
"""

import asyncio
import json
import tarfile
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import ClientSession

from crossdock.simulation.audit import audit_system
from crossdock.simulation.documents import freight_invoice, interchange
from tests.command import crossdock
from tests.end_to_end.test_processes import carrier_for, process
from tests.harness import ROUTE_210, base_config, eventually, json_lines, partner, write_config
from tests.syntax.bills import ubl

SITES = Path(__file__).with_name("sites")
KEPT = ("crossdock.yaml", "specs", "data", "listed.json")
LISTINGS = (("deliveries",), ("documents",), ("outbound",), ("quarantine", "list"))
SPEC = "extends: x12/210\nfields:\n  billOfLading: N902(01=BM)\n"

# By event id, in the order that they are sent. The destination is down for the last.
FILES = {
    "paid": interchange([freight_invoice("PAID")], control=1),
    "xml": ubl().encode(),
    "held": interchange([freight_invoice("HELD")], control=2, test=True),
    "unreadable": interchange([freight_invoice("CUT")], control=3)[:300],
    "owed": interchange([freight_invoice("OWED")], control=4),
}


def listings(root, *only):
    return {
        words[0]: json_lines(crossdock(*words, "--json", "--site", root))
        for words in LISTINGS
        if not only or words[0] in only
    }


async def play(root):
    async with audit_system() as audit, ClientSession() as http:
        settings = base_config(audit.url)
        settings["destinations"]["audit"] |= {"attempts": 1000, "retry_every": "10s"}
        routes = [ROUTE_210 | {"spec": "ours/210", "test_action": "review"}, {"document": "*", "action": "audit"}]
        settings["partners"] = {"abcd": partner(routes=routes)}
        (root / "specs/ours").mkdir(parents=True)
        (root / "specs/ours/210.yaml").write_text(SPEC)
        write_config(root, settings)
        async with process("up", root, http):
            carrier = carrier_for(root, http)
            for event, data in FILES.items():
                audit.statuses["/"] = 503 if event == "owed" else 200
                assert (await carrier.post(event, data)).status == 202
                await asyncio.sleep(2)
            assert (await carrier.post("paid", b"other bytes under the same event id")).status == 409
            await eventually(lambda: audit.calls[-1].status == 503)
    (root / "listed.json").write_text(json.dumps(listings(root), indent=1))


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return None if member.name.endswith(".log") else member


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        asyncio.run(play(Path(scratch)))
        with tarfile.open(SITES / f"{version('crossdock')}.tar.xz", "x:xz") as archive:
            for name in KEPT:
                archive.add(Path(scratch, name), name, filter=anonymous)
