"""One file that a partner's server cannot hand over holds up no other."""

import asyncio
import os

import asyncssh
import pytest
from temporalio.exceptions import ApplicationError

from crossdock.records import polls
from crossdock.simulation.documents import freight_invoice, interchange
from edge.gateway import Gateway
from edge.polls import visit
from edge.polls.activity import Polling
from tests.harness import partner
from tests.odd_sftp import odd_server
from tests.outboxes.dropping import Box, tender
from workflows.poll import PollName


def troubled(call, trouble):
    """A server on which that call goes wrong for each file whose name starts with `bad`."""

    async def misbehave(self, path, *arguments):
        if b"bad" in os.path.basename(getattr(path, "name", path)):  # noqa: PTH119
            await trouble(self)
        return getattr(asyncssh.SFTPServer, call)(self, path, *arguments)

    return type("Troubled", (asyncssh.SFTPServer,), {call: misbehave})


async def hang(server):
    await server.connection.wait_closed()


async def hang_up(server):
    server.connection.abort()


def put(folder, *names):
    for number, name in enumerate(names, 1):
        (folder / name).write_bytes(interchange([freight_invoice(name)], control=number))
        os.utime(folder / name, (number, number))


@pytest.fixture
def poll(unattended, temporal):
    visit._SLOW_FAILURES.clear()

    async def run(account, within="4s"):
        settings = account | {"ready": "renamed", "timeout": within}
        unattended.reconfigure(partners={"abcd": partner(inbound={"polls": {"bills": settings}})})
        with pytest.raises(ApplicationError):
            await Polling(Gateway(unattended.site, temporal), None).pick_up(PollName("abcd", "bills"))
        [last] = await unattended.site.records.read(polls.runs, "abcd", "bills", 1)
        return last.error, [delivery.filename for delivery in await unattended.deliveries()]

    return run


@pytest.mark.parametrize(("call", "trouble"), [("read", hang), ("open", hang), ("stat", hang), ("read", hang_up)])
async def test_the_file_is_named_and_those_behind_it_are_taken(poll, tmp_path, call, trouble):
    async with odd_server(tmp_path / "remote", troubled(call, trouble)) as account:
        put(tmp_path / "remote", "bad.edi", "b.edi", "c.edi")

        error, taken = await poll(account)

    assert (error.partition(":")[0], taken) == ("bad.edi", ["b.edi", "c.edi"])


async def test_a_link_that_cannot_be_followed_does_not_end_the_listing(poll, tmp_path):
    async with odd_server(tmp_path / "remote", troubled("stat", hang)) as account:
        put(tmp_path / "remote", "b.edi")
        (tmp_path / "remote/bad.edi").symlink_to("b.edi")

        error, taken = await poll(account)

    assert (error.partition(":")[0], taken) == ("bad.edi", ["b.edi"])


async def test_files_that_use_up_a_whole_run_come_last_in_the_next(poll, tmp_path):
    async with odd_server(tmp_path / "remote", troubled("read", hang)) as account:
        put(tmp_path / "remote", *(f"bad{number}.edi" for number in range(5)), "good.edi")

        assert [(await poll(account, "3s"))[1] for _ in range(2)] == [[], ["good.edi"]]


async def test_a_slow_line_is_not_taken_for_a_hang_and_the_time_limit_names_its_file(poll, tmp_path, monkeypatch):
    monkeypatch.setattr("edge.polls.sftp.CHUNK_BYTES", 1)
    async with odd_server(tmp_path / "remote", troubled("read", lambda _: asyncio.sleep(0.05))) as account:
        put(tmp_path / "remote", "bad.edi")

        error, _ = await poll(account, "3s")

    assert error.startswith("stopped at the time limit of 3 s, while taking bad.edi")


async def test_a_file_that_hangs_in_an_outbox_holds_up_no_other(unattended, tmp_path):
    box = Box(unattended)
    box.folder = tmp_path / "remote"
    async with odd_server(box.folder, troubled("read", hang)) as account:
        box.configure(**account, path=".", timeout="8s")
        for name in ("bad", "b", "c"):
            box.drop(f"{name}.json", tender(name))

        run = await box.run()

    assert (run.error.partition(":")[0], await box.loads()) == ("bad.json", ["b", "c"])


async def test_a_link_that_hangs_in_an_outbox_is_passed_over(unattended, tmp_path):
    box = Box(unattended)
    box.folder = tmp_path / "remote"
    async with odd_server(box.folder, troubled("stat", hang)) as account:
        box.configure(**account, path=".", timeout="8s")
        box.drop("b.json", tender("b"))
        (box.folder / "bad.json").symlink_to("b.json")

        run = await box.run()

    assert (run.error, await box.loads(), (box.folder / "bad.json").is_symlink()) == (None, ["b"], True)
