import asyncio
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from crossdock.errors import CrossdockError
from crossdock.records.documents import Filter
from crossdock.records.schema import now
from crossdock.upkeep import backup, retention
from tests.harness import json_lines, partner
from tests.matching.trade import freight, matching, receive, send, tender, written


@pytest.fixture
def site(unattended):
    matching(unattended, "tender", route={"adjustments": "dispatch"})
    return unattended


async def bill(site, *parts, **options):
    return await receive(site, "210", freight(*parts, **options))


@pytest.mark.parametrize(
    ("tolerance", "most"), [([], 1000), ("25.00", 1025), ("2%", 1020), (["25", "2%"], 1020), (["5", "2 %"], 1005)]
)
async def test_a_bill_passes_up_to_the_tolerance(site, tolerance, most):
    matching(site, {"against": "tender", "tolerance": tolerance})
    await tender(site, "77"), await tender(site, "78")
    within, over = await receive(
        site, "210", freight("A", "77", ("400", most)), freight("B", "78", ("400", most + 0.01))
    )
    assert (within.status, over.cause) == ("accepted", "over_agreed")
    assert over.note == f"{most + 0.01:,.2f} is billed for tender 78, {most - 999.99:.2f} over the 1,000.00 agreed"


async def test_only_our_tender_to_that_partner_counts_and_one_replay_releases_the_bill(site):
    await tender(site, "L-77", to="wxyz"), await tender(site, "L-77", test=True)
    held = await bill(site, "A", "ABCD l 077", ("400", 1000))
    assert (held.cause, held.note) == ("not_ordered", "we have sent this partner no tender ABCD l 077")
    await tender(site, "L-77")
    other = await bill(site, "B", "99", ("400", 5))

    await site.operate("replay", which=Filter(cause="not_ordered"))

    assert await site.released() == [held.id]
    assert (await site.document(other.id)).cause == "not_ordered"


@pytest.mark.both_stores
async def test_bills_for_one_load_are_added_up_also_when_they_come_at_once(site):
    await tender(site, "77")
    found = await asyncio.gather(bill(site, "A", "77", ("400", 700)), bill(site, "B", "77", ("DET", 400)))
    assert {one.cause for one in found} == {None, "over_agreed"}
    await tender(site, "78")
    found = await receive(site, "210", freight("C", "78", ("400", 700)), freight("D", "78", ("DET", 400)))
    assert found[1].note == "1,100.00 is billed for tender 78 in 2 bills, 100.00 over the 1,000.00 agreed"


async def test_a_correction_counts_in_the_place_of_its_original(site):
    await tender(site, "77")
    await bill(site, "A", "77", ("400", 900))
    up = await bill(site, "A", "77", ("400", 1000), correction="CO", date="20260915")
    over = await bill(site, "A", "77", ("400", 1100), correction="CO", date="20260916")
    assert (up.status, up.net_change, over.status) == ("accepted", "100.00", "review")
    assert "100.00 over" in over.note


async def test_a_credit_is_never_held_and_makes_room(site):
    await tender(site, "77")
    over = await bill(site, "A", "77", ("400", 1300))
    assert (await site.act("approve", over)).done
    assert (await bill(site, "C1", "77", ("400", -100), heading="N9*OI*A")).status == "accepted"
    assert (await bill(site, "C2", "NONE", ("400", -250), heading="N9*OI*A")).status == "accepted"
    assert (await bill(site, "D", "77", ("DET", 50))).status == "accepted"
    assert (await bill(site, "E", "77", ("LFT", 1))).cause == "over_agreed"


async def test_the_latest_tender_says_what_is_agreed(site):
    for load in ("1", "2", "3", "4"):
        await tender(site, load)
    await tender(site, "1", "1200.00", purpose="04"), await tender(site, "2", None, purpose="04")
    await tender(site, "3", purpose="01"), await tender(site, "4", purpose="01"), await tender(site, "4", "1200.00")
    found = await receive(site, "210", *(freight(f"N{load}", load, ("400", 1200)) for load in "1234"))
    assert [one.cause for one in found] == [None, "over_agreed", "not_ordered", None]
    assert found[2].note == "tender 3 was cancelled"


