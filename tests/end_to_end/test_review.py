"""Operators at work on the real server: by signal, with Temporal's own command, and with ours."""

import asyncio
import json

import pytest
from temporalio.api.common.v1 import Payload
from temporalio.client import WorkflowExecutionStatus
from temporalio.common import RawValue
from temporalio.service import RPCError

from console import operating
from crossdock.acts.requests import ActRequest
from crossdock.errors import CrossdockError
from crossdock.records import counters, events
from crossdock.simulation.documents import freight_invoice, interchange
from tests.harness import ROUTE_210, eventually, json_lines, partner
from workers.programs import TEMPORAL, find_or_install

INVOICE = freight_invoice("INV-1")
REVIEWED = {
    "abcd": partner(approver="ap@example.com", routes=[ROUTE_210 | {"action": "review", "on_approve": "audit"}])
}


def review_of(site, delivery):
    return site.temporal.get_workflow_handle(f"review/{delivery}")


async def temporal_signal(site, delivery, name, *arguments):
    where = ("--address", site.settings["temporal"]["address"], "--namespace", site.temporal.namespace)
    command = ("workflow", "signal", "--workflow-id", f"review/{delivery}", "--name", name, *arguments, *where)
    process = await asyncio.create_subprocess_exec(await find_or_install(*TEMPORAL), *command)
    assert await process.wait() == 0


async def shows(site, delivery, text):
    async def probe():
        status = await review_of(site, delivery).query("status")
        return text in status and status

    return await eventually(probe)


async def test_an_unknown_sender_is_added_and_replayed_and_answered_only_when_told(site):
    [held] = await site.deliver(interchange([INVOICE], sender="02/WXYZ"))
    assert (held.partner, held.cause) == (None, "unknown_sender")
    site.reconfigure(partners={"abcd": partner(carries="wxyz"), "wxyz": partner("02/WXYZ", outbound="")})

    await temporal_signal(site, held.delivery, "replay")

    await site.becomes(held.id, status="accepted", partner="wxyz", dispatch="dispatched", acknowledgement="none")
    await shows(site, held.delivery, "1 owed an answer")
    assert await site.mailbox() == []
    assert await site.site.records.read(counters.upcoming, "wxyz") == {"interchange": 1, "group": 1}

    await temporal_signal(site, held.delivery, "answer", "--input", '{"by": "ap"}')

    await review_of(site, held.delivery).result()
    [answer] = await site.mailbox()
    assert "*WXYZ*" in answer
    assert "AK9*A*1*1*1" in answer


@pytest.mark.both_stores
async def test_racing_bare_approvals_release_once(start_site):
    site = await start_site(partners=REVIEWED)
    [held] = await site.deliver(interchange([INVOICE]))

    sent = await asyncio.gather(
        *(review_of(site, held.delivery).signal("approve") for _ in range(10)), return_exceptions=True
    )

    assert all(outcome is None or isinstance(outcome, RPCError) for outcome in sent)
    await site.becomes(held.id, status="approved", dispatch="dispatched")
    await review_of(site, held.delivery).result()
    assert len(site.audit.calls) == 1


@pytest.mark.parametrize(
    ("name", "payloads", "complaint"),
    [
        ("aprove", [], "no signal 'aprove'"),
        ("approve", [{"document": ["x"]}], "unknown field `document`"),
        ("approve", ["yes"], "Expected `object | null`, got `str`"),
        ("approve", [{"all": "true"}], "Expected `bool`"),
        ("approve", [{}, {}], "one JSON object"),
        ("approve", [{"documents": ["nothing"]}], "nothing with this id"),
    ],
)
async def test_a_malformed_signal_does_nothing_and_later_ones_work(start_site, name, payloads, complaint):
    site = await start_site(partners=REVIEWED)
    [held] = await site.deliver(interchange([INVOICE]))
    review = review_of(site, held.delivery)

    await review.signal(name, args=payloads)

    assert complaint.replace("`", "'") in await shows(site, held.delivery, "0 done, 1 not")
    assert (await site.document(held.id)).status == "review"
    await review.signal("approve")
    await site.becomes(held.id, dispatch="dispatched")


async def test_a_bare_signal_does_not_choose_among_several(start_site):
    site = await start_site(partners=REVIEWED)
    first, second = await site.deliver(interchange([INVOICE, freight_invoice("INV-2")]))

    await review_of(site, first.delivery).signal("approve")

    status = await shows(site, first.delivery, "2 wait for 'approve'")
    assert all(text in status for text in (first.id, second.id, "ap@example.com", "the route's action is review"))
    assert site.audit.calls == []


