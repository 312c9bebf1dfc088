import json
import pkgutil
import subprocess
import sys
from importlib import import_module

import pytest
from typer.main import get_group

from console.cli import MODULES, commands
from console.cli.first_operator import announce_on_a_terminal
from crossdock.records import accounts
from crossdock.simulation.documents import freight_invoice, interchange
from tests.command import crossdock
from tests.harness import json_lines

GOOD = interchange([freight_invoice("INV-1")])
CHECK_KEYS = (
    "file standard type control envelope test valid conformance_checked conformant fingerprint issues data unmapped"
    " cause note"
)


def test_init_makes_a_site_whose_example_checks_clean_and_is_not_made_twice(tmp_path):
    assert crossdock("init", "--site", tmp_path / "site").returncode == 0

    [found] = json_lines(crossdock("check", "example-210.edi", "--json", cwd=tmp_path / "site"))

    assert list(found) == CHECK_KEYS.split()
    assert (found["conformant"], found["issues"], found["data"]["currency"]) == (True, [], "USD")
    assert (tmp_path / "site/keys/abcd-webhook.secret").stat().st_mode & 0o077 == 0
    assert crossdock("init", "--site", tmp_path / "site").returncode == 1


def test_check_shows_the_segment_and_marks_the_place():
    done = crossdock("check", "-", stdin=interchange([freight_invoice("INV-1", date="20260231")]))

    lines = done.stdout.decode().splitlines()
    shown = next(index for index, line in enumerate(lines) if "| B3*" in line)
    assert lines[shown + 1].index("^^^^^^^^") == lines[shown].index("20260231")
    assert done.returncode == 1


def test_partner_text_cannot_drive_the_terminal():
    done = crossdock("check", "-", stdin=interchange([freight_invoice("\x1b[2J", date="x")]))

    assert b"\x1b" not in done.stdout
    assert rb"\x1b[2J" in done.stdout


def test_parse_gives_one_json_document():
    parsed = json.loads(crossdock("parse", "-", stdin=GOOD + GOOD).stdout)

    assert [found["groups"][0]["documents"][0]["segments"][1][2] for found in parsed["interchanges"]] == ["INV-1"] * 2


@pytest.mark.parametrize("command", ["parse", "check", "ack"])
@pytest.mark.parametrize(("data", "cause"), [(b"", b"empty"), (GOOD[:300], b"truncated"), (b"\x89PNG\r\n", b"not EDI")])
def test_bad_input_gets_its_cause_and_status_1(command, data, cause):
    done = crossdock(command, "-", stdin=data)

    assert done.returncode == 1
    assert cause in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["check", "absent.edi"], 1, b"No such file"),
        (["check"], 2, b"Missing argument"),
        (["documents"], 1, b"there is no crossdock.yaml"),
        (["documents", "--status", "paid"], 2, b"paid"),
    ],
)
def test_mistakes_on_the_command_line_are_explained(tmp_path, arguments, status, message):
    done = crossdock(*arguments, cwd=tmp_path)

    assert (done.returncode, message in done.stdout + done.stderr) == (status, True)


def test_every_command_is_listed_with_its_module():
    modules = {module.name for module in pkgutil.iter_modules(commands.__path__)}
    found = {name: set(get_group(import_module(f"{commands.__name__}.{name}").app).commands) for name in modules}

    assert found == {name: set(listed.split()) for name, listed in MODULES.items()}


def test_offline_commands_import_no_server_code(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "console", "check", "-"]

    imported = subprocess.run(command, input=GOOD, capture_output=True, cwd=tmp_path, check=True).stderr.decode()

    heavy = ("aiohttp", "asyncssh", "cryptography", "lxml", "rich", "sqlalchemy", "structlog", "temporalio")
    assert [name for name in (*heavy, "crossdock.config.site") if f" {name}\n" in imported] == []


@pytest.mark.both_stores
async def test_documents_are_found_by_any_of_their_numbers_and_a_rebill_shows_its_differences(unattended):
    first, _ = await unattended.deliver(interchange([freight_invoice("0042"), freight_invoice("43")]))
    [rebill] = await unattended.deliver(interchange([freight_invoice("0042", date="20261001")], control=2))

    for number in ("42", "pro-0042", "BOL-0042"):
        assert [found["id"] for found in json_lines(await unattended.command("documents", number, "--json"))] == [
            first.id,
            rebill.id,
        ]
    assert [found["id"] for found in json_lines(await unattended.command("documents", "--json", "--limit", "1"))] == [
        rebill.id
    ]
    assert b'invoiceDate: "2026-09-14" -> "2026-10-01"' in (await unattended.command("show", rebill.id)).stdout


def test_a_file_that_is_checked_on_several_cores_is_reported_in_order():
    numbers = [f"INV-{number}" for number in range(2600)]
    data = interchange([freight_invoice(number) for number in numbers])

    done = crossdock("check", "-", "--json", stdin=data + GOOD[:200])

    *found, last = json_lines(done)
    assert [document["data"]["invoiceNumber"] for document in found] == numbers
    assert ("truncated" in last["error"], done.returncode) == (True, 1)


@pytest.mark.both_stores
def test_a_server_prints_no_first_password_into_a_log(unattended, capsys):
    announce_on_a_terminal(unattended.site)

    assert "crossdock users add" in capsys.readouterr().err
    assert unattended.site.records.read_now(accounts.listed) == []
