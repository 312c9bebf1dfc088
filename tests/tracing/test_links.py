import pytest

from crossdock.tracing import links, traces


@pytest.mark.both_stores
async def test_a_load_is_followed_from_its_tender_through_its_pro_to_the_payment(traffic):
    story = [
        await traffic.tender("LD-77"),
        await traffic.receive("abcd", "990", "B1*ABCD*LD-77*20260915*A"),
        await traffic.status("LD77", "4400123"),
        await traffic.bill("INV-1", "ABCD4400123"),
        await traffic.bill("INV-1C", "", "N9*OI*INV-1", correction="CO"),
        await traffic.pay("INV-1C", "INV-2"),
    ]
    await traffic.tender("LD-78")
    await traffic.bill("INV-2", "LD-78")

    for number in ("LD-77", " ld 077", "4400123", "INV-1", "inv1c", *story[:-1]):
        assert await traffic.traced(number) == [story], number


async def test_a_trace_says_what_each_document_said_and_what_became_of_it(traffic):
    await traffic.tender("77")
    await traffic.receive("abcd", "990", "B1*ABCD*77*20260915*D")
    await traffic.status("77", "P1")
    await traffic.bill("INV-1", "77")
    await traffic.pay("INV-1")
    await traffic.unattended.attempt_sends()

    [trace] = await traffic.traces("77")

    assert [(one.direction, one.type, one.says) for one in trace.documents] == [
        ("sent", "204", []),
        ("received", "990", ["declined"]),
        ("received", "214", ["departedPickup"]),
        ("received", "210", ["100.03"]),
        ("sent", "820", ["1.00"]),
    ]
    steps = " ".join(entry.text for entry in trace.documents[3].timeline)
    assert "997" in steps
    assert "dispatch to audit: delivered" in steps


async def test_an_order_leads_to_its_ship_notices_and_invoices_but_not_to_another_order_on_the_truck(traffic):
    first, second = await traffic.order("PO-1"), await traffic.order("PO-2")
    both, rest = await traffic.ship_notice("S1", "PO-1", "PO-2"), await traffic.ship_notice("S2", "PO-1")
    billed, other = await traffic.invoice("I1", "PO-1", "S1"), await traffic.invoice("I2", "PO-2", "S1")
    by_shipment = await traffic.invoice("I3", "", "S2")

    assert await traffic.traced("PO-1") == [[first, both, rest, billed, by_shipment]]
    assert await traffic.traced("S1") == [[first, second, both, billed, other]]
    assert await traffic.traced("S2") == [[first, rest, by_shipment]]


async def test_two_partners_equal_numbers_are_two_traces(traffic):
    ours = [await traffic.order("100"), await traffic.ship_notice("S1", "100")]
    theirs = [await traffic.order("100", "mart"), await traffic.invoice("I1", "100", "S1", "mart")]
    load = [await traffic.tender("100")]

    assert await traffic.traced("100") == [theirs, ours, load]
    assert await traffic.traced("100", "stores") == [ours]
    assert await traffic.traced(ours[0]) == [ours]


@pytest.mark.parametrize("depositors", ["W-1", "PO-1"])
async def test_a_customers_order_leads_to_the_warehouse_and_the_carrier(traffic, depositors):
    shipping_order = {"orderNumber": depositors, "purchaseOrder": "PO-1", "kind": "original"}
    order = await traffic.order("PO-1")
    warehouse = [
        await traffic.send("depot", "940", shipping_order),
        await traffic.receive("depot", "945", f"W06*F*{depositors}*20260915*S9"),
    ]
    carrier = [await traffic.tender("77", PO="PO-1"), await traffic.bill("INV-1", "77")]

    assert await traffic.traced("PO-1") == [[order, *warehouse, *carrier]]
    assert await traffic.traced(depositors, "depot") == [[order, *warehouse]]
    assert await traffic.traced("77") == [[order, *carrier]]


async def test_a_carriers_order_number_that_two_customers_have_is_given_to_neither(traffic):
    first, second = await traffic.order("100", "mart"), await traffic.order("100")
    tender = await traffic.tender("77", PO="100")

    assert await traffic.traced("100") == [[first], [second], [tender]]
    assert await traffic.traced("77") == [[tender]]


@pytest.mark.parametrize("heading", ["WEEK-38", "77", "78"])
async def test_a_consolidated_bill_is_in_each_loads_trace_and_does_not_join_them(traffic, heading):
    one = [await traffic.tender("77"), await traffic.status("77", "P77")]
    two = [await traffic.tender("78"), await traffic.status("78", "P78")]
    billed = [await traffic.bill("INV-1", heading, lines=[["N9*CN*P77"], ["N9*CN*P78"]]), await traffic.pay("INV-1")]

    assert await traffic.traced("77") == [one + billed]
    assert await traffic.traced("78") == [two + billed]
    assert await traffic.traced("INV-1") == [one + two + billed]


async def test_shipments_that_are_billed_under_one_number_stay_apart(traffic):
    first, second = await traffic.bill("INV-1", "77"), await traffic.bill("INV-1", "78")

    assert await traffic.traced("77") == [[first]]
    assert await traffic.traced("INV-1") == [[first, second]]


@pytest.mark.parametrize("lading", ["NONE", "N/A", "0000", "TRUCK", "MASTER-9"])
async def test_a_number_that_many_loads_have_does_not_join_them(traffic, lading):
    first = [await traffic.tender("77", BM=lading), await traffic.bill("INV-1", "77", f"N9*BM*{lading}")]
    await traffic.tender("78", BM=lading)
    await traffic.status("78", "P78", f"L11*{lading}*BM")

    assert await traffic.traced("77") == [first]
    assert await traffic.traced("NONE") == []


@pytest.mark.both_stores
async def test_a_crowded_number_is_not_followed_and_its_own_trace_has_the_latest(traffic, monkeypatch):
    monkeypatch.setattr(links, "CROWD", 3)
    monkeypatch.setattr(traces, "MOST_DOCUMENTS", 2)
    bills = [await traffic.bill(f"INV-{number}", "DEDICATED") for number in range(1, 6)]

    [one], [crowd] = await traffic.traces("INV-1"), await traffic.traces("DEDICATED")

    assert [document.id for document in one.documents] == bills[:1]
    assert [number.number for number in one.not_followed] == ["DEDICATED"]
    assert [document.id for document in crowd.documents] == bills[-2:]
    assert crowd.earlier_left_out


async def test_test_traffic_has_a_trace_of_its_own(traffic):
    tests = [await traffic.tender("77", test=True), await traffic.status("77", "P1", test=True)]
    real = [await traffic.tender("77")]

    assert await traffic.traced("77") == [real, tests]
    assert [trace.test for trace in await traffic.traces("77")] == [False, True]


async def test_a_document_that_could_not_be_mapped_is_traced_by_what_could_be_read(traffic):
    tender = await traffic.tender("77")
    bill = await traffic.receive("abcd", "210", "B3**INV-1*77*PP**20260914*12,5x")

    assert await traffic.traced("77") == [[tender, bill]]
