"""Documents on one subject reach a destination in the order of their receipt, and other subjects do not wait."""

import asyncio
from datetime import timedelta
from random import Random
from unittest.mock import patch

import pytest

from activities import reading_order
from activities.starting import start_driver, wake_lanes
from crossdock import endpoints
from crossdock.records import waits_to_send
from crossdock.records.schema import now
from crossdock.sending import turns, waking
from crossdock.simulation.documents import freight_invoice, interchange
from edge import gateway
from tests.end_to_end.test_alerts import sweep
from tests.end_to_end.test_dispatch import timer_is_set, with_audit
from tests.harness import eventually, json_lines, partner
from tests.ordering.traffic import edifact, erp_system, numbers_at, order, schedule, supplier

CHANGE, CANCELLATION = 5, 1


@pytest.fixture
async def erp():
    async with erp_system() as running:
        yield running


def to(erp, **settings):
    return {"audit": {"type": "webhook", "url": erp.url, "attempts": 1, **settings}}


async def parked(site, data):
    delivery = await site.post(data, "oem")
    await timer_is_set(site, delivery)
    return delivery


async def test_a_schedule_that_comes_once_the_destination_is_back_follows_the_one_before(
    start_skipping_site, skipping, samples
):
    organization = {"name": "Acme", "ids": [{"qualifier": "ZZ", "id": "ACME"}]}
    site = await start_skipping_site(organization=organization, partners=supplier())
    site.audit.statuses["/"] = 503
    first = await parked(site, (samples / "cases/traffic/deljit-1.edi").read_bytes())
    site.audit.statuses.clear()
    second = await parked(site, (samples / "cases/traffic/deljit-2.edi").read_bytes())
    [reason] = await site.site.records.read(waits_to_send.of, f"{second}-1-1")
    assert reason.text == f"waits to go to audit behind {first}-1-1 (schedule:DELJIT), which has yet to arrive"

    await skipping.sleep(timedelta(minutes=5))

    await site.finished(second)
    assert numbers_at(site) == ["JIT1", "JIT2"]


@pytest.mark.both_stores
@pytest.mark.parametrize("act", ["retry", "give_up"])
async def test_a_failed_document_is_shown_with_the_acts_that_free_the_rest(start_site, erp, act):
    site = await start_site(partners=supplier(), destinations=to(erp))
    erp.refused = {"A1"}
    [failed] = await site.deliver(edifact(1, order("A1")), "oem")
    later = await parked(site, edifact(2, order("B1"), order("A2", CHANGE), order("C1")))
    assert erp.taken == [["B1", "C1"]]
    [alert] = await site.alerts(timedelta(hours=1))
    assert "later documents that wait behind them: 1" in alert.text
    [blocking] = json_lines(await site.command("queues", "--json"))[0]["blocking"]
    assert (blocking["document"], blocking["subject"], blocking["behind"]) == (failed.id, "order:POA", 1)

    erp.refused.clear()
    await site.command(*blocking[act].split()[1:])

    await site.finished(later)
    assert erp.taken[1:] == ([["A1"], ["A2"]] if act == "retry" else [["A2"]])


async def test_documents_of_one_file_that_go_singly_keep_their_order(start_site, erp):
    site = await start_site(partners=supplier(), destinations=to(erp, per="document"))
    erp.refused = {"A1"}
    delivery = await parked(site, edifact(1, order("A1"), order("A2", CHANGE), order("B1"), order("B2", CHANGE)))
    assert erp.taken == [["B1"], ["B2"]]
    await site.temporal.get_workflow_handle(f"review/{delivery}").describe()

    erp.refused.clear()
    await site.operate("retry", delivery)

    await site.finished(delivery)
    assert erp.taken[2:] == [["A1"], ["A2"]]


async def test_a_split_keeps_what_follows_a_refused_document_behind_it(start_site, erp):
    site = await start_site(partners=supplier(), destinations=to(erp))
    erp.refused = {"A1"}
    found = await site.deliver(edifact(1, order("A1"), order("B1"), order("A2", CHANGE), order("C1")), "oem")

    lines = await site.operate("split", found[0].id)

    assert erp.taken == [["B1", "C1"]]
    assert [line.done for line in lines] == [False, True, False, True]


@pytest.mark.both_stores
async def test_a_delivery_sleeps_until_an_earlier_one_has_been_read(start_site):
    site = await start_site(partners=supplier())
    with patch.object(gateway, "start_once"):
        await site.post(schedule(1), "oem")
    with patch.object(reading_order, "start_once"):
        second = await site.post(schedule(2), "oem")
        [reason] = await eventually(lambda: site.site.records.read(waits_to_send.of, f"{second}-1-1"))
    assert "until earlier files" in reason.text
    assert await site.site.records.read(waking.ready, site.site.loaded.config, now()) == []

    await start_driver(site.temporal, site.site, (await site.deliveries())[0].workflow_id)

    await site.finished(second)
    assert numbers_at(site) == ["JIT1", "JIT2"]


