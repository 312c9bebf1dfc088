"""A site that an earlier version left with reviews open and sends waiting carries on, on each database."""

import asyncio
import json
import shutil
import sqlite3
from contextlib import closing

import pg8000.native
import pytest
import yaml

from crossdock.config.loading import load_config
from crossdock.records.documents import Filter
from crossdock.simulation.ports import free_listen
from crossdock.site import Site
from crossdock.upkeep import backup
from tests.harness import eventually, running, write_config
from tests.stored.store import listings
from tests.stored.store_busy import BUSY_SITES, DUMP, bills
from tests.stored.test_stored_sites import stored
from workers.client import connect
from workers.temporal_server import temporal_server


def unpack(archive, root, request):
    shutil.unpack_archive(archive, root)
    settings = yaml.safe_load((root / "crossdock.yaml").read_text()) | {"listen": free_listen()}
    if (root / DUMP).exists():
        postgres = request.getfixturevalue("postgres")
        settings["stores"] = {"records": (records := postgres.new_database())}
        address = ("127.0.0.1", records["database"], postgres.port, postgres.password)
        with closing(pg8000.native.Connection("crossdock", *address, ssl_context=False)) as connection:
            connection.execute_simple((root / DUMP).read_text())
    write_config(root, settings)
    return settings


@pytest.fixture(params=sorted(BUSY_SITES.glob("*.tar.xz")), ids=lambda path: path.name)
def settings(request, tmp_path):
    return unpack(request.param, tmp_path, request)


async def test_its_records_read_as_they_did_and_all_that_waited_goes_on(settings, tmp_path):
    for listing in ("deliveries", "documents", "outbound"):
        now, before = (await asyncio.to_thread(listings, tmp_path, listing))[listing], stored(tmp_path, listing)
        assert [{name: row[name] for name in old} for row, old in zip(now, before, strict=True)] == before
    old = {document["number"]: document for document in reversed(stored(tmp_path, "documents"))}

    def destinations(url):
        return {name: its | {"url": url} for name, its in settings["destinations"].items()}

    config = load_config(tmp_path)
    sections = {name: settings[name] for name in ("organization", "stores", "partners")}
    async with (
        temporal_server(config, tmp_path / "data"),
        running(tmp_path, await connect(config), destinations=destinations, **sections) as site,
    ):
        await eventually(lambda: len(site.audit.documents()) == 3)
        assert {one["number"] for one in site.audit.documents()} == {"WAITING", "PO-1", "APPROVED"}
        await eventually(lambda: has(site, "ST*855*"))

        review = site.temporal.get_workflow_handle(f"review/{old['HELD-1']['delivery']}")
        await review.signal("approve", {"documents": [old["HELD-1"]["id"]]})
        await site.operate("reject", old["HELD-2"]["id"])
        await asyncio.wait_for(review.result(), 60)
        assert all(line.done for line in await site.operate("retry", which=Filter()))
        answers = [line.outcome for line in await site.operate("answer", which=Filter())]
        assert answers == ["its TA1 is sent", "its TA1 is sent; acknowledged"]

        site.write_spec("fields: {shipmentId: N902(01=BM)}")
        [rebill] = await site.deliver(bills("PAID", cents=1, control=20))
        assert rebill.related_to == old["PAID"]["id"]
        await site.becomes(old["HELD-1"]["id"], dispatch="dispatched")
        assert len(site.audit.documents()) == 6
        assert {alert.kind for alert in await site.alerts()} - {"not collected", "acknowledgement overdue"} == {
            "review needed",
            "delivery failed",
        }


async def has(site, text):
    return any(text in answer for answer in await site.mailbox())


def test_a_backup_in_the_earlier_format_has_the_records_as_that_release_kept_them(tmp_path, request):
    def rows(folder):
        with closing(sqlite3.connect(folder / "data/records.db")) as connection:
            connection.row_factory = lambda cursor, row: dict(
                zip(next(zip(*cursor.description, strict=True)), row, strict=True)
            )
            tables = [row["name"] for row in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
            return {
                table: sorted(
                    json.dumps(row, sort_keys=True, default=repr)
                    for row in connection.execute(f"SELECT * FROM {table}")
                )
                for table in tables
            }

    unpack(min(BUSY_SITES.glob("*-sqlite.tar.xz")), tmp_path / "site", request)
    before = rows(tmp_path / "site")

    with closing(Site(tmp_path / "site")) as site:
        backup.back_up(site, tmp_path / "backup", records_format=1)
    backup.restore(tmp_path / "backup", tmp_path / "restored")

    assert rows(tmp_path / "backup") == before != rows(tmp_path / "restored")


async def test_going_back_keeps_a_paid_bill_claimed_under_its_edited_spec(unattended, tmp_path):
    [paid] = await unattended.deliver(bills("PAID"))
    unattended.write_spec("fields: {shipmentId: N902(01=BM)}")
    [rebill] = await unattended.deliver(bills("PAID", cents=900))

    backup.back_up(unattended.site, tmp_path / "backup", records_format=1)

    with closing(sqlite3.connect(tmp_path / "backup/data/records.db")) as records:
        holders = "SELECT document FROM claims JOIN documents ON key = business_key WHERE id = ?"
        assert records.execute(holders, [rebill.id]).fetchall() == [(paid.id,)]
