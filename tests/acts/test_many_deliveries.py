"""An act on many deliveries has one driver for each partner, and keeps what a driver for each delivery would."""

import asyncio
import sqlite3
from contextlib import closing
from datetime import timedelta
from unittest.mock import patch

import pytest
from temporalio.client import WorkflowExecutionStatus

from crossdock.endpoints import deliver
from crossdock.endpoints.transmission import FinalSendError
from crossdock.errors import CrossdockError
from crossdock.files.site_folder import DATA, RECORDS
from crossdock.monitoring.conditions import Kind
from crossdock.records import intents, sends, shared_drivers, stalls
from crossdock.records.schema import now
from crossdock.sending import packing
from crossdock.simulation.documents import freight_invoice, interchange, purchase_order
from crossdock.upkeep.backup import back_up
from tests.harness import eventually, partner
from tests.ordering.test_to_destinations import CHANGE, to
from tests.ordering.test_to_partners import pushed, taken
from tests.ordering.traffic import edifact, erp_system, numbers_at, order, supplier
from workers.sweeper import Sweeper
from workers.terminations import latest_run

HOLD = [{"document": "210", "action": "review", "on_approve": "audit"}]


@pytest.fixture(autouse=True)
def two_are_many(monkeypatch):
    monkeypatch.setattr(shared_drivers, "FEW_SUBJECTS", 1)


async def hold(site, *numbers):
    return [(await site.deliver(interchange([freight_invoice(number)])))[0] for number in numbers]


async def review_is(site, document, status):
    async def probe():
        run = await latest_run(site.temporal, f"review/{document.delivery}")
        return run and run.status is WorkflowExecutionStatus[status]

    await eventually(probe)


async def is_parked(site, driver):
    async def probe():
        history = await site.temporal.get_workflow_handle(driver).fetch_history()
        return any(event.HasField("timer_started_event_attributes") for event in history.events)

    await eventually(probe)


@pytest.mark.both_stores
async def test_files_stay_whole_and_in_order_through_a_pause(start_site):
    async with erp_system() as erp:
        site = await start_site(partners=supplier(action="review", on_approve="audit"), destinations=to(erp))
        files = [[order("A1"), order("B1")], [order("A2", CHANGE)], [order("A3", CHANGE), order("C1")], [order("D1")]]
        held = [one for n, file in enumerate(files, 1) for one in await site.deliver(edifact(n, *file), "oem")]
        await site.command("pause", "audit")

        await site.operate("approve", *(document.id for document in held), id="many")

        await is_parked(site, "send/oem/many")
        for document in held:
            await review_is(site, document, "COMPLETED")
        assert erp.taken == []
        await site.command("resume", "audit")
        await site.temporal.get_workflow_handle("send/oem/many").result()
    assert [names for names in erp.taken if names != ["D1"]] == [["A1", "B1"], ["A2"], ["A3", "C1"]]
    assert [send.driver for send in await site.site.records.read(sends.where)] == ["send/oem/many"] * 4


@pytest.mark.both_stores
async def test_a_send_that_fails_again_holds_up_only_its_subject_and_has_its_review(start_site):
    routes = [{"document": "850", "action": "audit", "turnaround": "855"}]
    site = await start_site(
        partners=pushed(routes=routes),
        destinations=lambda url: {"audit": {"type": "webhook", "url": url, "attempts": 1}},
    )
    site.audit.statuses["/"] = 503
    orders = [purchase_order(f"PO-{n}", lines=n) for n in (1, 2, 3)]
    failed = [(await site.deliver(interchange([one], kind="850")))[0] for one in orders]
    await site.temporal.get_workflow_handle(f"review/{failed[0].delivery}").terminate()
    site.audit.statuses.clear()

    async def all_but_the_first(endpoint, transmission):
        if transmission.send.delivery == failed[0].delivery:
            raise CrossdockError("it is refused")
        await deliver(endpoint, transmission)

    with patch("crossdock.endpoints.deliver", all_but_the_first), patch("activities.review.Review.tell"):
        lines = await site.operate("retry", *(document.id for document in failed), id="many")
        await site.temporal.get_workflow_handle("send/abcd/many").result()

    assert [line.done for line in lines] == [False, True, True]
    assert sorted(taken(site, r"CTT\*(\d)")) == ["2", "3"]
    await review_is(site, failed[0], "RUNNING")


