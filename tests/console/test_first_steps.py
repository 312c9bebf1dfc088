"""The manual's first page, followed as written."""

import asyncio
import shlex

import yaml
from aiohttp import ClientSession

from crossdock.simulation.documents import freight_invoice, interchange, purchase_order
from crossdock.simulation.ports import free_listen
from tests.end_to_end.test_processes import process
from tests.harness import crossdock, json_lines
from tests.manual import blocks

THEIRS = interchange([freight_invoice("W-1")], sender="02/WXYZ") + interchange(
    [purchase_order("P-1")], kind="850", sender="02/WXYZ"
)


async def test_every_command_of_getting_started_works_in_order(tmp_path):
    init, *commands = [
        shlex.split(line, comments=True)[1:]
        for block in blocks("docs/getting-started.md", "sh")
        for line in block.splitlines()
    ]
    assert crossdock(*init, cwd=tmp_path).returncode == 0
    config = yaml.safe_load((tmp_path / "crossdock.yaml").read_text()) | {"listen": free_listen()}
    (tmp_path / "crossdock.yaml").write_text(yaml.safe_dump(config))
    (tmp_path / "their-invoice.edi").write_bytes(THEIRS)

    async with ClientSession() as http, process("up", tmp_path, http):
        for command in [*commands, ["submit", "their-invoice.edi"]]:
            done = await asyncio.to_thread(crossdock, *command, cwd=tmp_path)
            assert done.returncode == 0, (command, done.stdout, done.stderr)

    assert [path.name for path in sorted(tmp_path.glob("dispatched/*/*"))] == [
        "example-210.edi.json",
        "their-invoice.edi.json",
    ]


async def test_history_is_recorded_with_nothing_sent_and_catches_the_bill_when_it_comes(site, tmp_path):
    (tmp_path / "paid.edi").write_bytes(interchange([freight_invoice("INV-1")], wants_ta1=True))

    [loaded] = json_lines(await site.command("submit", "--record-only", tmp_path / "paid.edi", "--json"))
    [paid] = await site.documents(delivery=loaded["id"])
    await site.command("replay", paid.id, "--redispatch")

    assert (paid.status, paid.dispatch, paid.acknowledgement) == ("accepted", "none", "none")
    [again] = await site.deliver(interchange([freight_invoice("INV-1")], control=2))
    assert again.duplicate_of == paid.id
    assert (site.audit.calls, await site.mailbox()) == ([], [])
