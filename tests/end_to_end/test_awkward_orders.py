"""Arrivals, edits, crashes and commands in the orders that are easiest to get wrong."""

from contextlib import suppress
from datetime import timedelta
from unittest.mock import patch

import pytest
from temporalio.client import WorkflowExecutionStatus

from activities.answers import Answers
from activities.intake import Intake
from activities.workspace import Workspace
from console import operating
from crossdock.acts.handler import ActHandler
from crossdock.errors import CrossdockError
from crossdock.intake import recording
from crossdock.mapping import invoice
from crossdock.monitoring.conditions import Kind
from crossdock.records import outbound, sends, waiting
from crossdock.records.deliveries import Job
from crossdock.records.schema import now
from crossdock.sending import originating
from crossdock.sending.originating import Order
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.simulation.plex import plex_stand_in
from tests.acknowledgements.inputs import documents_in
from tests.harness import ROUTE_210, eventually, partner
from tests.specs.edifact_messages import examined
from workers.sweeper import Sweeper

INVOICE = freight_invoice("INV-1")
REBILL = freight_invoice("INV-1", cents=130_000)
REVIEWED = {"abcd": partner(routes=[ROUTE_210 | {"action": "review", "on_approve": "audit"}])}
NEWCOMER = {"abcd": partner("02/NEW")}
STOPS = ["S5*1*LD", "N1*SF*MILL", "S5*2*UL", "N1*ST*DEPOT"]
TENDER, _ = examined(documents_in(interchange([["B2**ABCD**LOAD-1**PP", "B2A*00", *STOPS]], kind="204"))[0])


async def alerts_of(site):
    return {alert.kind for alert in await site.alerts()}


async def failing_outbound(site, **settings):
    """Gives a partner whose acknowledgements are refused until `site.audit.statuses` is cleared."""
    site.audit.statuses["/answers"] = 500
    abcd = partner(outbound={"type": "webhook", "url": f"{site.audit.url}/answers", **settings})
    site.reconfigure(partners={"abcd": abcd})
    return abcd


async def tried_once(site):
    async def probe():
        return [send for send in await site.site.records.read(sends.where) if send.outbound and send.attempts]

    return (await eventually(probe))[0]


async def test_replaying_a_bill_does_not_supersede_the_rebill_that_came_after_it(unattended):
    [first], [rebill] = [await unattended.deliver(interchange([bill], sender="02/NEW")) for bill in (INVOICE, REBILL)]
    unattended.reconfigure(partners=NEWCOMER)

    for held in (first, rebill):
        await unattended.act("replay", held)

    rebill = await unattended.document(rebill.id)
    assert (rebill.status, rebill.cause, rebill.related_to) == ("review", "sent_again", first.id)


async def test_approving_a_bill_does_not_supersede_a_rejected_correction_that_came_after_it(unattended):
    unattended.reconfigure(partners=REVIEWED)
    [first] = await unattended.deliver(interchange([INVOICE]))
    [later] = await unattended.deliver(interchange([REBILL], control=2).replace(b"SE*25", b"SE*24"))

    await unattended.act("approve", first)

    assert (await unattended.document(later.id)).status == "review"


@pytest.mark.both_stores
async def test_a_superseded_copy_with_a_bad_envelope_is_not_accepted_in_the_997(unattended):
    both = interchange([INVOICE, freight_invoice("INV-2")], sender="02/NEW")
    _, sound = await unattended.deliver(both.replace(b"SE*25", b"SE*24", 1))
    unattended.reconfigure(partners=NEWCOMER)
    await unattended.deliver(interchange([INVOICE], sender="02/NEW", control=2))

    await unattended.act("replay", sound)
    await unattended.act("answer", sound)

    assert "AK9*P*2*2*1" in (await unattended.mailbox())[-1]


async def test_a_rejection_sent_in_a_ta1_is_not_undone_without_force(unattended):
    unattended.reconfigure(partners={"abcd": partner(routes=[ROUTE_210 | {"acknowledge": False}])})
    [held] = await unattended.deliver(interchange([INVOICE], wants_ta1=True).replace(b"IEA*1", b"IEA*2"))
    [told] = await unattended.mailbox()

    await unattended.act("approve", held)

    assert ("*R*021" in told, await unattended.released()) == (True, [])


async def test_a_replayed_duplicate_and_a_later_twin_are_not_both_released(unattended):
    unattended.reconfigure(partners=REVIEWED)
    [first], [second] = [await unattended.deliver(interchange([INVOICE], control=n)) for n in (1, 2)]
    await unattended.act("replay", second)
    await unattended.act("reject", first)
    [third] = await unattended.deliver(interchange([INVOICE], control=3))

    for held in (third, second):
        await unattended.act("approve", held)

    assert len(await unattended.released()) == 1


