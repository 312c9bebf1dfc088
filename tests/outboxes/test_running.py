"""Outboxes on Temporal's schedules, and on OpenSSH's server."""

from crossdock.config.outboxes import OUTBOXES
from tests.harness import eventually, json_lines, partner
from tests.openssh import sshd
from tests.outboxes.dropping import Box, tender
from workers.polling import polling
from workflows.poll import PollName


async def test_a_schedule_empties_an_outbox_and_a_workflow_sends_it(start_site):
    site = await start_site(partners=lambda url: {"abcd": partner(outbound={"type": "webhook", "url": url})})
    box = Box(site, every="1s")
    box.drop("a.json", [tender("L-1"), tender("L-2")])
    async with polling(site.gateway):
        await eventually(lambda: len(site.audit.calls) == 2 and box.files() == ["sent/a.json"])

        box.configure(every=None, at=["06:00", "17:30"], time_zone="America/Chicago")
        schedule = site.temporal.get_schedule_handle(PollName(OUTBOXES, "erp").schedule)

        async def calendars():
            return (await schedule.describe()).schedule.spec.calendars

        assert [(one.hour[0].start, one.minute[0].start) for one in await eventually(calendars)] == [(6, 0), (17, 30)]
        box.drop("b.json", tender("L-3", weight="heavy"))
        assert (await site.command("outboxes", "erp", "--run")).returncode == 0
        assert "failed/b.json" in box.files()
    [row] = json_lines(await site.command("outboxes", "--json"))
    assert (row["outbox"], row["failed_files"], row["failures"]) == ("erp", 1, 0)


async def test_an_outbox_on_sftp(box, tmp_path_factory):
    async with sshd(tmp_path_factory.mktemp("sshd")) as server:
        box.configure(
            **server.account | {"type": "sftp", "path": str(box.folder), "ready": "stable", "stable_for": "0.01s"}
        )
        assert await box.take("a.json", tender()) == "1 queued"
        assert await box.take("a.json", [tender(), tender("L-2", weight="heavy")]) == "1 had gone before, 1 refused"
        assert box.files() == ["failed/a.json", "failed/a.json.reason.txt", "sent/a.json"]
        assert await box.take("a.json", tender("L-2")) == "1 queued"
        (box.folder / "failed/a.json").unlink()
        await box.run()
        assert not await box.site.alerts()
        assert not list((box.folder / "taking").iterdir())

        box.configure(path=str(box.folder / "elsewhere"))
        assert "elsewhere" in (await box.run()).error
    assert await box.loads() == ["L-1", "L-2"]
