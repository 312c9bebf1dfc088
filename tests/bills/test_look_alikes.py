import json
from decimal import Decimal

import pytest

from crossdock.bills.index_keys import MOST_UNDER_A_KEY
from crossdock.bills.numbers import comparable, without_suffix
from crossdock.records import stopped
from crossdock.records.schema import now
from tests.bills.billing import bill
from tests.syntax import bills

FIRST = bill(CN="778812", BM="B55", LHS=900, FUE=100)
HELD = {
    "a new price": (bill(LHS=950), "sent_again", "number"),
    "a dropped shipment": (bill(shipment="", LHS=950), "sent_again", "number"),
    "a placeholder for its shipment": (bill(shipment="N/A", LHS=950), "sent_again", "number"),
    "its number written otherwise": (bill("abcd-00 1001", "", LHS=950), "sent_again", "number"),
    "a new number": (bill("2002", DTL=1000), "suspected_duplicate", "shipment_and_total"),
    "its PRO as the shipment id": (bill("2002", "ABCD 778-812"), "suspected_duplicate", "shipment_and_total"),
    "one charge again": (bill("2002", DTL=75, FUE=10), "suspected_duplicate", "shipment_and_charge"),
    "a suffix": (bill("1001-A", ""), "suspected_duplicate", "suffix"),
    "its bill of lading alone": (bill("2002", "L2", BM="b-55"), "suspected_duplicate", "bill_of_lading"),
    "just 18 months later": (bill("2002", date="20280314"), "suspected_duplicate", "shipment_and_total"),
}
RELEASED = {
    "the same number for another shipment": bill(shipment="L2"),
    "the same number and bill of lading for another shipment": bill(shipment="L2", BM="B55"),
    "the same total and nothing else": bill("1002", "L2"),
    "the next number, with no shipment": bill("10011", ""),
    "a suffix for another shipment": bill("1001A", "L2"),
    "its bill of lading with another total": bill("2002", "L2", BM="B55", LHS=400),
    "the same number and shipment after 18 months": bill(date="20280315"),
}


@pytest.mark.parametrize("way", HELD)
@pytest.mark.parametrize("arrives", ["later", "in the same file", "at another of our ids"])
async def test_a_look_alike_is_held_beside_its_rival(office, way, arrives):
    again, cause, rule = HELD[way]

    if arrives == "in the same file":
        first, second = await office.receive(FIRST, again)
    else:
        first = await office.receive(FIRST)
        second = await office.receive(again, receiver="ZZ/SHIPPER" if arrives == "later" else "ZZ/BRANCH")

    assert (second.status, second.cause, second.rule, second.related_to) == ("review", cause, rule, first.id)
    assert await office.site.released() == [first.id]


@pytest.mark.parametrize("way", RELEASED)
async def test_an_honest_bill_that_looks_alike_is_released(office, way):
    await office.receive(FIRST)

    second = await office.receive(RELEASED[way])

    assert (second.status, second.effect, second.adjusts, second.related_to) == ("accepted", "new", None, None)


@pytest.mark.both_stores
async def test_new_charges_are_released_and_linked_but_only_once(office):
    first = await office.receive(FIRST)

    detention, again = [await office.receive(bill(number, DTL=75)) for number in ("2002", "2003")]

    assert (detention.status, detention.related_to, detention.net_change) == ("accepted", first.id, "75.00")
    assert (again.cause, again.related_to) == ("suspected_duplicate", detention.id)


@pytest.mark.both_stores
async def test_a_factors_copy_is_held_and_another_carriers_own_bill_is_not(office):
    first = await office.receive(FIRST)

    copies = await office.receive(bill("F-9", "", BM="B55"), bill(BM="B55"), key="fctr")
    own = await office.receive(bill(carrier="WXYZ", CN="778812"), key="wxyz")

    assert [(copy.rule, copy.related_to) for copy in copies] == [("bill_of_lading", first.id)] * 2
    assert own.status == "accepted"


@pytest.mark.parametrize("placeholder", ["NONE", "n/a", "0", "00000", "TBD"])
async def test_a_placeholder_is_no_reference(office, placeholder):
    found = await office.receive(*(bill(number, placeholder, BM=placeholder, CN=placeholder) for number in "12"))

    assert [document.status for document in found] == ["accepted"] * 2


async def test_the_shipments_of_a_parcel_invoice_are_known_by_their_tracking_numbers(office):
    parcels = [bill("W38", "", CN=f"1Z{number}") for number in range(3 * MOST_UNDER_A_KEY)]

    found = await office.receive(*parcels[:-1])
    last, again = await office.receive(parcels[-1], bill("W39", "", CN="1Z3"))

    assert {document.status for document in (*found, last)} == {"accepted"}
    assert again.related_to == found[3].id


@pytest.mark.both_stores
async def test_the_released_bill_is_found_under_any_number_of_held_ones(office):
    first = await office.receive(bill(shipment=""))
    await office.receive(*(bill(shipment="", date="20261001", LHS=n) for n in range(1, 3 * MOST_UNDER_A_KEY)))

    assert (await office.receive(bill(shipment="", LHS=5000))).related_to == first.id


@pytest.mark.parametrize("write", [bills.ubl, bills.cii, bills.cxml, lambda number: json.dumps(bills.bill(number))])
async def test_the_same_goods_are_held_in_every_syntax(office, write):
    texts = [write(number="A1"), write(number="B2"), write(number="C3").replace("PO-9", "PO-10")]

    found = [document for text in texts for document in await office.site.deliver(text.encode())]

    assert [document.rule for document in found] == [None, "goods", None]


