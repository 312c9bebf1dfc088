"""The hosted SFTP server, with OpenSSH's `sftp` and paramiko as its clients."""

import asyncio
import os
import signal
from contextlib import contextmanager
from io import BytesIO
from unittest.mock import AsyncMock, Mock

import paramiko
import pytest
from temporalio.client import Client

from crossdock.simulation.containers import zipped
from crossdock.simulation.documents import freight_invoice, interchange
from edge.gateway import Gateway, UnavailableError
from edge.sftp.transfers import Incoming
from tests.harness import eventually, partner
from tests.openssh import new_key, run_sftp, start_sftp

PASSWORD = "carrier-password"
INVOICE = interchange([freight_invoice("INV-1")])
LONG = interchange([freight_invoice(f"INV-{number}") for number in range(100)])


@pytest.fixture
def key(tmp_path):
    new_key(tmp_path / "id")
    (tmp_path / "invoice.edi").write_bytes(INVOICE)
    (tmp_path / "long.edi").write_bytes(LONG)
    return tmp_path / "id"


@pytest.fixture
async def site(start_site, key):
    def account(name):
        return {"sftp": {"username": name, "password": PASSWORD, "public_keys": key.with_suffix(".pub")}}

    partners = {"abcd": partner(inbound=account("abcd")), "wxyz": partner("02/WXYZ", inbound=account("wxyz"))}
    return await start_site(partners=partners, limits={"delivery_bytes": "200KB"})


@pytest.fixture
def spy(monkeypatch):
    """`spy(Class, "method")` gives a list that grows as calls to the method end."""

    def watch(owner, name):
        ended, real = [], getattr(owner, name)

        def method(*arguments):
            result = real(*arguments)
            ended.append(arguments)
            return result

        monkeypatch.setattr(owner, name, method)
        return ended

    return watch


@contextmanager
def paramiko_session(site):
    host, port = site.settings["listen"]["sftp"].split(":")
    with paramiko.Transport((host, int(port))) as transport:
        transport.connect(username="abcd", password=PASSWORD)
        yield paramiko.SFTPClient.from_transport(transport)


async def with_paramiko(site, work):
    def run():
        with paramiko_session(site) as sftp:
            return work(sftp)

    return await asyncio.to_thread(run)


async def only_delivery(site):
    [delivery] = await site.deliveries()
    return await site.finished(delivery.id)


async def test_openssh_uploads_an_invoice_and_collects_its_997(site, key):
    assert (await run_sftp(site, key, "put -p invoice.edi /inbound/", "ls -l /inbound"))[0] == 0

    delivery = await only_delivery(site)
    assert (delivery.transport, delivery.filename, delivery.status) == ("sftp", "invoice.edi", "done")
    assert [document["data"]["invoiceNumber"] for document in site.audit.documents()] == ["INV-1"]
    [answer] = await site.mailbox()
    assert (await run_sftp(site, key, "get /outbound/*", "rm /outbound/*"))[0] == 0
    assert key.with_name("abcd-997-000000001.edi").read_text() == answer
    assert await site.mailbox() == []


async def test_an_uploaded_zip_is_known_by_its_content(site):
    packed = zipped({"a.edi": INVOICE, "b.edi": interchange([freight_invoice("INV-2")], control=2)})
    await with_paramiko(site, lambda sftp: sftp.putfo(BytesIO(packed), "/inbound/a.edi"))
    assert (await only_delivery(site)).documents == len(await site.mailbox()) == 2


async def test_paramiko_uploads_under_a_temporary_name_and_collects(site):
    await with_paramiko(site, lambda sftp: sftp.putfo(BytesIO(INVOICE), "/inbound/a.edi.filepart"))
    assert await site.deliveries() == []

    await with_paramiko(site, lambda sftp: sftp.rename("/inbound/a.edi.filepart", "/inbound/a.edi"))
    assert (await only_delivery(site)).filename == "a.edi"

    def collect(sftp):
        assert sftp.stat("/inbound/a.edi").st_size == len(INVOICE)
        [name], taken = sftp.listdir("/outbound"), BytesIO()
        sftp.getfo(f"/outbound/{name}", taken)
        sftp.remove(f"/outbound/{name}")
        return taken.getvalue()

    assert b"AK9*A*1*1*1" in await with_paramiko(site, collect)
    assert await site.mailbox() == []


