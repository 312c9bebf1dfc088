from datetime import timedelta

import pytest

from crossdock.records.documents import Filter
from crossdock.records.schema import now
from crossdock.upkeep import retention
from tests.matching.trade import invoice, item, matching, notice, order, receive, send, written

TWO_WAY = {"against": "order", "shipped": False}


@pytest.fixture
async def site(unattended):
    matching(unattended, "order", "810")
    await order(unattended, "PO-1", item("A", 100, "5.00", number="1"), item("B", 24, "10.00", number="2", pack=12))
    return unattended


async def bill(site, *parts, **options):
    return await receive(site, "810", invoice(*parts, **options))


async def test_an_invoice_waits_for_its_ship_notice(site):
    held = await bill(site, "I1", "po 1", ("A", 60, 5), tax=24)
    assert (held.cause, held.note) == ("not_shipped", "order PO-1 has no accepted ship notice")
    await receive(site, "856", notice("S1", "PO1", ("A", 60)))

    await site.operate("replay", which=Filter(cause="not_shipped"))

    assert await site.released() == [held.id]
    more = await bill(site, "I2", "PO-1", ("A", 10, 5))
    assert more.note == "70 EA of A are billed for order PO-1, and 60 were shipped"


async def test_a_ship_notice_counts_for_an_invoice_in_the_same_file(site):
    data = written("856", notice("S1", "PO-1", ("A", 60))) + written("810", invoice("I1", "PO-1", ("A", 60, 5)))
    assert [one.status for one in await site.deliver(data)] == ["accepted", "accepted"]


async def test_a_ship_notice_is_replaced_or_cancelled_by_its_number(site):
    await receive(site, "856", notice("S1", "PO-1", ("A", 60)), notice("S2", "PO-1", ("A", 40)))
    await receive(site, "856", notice("S1", "PO-1", ("A", 50), purpose="05"), notice("S2", "", purpose="01"))
    assert (await bill(site, "I1", "PO-1", ("A", 60, 5))).note.endswith("and 50 were shipped")


async def test_a_bill_with_no_items_is_checked_by_what_the_shipment_is_worth(site):
    await receive(site, "856", notice("S1", "PO-1", ("A", 60)))
    held = await receive(site, "810", "BIG*20260920*I1**PO-1~IT1**1*LO*740~TDS*74000")
    assert held.note == "740.00 is billed for order PO-1, and what was shipped is worth 300.00"


async def test_a_bill_is_not_held_for_what_was_approved_before_it(site):
    await receive(site, "856", notice("S1", "PO-1", ("A", 10), ("B", 24)))
    assert (await site.act("approve", await bill(site, "I1", "PO-1", ("A", 20, 6), ("A", 1, 5, "CA")))).done
    assert (await bill(site, "I2", "PO-1", ("B", 24, 10))).status == "accepted"


async def test_a_pruned_ship_notice_is_not_guessed_at(site):
    shipped = await receive(site, "856", notice("S1", "PO-1", ("A", 100)))
    assert await site.site.records.write(retention.prune, now() + timedelta(1), [shipped.delivery], "ap")
    assert "has been pruned" in (await bill(site, "I1", "PO-1", ("A", 1, 5))).note


async def test_a_credit_gives_its_quantity_back(site):
    await receive(site, "856", notice("S1", "PO-1", ("A", 100)))
    await bill(site, "I1", "PO-1", ("A", 100, 5))
    assert (await bill(site, "C1", "PO-1", ("A", 30, 5), kind="CR")).status == "accepted"
    assert (await bill(site, "I2", "PO-1", ("A", 30, 4.5))).status == "accepted"


async def test_units_are_converted_where_the_order_says_how(site):
    await receive(site, "856", notice("S1", "PO-1", ("A", 100), ("B", 24)))
    assert (await bill(site, "I1", "PO-1", ("B", 2, 120, "CA"), ("A", 1, 60, "DZ"))).status == "accepted"
    assert "billed in CA, which cannot be compared with EA" in (await bill(site, "I2", "PO-1", ("A", 1, 5, "CA"))).note


@pytest.mark.parametrize(
    ("line", "over"),
    [(("A", 50, 6), "50.00 over the 250.00"), (("A", 110, 5), "50.00 over"), (("Z", 1, 9), "9.00 over")],
)
async def test_a_part_of_an_order_is_agreed_at_its_prices(site, line, over):
    matching(site, TWO_WAY, "810")
    assert over in (await bill(site, "I1", "PO-1", line)).note


@pytest.mark.parametrize(
    ("line", "amount", "over"),
    [
        ("IT1**1*EA*400", 400, "400.00 over the 50.00"),
        ("IT1**1*EA*400**UP*012345678905", 400, "400.00 over the 50.00"),
        ("IT1**1*BX*400**VP*V-B", 400, "160.00 over the 290.00"),
        ("IT1**1*BX*120**VP*V-B", 120, None),
        ("IT1**20*EA*10", 200, None),
    ],
)
async def test_a_line_that_the_order_does_not_price_does_not_set_its_own(site, line, amount, over):
    matching(site, TWO_WAY, "810")
    found = await receive(site, "810", f"BIG*20260920*I1**PO-1~IT1**10*EA*5**VP*V-A~{line}~TDS*{(50 + amount) * 100}")
    assert over in found.note if over else found.status == "accepted"


