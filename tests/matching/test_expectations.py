from datetime import timedelta

import pytest

from crossdock.monitoring.conditions import Kind
from crossdock.records import scorecard
from crossdock.records.schema import attempts, now, outbound
from crossdock.simulation.documents import purchase_order
from tests.harness import json_lines
from tests.matching.trade import freight, matching, receive, send, tender

pytestmark = pytest.mark.both_stores

EXPECTS = [{"sent": "204", "answer": "990", "within": "2h"}, {"received": "850", "answer": "855", "within": "1d"}]


async def expecting(site):
    matching(site, "tender", expects=EXPECTS, acknowledges_within="never")
    site.settings["partners"]["abcd"]["routes"].append({"document": "850", "action": "accept"})
    site.reconfigure()
    await site.site.settings()


async def missed(site, hours):
    return [one for one in await site.alerts(timedelta(hours=hours)) if one.kind is Kind.UNANSWERED]


async def test_a_miss_is_one_alert_until_it_is_answered_or_cancelled(unattended):
    await tender(unattended, "before")
    await expecting(unattended)
    sent = [await tender(unattended, load) for load in ("L-1", "L-2", "L-3")]
    await tender(unattended, "L-3", purpose="04"), await tender(unattended, "L-4", test=True)
    assert await missed(unattended, 1) == []
    alerts = await missed(unattended, 3)
    assert {one.subject for one in alerts} == {one.id for one in sent}
    assert {one.key for one in await missed(unattended, 30)} == {one.key for one in alerts}

    await receive(unattended, "990", "B1*ABCD*l1*20260910*A")
    await tender(unattended, "L-2", purpose="01")

    [left] = await missed(unattended, 3)
    assert left.text.startswith("it has sent no 990 for our 204 'L-3', and one was due by ")


async def test_the_time_runs_from_delivery(unattended):
    await expecting(unattended)
    unattended.settings["partners"]["abcd"]["outbound"] = {"type": "folder", "path": "out"}
    unattended.reconfigure()
    await tender(unattended, "77")
    assert await missed(unattended, 3) == []
    await unattended.attempt_sends()
    await unattended.site.records.write(
        lambda records: records.execute(attempts.update().values(at=now() + timedelta(1)))
    )
    assert (len(await missed(unattended, 25)), len(await missed(unattended, 27))) == (0, 1)


async def test_what_we_owe_is_expected_too(unattended):
    await expecting(unattended)
    orders = await receive(unattended, "850", *("~".join(purchase_order(number)) for number in ("P1", "P2", "P2")))
    assert await missed(unattended, 23) == []
    await send(
        unattended, "x12/855", {"purchaseOrder": "P1", "orderDate": "2026-09-14", "purpose": "00", "ackType": "AT"}
    )
    assert [one.subject for one in await missed(unattended, 25)] == [orders[1].id]
    await receive(unattended, "850", "~".join(purchase_order("P2", purpose="01")))
    assert await missed(unattended, 25) == []


async def test_a_trace_shows_an_overdue_answer_until_it_comes(unattended):
    await expecting(unattended)
    await tender(unattended, "77")
    await unattended.site.records.write(
        lambda records: records.execute(outbound.update().values(created_at=now() - timedelta(2)))
    )
    assert b"its 990 was due, and is overdue" in (await unattended.command("trace", "77")).stdout
    await receive(unattended, "990", "B1*ABCD*77*20260910*A")
    assert b"overdue" not in (await unattended.command("trace", "77")).stdout


async def test_a_search_tells_a_tender_from_its_cancellation_and_a_trace_names_an_unknown_partner(unattended):
    await tender(unattended, "L77"), await tender(unattended, "L77", purpose="01")
    assert b"cancellation" in (await unattended.command("outbound", "L77")).stdout
    refused = await unattended.command("trace", "L77", "--partner", "nosuch")
    assert b"there is no partner 'nosuch'" in refused.stderr


async def test_giving_up_a_dispatch_does_not_count_against_the_partner(unattended):
    await expecting(unattended)
    await tender(unattended, "77")
    released = await receive(unattended, "210", freight("A", "77", ("400", 1000)))
    await unattended.attempt_sends(lambda send, ids: "503")
    assert (await unattended.act("reject", released, force=True)).done
    card = await unattended.site.records.read(scorecard.of_partner, "abcd", [], "week", now())
    assert card.measures[0].counts == {"not_rejected": 1, "rejected": 0}


async def test_the_scorecard_counts_answers_rejections_and_held_bills(unattended):
    await expecting(unattended)
    sent = [await tender(unattended, load) for load in "12345"]
    earlier = outbound.update().where(outbound.c.id.in_([sent[1].id, sent[2].id]))
    await unattended.site.records.write(
        lambda records: records.execute(earlier.values(created_at=now() - timedelta(2)))
    )
    await receive(unattended, "990", "B1*ABCD*1*20260910*A", "B1*ABCD*2*20260910*A")
    await tender(unattended, "5", purpose="01")
    bills = [freight(f"N{load}", load, ("400", 1000)) for load in "1289"]
    await unattended.act("reject", (await receive(unattended, "210", *bills))[3])

    [card] = json_lines(await unattended.command("scorecard", "abcd", "--json"))

    answers, ours, received, _, bills = card["measures"]
    assert answers["title"] == "Its 990 within 2 hours of our 204"
    assert (answers["counts"], answers["percent"]) == ({"on_time": 1, "late": 1, "missed": 1, "waiting": 1}, 33.3)
    assert answers["buckets"][-3]["counts"] == {"on_time": 0, "late": 1, "missed": 1, "waiting": 0}
    assert ours["percent"] is None
    assert received["counts"] == {"not_rejected": 5, "rejected": 1}
    assert (bills["counts"], bills["percent"]) == ({"passed": 2, "held_and_decided": 1, "still_held": 1}, 50)
    assert [one["id"] for one in card["overdue"]] == [sent[2].id]
    weekly = await unattended.site.records.read(scorecard.of_partner, "abcd", [], "quarter", now())
    assert weekly.measures[-1].buckets[-1].counts == bills["counts"]
