"""After a bad edit, commands use what the running site uses."""

import pytest

from crossdock.files.site_folder import LAST_GOOD
from crossdock.simulation.documents import freight_invoice, interchange
from tests.command import crossdock
from tests.harness import json_lines, partner

WARNING = b"warning: the last good configuration is in use"


async def test_commands_go_on_with_the_last_good_configuration_and_say_so(start_site, tmp_path):
    site = await start_site()
    site.reconfigure(partners={"abcd": partner(routes=[{"document": "210", "on_approve": "audit"}])})
    [held] = await site.deliver(interchange([freight_invoice("INV-1")]))
    good = (site.root / "crossdock.yaml").read_bytes()
    (site.root / "crossdock.yaml").write_bytes(good + b"\tlimits: {}\n")

    done = [
        await site.command(*words) for words in (["documents"], ["approve", held.id], ["backup", tmp_path / "backup"])
    ]
    alerts, refused = await site.command("alerts", "--json"), await site.command("worker")

    assert [(one.returncode, WARNING in one.stderr) for one in done] == [(0, True)] * 3
    await site.becomes(held.id, dispatch="dispatched")
    assert [alert["kind"] for alert in json_lines(alerts)] == ["configuration not applied"]
    assert (tmp_path / "backup/crossdock.yaml").read_bytes() == good
    assert (refused.returncode, b"error: crossdock.yaml, line" in refused.stderr) == (1, True)
    assert (site.site.data / LAST_GOOD).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("edit", ["spec", "rename", "deletion"])
async def test_any_edit_that_the_site_would_refuse_is_passed_over(unattended, edit, tmp_path):
    await unattended.deliver(interchange([freight_invoice("INV-1")]))
    unattended.site.begin_serving()
    if edit == "spec":
        unattended.write_spec("nonsense: true")
    elif edit == "rename":
        unattended.reconfigure(partners={"new": partner()})
    else:
        (unattended.root / "crossdock.yaml").unlink()

    done = await unattended.command("backup", tmp_path / "backup")

    assert (done.returncode, WARNING in done.stderr) == (0, True)
    assert crossdock("restore", tmp_path / "backup", "--site", tmp_path / "new").returncode == 0
    assert not (tmp_path / "new/specs").exists()


async def test_a_good_edit_applies_to_commands_before_the_site_has_seen_it(unattended):
    unattended.site.begin_serving()
    unattended.reconfigure(partners={"abcd": partner(), "wxyz": partner("02/WXYZ")})

    done = await unattended.command("partner", "list")

    assert (b"wxyz" in done.stdout, done.stderr) == (True, b"")
