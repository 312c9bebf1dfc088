import json

import pytest

from tests.bills.billing import bill


def padded(**more):
    heading, *rest = bill(**more)
    return [heading.replace("*100000*", "*110000*"), *rest]


async def test_a_bill_that_does_not_add_up_is_held_though_it_conforms(office):
    held = await office.receive(padded())
    assert (held.status, held.cause, held.conformant) == ("review", "unbalanced", True)
    assert held.note.endswith("the total is 1100.00, but the lines, charges and taxes come to 1000.00")

    _, approved = await office.act("approve", held)
    assert (approved.status, approved.dispatch) == ("approved", "dispatched")
    line, _ = await office.act("replay", approved)
    assert line.done


async def test_a_route_can_let_it_through(office):
    office.configure({"unbalanced": "dispatch"})
    assert (await office.receive(padded())).status == "accepted"


async def test_its_correction_replaces_it(office):
    held, corrected = await office.receive(padded()), await office.receive(bill())
    assert corrected.cause == "sent_again"
    _, corrected = await office.act("replace", corrected)
    assert (corrected.net_change, (await office.now(held)).status) == ("1000.00", "superseded")


async def test_a_look_alike_that_does_not_add_up_says_both(office):
    await office.receive(bill())
    again = await office.receive(padded())
    assert (again.cause, "does not add up" in again.note) == ("sent_again", True)


async def send(office, kind, **more):
    written = {"invoiceNumber": "7", "invoiceDate": "2026-09-14", "total": "90.00", "kind": kind} | more
    (document,) = await office.site.deliver(json.dumps(written).encode(), "abcd")
    return document


@pytest.mark.parametrize("kind", ["proForma", "selfBilled", "statement", "notice", "test", "copy"])
async def test_what_is_not_a_bill_is_held_and_does_not_hold_up_the_bill(office, kind):
    held = await send(office, kind)
    assert (held.status, held.cause) == ("review", "adjusts_earlier" if kind == "copy" else "not_payable")
    line, held = await office.act("approve", held)
    assert (line.done, held.status) == (False, "review")
    assert (await send(office, "invoice")).status == "accepted"


async def test_an_invoice_is_not_paid_after_its_pro_forma_was(office):
    await office.act("approve", await send(office, "proForma"), force=True)
    assert (await send(office, "invoice")).status == "review"


async def test_a_partner_s_date_format_and_decimal_mark_apply_to_its_json(office):
    office.configure(date_format="DD.MM.YYYY", decimal_mark=",")
    document = await send(office, "invoice", invoiceDate="03.09.2026", total="1.090,50")
    assert (document.status, document.net_change) == ("accepted", "1090.50")