async def test_a_slow_upload_counts_only_once_it_is_closed(site, key, spy):
    writes = spy(Incoming, "write")
    client = await start_sftp(site, key, ["put long.edi /inbound/"], "-l", "300", "-B", "2048", "-R", "1")
    await eventually(lambda: writes)
    assert await site.deliveries() == []

    assert await client.wait() == 0
    assert (await only_delivery(site)).documents == 100


async def test_a_killed_upload_ingests_nothing(site, key, spy):
    writes, closes = spy(Incoming, "write"), spy(Incoming, "discard")
    client = await start_sftp(site, key, ["put long.edi /inbound/"], "-l", "40", "-B", "2048", "-R", "1")
    await eventually(lambda: writes)

    os.killpg(client.pid, signal.SIGKILL)
    await eventually(lambda: closes)

    assert await site.deliveries() == []
    assert await with_paramiko(site, lambda sftp: sftp.listdir("/inbound")) == []


@pytest.mark.parametrize("end", ["transport", "channel", "eof"])
async def test_a_whole_file_that_is_never_closed_ingests_nothing(site, spy, end):
    closes = spy(Incoming, "discard")

    def abandon(sftp):
        file = sftp.open("/inbound/a.edi", "wb", bufsize=0)
        file.write(INVOICE)
        channel = sftp.get_channel()
        {"transport": channel.transport.close, "channel": channel.close, "eof": channel.shutdown_write}[end]()
        return file

    await with_paramiko(site, abandon)
    await eventually(lambda: closes)

    assert await site.deliveries() == []


async def test_an_upload_that_is_interrupted_dispatches_nothing_and_can_be_resumed(site, key, spy):
    writes = spy(Incoming, "write")
    # A client that is stopped may close its part of the file cleanly, which looks just like this.
    await with_paramiko(site, lambda sftp: sftp.putfo(BytesIO(LONG[:20_000]), "/inbound/long.edi"))

    cut = await only_delivery(site)
    assert (cut.status, await site.documents(), await site.mailbox()) == ("failed", [], [])

    writes.clear()
    assert (await run_sftp(site, key, "reput long.edi /inbound/long.edi"))[0] == 0
    assert sum(len(data) for _, _, data in writes) == len(LONG) - 20_000
    await site.finished((await site.deliveries())[-1].id)
    assert len(site.audit.documents()) == 100


async def test_ctrl_c_in_openssh_dispatches_nothing(site, key, spy):
    writes, closes = spy(Incoming, "write"), spy(Incoming, "discard")
    client = await start_sftp(site, key, ["put long.edi /inbound/"], "-l", "100", "-B", "2048", "-R", "1")
    await eventually(lambda: writes)

    client.send_signal(signal.SIGINT)
    await client.wait()
    await eventually(lambda: closes)

    assert {(await site.finished(delivery.id)).status for delivery in await site.deliveries()} <= {"failed"}
    assert await site.documents() == []


async def test_while_temporal_is_down_an_upload_is_refused_as_it_opens(site, key):
    nothing_there = site.settings["listen"]["temporal"]
    site.gateway.temporal = await Client.connect(nothing_there, lazy=True)

    assert (await run_sftp(site, key, "put invoice.edi /inbound/"))[0] == 1
    with pytest.raises(OSError, match="try again"):
        await with_paramiko(site, lambda sftp: sftp.putfo(BytesIO(INVOICE), "/inbound/a.edi", confirm=False))
    assert await site.deliveries() == []