async def test_a_declined_tender_does_not_stand_until_it_is_tendered_again(site):
    await tender(site, "77")
    await receive(site, "990", "B1*ABCD*77*20260910*D")
    held = await bill(site, "A", "77", ("400", 1000))
    assert held.note == "tender 77 was declined"
    await tender(site, "77")
    await site.act("replay", held)
    assert await site.released() == [held.id]


async def test_a_bill_may_name_its_load_by_a_pro_or_a_bill_of_lading(site):
    await tender(site, "77", references=[{"code": "BM", "value": "BOL-1"}])
    await receive(site, "214", "B10*PRO9*77*ABCD~LX*1~AT7*AF*NS***20260916*0745*LT")
    assert (await bill(site, "A", "PRO9", ("400", 900))).status == "accepted"
    assert "in 2 bills" in (await bill(site, "B", "X5", ("DET", 200), heading="N9*BM*BOL1")).note


@pytest.mark.parametrize("loads", [2, 30])
async def test_a_reference_that_loads_share_names_none(site, loads):
    for load in range(loads):
        await tender(site, f"L{load}", references=[{"code": "BM", "value": "ACCT"}])
    assert (await bill(site, "A", "9", ("400", 900), heading="N9*BM*ACCT")).cause == "not_ordered"
    assert (await bill(site, "B", "L1", ("DET", 1000), heading="N9*BM*ACCT")).status == "accepted"


async def test_each_load_of_a_consolidated_bill_is_checked(site):
    for load in "123456":
        await tender(site, load)
    hidden = await bill(site, "A", "M1", ("400", 1200, "1"), ("400", 700, "2"))
    assert hidden.note == "1,200.00 is billed for tender 1, 200.00 over the 1,000.00 agreed"
    assert (await bill(site, "B", "M2", ("400", 900, "3"), ("400", 10, "9"))).note.endswith("no tender 9")
    await bill(site, "C", "5", ("DET", 500))
    assert (await bill(site, "D", "M3", ("400", 1500), heading="N9*SI*5~N9*SI*6")).status == "accepted"
    assert "1,001.00 is billed for tender 6" in (await bill(site, "E", "6", ("LFT", 1))).note


async def test_taxes_are_left_out_up_to_a_plausible_rate(site):
    await tender(site, "1"), await tender(site, "2")
    assert (await bill(site, "A", "1", ("400", 1000), ("HST", 130))).status == "accepted"
    assert (await bill(site, "B", "2", ("400", 1000), ("TAX", 900))).cause == "over_agreed"


async def test_what_cannot_be_compared_is_held(site):
    await tender(site, "1", currency="USD"), await tender(site, "2", None)
    assert "in CAD and USD" in (await bill(site, "A", "1", ("400", 900), heading="C3*CAD")).note
    unpriced = await bill(site, "B", "2", ("400", 900))
    assert unpriced.note == "tender 2 has no agreed amount"
    matching(site, {"against": "tender", "unpriced": "dispatch"})
    await site.act("replay", unpriced)
    assert await site.released() == [unpriced.id]


async def test_a_tender_with_no_currency_is_in_that_of_its_partner(site):
    await tender(site, "1"), await tender(site, "2")
    dollars = await bill(site, "A", "1", ("400", 1000), heading="C3*USD")
    pounds = await bill(site, "B", "2", ("400", 1100), heading="C3*GBP")
    assert "set `currency: USD` for this partner" in dollars.note
    assert "states no currency, and is billed in GBP" in pounds.note
    assert "100.00 over" in pounds.note
    matching(site, "tender", currency="USD")

    await site.operate("replay", which=Filter(cause="over_agreed"))

    assert await site.released() == [dollars.id]
    assert "in GBP and USD" in (await site.document(pounds.id)).note


