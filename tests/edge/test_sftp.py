"""The hosted SFTP server's finer points, request by request."""

import asyncio
import stat
from datetime import timedelta

import asyncssh
import pytest

from crossdock.config.values import Address
from crossdock.records import uploads
from crossdock.records.schema import now
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.simulation.ports import free_listen
from crossdock.simulation.sftp_carrier import SftpCarrier
from edge.sftp import inbound
from edge.sftp.server import host_keys, serving_sftp
from tests.harness import partner

INVOICE = interchange([freight_invoice("INV-1")])
ANSWER = "/outbound/abcd-997-000000001.edi"


def account(**settings):
    return {"abcd": partner(inbound={"sftp": {"username": "abcd", "password": "right", **settings}})}


def carrier(site, username="abcd", password="right", address=None):
    return SftpCarrier(address or site.settings["listen"]["sftp"], username, password, site.root)


async def put(sftp, path, data=INVOICE, mode="wb"):
    async with sftp.open(path, mode) as file:
        await file.write(data)


async def answered(site):
    await carrier(site).drop("a.edi", INVOICE)
    await site.finished((await site.deliveries())[0].id)


async def signs_in(client):
    try:
        async with client.connected():
            return True
    except asyncssh.DisconnectError, ConnectionError:
        return False


@pytest.fixture
async def site(start_site):
    return await start_site(partners=account())


def test_host_keys_are_made_once_and_are_private(tmp_path):
    first = host_keys(tmp_path)

    assert [key.public_data for key in host_keys(tmp_path)] == [key.public_data for key in first]
    assert [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("keys/*_key")] == [0o600, 0o600]


async def test_a_file_begun_at_one_edge_is_renamed_at_another(site):
    other = free_listen()["sftp"]
    async with carrier(site).session() as sftp:
        await put(sftp, "/inbound/.a.edi")
    assert [left.name for left in await site.site.records.read(uploads.abandoned, now())] == [".a.edi"]

    second_edge = serving_sftp(site.gateway, Address("127.0.0.1", int(other.partition(":")[2])))
    async with second_edge, carrier(site, address=other).session() as sftp:
        await sftp.posix_rename("/inbound/.a.edi", "inbound/a.edi.TMP")
        assert await site.deliveries() == []
        await sftp.rename("/inbound/a.edi.TMP", "/inbound/a.edi")
        await sftp.rename("/inbound/a.edi", "/inbound/b.edi")
        assert await sftp.listdir("/inbound") == ["b.edi"]

    assert [(delivery.filename, delivery.repeats) for delivery in await site.deliveries()] == [("a.edi", 0)]
    assert await site.site.records.read(uploads.abandoned, now()) == []


async def test_two_connections_that_use_one_temporary_name_lose_neither_file(site):
    files = [INVOICE, interchange([freight_invoice("INV-2")], control=2)]
    async with carrier(site).session() as one, carrier(site).session() as other:
        for sftp, data in zip((one, other), files, strict=True):
            await put(sftp, "/inbound/upload.tmp", data)
        for sftp in (one, other):
            await sftp.rename("/inbound/upload.tmp", "/inbound/a.edi")

    assert [site.site.raw.read(delivery.sha256) for delivery in await site.deliveries()] == files


async def test_a_delivered_name_goes_from_the_listing_in_time_and_a_waiting_one_stays(site, monkeypatch):
    monkeypatch.setattr(uploads, "VISIBLE_FOR", timedelta(0))
    async with carrier(site).session() as sftp:
        await put(sftp, "/inbound/a.part")
        await put(sftp, "/inbound/b.edi")

        assert await sftp.listdir("/inbound") == ["a.part"]


async def test_pieces_may_come_in_any_order_and_a_hole_spoils_the_file(site):
    async with carrier(site).session() as sftp:
        async with sftp.open("/inbound/whole.edi", "wb") as file:
            await file.write(INVOICE[100:], 100)
            await file.write(INVOICE[:100], 0)
        file = await sftp.open("/inbound/holed.edi", "wb")
        await file.write(INVOICE[100:], 100)
        with pytest.raises(asyncssh.Error):
            await file.close()

    [delivery] = await site.deliveries()
    assert site.site.raw.read(delivery.sha256) == INVOICE


async def test_an_empty_file_and_a_file_that_is_only_opened_again_are_no_deliveries(site):
    async with carrier(site).session() as sftp:
        await put(sftp, "/inbound/a.done", b"")
        await put(sftp, "/inbound/a.edi")
        await put(sftp, "/inbound/a.edi", b"", "ab")

    assert [(delivery.filename, delivery.repeats) for delivery in await site.deliveries()] == [("a.edi", 0)]