async def test_an_outage_that_begins_during_an_upload_fails_it_in_every_client(site, key, monkeypatch):
    monkeypatch.setattr(site.gateway, "is_ready", AsyncMock(return_value=True))  # as it was when the file was opened
    monkeypatch.setattr(site.site.raw, "put", Mock(side_effect=OSError("the store is down")))

    assert (await run_sftp(site, key, "put invoice.edi /inbound/"))[0] != 0
    with pytest.raises(paramiko.SSHException):
        await with_paramiko(site, lambda sftp: sftp.putfo(BytesIO(INVOICE), "/inbound/a.edi", confirm=False))
    assert await site.deliveries() == []

    monkeypatch.undo()
    assert (await run_sftp(site, key, "put invoice.edi /inbound/"))[0] == 0
    assert (await only_delivery(site)).status == "done"


async def test_a_rename_that_meets_an_outage_fails_and_can_be_made_again(site, key, monkeypatch):
    async def down(*_):
        raise UnavailableError("Temporal cannot be reached")

    with monkeypatch.context() as patch:
        patch.setattr(Gateway, "start", down)
        status, _ = await run_sftp(site, key, "put invoice.edi /inbound/a.tmp", "rename /inbound/a.tmp /inbound/a")
    assert status == 1

    assert (await run_sftp(site, key, "rename /inbound/a.tmp /inbound/a"))[0] == 0
    assert (await only_delivery(site)).status == "done"


async def test_a_file_dropped_again_is_one_delivery_and_a_reused_name_is_another(site, key):
    key.with_name("next.edi").write_bytes(interchange([freight_invoice("INV-2")], control=2))
    drops = ("put invoice.edi /inbound/a.edi", "put invoice.edi /inbound/b.edi", "put next.edi /inbound/a.edi")

    assert (await run_sftp(site, key, *drops))[0] == 0

    assert [(await site.finished(delivery.id)).repeats for delivery in await site.deliveries()] == [1, 0]
    assert sorted(document["number"] for document in site.audit.documents()) == ["INV-1", "INV-2"]


@pytest.mark.both_stores
async def test_a_partner_cannot_reach_the_files_of_another(site, key):
    await run_sftp(site, key, "put invoice.edi /inbound/", "put long.edi /inbound/long.tmp")
    await only_delivery(site)
    theirs = "abcd-997-000000001.edi"
    attempts = (
        f"get /outbound/{theirs}",
        f"rm /outbound/{theirs}",
        f"get /../abcd/outbound/{theirs}",
        "rename /inbound/long.tmp /inbound/long.edi",
        "put invoice.edi /../abcd/inbound/a.edi",
        f"get {site.root}/crossdock.yaml",
        f"symlink {site.root} /inbound/link",
    )

    done = await asyncio.gather(*(run_sftp(site, key, attempt, username="wxyz") for attempt in attempts))

    assert [status for status, _ in done] == [1] * len(attempts)
    _, listing = await run_sftp(site, key, "@ls /inbound", "@ls /outbound", "@ls /../..", username="wxyz")
    assert [name.rpartition("/")[2] for name in listing.split()] == ["inbound", "outbound"]
    assert (len(await site.deliveries()), len(await site.mailbox())) == (1, 1)


async def test_a_file_past_the_limit_fails_in_every_client(site, key):
    key.with_name("huge.edi").write_bytes(LONG * 5)

    assert (await run_sftp(site, key, "put huge.edi /inbound/"))[0] != 0
    with pytest.raises((paramiko.SSHException, OSError)):
        await with_paramiko(site, lambda sftp: sftp.putfo(BytesIO(LONG * 5), "/inbound/a.edi", confirm=False))
    assert await site.deliveries() == []


async def test_a_download_leaves_the_file_for_another_try(site, key):
    await run_sftp(site, key, "put invoice.edi /inbound/")
    await only_delivery(site)

    # The client reads all of it and closes it cleanly, and has saved nothing.
    await run_sftp(site, key, "get /outbound/abcd-997-000000001.edi /dev/full")

    assert len(await site.mailbox()) == 1