async def test_a_change_with_no_currency_keeps_that_of_its_tender(site):
    matching(site, "tender", currency="USD")
    await tender(site, "1", currency="CAD"), await tender(site, "1", "1200.00", purpose="04")
    assert (await bill(site, "A", "1", ("400", 1200), heading="C3*CAD")).status == "accepted"


@pytest.mark.parametrize(
    ("purpose", "refused", "given_up", "amount", "cause"),
    [
        ("04", True, True, 9000, "over_agreed"),
        ("04", True, False, 9000, "over_agreed"),
        ("04", True, True, 1000, None),
        ("04", False, True, 9000, None),
        ("01", True, False, 1000, "not_ordered"),
        ("01", True, True, 1000, None),
    ],
)
async def test_what_never_reached_the_partner_is_not_agreed(site, purpose, refused, given_up, amount, cause):
    matching(site, "tender", outbound={"type": "webhook", "url": "http://127.0.0.1:9/never-called"})
    await tender(site, "77"), await site.attempt_sends()
    lost = await tender(site, "77", "9000.00", purpose)
    await site.attempt_sends(lambda send, ids: "503", refused=refused)
    if given_up:
        assert all(line.done for line in await site.operate("reject", lost.id, force=True))
    assert (await bill(site, "A", "77", ("400", amount))).cause == cause


async def test_a_tender_or_change_that_its_acknowledgement_rejected_is_not_agreed(site):
    matching(site, "tender", acknowledges_within="1h")
    await tender(site, "77")
    for sent in (await tender(site, "77", "9000.00", "04"), await tender(site, "78")):
        await receive(site, "997", f"AK1*SM*{sent.group_control}~AK2*204*0001~AK5*R*5~AK9*R*1*1*0")
    held = await bill(site, "B", "78", ("400", 1000))
    assert (held.cause, held.note) == ("not_ordered", "tender 78 was rejected by the partner's acknowledgement")
    assert "over the 1,000.00 agreed" in (await bill(site, "A", "77", ("400", 9000))).note


@pytest.mark.parametrize(("first", "last", "cause"), [("D", "A", None), ("A", "D", "not_ordered")])
async def test_a_duplicate_response_changes_nothing(site, first, last, cause):
    await tender(site, "77")
    await site.deliver(file := written("990", f"B1*ABCD*77*20260910*{first}"))
    await tender(site, "77", purpose="04")
    await receive(site, "990", f"B1*ABCD*77*20260911*{last}")
    assert [one.status for one in await site.deliver(file)] == ["duplicate"]
    assert (await bill(site, "A", "77", ("400", 1000))).cause == cause


@pytest.mark.parametrize(
    ("load", "heading", "of_line"),
    [
        ("1001", "N9*CN*1002", ""),
        ("1001", "N9*BM*1002~N9*BM*555", ""),
        ("1001", "", "~N9*CN*1002"),
        ("X", "N9*CN*1002~N9*SI*1001", ""),
        ("X", "N9*CN*1002~N9*BM*1001", ""),
        ("BOL1", "N9*CN*1002", ""),
    ],
)
async def test_a_reference_that_equals_the_id_of_another_load_does_not_add_it(site, load, heading, of_line):
    await tender(site, "1001", references=[{"code": "BM", "value": "BOL1"}]), await tender(site, "1002")
    held = await receive(
        site, "210", freight("A", load, ("400", 1900), heading=heading).replace("LX*1", f"LX*1{of_line}")
    )
    assert held.note == "1,900.00 is billed for tender 1001, 900.00 over the 1,000.00 agreed"
    await site.act("approve", held)
    assert (await bill(site, "B", "1002", ("DET", 1000))).status == "accepted"


async def test_a_refusal_ends_only_its_own_load(site):
    await tender(site, "1001"), await tender(site, "1002")
    await receive(site, "990", "B1*ABCD*1001*20260910*D~N9*CN*1002")
    assert (await bill(site, "A", "1002", ("400", 1000))).status == "accepted"


