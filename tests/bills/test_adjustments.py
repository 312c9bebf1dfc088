import json

import pytest

from crossdock.records import totals
from crossdock.records.period import Period
from tests.bills.billing import bill
from tests.syntax import bills

DISPATCH = {"adjustments": "dispatch"}
LATER = "20261001"
ADJUSTMENTS = {
    "a correction": (bill(says="CO", LHS=900), "replaces", "-100.00"),
    "a correction under a new number": (bill("2002", says="CO", LHS=1100), "replaces", "100.00"),
    "a correction that names it": (bill("2002", "", "CO", of="1001", LHS=1100), "replaces", "100.00"),
    "a cancellation": (bill(says="CA"), "cancels", "-1000.00"),
    "a balance due": (bill("1001A", says="BD", DTL=75), "adds", "75.00"),
}


def posting(document):
    return document.adjusts, document.effect, document.net_change


@pytest.mark.parametrize("kind", ADJUSTMENTS)
@pytest.mark.parametrize("route", [{}, DISPATCH], ids=["review", "dispatch"])
async def test_an_adjustment_is_linked_and_held_unless_the_route_takes_them(office, kind, route):
    office.configure(route)
    adjustment, effect, net_change = ADJUSTMENTS[kind]
    first = await office.receive(bill())

    second = await office.receive(adjustment)

    assert (posting(first), posting(second)) == ((None, "new", "1000.00"), (first.id, effect, net_change))
    assert second.cause == (None if route else "adjusts_earlier")
    sent = [
        (one["adjusts"], one["effect"], one["net_change"])
        for _, some, _ in await office.site.attempt_sends()
        for one in some
    ]
    assert sorted(sent, key=str) == sorted([posting(first), *[posting(second)] * bool(route)], key=str)


@pytest.mark.both_stores
@pytest.mark.parametrize("kind", ADJUSTMENTS)
async def test_an_adjustment_that_comes_first_is_held_and_linked_once_its_original_comes(office, kind):
    office.configure(DISPATCH)
    adjustment, effect, _ = ADJUSTMENTS[kind]
    early = await office.receive(adjustment)
    assert (early.cause, early.adjusts) == ("adjusts_earlier", None)

    original = await office.receive(bill())

    assert (await office.now(early)).adjusts == original.id
    assert original.cause == (None if effect == "adds" else "adjusts_earlier")


async def test_an_original_after_its_released_correction_changes_nothing_and_takes_force(office):
    await office.act("approve", await office.receive(bill(says="CO", LHS=900)))
    original = await office.receive(bill())

    assert not (await office.act("approve", original))[0].done
    assert (original.rule, (await office.act("approve", original, force=True))[1].net_change) == (
        "late_original",
        "0.00",
    )


async def test_a_credit_flows_and_only_its_own_repeat_is_held(office):
    first = await office.receive(bill())

    credit, again, unknown = await office.receive(bill("C1", LHS=-100), bill("C2", LHS=-100), bill("C3", "L9", LHS=-5))

    assert (credit.status, posting(credit)) == ("accepted", (first.id, "credits", "-100.00"))
    assert (again.cause, again.related_to) == ("suspected_duplicate", credit.id)
    assert (unknown.status, posting(unknown)) == ("accepted", (None, "credits", "-5.00"))


@pytest.mark.parametrize(
    ("adjustment", "why", "takes_force"),
    [
        (bill(says="PD", date=LATER), "has been released", True),
        (bill("7", "L7", "PD"), "its original is not known", False),
        (bill(says="AD", LHS=50), "the new amount or the difference", False),
        (bill(says="BD", LHS=1000, DTL=75), "to bill again", True),
        (bill(shipment="L2", says="CO"), "for another shipment", True),
        (bill(says="CO", date="20290101"), "dated too far", True),
        (bill("1001A", says="BD", currency="CAD", DTL=75), "another currency", False),
    ],
)
async def test_some_adjustments_are_held_whatever_the_route_says(office, adjustment, why, takes_force):
    office.configure(DISPATCH)

    _, second = await office.receive(bill(), adjustment)

    assert (second.cause, why in second.note) == ("adjusts_earlier", True)
    assert (await office.act("approve", second))[0].done != takes_force