async def test_a_bill_recorded_while_its_partner_is_renamed_is_not_paid_again(unattended):
    run = Workspace.run

    async def renaming(workspace, stage):
        unattended.reconfigure(partners={"freight": partner(renamed_from="abcd")})
        await unattended.site.settings()
        await run(workspace, stage)

    await unattended.deliver(interchange([freight_invoice("INV-0")]))
    with patch.object(Workspace, "run", renaming):
        await unattended.deliver(interchange([INVOICE], control=2))

    [again] = await unattended.deliver(interchange([INVOICE], control=3), "freight")
    assert again.status == "duplicate"


@pytest.mark.both_stores
async def test_a_document_of_ours_is_not_sent_twice_across_a_rename(unattended):
    async def send(key):
        order = Order(key, "x12/204", TENDER, "load-1", test=False)
        await operating.send(unattended.site, None, order, "ap")

    await send("abcd")
    unattended.reconfigure(partners={"freight": partner(renamed_from="abcd")})
    await send("freight")

    assert len(await unattended.mailbox("freight")) == 1


async def test_an_acknowledgement_that_waits_through_a_rename_still_goes_out(site):
    abcd = await failing_outbound(site, retry_every="1s")
    delivery = await site.post(interchange([INVOICE]))
    await tried_once(site)
    site.reconfigure(partners={"freight": abcd | {"renamed_from": "abcd"}})
    await site.site.settings()
    site.audit.statuses.clear()

    await site.finished(delivery)

    assert [document.acknowledgement for document in await site.documents()] == ["sent"]


async def test_a_group_that_is_recorded_under_two_configurations_is_answered_as_a_whole(unattended):
    record = recording.record

    def crashing(connection, delivery, job, batch, *more):
        if "d1-1-2" in batch:
            raise ConnectionError
        return record(connection, delivery, job, batch, *more)

    one_at_a_time = patch("crossdock.assessment.batches.MOST_DOCUMENTS", 1)
    with one_at_a_time, patch.object(recording, "record", crashing), pytest.raises(ConnectionError):
        await unattended.deliver(interchange([INVOICE, freight_invoice("INV-2")], sender="02/NEW"))
    unattended.reconfigure(partners=NEWCOMER)
    await Intake(unattended.site, None).record(Job("d1", "d1"))
    await Answers(unattended.site).acknowledge(Job("d1", "d1"))

    first, _ = await unattended.documents()
    await unattended.act("replay", first)
    await unattended.act("answer", first)

    assert await unattended.site.records.read(waiting.owed_answers, "d1") == []
    assert ["AK9*A*2*2*2" in answer for answer in await unattended.mailbox()] == [True]


async def test_an_unreadable_file_is_told_of_while_its_ta1_is_still_being_tried(site):
    await failing_outbound(site)
    await site.post(interchange([INVOICE], wants_ta1=True)[:300])
    await tried_once(site)

    assert Kind.UNREADABLE in await alerts_of(site)


async def test_a_failed_dispatch_can_be_moved_to_another_destination(start_site):
    site = await start_site(destinations=lambda url: {"audit": {"type": "webhook", "url": url, "attempts": 1}})
    site.audit.statuses["/"] = 500
    [failed] = await site.deliver(interchange([INVOICE]))
    site.reconfigure(
        destinations={"other": {"type": "webhook", "url": f"{site.audit.url}/other"}},
        partners={"abcd": partner(routes=[ROUTE_210 | {"action": "other"}])},
    )

    await site.operate("replay", failed.id, redispatch=True)

    await eventually(lambda: site.audit.documents("/other"))
    assert await site.site.records.read(waiting.failed_sends, failed.delivery) == []


async def test_an_error_that_a_client_does_not_expect_is_a_failed_attempt(start_site):
    mistyped = {"type": "sftp", "host": "127.0.0..1", "username": "u", "password": "p", "path": "in", "attempts": 1}
    site = await start_site(destinations={"audit": mistyped})

    delivery = await site.finished(await site.post(interchange([INVOICE])))

    assert [document.dispatch for document in await site.documents(delivery=delivery.id)] == ["failed"]


async def test_an_acknowledgement_that_was_given_up_can_be_sent_after_all(site):
    await failing_outbound(site, attempts=1)
    await site.deliver(interchange([INVOICE]))
    name = (await tried_once(site)).outbound
    await site.operate("reject", name)

    retried = await site.operate("retry", name)

    assert retried[0].done or (await site.command("send", "--again", name)).returncode == 0


async def test_a_failed_mdn_for_a_refused_message_can_be_given_up(site):
    columns = {"purpose": "receipt", "endpoint": "abcd", "content_type": "", "path": "", "allowed_attempts": 1}
    mdn = sends.Send(id="q1-mdn0", delivery=None, driver="send/q1.mdn0", **columns)
    await site.site.records.write(sends.add, [(mdn, b"")])
    await site.gateway.start_sends(mdn.driver)
    await site.temporal.get_workflow_handle(mdn.driver).result()
    before = await alerts_of(site)

    await site.operate("reject", mdn.id)

    assert (before, await alerts_of(site)) == ({Kind.SEND_FAILED}, set())


