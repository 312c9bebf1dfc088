"""Uploads to OpenSSH's server, and to one that misbehaves."""

import asyncio

import asyncssh
import pytest

from crossdock.endpoints.transmission import FinalSendError, SendError
from crossdock.records import sends
from tests.odd_sftp import odd_server
from tests.openssh import new_key, sshd


@pytest.fixture(scope="module")
async def server(tmp_path_factory):
    async with sshd(tmp_path_factory.mktemp("sshd")) as server:
        yield server


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


async def test_sends_make_their_folders_and_share_a_connection(sender, server, tmp_path):
    before, folder, bodies = (
        server.sign_ins(),
        tmp_path / "new/deeper",
        {f"{n}.json": bytes(n**6) for n in range(1, 12)},
    )
    account = server.account | {"concurrency": 3}

    await asyncio.gather(*(sender.send(account, body, folder / name) for name, body in bodies.items()))
    await sender.send(account, b"last", tmp_path / "new/last")

    assert contents(folder) == bodies
    assert server.sign_ins() == before + 1


async def test_other_content_is_never_replaced_and_a_retry_adds_nothing(sender, server, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.json").write_bytes(b"theirs")
    send = await sender.new(b"ours..", folder / "a.json")

    for _ in range(2):
        await sender.attempt(server.account, send)

    assert contents(folder) == {"a.json": b"theirs", "a.send1.json": b"ours.."}


@pytest.mark.parametrize("kind", ["sftp", "folder"])
async def test_two_sends_with_one_name_and_one_body_make_two_files(sender, server, tmp_path, kind):
    (folder := tmp_path / "in").mkdir()
    settings = server.account if kind == "sftp" else {"type": "folder", "path": "."}

    for _ in range(2):
        await sender.attempt(settings, await sender.new(b"100.00", folder / "bills.csv", keyless=True))

    assert contents(folder) == {"bills.csv": b"100.00", "bills.send2.csv": b"100.00"}


async def test_a_host_key_may_be_a_line_or_a_file_and_of_any_kind_that_the_server_has(sender, server, tmp_path):
    other = server.folder / "other_host.pub"
    (tmp_path / "known").write_text(f"# scanned\r\n[127.0.0.1]:22 {other.read_text().strip()}\r\n", "utf-8-sig")
    (tmp_path / "putty").write_bytes(asyncssh.read_public_key(other).export_public_key("rfc4716"))

    for number, host_key in enumerate((other.read_text(), str(tmp_path / "known"), str(tmp_path / "putty"))):
        await sender.send(server.account | {"host_key": host_key}, b"x", tmp_path / f"in/{number}")

    assert len(contents(tmp_path / "in")) == 3


async def test_every_failure_is_a_send_error_that_says_why(sender, server, tmp_path):
    stranger, before = new_key(tmp_path / "stranger"), server.sign_ins()
    failures = [
        ({"host_key": stranger.get_fingerprint()}, f"shows the host key ssh-ed25519 {server.account['host_key']}"),
        ({"host_key": str(tmp_path / "stranger.pub")}, "not under `host_key`"),
        ({"host_key": []}, "not under `host_key`"),
        ({"host_key": "missing.pub"}, "missing.pub"),
        ({"passphrase": "HUSH"}, "`key` cannot be used"),
        ({"key": "HUSH"}, "`key` cannot be used"),
        ({"key": {"file": str(tmp_path / "stranger")}}, "Permission denied"),
    ]
    for change, complaint in failures:
        with pytest.raises(SendError) as raised:
            await sender.send(server.account | change, b"x", tmp_path / "a")
        assert complaint in str(raised.value)
        assert "HUSH" not in str(raised.value)
    assert server.sign_ins() == before
    with pytest.raises(SendError, match=r"cannot upload .*stranger/a"):
        await sender.send(server.account, b"x", tmp_path / "stranger/a")


async def test_a_reset_after_a_finished_upload_is_success(sender, tmp_path):
    renames = []

    class Resetting(asyncssh.SFTPServer):
        def rename(self, old, new):
            renames.append(new)
            super().rename(old, new)
            self.connection.abort()

    async with odd_server(tmp_path / "in", Resetting) as account:
        await sender.send(account, b"one", "a")
        await sender.send(account, b"two", "b")
        with pytest.raises(SendError, match="Permission denied"):
            await sender.send(account | {"password": "wrong"})

    assert (contents(tmp_path / "in"), renames) == ({"a": b"one", "b": b"two"}, [b"a", b"b"])


async def test_an_upload_that_fails_or_stalls_never_shows_under_its_name(sender, tmp_path):
    released = asyncio.Event()

    class Full(asyncssh.SFTPServer):
        async def write(self, file, offset, data):
            if data == b"stall":
                await released.wait()
            raise asyncssh.SFTPFailure("the disk is full")

    async with odd_server(tmp_path / "in", Full) as account:
        with pytest.raises(SendError, match="disk is full"):
            await sender.send(account, b"one", "a")
        assert contents(tmp_path / "in") == {}
        with pytest.raises(SendError, match="too long"):
            await sender.send(account | {"timeout": "0.5s"}, b"stall", "a")
        released.set()

    assert "a" not in contents(tmp_path / "in")


async def test_a_mailbox_that_cannot_rename_or_list_takes_the_file_under_its_name(sender, tmp_path):
    class Slot(asyncssh.SFTPServer):
        def rename(self, *_):
            raise asyncssh.SFTPPermissionDenied("uploads only")

        stat = lstat = mkdir = rename

    async with odd_server(tmp_path / "in", Slot) as account:
        await sender.send(account | {"rename": False}, b"one", "./a")

    assert contents(tmp_path / "in") == {"a": b"one"}


async def test_a_server_may_greet_us_in_latin_1(sender, tmp_path):
    async with odd_server(tmp_path / "in", asyncssh.SFTPServer, banner="Nur für Kunden".encode("latin-1")) as account:
        await sender.send(account, b"one", "a")

    assert contents(tmp_path / "in") == {"a": b"one"}


async def test_a_worker_whose_uid_has_no_name_can_upload(sender, server, tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", {"HOME": "/"})
    monkeypatch.setattr("pwd.getpwuid", lambda uid: {}[uid])

    await sender.send(server.account | {"concurrency": 1}, b"one", tmp_path / "in/a")

    assert contents(tmp_path / "in") == {"a": b"one"}


@pytest.mark.parametrize("is_taken", [True, False])
async def test_a_rename_that_fails_is_tried_again_only_if_the_server_did_not_take_the_file(sender, tmp_path, is_taken):
    class Mailbox(asyncssh.SFTPServer):
        def close(self, file):
            super().close(file)
            for path in (tmp_path / "in").iterdir() if is_taken else ():
                path.rename(tmp_path / f"taken{path.name}")

        def rename(self, old, new):
            raise asyncssh.SFTPFailure("no")

    async with odd_server(tmp_path / "in", Mailbox) as account:
        name = await sender.new(b"one", "a")
        with pytest.raises(SendError, match="may have been delivered.*rename: false" if is_taken else "no$") as raised:
            await sender.attempt(account, name)

    assert (raised.type is FinalSendError, len(list(tmp_path.glob("taken*")))) == (is_taken, is_taken)
    assert (await sender.site.records.read(sends.find, name)).may_have_acted == is_taken


@pytest.mark.parametrize("rename", ["true", "false"])
async def test_a_file_that_is_taken_as_the_connection_drops_is_not_sent_again(sender, tmp_path, rename):
    class Mailbox(asyncssh.SFTPServer):
        def close(self, file):
            super().close(file)
            for path in (tmp_path / "in").iterdir():
                path.rename(tmp_path / f"taken{len(list(tmp_path.glob('taken*')))}")
            self.connection.abort()

    async with odd_server(tmp_path / "in", Mailbox) as account:
        with pytest.raises(FinalSendError, match="may have been delivered"):
            await sender.send(account | {"rename": rename}, b"one", "a")

    assert [path.read_bytes() for path in tmp_path.glob("taken*")] == [b"one"]


def filling_up(fault, *, forbidden=()):
    """A server that fails in the middle of each write while `fault` names a way to."""

    class Full(asyncssh.SFTPServer):
        def write(self, file, offset, data):
            if not fault:
                return super().write(file, offset, data)
            super().write(file, offset, data[:2])
            file.flush()
            if fault == ["drops the connection"]:
                self.connection.abort()
            raise asyncssh.SFTPFailure("no space left")

    def deny(*_):
        raise asyncssh.SFTPPermissionDenied("denied")

    return type("Server", (Full,), dict.fromkeys(forbidden, deny))


@pytest.mark.parametrize(
    ("fault", "forbidden", "complaint", "left"),
    [
        ("refuses", (), "no space left$", {}),
        ("refuses", ("remove",), "no space left. Part of it is left there", {"a": b"wh"}),
        ("refuses", ("remove", "read"), "no space left. Part of it is left there", {"a": b"wh"}),
        ("drops the connection", (), "cannot upload a", {"a": b"wh"}),
    ],
)
async def test_a_write_in_place_that_fails_is_tried_again_under_the_same_name(
    sender, tmp_path, fault, forbidden, complaint, left
):
    faults = [fault]
    async with odd_server(tmp_path / "in", filling_up(faults, forbidden=forbidden)) as account:
        name = await sender.new(b"whole", "a")
        for _ in range(3):
            with pytest.raises(SendError, match=complaint) as raised:
                await sender.attempt(account | {"rename": "false"}, name)
            assert (raised.type, contents(tmp_path / "in")) == (SendError, left)
        faults.clear()
        await sender.attempt(account | {"rename": "false"}, name)

    assert contents(tmp_path / "in") == {"a": b"whole"}


async def test_a_file_that_took_the_name_of_our_cut_one_is_not_replaced(sender, server, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "a").write_bytes(b"new")

    send = await sender.new(b"whole", folder / "a", opened=str(folder / "a"))
    await sender.attempt(server.account | {"rename": "false"}, send)

    assert contents(folder) == {"a": b"new", "a.send1": b"whole"}