async def test_a_bill_in_one_currency_is_not_netted_against_one_in_another(office):
    first, second = await office.receive(bill(), bill(says="CO", currency="CAD", LHS=1300))

    assert "another currency" in (await office.act("approve", second, force=True))[0].outcome
    await office.act("reject", first, force=True)
    assert (await office.act("approve", second))[1].net_change == "1300.00"


@pytest.mark.both_stores
@pytest.mark.parametrize("route", [{}, DISPATCH], ids=["review", "dispatch"])
async def test_replace_releases_a_re_bill_for_the_difference(office, route):
    office.configure(route)
    first, second = await office.receive(bill(), bill("2002", LHS=1080))

    unforced, _ = await office.act("replace", second)
    assert unforced.done == bool(route)
    _, second = await office.act("replace", second, force=True)

    assert (second.status, posting(second)) == ("approved", (first.id, "replaces", "80.00"))
    assert posting((await office.act("replay", second))[1]) == posting(second)
    [whole] = (await office.site.site.records.read(totals.of_period, Period(None, None))).sums
    assert (str(whole.amount), str(whole.owed)) == ("1080.00", "1080.00")


async def test_approving_a_correction_takes_force_once_the_original_has_gone(office):
    _, correction = await office.receive(bill(), bill(says="CO", LHS=900))

    assert "would pay both" in (await office.act("approve", correction))[0].outcome
    assert (await office.act("approve", correction, force=True))[1].net_change == "-100.00"


@pytest.mark.parametrize(
    ("verb", "second"), [("replace", bill("2002", LHS=900)), ("approve", bill(says="CO", LHS=900))]
)
async def test_what_replaces_a_held_bill_supersedes_it_and_takes_no_force(office, verb, second):
    office.configure({"action": "review", "on_approve": "audit"})
    first, second = await office.receive(bill(), second)

    _, second = await office.act(verb, second)

    first = await office.now(first)
    assert (posting(second), first.status, first.net_change) == ((first.id, "replaces", "900.00"), "superseded", "0.00")


async def test_a_held_adjustment_says_what_its_release_would_change_now(office):
    office.configure({"action": "review", "on_approve": "audit"})
    first, correction = await office.receive(bill(), bill(says="CO", LHS=900))

    await office.act("approve", first)

    assert (correction.net_change, (await office.now(correction)).net_change) == ("900.00", "-100.00")


async def test_a_second_correction_replaces_the_first_and_an_older_one_cannot(office):
    office.configure(DISPATCH)
    _, first = await office.receive(bill(), bill(says="CO", LHS=900, date=LATER))
    second, older = await office.receive(
        bill(says="CO", LHS=950, date="20261005"), bill(says="CO", LHS=1, date="20260920")
    )
    assert second.cause == "sent_again"

    assert posting((await office.act("approve", second))[1]) == (first.id, "replaces", "50.00")
    assert "in its place" in (await office.act("replace", older, force=True))[0].outcome


async def test_a_correction_of_a_held_look_alike_does_not_slip_past_the_bill_that_was_paid(office):
    office.configure(DISPATCH)
    paid, _, correction = await office.receive(bill(), bill("2002"), bill("2002", says="CO", LHS=990))

    assert not (await office.act("approve", correction))[0].done
    assert posting((await office.act("replace", correction))[1]) == (paid.id, "replaces", "-10.00")


async def test_the_cancellation_of_a_credit_leaves_the_invoice_standing(office):
    office.configure(DISPATCH)

    _, credit, cancellation = await office.receive(bill(), bill("C1", LHS=-100), bill("C1", says="CA", LHS=100))

    assert posting(cancellation) == (credit.id, "cancels", "100.00")


