"""A site that an earlier version stored opens whole, and its running workflows go on."""

import asyncio
import json
import shutil
from contextlib import closing
from hashlib import sha256

import pytest
import yaml
from aiohttp import ClientSession

from crossdock.config.loading import load_config
from crossdock.simulation.audit import audit_system
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.simulation.ports import free_listen
from crossdock.site import Site
from tests.command import crossdock
from tests.end_to_end.test_processes import carrier_for, process
from tests.harness import eventually, json_lines, write_config
from tests.proof.checking import unpacked
from tests.stored.store import SITES, listings
from workers.client import connect


@pytest.fixture(params=sorted(SITES.glob("*.tar.xz")), ids=lambda path: path.name)
def root(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path


def stored(root, listing):
    return json.loads((root / "listed.json").read_text())[listing]


def test_every_record_reads_as_it_did(root):
    for listing, rows in listings(root).items():
        before = stored(root, listing)

        assert before
        assert [{name: row[name] for name in old} for row, old in zip(rows, before, strict=True)] == before


def test_what_it_stored_is_traced(root):
    [paid] = [document for document in stored(root, "documents") if document["number"] == "PAID"]

    assert [line["id"] for line in json_lines(crossdock("trace", "BOL-PAID", "--json", "--site", root))] == [paid["id"]]


def test_what_it_stored_is_searched(root):
    [paid] = [document for document in stored(root, "documents") if document["number"] == "PAID"]
    asked = ("ol pai", "--min-amount", paid["data"]["total"], "--invoiced-since", paid["data"]["invoiceDate"])

    assert [one["id"] for one in json_lines(crossdock("search", *asked, "--json", "--site", root))] == [paid["id"]]


def test_the_raw_bytes_are_there(root):
    delivery = stored(root, "deliveries")[0]

    assert sha256(crossdock("show", delivery["id"], "--raw", "--site", root).stdout).hexdigest() == delivery["sha256"]


def test_every_document_has_a_proof(root):
    with closing(Site(root)) as site:
        for row in (*stored(root, "documents"), *stored(root, "outbound")):
            assert (
                (unpacked(site, row["id"], root / "proofs") / "message/payload")
                .read_bytes()
                .startswith((b"ISA", b"UN", b"<", b"{"))
            )


async def test_its_workflows_claims_spec_and_control_numbers_go_on(root):
    before = {document["number"]: document for document in stored(root, "documents")}
    async with audit_system() as audit, ClientSession() as http:
        settings = yaml.safe_load((root / "crossdock.yaml").read_text()) | {"listen": free_listen()}
        settings["destinations"]["audit"]["url"] = audit.url
        write_config(root, settings)
        async with process("up", root, http):
            temporal = await connect(load_config(root))
            review = temporal.get_workflow_handle(f"review/{before['HELD']['delivery']}")
            await review.signal("reject")
            again = interchange([freight_invoice("PAID"), freight_invoice("NEW")], control=9)
            assert (await carrier_for(root, http).post("after", again)).status == 202
            await asyncio.wait_for(review.result(), 60)
            await eventually(lambda: len(audit.documents()) == 2)

    assert {document["data"]["billOfLading"] for document in audit.documents()} == {"BOL-OWED", "BOL-NEW"}
    after = json_lines(crossdock("documents", "--json", "--site", root))
    assert [document["status"] for document in after if document["number"] == "HELD"] == ["rejected"]
    assert [document["duplicate_of"] for document in after if document["number"] == "PAID"] == [
        None,
        before["PAID"]["id"],
    ]
    numbers = [answer["interchange_control"] for answer in json_lines(crossdock("outbound", "--json", "--site", root))]
    assert numbers == list(range(1, len(stored(root, "outbound")) + 2))
