"""Several documents in one interchange, each with its own verdict."""

import sqlite3
from contextlib import closing
from unittest.mock import AsyncMock, patch

import pytest

from console import operating
from crossdock.acts.requests import ActRequest
from crossdock.errors import CrossdockError
from crossdock.files.site_folder import DATA, RECORDS
from crossdock.simulation.documents import interchange
from crossdock.syntax.reader import read
from crossdock.upkeep.backup import back_up
from tests.harness import partner
from tests.outboxes.dropping import tender
from tests.sending.documents import invoic, invoice

ACCEPTED, REJECTED, UNANSWERED = "accepted", "rejected", "undelivered"


def sets(*statuses):
    return [row for at, status in enumerate(statuses, 1) if status for row in (f"AK2*204*{at:04}", f"AK5*{status}")]


async def test_the_files_of_one_run_share_interchanges_up_to_the_size(box):
    box.configure(batch=2)
    for index in range(3):
        box.drop(f"{index}.json", tender(f"L-{index}"))
    box.drop("test.json", {"test": True, "data": tender()})
    await box.run()
    found = [next(read(text.encode())) for text in await box.site.mailbox()]
    assert [[one.control for one in each.documents] for each in found] == [["0001", "0002"], ["0001"], ["0001"]]
    assert [(each.interchange.control[-1], each.interchange.test) for each in found] == [
        ("1", False),
        ("2", False),
        ("3", True),
    ]
    assert not any(one.envelope_issues for each in found for one in each.documents)


@pytest.mark.parametrize(
    ("rows", "verdicts"),
    [
        (["AK9*A*3*3*3"], [ACCEPTED] * 3),
        (["AK9*R*3*3*0"], [REJECTED] * 3),
        ([*sets("A", "R", "E"), "AK9*P*3*3*2"], [ACCEPTED, REJECTED, "accepted_with_errors"]),
        ([*sets("", "R", ""), "AK9*P*3*3*2"], [ACCEPTED, REJECTED, ACCEPTED]),
        ([*sets("R", "", ""), "AK9*P*3*3*1"], [REJECTED, UNANSWERED, UNANSWERED]),
        ([*sets("", "A", ""), "AK9*A*1*1*1"], [UNANSWERED, ACCEPTED, UNANSWERED]),
        ([*sets("A", "A", "A"), "AK9*R*3*3*0*5"], [REJECTED] * 3),
        (["AK9*P*3*3*2"], [UNANSWERED] * 3),
    ],
)
async def test_a_997_settles_each_document_by_what_it_says_of_it(box, rows, verdicts):
    box.configure(batch=10)
    await box.take("a.json", [tender(f"L-{index}") for index in range(3)])
    await box.site.deliver(interchange([["AK1*SM*1", *rows]], kind="997"))
    assert [one.verdict for one in await box.written()] == verdicts


async def test_a_contrl_accepts_the_messages_that_it_does_not_reject(box):
    box.configure(batch=10, spec="edifact/INVOIC")
    await box.take("a.json", [invoic("A"), invoic("B")])
    contrl = (
        "UNB+UNOC:3+ABCD:02+SHIPPER:ZZ+270104:1200+9'UNH+1+CONTRL:D:3:UN'UCI+1+SHIPPER:ZZ+ABCD:02+7'"
        "UCM+0002+INVOIC:D:96A:UN+4+12'UNT+4+1'UNZ+1+9'"
    )
    await box.site.deliver(contrl.encode())
    assert [one.verdict for one in await box.written()] == [ACCEPTED, REJECTED]
    assert await box.take("b.json", [invoic("A", "1.00"), invoic("B", "1.00")]) == "1 queued, 1 refused"
    again = ActRequest(verb="send", actor="ap", ids=[(await box.written())[0].id])
    with pytest.raises(CrossdockError, match="its number has gone since"):
        await operating.send_again(box.site.site, None, again)


@pytest.mark.both_stores
async def test_they_fail_and_are_retried_together_and_keep_their_numbers_meanwhile(box):
    box.site.reconfigure(partners={"abcd": partner(outbound={"type": "folder", "path": "out"})})
    box.configure(batch=10, spec="x12/810")
    with patch("edge.outboxes.emptying.start_driver", AsyncMock()):
        await box.take("a.json", [invoice("A"), invoice("B")])
    assert len(await box.site.attempt_sends(lambda *_: "refused")) == 1
    assert [one.state for one in await box.written()] == ["failed", "failed"]
    assert await box.take("b.json", invoice("B", "1.00")) == "1 refused"

    await box.site.operate("retry", (await box.written())[1].id)
    await box.site.attempt_sends()
    assert [one.state for one in await box.written()] == ["sent", "sent"]


async def test_an_earlier_format_is_given_the_interchange_once(box, tmp_path):
    box.configure(batch=10)
    await box.take("a.json", [tender("L-1"), tender("L-2")])
    with pytest.raises(CrossdockError, match="format 4 has no `outboxes`"):
        back_up(box.site.site, tmp_path / "back", records_format=4)
    del box.site.settings["outboxes"]
    box.site.reconfigure()
    await box.site.site.settings()
    back_up(box.site.site, tmp_path / "back", records_format=4)
    with closing(sqlite3.connect(tmp_path / "back" / DATA / RECORDS)) as records:
        rows = records.execute("SELECT interchange_control, verdict FROM outbound ORDER BY serial").fetchall()
    assert rows == [(1, "awaited"), (0, None)]