async def test_a_correction_finds_its_own_shipment_of_a_parcel_invoice(office):
    parcels = await office.receive(*(bill("W38", f"1Z{number}") for number in range(80)))

    correction, vague = await office.receive(bill("W38", "1Z40", "CO", LHS=990), bill("W38", "", "CA"))

    assert (posting(correction), vague.adjusts) == ((parcels[40].id, "replaces", "-10.00"), None)


async def test_a_bill_cannot_be_rejected_from_under_its_released_correction(office):
    office.configure(DISPATCH)
    first, correction = await office.receive(bill(), bill(says="CO", LHS=900))
    await office.site.attempt_sends()

    assert (
        f"{correction.id} has been released as a change" in (await office.act("reject", first, force=True))[0].outcome
    )


async def test_replace_is_refused_where_there_is_nothing_to_replace(office):
    office.configure({"action": "review", "on_approve": "audit"})
    alone = await office.receive(bill())
    unsound = await office.receive(bill("2", "L2", date="20261399"))

    for document in (alone, unsound):
        assert not (await office.act("replace", document, force=True))[0].done


def goods(number, kind="", purpose="", *more, dollars=500):
    return [f"BIG*20260914*{number}**PO7***{kind}*{purpose}", *more, f"IT1*1*1*EA*{dollars}**VP*K1", f"TDS*{dollars}00"]


@pytest.mark.parametrize(
    ("second", "effect", "net_change"),
    [
        (goods("1", "CO", dollars=450), "replaces", "-50.00"),
        (goods("1", "DI", "05", dollars=450), "replaces", "-50.00"),
        (goods("1", "", "01"), "cancels", "-500.00"),
        (goods("2", "CR", "", "REF*OI*1", dollars=20), "credits", "-20.00"),
        (goods("2", "DR", "", "REF*OI*1", dollars=20), "adds", "20.00"),
    ],
)
async def test_the_codes_of_an_810(office, second, effect, net_change):
    first, second = await office.receive(goods("1"), second, kind="810")

    assert posting(second) == (first.id, effect, net_change)


def invoic(beginning, total, *more):
    body = ["UNH+1+INVOIC:D:96A:UN", f"BGM+{beginning}", "DTM+137:20260914:102", *more, "UNS+S", f"MOA+77:{total}"]
    return "'".join(["UNB+UNOC:3+ABCD:02+SHIPPER:ZZ+260914:0830+1", *body, f"UNT+{len(body) + 1}+1", "UNZ+1+1", ""])


@pytest.mark.parametrize(
    ("first", "second", "effect", "net_change"),
    [
        (invoic("380+1+9", 500), invoic("380+1+5", 450), "replaces", "-50.00"),
        (invoic("380+1+9", 500), invoic("384+2+9", 450, "RFF+IV:1"), "replaces", "-50.00"),
        (invoic("380+1+9", 500), invoic("380+1+1", 500), "cancels", "-500.00"),
        (invoic("380+1+9", 500), invoic("381+2+9", 20, "RFF+IV:1"), "credits", "-20.00"),
        (invoic("380+1+9", 500), invoic("383+2+9", 20, "RFF+IV:1"), "adds", "20.00"),
        (bills.ubl(), bills.ubl(code="384", due="170.00"), "replaces", "-10.00"),
        (bills.ubl(), bills.ubl("CreditNote", code="381"), "credits", "-180.00"),
        (bills.cii(), bills.cii(code="384", due="170.00"), "replaces", "-10.00"),
        (bills.cxml(), bills.cxml(says='purpose="standard" operation="delete"'), "cancels", "-180.00"),
        (json.dumps(bills.bill()), json.dumps(bills.bill(kind="correction", total="170")), "replaces", "-10.00"),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
async def test_the_codes_of_other_syntaxes(office, first, second, effect, net_change):
    [first], [second] = [await office.site.deliver(text.encode()) for text in (first, second)]

    assert posting(second) == (first.id, effect, net_change)


async def test_a_past_due_notice_as_a_carrier_sends_it(office, samples):
    data = (samples / "cases/traffic/210-then-past-due.edi").read_bytes()

    first, notice = await office.site.deliver(data.replace(b"CAAA", b"ABCD").replace(b"ACME   ", b"SHIPPER"))

    assert (first.status, notice.cause) == ("accepted", "adjusts_earlier")
    assert (notice.adjusts, notice.net_change) == (first.id, "0.00")


PARCELS = [*bill("W1", "W1", LHS=30)[:2], "N9*2I*1Z1", "N9*2I*1Z2", "N9*2I*1Z3", *bill(LHS=30)[2:]]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (PARCELS, bill("W2", "1Z2", "CO", LHS=9)),
        (PARCELS, bill("W1", "1Z2", "CA", LHS=10)),
        (bill(), bill("2002", says="CO", DTL=50)),
        (bill(), bill(shipment="L2", says="CA", LHS=40)),
    ],
)
async def test_what_may_not_mean_the_whole_bill_voids_it_only_when_an_operator_says_so(office, first, second):
    office.configure(DISPATCH)
    first, second = await office.receive(first, second)

    assert (second.cause, second.adjusts, second.related_to) == ("adjusts_earlier", None, first.id)
    assert (await office.act("replace", second))[1].adjusts == first.id