async def test_a_delivery_wakes_when_the_earlier_one_stops_at_an_error(start_site):
    site = await start_site(partners=supplier(), alerts={"every": "1h"})
    with patch.object(gateway, "start_once"):
        await site.post(schedule(1), "oem")
    with patch.object(reading_order, "start_once"):
        second = await parked(site, schedule(2))
    first = (await site.deliveries())[0]
    site.site.raw.delete(first.sha256)

    await start_driver(site.temporal, site.site, first.workflow_id)

    await site.finished(second, seconds=20)
    assert numbers_at(site) == ["JIT2"]


async def test_deliveries_that_an_edge_stored_and_never_started_go_first(start_site):
    site = await start_site(partners=supplier())
    with patch.object(gateway, "start_once"):
        await site.post(schedule(1), "oem")
        await site.post(schedule(2), "oem")

    await site.finished(await site.post(schedule(3), "oem"))

    assert numbers_at(site) == ["JIT1", "JIT2", "JIT3"]


async def test_a_lane_that_is_slow_to_wake_is_signalled_once(start_site, erp):
    site = await start_site(partners=supplier(), destinations=to(erp))
    erp.refused = {"A1"}
    [failed] = await site.deliver(edifact(1, order("A1")), "oem")
    await parked(site, edifact(2, order("A2", CHANGE)))
    with patch("activities.starting.nudge") as nudge:
        await site.operate("reject", failed.id, force=True)
        await asyncio.gather(*(wake_lanes(site.temporal, site.site) for _ in range(5)))

    assert sum(call.args[1].startswith("webhook/") for call in nudge.call_args_list) == 1


@pytest.mark.both_stores
async def test_a_file_that_waits_whole_is_not_woken_for_its_one_free_document(start_site, erp):
    async def slowly(*arguments):
        is_called.set()
        await may_go.wait()
        await deliver(*arguments)

    site = await start_site(partners=supplier(), destinations=to(erp))
    deliver, is_called, may_go = endpoints.deliver, asyncio.Event(), asyncio.Event()
    with patch.object(endpoints, "deliver", slowly):
        await site.post(edifact(1, order("A1")), "oem")
        await is_called.wait()
        later = await parked(site, edifact(2, order("B1"), order("A2", CHANGE)))
        woken = await site.site.records.read(waking.ready, site.site.loaded.config, now())
        may_go.set()
        await site.finished(later)

    assert woken == []
    assert erp.taken == [["A1"], ["B1", "A2"]]


async def test_the_sweeper_wakes_a_lane_whose_signal_was_lost(start_site, erp):
    site = await start_site(partners=supplier(), destinations=to(erp))
    erp.refused = {"A1"}
    [failed] = await site.deliver(edifact(1, order("A1")), "oem")
    later = await parked(site, edifact(2, order("A2", CHANGE)))
    with patch("activities.starting.nudge"):
        await site.operate("reject", failed.id, force=True)
    assert erp.taken == []

    await sweep(site)

    await site.finished(later)
    assert erp.taken == [["A2"]]


@pytest.mark.both_stores
async def test_an_adjustment_waits_for_its_bill_and_both_can_be_given_up(start_site):
    route = {"document": "210", "action": "audit", "adjustments": "dispatch"}
    site = await start_site(destinations=with_audit(attempts=1), partners={"abcd": partner(routes=[route])})
    site.audit.statuses["/"] = 500
    [first] = await site.deliver(interchange([freight_invoice("INV-1")]))
    site.audit.statuses.clear()
    corrected = freight_invoice("INV-1", cents=99_00)
    later = await site.post(interchange([[corrected[0].replace("9900**", "9900*CO*"), *corrected[1:]]], control=2))
    await timer_is_set(site, later)
    [correction] = await site.documents(delivery=later)
    assert (correction.adjusts, correction.dispatch) == (first.id, "pending")

    for one in (correction, first):
        assert [line.done for line in await site.operate("reject", one.id, force=True)] == [True]

    await site.finished(later)
    assert site.audit.documents() == []
    assert await site.alerts() == []


