"""On a small disk of its own, which is filled or made read-only."""

import sqlite3
import subprocess
from contextlib import closing, suppress
from datetime import timedelta

import pytest
from aiohttp import ClientSession

from crossdock.monitoring import stores
from crossdock.raw.pack import PACK
from crossdock.records.schema import now
from crossdock.runtime import logs
from crossdock.simulation.audit import audit_system
from edge.gateway import Gateway
from tests.harness import Unattended, json_lines
from workers.watchdog import Watchdog


def mount(folder, options):
    folder.mkdir(parents=True, exist_ok=True)
    if subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", folder], capture_output=True).returncode:
        pytest.skip("this user may not mount a disk")


@pytest.fixture
def small_disk(tmp_path):
    mount(tmp_path / "site/data", "size=8m")
    yield
    subprocess.run(["umount", "--lazy", tmp_path / "site/data"], check=True)


@pytest.fixture
async def site(tmp_path, small_disk, monkeypatch):
    monkeypatch.setattr(stores, "TRUSTED_SECONDS", 0)
    async with audit_system() as chat, ClientSession() as http:
        site = Unattended(tmp_path / "site", alerts={"webhook": {"url": chat.url}, "every": "0.01s"})
        site.chat, site.watchdog = chat, Watchdog(site.site, http)
        site.site.begin_serving()
        with closing(site.site):
            yield site


def fill(folder, but_for=0):
    with suppress(OSError), (folder / "filler").open("wb", buffering=0) as filler:
        while True:
            filler.write(bytes(65536))
    with (folder / "filler").open("r+b") as filler:
        filler.truncate(filler.seek(0, 2) - but_for)


async def told(site, after=timedelta(0)):
    before = len(site.chat.calls)
    await site.watchdog.look(now() + after)
    return [alert["kind"] for call in site.chat.calls[before:] for alert in call.json["alerts"]]


async def test_people_are_told_before_the_disk_is_full_when_it_is_and_when_it_has_room_again(site, temporal):
    gateway = Gateway(site.site, temporal)
    assert await told(site) == []

    fill(site.site.data, but_for=500_000)
    assert (await told(site), await gateway.is_ready()) == (["disk nearly full"], True)
    assert await told(site) == []

    fill(site.site.data)
    assert (await told(site), await gateway.is_ready()) == (["deliveries cannot be stored"], False)
    listed = json_lines(await site.command("alerts", "--json"))
    assert sorted(alert["kind"] for alert in listed) == ["deliveries cannot be stored", "disk nearly full"]
    assert await told(site) == []
    assert len(await told(site, timedelta(days=1))) == 2

    (site.site.data / "filler").unlink()
    assert (await told(site), await gateway.is_ready()) == (["stores working again"], True)
    assert await told(site, timedelta(days=3)) == []
    assert not list((site.site.data / "raw").glob("*/*"))
    with closing(sqlite3.connect(site.site.data / "raw" / PACK)) as pack:
        assert not pack.execute("SELECT * FROM payloads").fetchall()


async def test_an_edge_whose_raw_folder_is_read_only_is_not_ready(site, temporal):
    mount(site.site.data / "raw", "size=1m,ro")

    assert (await told(site), await Gateway(site.site, temporal).is_ready()) == (["deliveries cannot be stored"], False)
    assert "Read-only file system" in site.chat.calls[0].json["text"]


def test_a_line_that_the_log_has_no_room_for_stops_nothing():
    class Full:
        def write(self, line):
            attempts.append(line)
            raise OSError("No space left on device")

        flush = print

    attempts = []
    logs._Logger(Full()).error("refused")

    assert attempts == ["refused\n"]