@pytest.mark.parametrize(
    "story",
    [
        [bill(LHS=1000, DTL=75), bill("1001A", says="BD", DTL=75)],
        [bill(), bill("2002", DTL=75), bill("1001A", says="BD", DTL=75)],
        [bill(), bill("2002", DTL=75), bill(says="CO", LHS=1000, DTL=75)],
        [bill(), bill("1001A", says="BD", LHS=990)],
    ],
)
async def test_a_charge_is_not_paid_again_through_an_adjustment(office, story):
    office.configure(DISPATCH)

    *_, last = await office.receive(*story)

    assert (last.rule, (await office.act("approve", last))[0].done) == ("restated", False)


async def test_an_original_is_held_if_a_balance_due_has_billed_it(office):
    await office.act("approve", await office.receive(bill(says="BD", LHS=1000, DTL=75)))

    assert (await office.receive(bill())).cause == "sent_again"


@pytest.mark.parametrize(
    ("story", "owed"),
    [
        ([bill("1001A", says="BD", DTL=75, date=LATER), bill(says="CA")], 0),
        ([bill("1001A", says="BD", DTL=75, date=LATER), bill(says="CO", LHS=1000, DTL=75, date="20260920")], 1075),
        ([bill("C1", LHS=-100, date=LATER), bill(says="CO", LHS=900)], 900),
        ([bill("C1", LHS=-1000), bill(says="CO", LHS=900)], 900),
        ([bill(says="CO", LHS=900), bill("C1", LHS=-1000)], 900),
        ([bill(says="CA"), bill("C1", LHS=-1000)], 0),
    ],
)
async def test_what_is_owed_where_the_dates_do_not_tell(office, story, owed):
    office.configure(DISPATCH)

    found = await office.receive(bill(), *story)

    assert sum(float(one.net_change) for one in found if one.status == "accepted") == owed


async def test_the_credit_for_a_held_look_alike_waits_with_it(office):
    *_, credit = await office.receive(bill(), bill("2002"), bill("C1", of="2002", LHS=-1000))

    assert credit.cause == "adjusts_earlier"


async def test_a_reminder_of_an_unknown_bill_is_not_approved_in_bulk(office):
    reminder = await office.receive(bill(says="PD"))

    assert not (await office.act("approve", reminder, all=True))[0].done


async def test_a_statement_of_two_paid_bills_replaces_neither(office):
    heading, currency, *rest = bill("3", "", LHS=1100)
    *_, statement = await office.receive(
        bill("1", "P1"), bill("2", "P2"), [heading, currency, "N9*CN*P1", "N9*CN*P2", *rest]
    )

    assert "can replace only one" in (await office.act("replace", statement, force=True))[0].outcome


async def test_a_page_from_before_the_original_came_no_longer_applies(office):
    correction = await office.receive(bill("2002", "", "BD", of="1001", DTL=75))
    await office.receive(bill())

    assert not (await office.act("approve", correction, seen={correction.id: 0}))[0].done
