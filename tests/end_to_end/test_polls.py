"""Pick-ups: from OpenSSH's server, the Plex stand-in and scripts, and the schedules that run them."""

import asyncio
import os
from datetime import UTC, datetime, timedelta

import asyncssh
import pytest
from temporalio.client import Schedule, ScheduleActionStartWorkflow, ScheduleIntervalSpec, SchedulePolicy, ScheduleSpec
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError

from crossdock.records import polls, quarantine
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.simulation.plex import plex_stand_in
from edge.gateway import Gateway, UnavailableError
from edge.polls.activity import Polling
from tests.harness import eventually, json_lines, partner
from tests.odd_sftp import odd_server
from tests.openssh import sshd
from workers.polling import polling
from workflows.poll import POLLS_QUEUE, PollName

POLL = PollName("abcd", "bills")


def invoice(number):
    return interchange([freight_invoice(f"INV-{number}")], control=number)


def polled(poll):
    return {"abcd": partner(inbound={"polls": {"bills": poll}})}


def script(text, **settings):
    return polled({"type": "script", "command": ["sh", "-c", text], **settings})


async def poll(site):
    """One run, with no schedule. Gives its record."""
    try:
        await Polling(site.gateway, site.http).pick_up(POLL)
    except ApplicationError:
        assert await site.site.records.read(polls.failing, 1)
    return (await site.site.records.read(polls.runs, "abcd", "bills", 1))[0]


async def dispatched(site):
    for delivery in await site.deliveries():
        await site.finished(delivery.id)
    return sorted(int(document["number"].removeprefix("INV-")) for document in site.audit.documents())


