"""The manual's first page, followed as written."""

import asyncio
import shlex

import yaml
from aiohttp import ClientSession

from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.simulation.ports import free_listen
from tests.as2.parties import key
from tests.command import crossdock
from tests.end_to_end.test_processes import process
from tests.harness import eventually, json_lines
from tests.manual import blocks


def write_samples(root):
    for name, number, sender in (("wxyz", "W-2", "WXYZ"), ("lmno", "L-1", "LMNO"), ("paid", "W-1", "WXYZ")):
        invoice = interchange([freight_invoice(number)], sender=f"02/{sender}", receiver="ZZ/MYCO")
        (root / f"{name}.edi").write_bytes(invoice)
    (root / "lmno.cer").write_bytes(key("LMNO").certificate.der)


async def test_every_command_of_getting_started_works_in_order(tmp_path):
    lines = [line for block in blocks("docs/getting-started.md", "sh") for line in block.splitlines()]
    init, *commands = [shlex.split(line, comments=True)[1:] for line in lines]
    (root := tmp_path / "site").mkdir()
    assert crossdock(*init, cwd=root, cold=True).returncode == 0
    config = yaml.safe_load((root / "crossdock.yaml").read_text()) | {"listen": free_listen()}
    (root / "crossdock.yaml").write_text(yaml.safe_dump(config))
    write_samples(root)

    async with ClientSession() as http, process("up", root, http):
        for command in commands:
            done = await asyncio.to_thread(crossdock, *command, cwd=root)
            # `submit` ends with 1 when a document is held.
            assert done.returncode == (command == ["submit", "wxyz.edi"]), (command, done.stdout, done.stderr)
        await eventually(lambda: (root / "dispatched/wxyz/wxyz.edi.json").exists())

    assert [path.name for path in sorted(root.glob("dispatched/*/*"))] == ["example-210.edi.json", "wxyz.edi.json"]


async def test_history_is_recorded_with_nothing_sent_and_catches_the_bill_when_it_comes(site, tmp_path):
    (tmp_path / "archive/2026").mkdir(parents=True)
    (tmp_path / "archive/.DS_Store").write_bytes(b"no bill")
    (tmp_path / "archive/2026/paid.edi").write_bytes(interchange([freight_invoice("INV-1")], wants_ta1=True))

    [loaded] = json_lines(await site.command("submit", "--record-only", tmp_path / "archive", "--json"))
    [paid] = await site.documents(delivery=loaded["id"])
    await site.command("replay", paid.id, "--redispatch")

    assert (paid.status, paid.dispatch, paid.acknowledgement) == ("accepted", "none", "none")
    [again] = await site.deliver(interchange([freight_invoice("INV-1")], control=2))
    assert again.duplicate_of == paid.id
    assert (site.audit.calls, await site.mailbox()) == ([], [])


async def test_a_strangers_file_stops_no_other_and_a_held_document_says_what_to_do(site, tmp_path):
    (tmp_path / "a.edi").write_bytes(interchange([freight_invoice("Q-1")], sender="02/QRST"))
    (tmp_path / "b.edi").write_bytes(interchange([freight_invoice("INV-1")], receiver="ZZ/OTHER"))

    done = await site.command("submit", tmp_path / "a.edi", tmp_path / "b.edi")

    assert (done.returncode, b"02/QRST" in done.stderr) == (1, True)
    [held] = await site.documents()
    assert b"organization.ids" in (await site.command("show", held.id)).stdout
