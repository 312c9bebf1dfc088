"""A carrier's invoice from the webhook to the audit system, and the 997 back."""

import asyncio
import json

import pytest

from crossdock.records import quarantine
from crossdock.simulation.documents import freight_invoice, interchange
from tests.harness import ROUTE_210, eventually, partner

INVOICE = freight_invoice("INV-1")


def organization(identity):
    qualifier, name = identity.split("/")
    return {"name": "Us", "ids": [{"qualifier": qualifier, "id": name}]}


async def history_of(site, delivery):
    return (await site.temporal.get_workflow_handle(delivery.workflow_id).fetch_history()).events


async def test_a_public_210_wrapped_at_80_columns_is_dispatched_and_accepted(start_site, samples):
    site = await start_site(organization=organization("ZZ/XXXXXX"), partners={"abcd": partner("ZZ/DDDD")})

    [document] = await site.deliver((samples / "corpus/x12/staedi__ts210_80char.edi").read_bytes())

    [taken] = site.audit.documents()
    assert (taken["data"]["invoiceNumber"], taken["data"]["total"]) == ("699751522", "124.17")
    assert (document.status, document.dispatch, document.acknowledgement) == ("accepted", "dispatched", "sent")
    [answer] = await site.mailbox()
    assert "AK1*IM*2619~AK2*210*1305~AK5*A~AK9*A*1*1*1~" in answer


async def deliver_ups_invoices(start_site, samples, **route):
    ups = partner("02/UPSN", routes=[ROUTE_210 | route])
    site = await start_site(organization=organization("ZZ/PHH"), partners={"abcd": ups})
    found = await site.deliver((samples / "corpus/x12/omniparser__2_ups_edi_210.input.txt").read_bytes())
    [answer] = await site.mailbox()
    assert "|GS*FA*GLORIACSEF*UPSD*" in answer
    assert "|AK2*210*000158669|AK5*R*4|" in answer
    assert "|AK9*P*5*5*4|" in answer
    return site, found


async def test_test_traffic_is_held_by_default(start_site, samples):
    site, found = await deliver_ups_invoices(start_site, samples)

    assert [(document.status, document.cause) for document in found] == [
        ("review", "bad_envelope"),
        *[("review", "test_traffic")] * 4,
    ]
    assert site.audit.calls == []


async def test_test_traffic_takes_the_test_action(start_site, samples):
    site, _ = await deliver_ups_invoices(start_site, samples, test_action="audit")

    assert [document["data"]["currency"] for document in site.audit.documents()] == ["USD", "USD", "USD", "CAD"]


@pytest.mark.both_stores
async def test_one_event_posted_twenty_times_at_once_is_processed_once(site):
    replies = await asyncio.gather(*(site.carrier().post("same", interchange([INVOICE])) for _ in range(20)))

    assert {(reply.status, reply.body["delivery"]) for reply in replies} == {(202, replies[0].body["delivery"])}
    delivery = await site.finished(replies[0].body["delivery"])
    assert delivery.repeats == 19
    assert len(site.audit.calls) == len(await site.mailbox()) == 1

    async def runs():
        return [run.id async for run in site.temporal.list_workflows("WorkflowType = 'DeliveryWorkflow'")]

    assert await eventually(runs) == ["webhook/abcd/same"]


async def test_an_event_id_used_again_for_other_bytes_is_refused_and_quarantined(site):
    other = interchange([freight_invoice("INV-2")])
    first = await site.carrier().post("same", interchange([INVOICE]))

    refusals = [await site.carrier().post("same", other) for _ in range(2)]

    assert [reply.status for reply in refusals] == [409, 409]
    [record] = await site.site.records.read(quarantine.unresolved)
    assert record.id in refusals[0].body["error"]
    assert (await site.command("show", record.id, "--raw")).stdout == other
    assert (await site.finished(first.body["delivery"])).repeats == 0
    assert [document["data"]["invoiceNumber"] for document in site.audit.documents()] == ["INV-1"]