async def test_a_line_for_freight_may_take_up_the_charges_of_the_order(site):
    matching(site, TWO_WAY, "810")
    await order(site, "PO-2", item("A", 100, "5.00"), total="530.00")
    found = await receive(site, "810", "BIG*20260920*I1**PO-2~IT1**10*EA*5**VP*V-A~IT1**1*EA*30~TDS*8000")
    assert found.status == "accepted"


@pytest.mark.parametrize(
    ("change", "agreed"),
    [
        (item("A", 100, "6.00", change="PC"), "840.00"),
        (item("A", 50, None, change="QD"), "490.00"),
        (item("A", 100, None, change="QI", quantityLeft="20"), "840.00"),
        (item("B", 24, None, change="DI"), "500.00"),
        (item("C", 1, "7.00", change="AI"), "747.00"),
    ],
)
async def test_an_order_is_agreed_as_changed(site, change, agreed):
    matching(site, TWO_WAY, "810")
    await order(site, "PO-1", change, spec="x12/860", purpose="04")
    held = await receive(site, "810", "BIG*20260920*I1**PO-1~IT1**1*EA*1000~TDS*100000")
    assert held.note.endswith(f"over the {agreed} agreed")


async def test_an_order_that_is_cancelled_refused_or_unknown_does_not_stand(site):
    await order(site, "PO-2", item("A", 1, "5.00"))
    await order(site, "PO-1", spec="x12/860", purpose="01")
    await receive(site, "855", "BAK*00*RJ*PO-2*20260901")
    found = await receive(
        site, "810", *(invoice(f"I{at}", its, ("A", 1, 5)) for at, its in enumerate(["PO-1", "PO-2", "X9", ""]))
    )
    assert [one.note for one in found] == [
        "order PO-1 was cancelled",
        "order PO-2 was declined",
        "we have sent this partner no order X9",
        "it names no order",
    ]


async def test_the_releases_of_a_blanket_order_add_up(site):
    matching(site, TWO_WAY, "810")
    for release in "12":
        await order(site, "PO-2", item("A", 10, "5.00"), releaseNumber=release)
    assert (await bill(site, "I1", "PO-2", ("A", 20, 5))).status == "accepted"
    assert (await bill(site, "I2", "PO-2", ("A", 1, 5))).cause == "over_agreed"


async def test_each_order_of_a_consolidated_invoice_is_checked(site):
    matching(site, TWO_WAY, "810")
    await order(site, "PO-2", item("A", 10, "5.00"))
    lines = "IT1**10*EA*5**BP*A~REF*PO*PO-1~IT1**20*EA*5**BP*A~REF*PO*PO-2"
    held = await receive(site, "810", f"BIG*20260920*I1~{lines}~TDS*15000")
    assert held.note == "100.00 is billed for order PO-2, 50.00 over the 50.00 agreed"


def edifact(kind, control, *segments):
    body = [f"UNH+1+{kind}:D:96A:UN", *segments, f"UNT+{len(segments) + 2}+1"]
    return "'".join([f"UNB+UNOA:2+ABCD:02+SHIPPER:ZZ+260916:0830+{control}", *body, f"UNZ+1+{control}", ""]).encode()


async def test_edifact_is_matched_alike(site):
    matching(site, "order", "INVOIC")
    line = {"number": "1", "quantity": "10", "unit": "PCE", "unitPrice": "5.00"}
    line["productIds"] = [{"code": "EN", "value": "4000862141404"}]
    heading = {"purchaseOrder": "E1", "orderDate": "2026-09-01", "orderType": "220", "purpose": "9"}
    await send(site, "edifact/ORDERS", heading | {"lines": [line]})
    goods, named = "LIN+1++4000862141404:EN", ("DTM+137:20260915:102", "RFF+ON:E1")
    await site.deliver(edifact("DESADV", 1, "BGM+351+D1+9", *named, "CPS+1", goods, "QTY+12:8:C62"))

    async def invoiced(number, quantity):
        foot = ("UNS+S", f"MOA+77:{quantity * 6}", "TAX+7+VAT+++:::20", f"MOA+124:{quantity}")
        lines = (goods, f"QTY+47:{quantity}", f"MOA+203:{quantity * 5}", "PRI+AAA:5")
        return (await site.deliver(edifact("INVOIC", number, f"BGM+380+R{number}+9", *named, *lines, *foot)))[0]

    assert (await invoiced(2, 8)).status == "accepted"
    assert (await invoiced(3, 2)).note == "10 PCE of 4000862141404 are billed for order E1, and 8 were shipped"