async def test_a_review_that_has_gone_is_opened_again_while_its_work_waits(start_site):
    site = await start_site(partners=REVIEWED)
    [held] = await site.deliver(interchange([INVOICE]))
    await site.temporal.get_workflow_handle((await site.finished(held.delivery)).workflow_id).result()
    review = site.temporal.get_workflow_handle(f"review/{held.delivery}")
    await Sweeper(site.site, site.temporal, site.http).sweep(now())
    await review.terminate()

    await Sweeper(site.site, site.temporal, site.http).sweep(now() + timedelta(hours=2))

    assert (await review.describe()).status is WorkflowExecutionStatus.RUNNING


async def test_a_997_that_its_route_holds_settles_what_it_names(unattended):
    unattended.reconfigure(partners={"abcd": partner(routes=[{"document": "997", "action": "review"}])})
    order = Order("abcd", "x12/204", TENDER, None, test=False)
    await operating.send(unattended.site, None, order, "ap")

    await unattended.deliver(interchange([["AK1*SM*1", "AK9*R*1*1*0"]], kind="997"))

    assert [sent.verdict for sent in await unattended.site.records.read(outbound.where)] == ["rejected"]


@pytest.mark.both_stores
async def test_a_rejected_document_that_is_sent_again_waits_for_a_new_answer(unattended):
    records, settings = unattended.site.records, await unattended.site.settings()
    queued = await operating.send(unattended.site, None, Order("abcd", "x12/204", TENDER, None, False), "ap")
    await unattended.deliver(interchange([["AK1*SM*1", "AK9*R*1*1*0"]], kind="997"))

    again = await records.write(originating.send_again, settings, queued.written.id, "again", "ap")

    assert again.written.verdict == "undelivered"


async def test_a_tag_that_looks_like_the_key_of_a_loop_is_only_an_unknown_segment(unattended):
    odd = [segment.replace("L1*2", "L1/*2") for segment in INVOICE]

    assert len(await unattended.deliver(interchange([odd]))) == 1


async def test_a_fault_of_ours_in_mapping_one_document_does_not_hold_its_neighbours_back(unattended):
    complete = invoice.complete

    def faulty(data, *arguments, **options):
        return {}[0] if data["invoiceNumber"] == "INV-2" else complete(data, *arguments, **options)

    with patch.object(invoice, "complete", faulty):
        found = await unattended.deliver(interchange([INVOICE, freight_invoice("INV-2")]))

    assert [document.cause for document in found] == [None, "mapping_failed"]


async def test_a_command_whose_step_fails_is_reported(start_site):
    site = await start_site(partners=REVIEWED)
    [held] = await site.deliver(interchange([INVOICE]))

    with patch.object(ActHandler, "run", side_effect=CrossdockError("no")), suppress(CrossdockError):
        await site.operate("approve", held.id)

    assert (await site.operate("approve", held.id))[0].done


async def test_a_signal_whose_step_fails_leaves_the_review_open(start_site):
    site = await start_site(partners=REVIEWED)
    [held] = await site.deliver(interchange([INVOICE]))
    await site.temporal.get_workflow_handle((await site.finished(held.delivery)).workflow_id).result()
    review = site.temporal.get_workflow_handle(f"review/{held.delivery}")

    async def over():
        return not await is_running() or "The latest" in await review.query("status")

    async def is_running():
        return (await review.describe()).status is WorkflowExecutionStatus.RUNNING

    with patch.object(ActHandler, "run", side_effect=CrossdockError("no")):
        await review.signal("approve")
        await eventually(over)

    assert await is_running()


async def test_plex_is_not_told_twice_to_receive_a_document_when_its_answer_is_lost(start_site):
    async with plex_stand_in() as plex:
        plex.faults = {"receive": [0]}
        site = await start_site(destinations={"audit": plex.settings | {"attempts": 1}})

        await site.deliver(interchange([INVOICE]))

    assert len(plex.received) == 1


async def test_a_send_made_for_a_webhook_is_not_left_as_a_file_where_nobody_looks(start_site):
    site = await start_site(destinations=lambda url: {"audit": {"type": "webhook", "url": url, "attempts": 1}})
    site.audit.statuses["/"] = 500
    [failed] = await site.deliver(interchange([INVOICE]))
    site.reconfigure(destinations={"audit": {"type": "folder", "path": "out"}})

    await site.operate("retry", failed.id)
    await site.becomes(failed.id, dispatch="failed")
    assert not (site.root / f"{failed.delivery}.json").exists()

    await site.operate("replay", failed.id, redispatch=True)
    await site.becomes(failed.id, dispatch="dispatched")
    assert [path.name for path in (site.root / "out").iterdir()] == [f"{failed.delivery}.json"]


async def test_our_own_tender_is_retried_by_its_id(site):
    await failing_outbound(site, attempts=1)
    queued = await operating.send(site.site, site.temporal, Order("abcd", "x12/204", TENDER, None, False), "ap")
    await eventually(lambda: alerts_of(site))
    site.audit.statuses.clear()

    [line] = await site.operate("retry", queued.written.id)

    assert (line.done, line.outcome) == (True, "the document to abcd is delivered")
    assert [call.status for call in site.audit.calls] == [500, 200]