async def test_a_held_bill_is_a_rival_until_it_is_rejected(office):
    office.configure({"action": "review", "on_approve": "audit"})
    first, second = await office.receive(FIRST, bill("2002"))
    assert (second.cause, second.related_to) == ("suspected_duplicate", first.id)
    assert not (await office.act("approve", second))[0].done

    await office.act("reject", first)

    assert (await office.act("approve", second))[1].status == "approved"
    assert f"released beside {second.id}" in (await office.act("approve", first))[0].outcome


async def test_an_unsound_bill_and_test_traffic_are_no_rivals(office):
    await office.receive(bill("1", date="20261399"))
    await office.receive(bill("2"), test=True)

    assert (await office.receive(bill("3"))).status == "accepted"


async def test_an_unsound_parcel_is_not_superseded_by_its_neighbour(office):
    office.site.write_spec("rules: {require: [B311]}")

    unsound, _ = await office.receive(bill("W38", "", CN="1Z1", carrier=""), bill("W38", "", CN="1Z2"))

    assert (await office.now(unsound)).cause == "not_conformant"


async def test_no_act_in_bulk_releases_a_look_alike(office):
    first, second = await office.receive(FIRST, bill("2002"))

    for verb in ("approve", "replay"):
        assert not (await office.act(verb, second, all=True, force=True))[0].done
    assert not (await office.act("replace", second, all=True))[0].done
    line, both = await office.act("approve", second, force=True)

    assert (line.override, both.effect, both.net_change, both.rule) == ("force", "new", "1000.00", None)
    assert [(await office.act("replay", one))[0].done for one in (first, second)] == [True, True]
    assert sorted(await office.site.released()) == [first.id, second.id]


@pytest.mark.parametrize(
    ("tuning", "second"),
    [
        ({"months": 1}, bill("2002", date="20261015")),
        ({"placeholders": "l-1"}, bill("2002")),
        ({"recurring_charges": ["lhs"]}, bill("2002", LHS=5)),
        ({"ignore": ["shipment_and_total", "shipment_and_charge"]}, bill("2002")),
    ],
)
async def test_a_partner_can_tune_the_rules(office, tuning, second):
    office.configure(look_alikes=tuning)

    assert [document.status for document in await office.receive(FIRST, second)] == ["accepted"] * 2


async def test_a_rule_that_does_not_exist_is_refused(office):
    office.configure(look_alikes={"ignore": "sufix"})

    await office.site.site.settings()

    assert "there is no rule 'sufix'" in office.site.site.problem


async def test_the_money_that_was_stopped_is_added_up_by_currency(office):
    _, _, refused, *_ = await office.receive(
        FIRST, FIRST, bill(LHS=950), bill("2002", LHS=70), bill("3003", currency="CAD"), bill("4", "L4", "CO")
    )
    await office.act("reject", refused)

    found = await office.site.site.records.read(stopped.since, now().replace(year=2020))

    assert found == [
        stopped.Stopped("CAD", 1, Decimal(1000), held=Decimal(1000)),
        stopped.Stopped("USD", 3, Decimal(2020), held=Decimal(70), refused=Decimal(950), duplicates=Decimal(1000)),
    ]


@pytest.mark.parametrize(
    ("text", "compared", "stem"),
    [
        ("inv-000123", "INV123", None),
        ("ABCD 0012/2", "122", "ABCD 0012"),
        ("1001-REV2", "1001REV2", "1001"),
        ("ABCDEF", "EF", None),
        ("not provided", None, None),
    ],
)
def test_how_numbers_are_compared(text, compared, stem):
    assert (comparable(text, ["ABCD"]), without_suffix(text)) == (compared, stem)


@pytest.mark.parametrize(
    "pair", [(bill("7712", "7712"), bill("7712A", "7712A")), (bill("7712", ""), bill("9", "", CN="7712"))]
)
@pytest.mark.parametrize("order", [1, -1])
async def test_a_bill_that_is_numbered_by_its_pro(office, pair, order):
    found = [await office.receive(one) for one in pair[::order]]

    assert [document.rule for document in found] == [None, "suffix"]


async def test_a_service_is_billed_once_for_each_period(office):
    def rent(number, month):
        dates = [{"code": "StartDate", "date": f"2026-{month:02}-01"}]
        return bills.bill(number, dates=dates, lines=[{"description": "Rent", "quantity": 1, "amount": 150}])

    found = await office.site.deliver(json.dumps([rent("A", 1), rent("B", 2), rent("C", 2)]).encode())

    assert [document.rule for document in found] == [None, None, "goods"]


async def test_a_date_that_is_only_text_does_not_set_bills_apart(office):
    office.site.write_spec("fields: {invoiceDate: {from: N902(01=ZZ)}}")

    found = await office.receive(bill(ZZ="14092026"), bill(ZZ="15092026"))

    assert found[1].cause == "sent_again"


@pytest.mark.parametrize(
    ("first", "second", "rule"),
    [
        (("1001", ""), ("1001-REV", ""), "revision"),
        (("1001", "L1"), ("ABCD 01001 corr2", ""), "revision"),
        (("1001-REV", ""), ("1001", "L1"), "revision"),
        (("1001-REV1", ""), ("1001-REV2", ""), "revision"),
        (("1001", ""), ("1001-A", ""), None),
        (("1001", ""), ("1002-REV", ""), None),
        (("1001", "L1"), ("1001-REV", "L2"), None),
    ],
)
async def test_a_number_that_says_it_is_revised_is_held_whatever_its_total(office, first, second, rule):
    await office.receive(bill(*first))

    assert (await office.receive(bill(*second, LHS=1050))).rule == rule