async def test_a_failure_is_escalated_while_another_delivery_waits_for_its_next_attempt(start_site):
    site = await start_site(partners={"abcd": partner(routes=HOLD)})
    refused, waiting = await hold(site, "INV-1", "INV-2")
    await site.temporal.get_workflow_handle(f"review/{refused.delivery}").terminate()

    async def fail(_, transmission):
        raise (FinalSendError if transmission.send.delivery == refused.delivery else CrossdockError)("no")

    with patch("crossdock.endpoints.deliver", fail), patch("activities.review.Review.tell"):
        await site.operate("approve", refused.id, waiting.id, id="many")
        await is_parked(site, "send/abcd/many")

    await review_is(site, refused, "RUNNING")
    assert (await site.document(waiting.id)).dispatch == "pending"


@pytest.mark.both_stores
async def test_a_termination_stops_each_delivery_and_retry_resumes_one(start_site):
    site = await start_site(partners={"abcd": partner(routes=HOLD)})
    first, second = await hold(site, "INV-1", "INV-2")
    records = site.site.records
    await site.command("pause", "audit")
    await site.operate("approve", first.id, second.id, id="many")
    await is_parked(site, "send/abcd/many")
    await records.write(intents.note_restore, "restored")

    await site.temporal.get_workflow_handle("send/abcd/many").terminate()

    async def recorded():
        await Sweeper(site.site, site.temporal, site.http).sweep(now() + timedelta(days=1))
        return await records.read(stalls.stopped)

    stoppages = await eventually(recorded)
    assert {stoppage.subject for stoppage in stoppages} == {first.delivery, second.delivery}
    assert all([await records.read(intents.are_lost, stoppage.driver) for stoppage in stoppages])
    await site.command("resume", "audit")
    assert (await site.operate("retry", second.delivery))[0].done
    await site.becomes(second.id, dispatch="dispatched")
    assert [stoppage.subject for stoppage in await recorded()] == [first.delivery]
    assert numbers_at(site) == ["INV-2"]


async def test_an_error_in_one_delivery_stops_only_that_one(start_site, monkeypatch):
    site = await start_site(partners={"abcd": partner(routes=HOLD)})
    damaged, sound = await hold(site, "INV-1", "INV-2")
    pack = packing.pack

    def unless_damaged(connection, lane, ids, *rest):
        if damaged.id in ids:
            raise CrossdockError("it is damaged")
        pack(connection, lane, ids, *rest)

    monkeypatch.setattr(packing, "pack", unless_damaged)
    monkeypatch.setattr("workflows.shared_send.HEARTBEAT", timedelta(milliseconds=1))
    await site.operate("approve", damaged.id, sound.id)

    await site.becomes(sound.id, dispatch="dispatched")
    [stoppage] = await eventually(lambda: site.site.records.read(stalls.stopped))
    assert (stoppage.subject, stoppage.reason) == (damaged.delivery, "it is damaged")


async def test_each_delivery_of_a_lost_driver_is_stuck_until_the_sweeper_starts_it(start_site):
    site = await start_site(partners={"abcd": partner(routes=HOLD)})
    held = await hold(site, "INV-1", "INV-2")
    with patch("activities.acts.start_driver"):
        await site.operate("approve", *(document.id for document in held))
    assert "in the workflow send/abcd/" in (await site.operate("retry", held[0].delivery))[0].outcome
    stuck = [alert.subject for alert in await site.alerts(timedelta(hours=1)) if alert.kind is Kind.STUCK]
    assert sorted(stuck) == sorted(document.delivery for document in held)

    await Sweeper(site.site, site.temporal, site.http).sweep(now() + timedelta(minutes=1))

    await asyncio.gather(*(site.becomes(document.id, dispatch="dispatched") for document in held))
    assert sorted(numbers_at(site)) == ["INV-1", "INV-2"]


async def test_a_backup_in_format_1_has_a_driver_for_each_delivery(unattended, tmp_path):
    unattended.reconfigure(partners={"abcd": partner(routes=HOLD)})
    held = await hold(unattended, "INV-1", "INV-2")
    await unattended.operate("approve", *(document.id for document in held), id="many")

    back_up(unattended.site, tmp_path / "backup", records_format=1)

    with closing(sqlite3.connect(tmp_path / "backup" / DATA / RECORDS)) as copy:
        drivers = {driver for (driver,) in copy.execute("SELECT driver FROM releases")}
    assert drivers == {f"send/{document.delivery}.many" for document in held}