@pytest.mark.parametrize("heading", ["N9*SI*1002", "N9*BM*1001~N9*BM*1002"])
async def test_a_bill_may_list_more_loads_than_its_own(site, heading):
    await tender(site, "1001"), await tender(site, "1002")
    assert (await bill(site, "A", "1001", ("400", 2000), heading=heading)).status == "accepted"


async def test_an_approval_does_not_cover_an_excess_that_nobody_was_shown(site):
    matching(site, "tender", route={"action": "review", "on_approve": "audit"})
    await tender(site, "77")
    first, second = await receive(site, "210", freight("A", "77", ("400", 700)), freight("B", "77", ("DET", 400)))

    lines = await site.operate("approve", first.id, second.id)

    assert [line.done for line in lines] == [True, False]
    assert (await site.document(second.id)).cause == "over_agreed"
    assert (await site.act("approve", second)).done
    assert (await site.act("replay", second)).done


async def test_a_pruned_bill_still_counts(site):
    await tender(site, "77")
    first = await bill(site, "A", "77", ("400", 700))
    await site.attempt_sends()
    assert await site.site.records.write(retention.prune, now() + timedelta(1), [first.delivery], "ap")
    assert "100.00 over" in (await bill(site, "B", "77", ("DET", 400))).note


async def test_a_rejected_bill_no_longer_counts(site):
    await tender(site, "77")
    first, second = await receive(site, "210", freight("A", "77", ("400", 700)), freight("B", "77", ("DET", 400)))
    await site.attempt_sends()
    await site.act("reject", first, force=True)
    await site.act("replay", second)
    assert (await site.document(second.id)).status == "accepted"


async def test_a_hold_outlasts_going_back_a_format(site, tmp_path):
    await bill(site, "A", "77", ("400", 700))
    site.reconfigure(partners={"abcd": partner()})
    await site.site.settings()
    backup.back_up(site.site, tmp_path / "backup", records_format=6)
    with closing(sqlite3.connect(tmp_path / "backup" / backup.DATA / backup.RECORDS)) as records:
        assert records.execute("SELECT status, cause FROM documents").fetchall() == [("review", "routed_to_review")]


async def test_an_iftmin_is_agreed_at_the_sum_of_its_charges(site):
    charges = [{"code": "FC", "amount": "800.00"}, {"code": "FUE", "amount": "100.00"}]
    await send(
        site,
        "edifact/IFTMIN",
        {
            "shipmentId": "77",
            "typeCode": "610",
            "purpose": "9",
            "parties": [{"code": "CZ", "id": "S"}],
            "charges": charges,
        },
    )
    assert "100.00 over the 900.00" in (await bill(site, "A", "77", ("400", 1000))).note


async def test_show_gives_both_sides(site):
    sent = await tender(site, "77")
    held = await bill(site, "A", "77", ("400", 1100))
    [account] = json_lines(await site.command("show", held.id, "--json"))[0]["match"]["accounts"]
    assert (account["agreed"], account["billed"], account["over"]) == ("1000.00", "1100.00", "100.00")
    assert sent.id.encode() in (await site.command("show", held.id)).stdout


async def test_an_earlier_format_has_no_match(site, tmp_path):
    await site.site.settings()
    with pytest.raises(CrossdockError, match="has no `match`"):
        backup.back_up(site.site, tmp_path / "backup", records_format=6)


@pytest.mark.parametrize(("setting", "cause"), [({}, "not_ordered"), ({"match": "never"}, None)])
async def test_a_bill_in_another_format_is_matched_too_unless_its_route_says_never(site, setting, cause):
    routes = [{"document": "Invoice", "action": "audit"} | setting, {"document": "210", "match": "tender"}]
    site.reconfigure(partners={"abcd": partner(routes=routes)})
    await tender(site, "77")

    tendered, other = await site.deliver(
        b"Invoice Number,Invoice Date,Shipment Id,Total\nA,2026-09-14,77,1000.00\nB,2026-09-14,99,500.00\n"
    )

    assert (tendered.cause, other.cause) == (None, cause)