@pytest.mark.both_stores
@pytest.mark.parametrize(
    ("held", "later", "takes_force"),
    [
        (schedule(1), schedule(2), True),
        (edifact(1, order("A1")), edifact(2, order("A2", CANCELLATION)), True),
        (edifact(1, order("A1")), edifact(2, order("B1", CANCELLATION)), False),
    ],
    ids=["schedule", "cancelled order", "another order"],
)
async def test_a_held_document_takes_force_once_one_that_overrules_it_has_arrived(unattended, held, later, takes_force):
    unattended.reconfigure(partners=supplier(action="review", on_approve="audit"))
    [first], [second] = await unattended.deliver(held, "oem"), await unattended.deliver(later, "oem")
    await unattended.act("approve", second)
    await unattended.attempt_sends()

    line = await unattended.act("approve", first)

    assert line.done != takes_force
    if takes_force:
        assert line.outcome == f"{second.id} came later, overrules it and has gone to audit: this takes `force`"
        assert (await unattended.act("approve", first, all=True, force=True)).done
    assert [one.status for one in await unattended.deliver(held, "oem")] == ["duplicate"]


async def test_a_held_document_that_is_released_in_time_goes_first(start_site):
    site = await start_site(partners=supplier(action="review", on_approve="audit"))
    [first], [second] = await site.deliver(schedule(1), "oem"), await site.deliver(schedule(2), "oem")
    await site.command("pause", "audit")
    for one in (second, first):
        assert (await site.operate("approve", one.id))[0].done

    await site.command("resume", "audit")

    await site.becomes(second.id, dispatch="dispatched")
    assert numbers_at(site) == ["JIT1", "JIT2"]


@pytest.mark.both_stores
async def test_a_cancellation_does_not_pass_its_failed_order_by_sharing_a_send(start_site, erp):
    site = await start_site(partners=supplier(action="review", on_approve="audit"), destinations=to(erp))
    orders = order("B1"), order("A1"), order("A2", CANCELLATION), order("C1")
    before, failed, cancellation, after = await site.deliver(edifact(1, *orders), "oem")
    erp.refused = {"A1"}
    await site.operate("approve", failed.id)
    await site.operate("approve", before.id, cancellation.id, after.id)
    await site.becomes(after.id, dispatch="dispatched")
    erp.refused.clear()

    await site.operate("retry", failed.id)

    await site.becomes(cancellation.id, dispatch="dispatched")
    assert erp.taken == [["B1", "C1"], ["A1"], ["A2"]]


@pytest.mark.both_stores
async def test_a_held_order_takes_force_while_its_cancellation_is_being_sent(start_site, erp):
    site = await start_site(partners=supplier(action="review", on_approve="audit"), destinations=to(erp))
    [held] = await site.deliver(edifact(1, order("A1")), "oem")
    [cancellation] = await site.deliver(edifact(2, order("A2", CANCELLATION)), "oem")
    erp.answers.clear()
    approving = asyncio.create_task(site.operate("approve", cancellation.id))
    await eventually(lambda: erp.taken)

    [line] = await site.operate("approve", held.id)

    erp.answers.set()
    await approving
    assert line.outcome == f"{cancellation.id} came later, overrules it and may have gone to audit: this takes `force`"


async def test_to_redispatch_an_order_after_its_cancellation_takes_force(unattended):
    unattended.reconfigure(partners=supplier())
    [first] = await unattended.deliver(edifact(1, order("A1")), "oem")
    [cancellation] = await unattended.deliver(edifact(2, order("A2", CANCELLATION)), "oem")
    await unattended.attempt_sends()

    for verb in ("approve", "replay"):
        line = await unattended.act(verb, first, redispatch=True)
        assert line.outcome == f"{cancellation.id} came later, overrules it and has gone to audit: this takes `force`"
    assert (await unattended.act("replay", first)).done
    assert (await unattended.act("replay", cancellation, redispatch=True)).done
    assert (await unattended.act("replay", first, redispatch=True, force=True)).done


async def test_an_order_that_failed_together_with_its_cancellation_is_redispatched_without_force(unattended):
    unattended.reconfigure(partners=supplier())
    found = await unattended.deliver(edifact(1, order("B1"), order("A1"), order("A2", CANCELLATION)), "oem")
    await unattended.attempt_sends(lambda send, ids: "timed out", refused=False)

    lines = await unattended.operate("replay", *(one.id for one in found), redispatch=True)

    assert [line.done for line in lines] == [True] * 3


def test_no_bundle_takes_a_document_past_an_earlier_one_on_its_subject():
    for seed in range(200):
        random = Random(seed)
        kinds = {f"{index:02}": random.randrange(3) for index in range(20)}
        subjects = {name: random.sample("abcdef", random.randrange(3)) for name in kinds}

        made = turns.bundles(kinds, subjects)

        assert made == sorted(made)
        assert all(len({kinds[name] for name in bundle}) == 1 for bundle in made)
        for subject in "abcdef":
            its = [name for bundle in made for name in bundle if subject in subjects[name]]
            assert its == [name for name in kinds if subject in subjects[name]]