async def test_a_name_that_is_not_utf8_is_taken(site):
    async with carrier(site).session() as sftp:
        await put(sftp, b"/inbound/r\xe9sum\xe9.edi")
        assert (await sftp.stat(b"/inbound/r\xe9sum\xe9.edi")).size == len(INVOICE)

    assert [delivery.filename for delivery in await site.deliveries()] == [r"r\xe9sum\xe9.edi"]


@pytest.mark.both_stores
async def test_files_that_wait_under_temporary_names_are_limited(site, monkeypatch):
    monkeypatch.setattr(inbound, "MOST_WAITING", 1)
    async with carrier(site).session() as sftp:
        await put(sftp, "/inbound/a.tmp")
        with pytest.raises(asyncssh.SFTPPermissionDenied, match="temporary names"):
            await put(sftp, "/inbound/b.tmp")
        await sftp.remove("/inbound/a.tmp")
        await put(sftp, "/inbound/b.tmp")


@pytest.mark.both_stores
async def test_where_a_download_collects_only_a_whole_one_that_the_client_closes_does(start_site):
    site = await start_site(partners=account(collected_when="downloaded"))
    await answered(site)

    async with carrier(site).session() as sftp:
        async with sftp.open(ANSWER, "rb") as file:
            await file.read(50, 50)
        await (await sftp.open(ANSWER, "rb")).read()
    async with carrier(site).session() as sftp:
        assert len(await site.mailbox()) == 1
        async with sftp.open(ANSWER, "rb") as file:
            await file.read()
        assert await site.mailbox() == []
        await sftp.remove(ANSWER)


async def test_there_is_no_shell_no_forwarding_and_no_other_place_to_write(site):
    own_port = int(site.settings["listen"]["http"].partition(":")[2])
    async with carrier(site).connected() as connection, connection.start_sftp_client() as sftp:
        for attempt in (
            lambda: connection.run("true"),
            connection.create_process,
            lambda: connection.open_connection("127.0.0.1", own_port),
            lambda: connection.forward_remote_port("127.0.0.1", 0, "127.0.0.1", own_port),
            lambda: put(sftp, "/a.edi"),
            lambda: put(sftp, "/outbound/a.edi"),
            lambda: put(sftp, "/inbound/more/a.edi"),
            lambda: sftp.mkdir("/inbound/more"),
            lambda: sftp.rmdir("/inbound"),
            lambda: sftp.readlink(str(site.root)),
            lambda: sftp.stat(str(site.root)),
        ):
            with pytest.raises((asyncssh.Error, asyncssh.ChannelListenError)):
                await attempt()
    assert await site.deliveries() == []


async def test_an_account_that_is_removed_is_closed_to_its_open_connections_too(site):
    async with carrier(site).session() as sftp:
        site.reconfigure(partners={"abcd": partner()})

        with pytest.raises(asyncssh.SFTPPermissionDenied):
            await put(sftp, "/inbound/a.edi")
    assert not await signs_in(carrier(site))


async def test_wrong_passwords_lock_out_that_name_at_that_address(start_site):
    site = await start_site(partners=account(), limits={"sftp": {"wrong_passwords_per_name": 2}})
    for _ in range(2):
        assert not await signs_in(carrier(site, username="nobody"))
    assert await signs_in(carrier(site))

    for _ in range(2):
        assert not await signs_in(carrier(site, password="wrong"))
    assert not await signs_in(carrier(site))


async def test_an_unknown_key_and_a_secret_that_is_not_set_let_nobody_in(start_site):
    known, unknown = (asyncssh.generate_private_key("ssh-ed25519") for _ in range(2))
    site = await start_site(partners=account(password={"env": "NOT_SET"}, public_keys=known.get_fingerprint()))
    port = int(site.settings["listen"]["sftp"].partition(":")[2])
    options = {"username": "abcd", "known_hosts": None, "config": None, "agent_path": None}

    async with asyncssh.connect("127.0.0.1", port, client_keys=[unknown, known], **options):
        pass
    with pytest.raises(asyncssh.PermissionDenied):
        await asyncssh.connect("127.0.0.1", port, client_keys=[unknown], password="", **options)


async def test_connections_that_have_not_signed_in_are_limited(start_site):
    site = await start_site(partners=account(), limits={"sftp": {"signing_in_per_address": 1}})
    async with carrier(site).connected():
        reader, idle = await asyncio.open_connection(*site.settings["listen"]["sftp"].split(":"))
        await reader.readline()

        assert not await signs_in(carrier(site))
        idle.close()


async def test_a_name_and_a_password_fit_however_their_accents_are_encoded(site):
    name, password = "jose\u0301", "n\u00ba1 cafe\u0301"
    site.reconfigure(partners=account(username=name, password=password))

    assert await signs_in(carrier(site, name, password))
