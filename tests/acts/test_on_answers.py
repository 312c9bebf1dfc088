"""What a partner is owed after a replay or an approval is listed, is true, and goes out once."""

import json

import pytest

from crossdock.acts import handler
from crossdock.records import waiting
from crossdock.records.documents import Filter
from crossdock.simulation.documents import freight_invoice, interchange, purchase_order
from tests.harness import ROUTE_210, partner

pytestmark = pytest.mark.both_stores

INVOICES = [freight_invoice(f"INV-{number}") for number in range(3)]
FROM_A_STRANGER = interchange(INVOICES, sender="02/NEW", wants_ta1=True)


async def owed(site, document):
    return await site.site.records.read(waiting.owed_answers, document.delivery)


async def alerts(site):
    return [alert.kind for alert in await site.alerts()]


def add_the_stranger(site, acknowledge, **settings):
    routes = [ROUTE_210 | {"acknowledge": acknowledge}]
    site.reconfigure(partners={"abcd": partner("02/NEW", routes=routes, **settings)})


async def test_a_ta1_is_listed_as_owed_once_its_sender_is_known(unattended):
    held = await unattended.deliver(FROM_A_STRANGER)
    assert await owed(unattended, held[0]) == []
    add_the_stranger(unattended, acknowledge=False)

    await unattended.act("replay", held[0], all=True)
    assert await owed(unattended, held[0]) == [held[0].delivery]
    assert (await alerts(unattended), await unattended.mailbox()) == (["answer owed"], [])

    assert (await unattended.act("answer", held[0], all=True)).outcome == "its TA1 is sent"
    assert ["TA1*000000001*" in answer for answer in await unattended.mailbox()] == [True]
    assert await owed(unattended, held[0]) == await alerts(unattended) == []


async def test_a_ta1_that_has_no_way_out_is_not_owed(unattended):
    held = await unattended.deliver(FROM_A_STRANGER)
    add_the_stranger(unattended, acknowledge=False, outbound="")

    await unattended.act("replay", held[0], all=True)

    assert await owed(unattended, held[0]) == []


async def test_a_group_that_spans_batches_is_reported_as_answered_throughout(unattended, monkeypatch):
    monkeypatch.setattr(handler, "BATCH", 1)
    held = await unattended.deliver(FROM_A_STRANGER)
    add_the_stranger(unattended, acknowledge=True)
    await unattended.act("replay", held[0], all=True)

    lines = await unattended.operate("answer", held[0].delivery)

    assert [line.outcome for line in lines] == ["its TA1 is sent"] + ["its TA1 is sent; acknowledged"] * 3
    assert len(await unattended.mailbox()) == 2


@pytest.mark.parametrize(("fault", "answers"), [((b"GE*3*", b"GE*4*"), ["TA1"]), ((b"IEA*1*", b"IEA*2*"), [])])
async def test_an_envelope_is_not_rejected_once_some_of_it_is_approved(unattended, fault, answers):
    taken, other, _ = await unattended.deliver(FROM_A_STRANGER.replace(*fault))
    add_the_stranger(unattended, acknowledge=True)
    await unattended.act("replay", taken, all=True)
    assert (await unattended.act("approve", taken)).done

    assert "would reject" in (await unattended.act("answer", other)).outcome

    assert [text.split("~")[1][:3] for text in await unattended.mailbox()] == answers
    assert await owed(unattended, taken) == []


async def test_a_bill_in_a_syntax_that_has_no_acknowledgement_is_owed_none(unattended):
    route = {"document": "*", "action": "review", "on_approve": "audit", "acknowledge": True}
    unattended.reconfigure(partners={"abcd": partner(routes=[route])})
    bill = {"invoiceNumber": "INV-7", "invoiceDate": "2026-09-14", "total": "180.00"}
    [held] = await unattended.deliver(json.dumps(bill).encode())

    assert (await unattended.act("approve", held)).done

    assert await owed(unattended, held) == await alerts(unattended) == []


async def test_a_cut_interchange_from_a_stranger_is_owed_its_ta1_once_the_stranger_is_known(unattended):
    assert await unattended.deliver(FROM_A_STRANGER[:-50]) == []
    [delivery] = await unattended.deliveries()
    add_the_stranger(unattended, acknowledge=True)

    [replayed] = await unattended.operate("replay", delivery.id)
    assert "owed a TA1" in replayed.outcome
    assert (await alerts(unattended), await unattended.mailbox()) == (["delivery failed", "answer owed"], [])

    [answered] = await unattended.operate("answer", which=Filter(partner="abcd"))
    assert (answered.done, ["*R*023~" in answer for answer in await unattended.mailbox()]) == (True, [True])
    assert await alerts(unattended) == ["delivery failed"]


async def test_a_turnaround_says_which_destination_it_waits_for_until_its_route_stops_waiting(unattended):
    def configure(**settings):
        route = {"document": "850", "action": ["audit", "archive"], "turnaround": "855", **settings}
        archive = {"type": "folder", "path": "archive"}
        destinations = unattended.settings["destinations"] | {"archive": archive}
        unattended.reconfigure(destinations=destinations, partners={"abcd": partner(routes=[route])})

    configure()
    [order] = await unattended.deliver(interchange([purchase_order("PO-1")], kind="850"))
    await unattended.attempt_sends(lambda send, _: "it is down" if send.endpoint == "archive" else None)

    for chosen in ({"which": Filter()}, {"ids": [order.id]}, {"ids": [order.delivery]}):
        [line] = await unattended.operate("answer", **chosen)
        assert (line.done, line.outcome) == (False, "its 855 waits until it has reached archive")
    assert ["turnarounds that wait for a dispatch: 1" in alert.text for alert in await unattended.alerts()] == [True]

    configure(turnaround_after="audit")
    assert (await unattended.act("answer", order)).outcome == "answered with a 855"
    assert ["ST*855*" in answer for answer in await unattended.mailbox()] == [True]
