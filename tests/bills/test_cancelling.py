"""A cancellation carries its original's total, so it goes only to a system that is known to tell them apart."""

from console.views.dossiers import of_document
from crossdock.records import documents
from tests.bills.billing import bill


async def test_cancellations_are_approved_one_at_a_time_or_by_force(office):
    await office.receive(bill("1001", "P1001"), bill("1002", "P1002"))
    one, other = await office.receive(bill("1001", "P1001", "CA"), bill("1002", "P1002", "CA"))

    for request in ({"all": True}, {"all": True, "force": True}, {}):
        line = await office.site.act("approve", one, other, **request)
        assert (line.done, "approve it by itself" in line.outcome) == (False, True)

    site = office.site.site
    [row] = await site.records.read(documents.by_ids, [one.id])
    dossier = await site.records.read(of_document, row, site.loaded)
    assert [(choice.act, choice.force) for choice in dossier.choices] == [("approve", False)]
    assert (await office.act("approve", one))[1].net_change == "-1000.00"


async def test_a_cancellation_that_goes_without_our_json_takes_force(office):
    office.site.reconfigure(destinations={"audit": {"type": "folder", "path": "audit", "content": "original"}})
    await office.receive(bill())
    cancellation = await office.receive(bill(says="CA"))

    assert "this takes `force`" in (await office.site.act("approve", cancellation)).outcome
    assert (await office.site.act("approve", cancellation, force=True)).done