def names(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


async def temporal_is_down(*_):
    raise UnavailableError("Temporal cannot be reached")


@pytest.fixture(scope="module")
async def server(tmp_path_factory):
    async with sshd(tmp_path_factory.mktemp("sshd")) as server:
        yield server


@pytest.fixture
def remote(tmp_path):
    (tmp_path / "remote").mkdir()
    return tmp_path / "remote"


@pytest.fixture
def start_sftp(start_site, server, remote):
    usual = server.account | {"path": str(remote), "stable_for": "0.001s"}
    return lambda **settings: start_site(partners=polled(usual | settings), limits={"delivery_bytes": "6MB"})


@pytest.fixture
async def plex():
    async with plex_stand_in() as plex:
        yield plex


async def test_a_file_is_taken_once_it_has_stopped_growing_and_only_once(start_sftp, remote):
    site = await start_sftp()
    (remote / "a.edi").write_bytes(invoice(1)[:200])
    (remote / "b.edi.part").write_bytes(invoice(2))
    (remote / "empty").touch()
    (remote / "folder").mkdir()
    taken = [(await poll(site)).taken]
    (remote / "a.edi").write_bytes(invoice(1))

    taken += [(await poll(site)).taken for _ in range(3)]

    assert taken == [0, 0, 1, 0]
    assert [(delivery.filename, delivery.repeats) for delivery in await site.deliveries()] == [("a.edi", 0)]
    assert (await dispatched(site), names(remote)) == ([1], ["a.edi", "b.edi.part", "empty"])


async def test_polls_in_quick_succession_do_not_make_a_file_stable(start_sftp, remote):
    site = await start_sftp(stable_for="")
    (remote / "a.edi").write_bytes(invoice(1))

    assert [(await poll(site)).log for _ in range(2)] == ["a.edi: not ready yet"] * 2


async def test_a_marker_releases_its_file_and_goes_with_it(start_sftp, remote):
    site = await start_sftp(ready="marker", after="delete")
    for number, name in enumerate("abcd", 1):
        (remote / f"{name}.edi").write_bytes(invoice(number))
    for marker in ("a.edi.done", "b.done", "d.done"):
        (remote / marker).write_text("ok")
    os.utime(remote / "d.done", (0, 0))

    assert (await poll(site)).taken == 2
    assert (await dispatched(site), names(remote)) == ([1, 2], ["c.edi", "d.done", "d.edi"])


async def test_the_archive_keeps_each_file_of_a_reused_name(start_sftp, remote):
    site = await start_sftp(ready="renamed", after="archive", files="*.EDI")
    (remote / "notes.txt").write_text("not for us")
    for number in (1, 2):
        (remote / os.fsdecode(b"caf\xe9.edi")).write_bytes(invoice(number))
        assert (await poll(site)).taken == 1

    assert {path.read_bytes() for path in (remote / "archive").iterdir()} == {invoice(1), invoice(2)}
    assert (await dispatched(site), len(names(remote))) == ([1, 2], 3)


@pytest.mark.parametrize("after", ["leave", "archive", "delete"])
@pytest.mark.both_stores
async def test_pollers_that_race_ingest_each_file_once(start_sftp, remote, after):
    site = await start_sftp(ready="renamed", after=after)
    for number in range(1, 7):
        (remote / f"{number}.edi").write_bytes(invoice(number))

    await asyncio.gather(*(poll(site) for _ in range(3)))

    assert (await dispatched(site), len(await site.deliveries())) == ([1, 2, 3, 4, 5, 6], 6)
    assert len(names(remote)) == (0 if after == "delete" else 6)


@pytest.mark.both_stores
async def test_what_lands_or_changes_during_a_run_is_neither_missed_nor_deleted(start_sftp, remote, monkeypatch):
    site, emit = await start_sftp(ready="renamed", after="delete"), Gateway.emit
    (remote / "a.edi").write_bytes(invoice(1))

    async def meanwhile(*arguments):
        (remote / "a.edi").write_bytes(invoice(22))
        (remote / "0.edi").write_bytes(invoice(3))
        return await emit(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Gateway, "emit", meanwhile)
        await poll(site)
    await poll(site)

    assert (await dispatched(site), names(remote)) == ([1, 3, 22], [])


async def test_a_file_stays_through_an_outage_and_one_too_large_holds_up_no_other(start_sftp, remote, monkeypatch):
    site = await start_sftp(ready="renamed", after="delete")
    (remote / "a.edi").write_bytes(bytes(6_000_001))
    (remote / "b.edi").write_bytes(invoice(1) + b"\n" * 5_000_000)
    with monkeypatch.context() as patch:
        patch.setattr(Gateway, "start", temporal_is_down)
        await poll(site)
    assert names(remote) == ["a.edi", "b.edi"]

    await poll(site)

    assert names(remote) == ["a.edi"]
    assert [delivery.size for delivery in await site.deliveries()] == [len(invoice(1)) + 5_000_000]
    [state] = await site.site.records.read(polls.failing, 2)
    assert (state.partner, state.name, state.failures) == ("abcd", "bills", 2)
    assert "a.edi: the delivery is larger than the limit" in state.last_error
    (remote / "a.edi").unlink()
    await poll(site)
    assert await site.site.records.read(polls.failing, 1) == []


async def test_an_unknown_host_key_fails_the_poll(start_sftp, remote):
    site = await start_sftp(ready="renamed", host_key="SHA256:another")
    (remote / "a.edi").write_bytes(invoice(1))

    assert "not under `host_key`" in (await poll(site)).error
    assert await site.deliveries() == []


async def test_plex_logs_are_taken_once_each_however_often_they_are_listed(start_site, plex):
    site = await start_site(partners=polled(plex.settings))
    first, late = plex.add(invoice(1)), plex.add(None)
    plex.add(invoice(1))
    plex.add(invoice(8), action="Send")
    plex.add(invoice(9), mailboxId="another")
    assert (await poll(site)).taken == 2
    plex.documents[late] = invoice(2)

    assert [(await poll(site)).taken for _ in range(2)] == [1, 0]

    assert (await site.deliveries())[0].workflow_id == f"plex/abcd/{first}"
    assert (await dispatched(site), plex.calls.count("get_document")) == ([1, 2], 4)


@pytest.mark.both_stores
async def test_a_plex_log_is_awaited_after_the_window_has_passed_it_and_never_dropped_in_silence(
    start_site, plex, monkeypatch
):
    site = await start_site(partners=polled(plex.settings))
    late, never = plex.add(None), plex.add(None)
    await poll(site)
    for log in (late, never):
        plex.logs[log]["logDate"] = "2020-01-01T00:00:00Z"
    await poll(site)
    plex.documents[late] = invoice(1)

    assert (await poll(site)).taken == 1
    monkeypatch.setattr("edge.polls.plex.PATIENCE", timedelta(0))
    assert never in (await poll(site)).error
    assert (await poll(site)).error is None


async def test_a_plex_log_that_reaches_its_status_late_is_taken_and_older_logs_are_not(start_site, plex):
    site = await start_site(partners=polled(plex.settings | {"status": "Ready"}))
    last_week = datetime.now(UTC) - timedelta(days=7)
    late, never = plex.add(invoice(1)), plex.add(invoice(2))
    plex.add(invoice(3), last_week, status="Ready")
    await poll(site)
    for log in (late, never):
        plex.logs[log]["logDate"] = last_week.isoformat()
    assert (await poll(site)).taken == 0
    plex.logs[late]["status"] = "Ready"

    runs = [await poll(site) for _ in range(2)]

    assert [(run.taken, run.error) for run in runs] == [(1, None), (0, None)]
    assert (await dispatched(site), plex.calls.count("get_document")) == ([1], 1)


async def test_the_plex_window_reaches_back_over_an_outage(start_site, plex):
    site, long_ago = await start_site(partners=polled(plex.settings)), datetime.now(UTC) - timedelta(days=9)
    good = {"started_at": long_ago, "finished_at": long_ago, "taken": 0, "error": None, "log": ""}
    await site.site.records.write(polls.add_run, polls.Run(partner="abcd", name="bills", **good))
    plex.add(invoice(1), long_ago - timedelta(hours=1))
    plex.add(invoice(2))
    plex.faults = {"list_logs": [503], "get_document": [500]}

    runs = [await poll(site) for _ in range(3)]

    assert [(run.taken, bool(run.error)) for run in runs] == [(0, True), (1, True), (1, False)]
    assert await dispatched(site) == [1, 2]


async def test_what_a_script_fetches_is_ingested_and_its_log_is_kept(start_site):
    site = await start_site(partners=script('cp a.edi "$CROSSDOCK_DIR"; echo "as $TOKEN" >&2', env={"TOKEN": "HUSH"}))
    (site.root / "a.edi").write_bytes(invoice(1))

    first, second = await poll(site), await poll(site)

    [delivery] = await site.deliveries()
    assert (first.log, second.taken) == (f"as ****\na.edi: delivery {delivery.id}", 0)
    assert (await dispatched(site), list(site.root.glob("data/retrieved/abcd/bills/*"))) == ([1], [])


async def test_a_script_is_stopped_at_its_time_limit_and_what_it_left_is_quarantined(start_site):
    site = await start_site(partners=script('printf ISA > "$CROSSDOCK_DIR/a"; echo began; sleep 60', timeout="0.5s"))

    run = await poll(site)

    assert (run.error, run.log.splitlines()[0]) == ("sh was stopped at its time limit of 0.5 s", "began")
    [kept] = await site.site.records.read(quarantine.unresolved)
    assert (site.site.raw.read(kept.sha256), await site.deliveries()) == (b"ISA", [])


async def test_a_file_that_a_script_fetched_just_before_an_outage_is_not_lost(start_site, monkeypatch):
    site = await start_site(partners=script('mv a.edi "$CROSSDOCK_DIR"; true'))
    (site.root / "a.edi").write_bytes(invoice(1))
    with monkeypatch.context() as patch:
        patch.setattr(Gateway, "emit", temporal_is_down)
        assert (await poll(site)).error

    assert (await poll(site)).taken == 1
    assert await dispatched(site) == [1]


@pytest.mark.both_stores
async def test_schedules_follow_the_configuration_and_the_command_runs_one(start_site):
    text = 'mv *.edi "$CROSSDOCK_DIR"'
    site = await start_site()
    schedule = site.temporal.get_schedule_handle(POLL.schedule)

    async def runs_every(seconds):
        try:
            return (await schedule.describe()).schedule.spec.intervals[0].every.total_seconds() == seconds
        except RPCError:
            return seconds is None

    async with polling(site.gateway):
        site.reconfigure(partners=script(text, every="1s"))
        await eventually(lambda: site.site.records.read(polls.failing, 2))
        await schedule.pause()
        site.reconfigure(partners=script(text, every="1h"))
        await eventually(lambda: runs_every(3600))
        assert (await schedule.describe()).schedule.state.paused
        [state] = json_lines(await site.command("polls", "--json"))
        assert (state["poll"], "status 1" in state["last_error"]) == ("abcd/bills", True)

        (site.root / "a.edi").write_bytes(invoice(1))
        done = await site.command("polls", "abcd/bills", "--run")
        assert (done.returncode, b"ok, 1 taken\n  a.edi: delivery" in done.stdout) == (0, True)
        assert await dispatched(site) == [1]

        await poll(site)
        site.reconfigure(partners={"abcd": partner()})
        await eventually(lambda: runs_every(None))

        async def forgotten():
            return not await site.site.records.read(polls.failing, 1)

        await eventually(forgotten)


async def test_a_daily_poll_makes_up_the_run_that_it_missed_even_on_a_schedule_of_an_earlier_release(start_site):
    site = await start_site(partners=script("true", every="1d"))
    action = ScheduleActionStartWorkflow("PollWorkflow", POLL, id=POLL.schedule, task_queue=POLLS_QUEUE)
    daily, hasty = ScheduleSpec(intervals=[ScheduleIntervalSpec(timedelta(days=1))]), timedelta(seconds=10)
    earlier = Schedule(action, daily, SchedulePolicy(catchup_window=hasty))
    schedule = await site.temporal.create_schedule(POLL.schedule, earlier)

    async def window():
        return (await schedule.describe()).schedule.policy.catchup_window

    async def is_changed():
        return await window() != hasty

    async with polling(site.gateway):
        await eventually(is_changed)

    assert await window() == timedelta(days=1)
    await schedule.delete()


async def test_a_server_without_schedules_still_takes_deliveries(start_skipping_site, capsys):
    site = await start_skipping_site(partners={"abcd": partner(), "wxyz": script("true")["abcd"] | {"ids": []}})

    async with polling(site.gateway):
        await eventually(lambda: "has no schedules" in "".join(capsys.readouterr()))
        assert [document.status for document in await site.deliver(invoice(1))] == ["accepted"]


def read_once(folder, fault):
    """A mailbox that removes a file as it is read, and then answers for it with a plain failure."""

    class Mailbox(asyncssh.SFTPServer):
        def read(self, file, offset, size):
            (folder / "a.edi").unlink(missing_ok=True)
            if fault == "a short read" and offset:
                raise asyncssh.SFTPFailure("it has been extracted")
            return super().read(file, offset, size)

        def close(self, file):
            super().close(file)
            if fault == "the close":
                raise asyncssh.SFTPFailure("it has been extracted")

        def stat(self, path):
            if not (folder / "a.edi").exists():
                if fault == "the connection":
                    self.connection.abort()
                raise asyncssh.SFTPFailure("it has been extracted")
            return super().stat(path)

    return Mailbox


@pytest.mark.parametrize("fault", ["the stat", "the close", "the connection", "a short read"])
@pytest.mark.both_stores
async def test_the_only_copy_from_a_read_once_mailbox_is_kept(start_site, tmp_path, monkeypatch, fault):
    monkeypatch.setattr("edge.polls.sftp.CHUNK_BYTES", 400)
    folder = tmp_path / "mailbox"
    async with odd_server(folder, read_once(folder, fault)) as account:
        (folder / "a.edi").write_bytes(invoice(1))
        site = await start_site(partners=polled(account | {"path": ".", "ready": "renamed"}))

        run = await poll(site)

    if fault == "a short read":
        [kept] = await site.site.records.read(quarantine.unresolved, "abcd")
        assert (kept.size, [alert.kind for alert in await site.alerts()]) == (400, ["quarantined"])
    else:
        assert (run.error, await dispatched(site)) == (None, [1])