async def test_an_invoice_in_a_new_envelope_is_a_duplicate_of_the_first(site):
    [first] = await site.deliver(interchange([INVOICE]))

    [second] = await site.deliver(interchange([INVOICE], control=2, separator="|", terminator="\r\n"))
    [third] = await site.deliver(interchange([INVOICE], control=3))

    assert [(twin.status, twin.duplicate_of) for twin in (second, third)] == [("duplicate", first.id)] * 2
    assert (second.dispatch, second.acknowledgement) == ("none", "none")
    assert len(site.audit.documents()) == len(await site.mailbox()) == 1


async def test_an_invoice_sent_again_with_a_new_date_is_held_as_a_rebill(site):
    [first] = await site.deliver(interchange([INVOICE]))

    [again] = await site.deliver(interchange([freight_invoice("INV-1", date="20261001")], control=2))

    assert (again.status, again.cause, again.related_to) == ("review", "sent_again", first.id)
    assert f"re-bill of {first.id}" in again.note
    assert "AK9*A*1*1*1" in (await site.mailbox())[1]
    assert len(site.audit.documents()) == 1


async def test_the_correction_of_a_rejected_invoice_gets_through(site):
    [bad] = await site.deliver(interchange([INVOICE]).replace(b"SE*25*", b"SE*24*"))
    assert (bad.status, bad.valid) == ("review", False)

    [good] = await site.deliver(interchange([INVOICE], control=2))

    bad = await site.document(bad.id)
    assert (good.status, bad.status, bad.related_to) == ("accepted", "superseded", good.id)
    rejecting, accepting = await site.mailbox()
    assert "AK5*R*4~AK9*R*1*1*0" in rejecting
    assert "AK5*A~AK9*A*1*1*1" in accepting
    assert [document["id"] for document in site.audit.documents()] == [good.id]


async def test_ten_thousand_invoices_do_not_grow_the_history(start_site):
    site = await start_site(
        destinations=lambda url: {
            "audit": {"type": "webhook", "url": url},
            "each": {"type": "webhook", "url": f"{url}/each", "per": "document"},
        },
        partners={"abcd": partner(routes=[ROUTE_210 | {"action": ["audit", "each"]}])},
    )
    numbers = [f"INV-{number}" for number in range(10_000)]

    delivery = await site.finished(await site.post(interchange(list(map(freight_invoice, numbers)))), seconds=280)

    assert len(await history_of(site, delivery)) < 200
    for path, calls in (("/", 10), ("/each", 10_000)):
        assert sorted(document["data"]["invoiceNumber"] for document in site.audit.documents(path)) == sorted(numbers)
        assert sum(call.path == path for call in site.audit.calls) == calls
    assert "AK9*A*10000*10000*10000" in (await site.mailbox())[0]


async def test_a_truncated_file_fails_with_its_cause_and_keeps_its_bytes(site):
    cut = interchange([INVOICE, freight_invoice("INV-2")])[:-200]

    delivery = await site.finished(await site.post(cut))

    assert delivery.status == "failed"
    assert "truncated: it ends inside transaction set '10002', with no IEA" in delivery.error
    assert (await site.documents(), site.audit.calls, await site.mailbox()) == ([], [], [])
    assert (await site.command("show", delivery.id, "--raw")).stdout == cut
    assert json.loads((await site.command("deliveries", "--json")).stdout)["error"] == delivery.error


async def test_whole_interchanges_beside_a_truncated_one_go_on(site):
    cut = interchange([INVOICE]).partition(b"GE*1")[0]

    found = await site.deliver(cut + interchange([freight_invoice("INV-2")], control=2, separator="|"))

    assert [(document.number, document.dispatch) for document in found] == [("INV-2", "dispatched")]
    assert [delivery.status for delivery in await site.deliveries()] == ["failed"]
