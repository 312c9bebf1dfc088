"""`send --dry-run`, with no Temporal to be reached."""

import json
import re

import pytest
from sqlalchemy import select

from crossdock.errors import CrossdockError
from crossdock.records.schema import metadata
from tests.harness import json_lines, partner
from tests.sending.documents import invoic, invoice, send


async def dry_run(site, data, *more, spec="810"):
    arguments = ("-", "--partner", "abcd", "--spec", spec, "--dry-run", *more)
    return await site.command("send", *arguments, stdin=json.dumps(data).encode())


def everything(connection):
    return [connection.execute(select(table)).all() for table in metadata.sorted_tables]


async def test_it_prints_what_would_be_sent_and_changes_no_record(unattended):
    await send(unattended, invoice("FIRST"))
    before = await unattended.site.records.read(everything)

    done = await dry_run(unattended, invoice())

    assert (done.returncode, done.stderr) == (0, b"Nothing was sent. It would be sent.\n")
    assert await unattended.site.records.read(everything) == before
    sent = (await send(unattended, invoice())).written.data
    assert done.stdout.strip().partition(b"~ST")[2] == sent.partition(b"~ST")[2]
    assert b"*000000002*" in done.stdout


async def test_it_lists_what_would_refuse_it(unattended):
    first = await send(unattended, invoice(), key="one")

    again, repeat = await dry_run(unattended, invoice()), await dry_run(unattended, invoice(), "--key", "one", "--json")
    forced, odd = await dry_run(unattended, invoice(), "--force"), await dry_run(unattended, invoice(nonsense="1"))

    assert (again.returncode, b"has gone to abcd before" in again.stderr, b"~BIG*" in again.stdout) == (1, True, True)
    assert (repeat.returncode, json_lines(repeat)[0]["repeats"]) == (0, first.written.id)
    assert forced.returncode == 0
    assert (odd.returncode, odd.stdout, b"nonsense is not a field" in odd.stderr) == (1, b"", True)


async def test_it_shows_no_password_and_tells_of_a_missing_way_out(unattended):
    abcd = {"ids": partner()["ids"], "envelope": {"password": "s3cret"}}
    unattended.reconfigure(partners={"abcd": abcd})

    done = await dry_run(unattended, invoice())

    assert (done.returncode, b"has no `outbound`" in done.stderr) == (1, True)
    assert done.stdout.startswith(b"ISA*00*          *01*XXXXXXXXXX*")


async def test_what_is_piped_is_in_the_character_set_that_it_declares(unattended):
    done = await dry_run(unattended, invoic(parties=[{"code": "SU", "name": "Mühle"}]), spec="edifact/INVOIC")

    assert "Mühle".encode("latin-1") in done.stdout


async def test_it_does_not_go_with_again(unattended):
    first = await send(unattended, invoice())

    assert (await unattended.command("send", "--again", first.written.id, "--dry-run")).returncode == 2


async def test_it_shows_the_edi_beside_every_finding_with_its_field(unattended):
    data = invoice("N" * 30, total="99.00")

    [trial] = json_lines(await dry_run(unattended, data, "--json"))

    assert sorted(finding["field"] for finding in trial["findings"]) == ["invoiceNumber", "total"]
    assert "~TDS*9900~" in trial["text"]
    with pytest.raises(CrossdockError, match=r"(?s)total: .*invoiceNumber: "):
        await send(unattended, data, force=True)


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("810-wrong-total", "total"),
        ("810-too-long", "parties[0].name"),
        ("856-one-sscc-twice", "packages[2].marks[0].value"),
        ("856-without-ids", "lines[0]"),
    ],
)
async def test_the_shared_cases_are_refused_by_their_fields(unattended, samples, name, field):
    data = json.loads((samples / f"cases/sending/{name}.json").read_text())

    with pytest.raises(CrossdockError, match=re.escape(field)):
        await send(unattended, data, name[:3])


async def test_each_finding_about_data_that_cannot_be_written_has_its_field(unattended):
    lines = [{"quantity": "1", "unit": "EA", "unitPrice": "1.00", "amount": "9.00"}]
    done = [await dry_run(unattended, data, "--json") for data in (invoice(dueDate="soon"), invoice(lines=lines))]
    unwritable, misread = ({one["field"] for one in json_lines(each)[0]["findings"]} for each in done)

    assert (unwritable, misread - {"total"}) == ({"dueDate"}, {"lines[0].amount"})