async def test_reviews_are_found_by_partner_and_state(start_site):
    site = await start_site(partners=REVIEWED)
    [held] = await site.deliver(interchange([INVOICE]))
    await site.deliver(b"ISA*00*")
    query = "CrossdockPartner = 'abcd' AND CrossdockState = 'routed_to_review' AND ExecutionStatus = 'Running'"

    async def found():
        return [run.id async for run in site.temporal.list_workflows(query)]

    assert await eventually(found) == [f"review/{held.delivery}"]


async def test_a_review_closes_when_its_document_is_superseded(site):
    [bad] = await site.deliver(interchange([INVOICE]).replace(b"SE*25", b"SE*2"))
    assert (await review_of(site, bad.delivery).describe()).status == WorkflowExecutionStatus.RUNNING

    await site.deliver(interchange([INVOICE], control=2))

    await asyncio.wait_for(review_of(site, bad.delivery).result(), 30)


async def test_the_command_line_acts_by_filter_oldest_first_and_on_closed_deliveries(start_site):
    site = await start_site(partners=REVIEWED)
    held = [(await site.deliver(interchange([freight_invoice(f"INV-{n}")], control=n)))[0] for n in (1, 2, 3)]

    rejected = await site.command("reject", held[1].id, "--note", "not our load", "--by", "ap")
    approved = await site.command("approve", "--partner", "abcd", "--json")

    assert (rejected.returncode, approved.returncode) == (0, 0)
    assert [(line["id"], line["done"]) for line in json_lines(approved)] == [(held[0].id, True), (held[2].id, True)]
    await site.becomes(held[0].id, dispatch="dispatched")
    await review_of(site, held[0].delivery).result()
    again = await site.command("approve", held[0].id)
    assert (again.returncode, b"approved already" in again.stdout) == (1, True)
    story = json.loads((await site.command("show", held[1].id, "--json")).stdout)["timeline"]
    assert story[-1]["text"] == "reject by ap: rejected (not our load)"
    assert (await site.command("approve", "--all", "--redispatch")).returncode == 2


async def test_a_failed_delivery_is_replayed_after_its_limit_is_raised(start_site):
    site = await start_site(limits={"segment_bytes": 3000})
    delivery = await site.finished(await site.post(interchange([[*INVOICE, "K1*" + "X" * 9000]])))
    assert "limits.segment_bytes" in delivery.error
    site.reconfigure(limits={})

    done = await site.command("replay", delivery.id)

    assert done.returncode == 0
    [document] = await site.documents()
    await site.becomes(document.id, dispatch="dispatched", acknowledgement="none")
    assert [delivery.status for delivery in await site.deliveries()] == ["done"]


async def test_an_unreadable_delivery_waits_until_it_is_dismissed(site):
    delivery = await site.finished(await site.post(b"not EDI at all"))
    await shows(site, delivery.id, "unreadable")

    await review_of(site, delivery.id).signal("reject", {"by": "ap"})

    await review_of(site, delivery.id).result()
    [event] = await site.site.records.read(events.of, delivery.id)
    assert (event.actor, event.done) == ("ap", True)
    assert [delivery.status for delivery in await site.deliveries()] == ["dismissed"]


async def test_a_command_that_no_worker_takes_says_so(unattended, temporal, monkeypatch):
    monkeypatch.setattr(operating, "WORKER_SECONDS", 0.5)
    [held] = await unattended.deliver(interchange([INVOICE], test=True))
    request = ActRequest(verb="approve", actor="ap", ids=[held.id])

    with pytest.raises(CrossdockError, match="no worker"):
        await operating.perform(unattended.site, temporal, request)


@pytest.mark.parametrize(
    "payload",
    [
        Payload(metadata={"encoding": b"binary/null"}),
        Payload(metadata={"encoding": b"json/plain"}, data=b'{"by":"ap"}'),
    ],
    ids=["null", "object"],
)
async def test_a_signal_is_taken_as_a_go_client_such_as_tctl_encodes_it(start_site, payload):
    site = await start_site(partners=REVIEWED)
    [held] = await site.deliver(interchange([INVOICE]))

    await review_of(site, held.delivery).signal("approve", RawValue(payload))

    await site.becomes(held.id, status="approved", dispatch="dispatched")
