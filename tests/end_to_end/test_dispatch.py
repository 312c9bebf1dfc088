"""Sends and their timers. The clock is the time-skipping server's, and moves only when a test moves it."""

import asyncio
import json
import re
from datetime import timedelta

import pytest
from aiohttp import web

from crossdock.records import outbound, sends
from crossdock.records.schema import now
from crossdock.simulation.documents import freight_invoice, interchange, purchase_order
from crossdock.simulation.loopback import loopback_server
from crossdock.syntax.reader import read
from tests.harness import ROUTE_210, eventually, json_lines, partner
from workers.sweeper import Sweeper

INVOICE = freight_invoice("INV-1")
BAD = freight_invoice("BAD-1", date="20260931")


def with_audit(**settings):
    return lambda url: {"audit": {"type": "webhook", "url": url, **settings}}


async def timer_is_set(site, delivery, times=1):
    workflow_id = next(found.workflow_id for found in await site.deliveries() if found.id == delivery)

    async def probe():
        history = await site.temporal.get_workflow_handle(workflow_id).fetch_history()
        return sum(event.HasField("timer_started_event_attributes") for event in history.events) >= times

    await eventually(probe)


async def test_a_dead_endpoint_is_tried_four_times_five_minutes_apart_and_once_more_on_retry(
    start_skipping_site, skipping
):
    site = await start_skipping_site(
        destinations=lambda url: {
            "audit": {"type": "webhook", "url": url},
            "live": {"type": "webhook", "url": f"{url}/live"},
        },
        partners={"abcd": partner(), "wxyz": partner("02/WXYZ", routes=[ROUTE_210 | {"action": "live"}])},
    )
    site.audit.statuses["/"] = 500
    delivery = await site.post(interchange([INVOICE]))

    def attempts():
        return [call for call in site.audit.calls if call.path == "/"]

    for made in (1, 2, 3):
        await timer_is_set(site, delivery, made)
        await skipping.sleep(timedelta(minutes=4, seconds=30))
        assert len(attempts()) == made
        await skipping.sleep(timedelta(seconds=30))
        await eventually(lambda made=made: len(attempts()) == made + 1)
        if made == 1:
            [other] = await site.deliver(interchange([freight_invoice("W-1")], sender="02/WXYZ"), "wxyz")
            assert other.dispatch == "dispatched"
    await site.finished(delivery)
    [document] = await site.documents(delivery=delivery)
    assert (document.dispatch, document.acknowledgement) == ("failed", "sent")
    [send] = await site.site.records.read(sends.where, sends.FAILED)
    assert send.last_error.endswith("answered HTTP 500")

    again = await site.command("retry", document.id)
    assert (again.returncode, b"not done: the dispatch to audit failed again" in again.stdout) == (1, True)
    assert (len(attempts()), (await site.document(document.id)).dispatch) == (5, "failed")
    del site.audit.statuses["/"]
    await site.command("retry", delivery)

    await site.becomes(document.id, dispatch="dispatched")
    assert len(attempts()) == 6
    assert {(call.headers["Idempotency-Key"], call.body) for call in attempts()} == {(send.id, attempts()[0].body)}


async def test_an_endpoint_that_hangs_holds_up_nobody_else(start_site):
    held = []
    async with await asyncio.start_server(lambda _, writer: held.append(writer), "127.0.0.1", 0) as hanging:
        dead = {"type": "webhook", "url": "http://{}:{}/".format(*hanging.sockets[0].getsockname()), "concurrency": 2}
        site = await start_site(
            destinations=lambda url: {"audit": {"type": "webhook", "url": url}, "dead": dead},
            partners={"abcd": partner(), "wxyz": partner("02/WXYZ", routes=[ROUTE_210 | {"action": "dead"}])},
        )
        for number in range(70):
            await site.post(interchange([freight_invoice(f"W{number}")], sender="02/WXYZ"), "wxyz")

        [document] = await site.deliver(interchange([INVOICE]))

        assert (document.dispatch, len(held)) == ("dispatched", 2)
        hanging.close()
        for writer in held:
            writer.close()


async def test_control_numbers_have_no_gap_or_repeat_under_load_and_failure(start_site):
    def partners(url):
        return {"abcd": partner(outbound={"type": "webhook", "url": f"{url}/acks", "retry_every": "1s"})}

    site = await start_site(partners=partners, destinations=with_audit(attempts=1))
    site.audit.statuses |= {"/acks": 503, "/": 500}
    posts = [site.post(interchange([freight_invoice(f"INV-{n}") if n % 7 else BAD], control=n)) for n in range(1, 201)]
    delivered = await asyncio.gather(*posts)
    await eventually(lambda: sum(call.path == "/acks" for call in site.audit.calls) >= 40)
    site.audit.statuses.clear()

    for delivery in delivered:
        await site.finished(delivery, seconds=200)

    taken = [call.body.decode() for call in site.audit.calls if call.path == "/acks" and call.status == 200]
    assert sorted(int(text.split("*")[13]) for text in taken) == list(range(1, 201))
    assert sorted(int(re.search(r"GE\*1\*(\d+)", text)[1]) for text in taken) == list(range(1, 201))
    assert sorted(int(re.search(r"AK1\*IM\*(\d+)", text)[1]) for text in taken) == list(range(1, 201))
    assert {call.body.decode() for call in site.audit.calls if call.path == "/acks"} == set(taken)


async def test_an_acknowledgement_is_tried_for_a_day_and_dispatch_does_not_wait(start_skipping_site, skipping):
    def partners(url):
        return {"abcd": partner(outbound={"type": "webhook", "url": f"{url}/acks", "retry_every": "6h"})}

    site = await start_skipping_site(partners=partners)
    site.audit.statuses["/acks"] = 503
    delivery = await site.post(interchange([INVOICE]))
    [document] = await eventually(site.documents)
    await site.becomes(document.id, dispatch="dispatched", acknowledgement="pending")

    for made in range(1, 5):
        await timer_is_set(site, delivery, made)
        await skipping.sleep(timedelta(hours=6))

    await site.becomes(document.id, acknowledgement="failed")
    [answer] = await site.site.records.read(outbound.where)
    assert [call.body for call in site.audit.calls if call.path == "/acks"] == [answer.data] * 5


@pytest.mark.both_stores
async def test_the_original_is_the_file_itself_only_when_all_of_it_goes(start_site):
    site = await start_site(destinations=with_audit(content="both"))
    whole = interchange([INVOICE], terminator="~\r\n")

    await site.deliver(whole)
    await site.deliver(interchange([BAD, freight_invoice("INV-2")], control=2))

    first, second = (call.json for call in site.audit.calls)
    assert first["original"].encode() == whole
    assert "BAD-1" not in json.dumps(second)
    [enveloped] = read(second["original"].encode())
    assert [(document.control, document.envelope_issues) for document in enveloped.documents] == [("20002", [])]


async def test_a_folder_never_has_a_file_replaced_and_partner_text_stays_inside_it(start_site, tmp_path):
    site = await start_site(destinations={"audit": {"type": "folder", "path": "out/${txnNo}"}})
    for number in (1, 2):
        data = interchange([freight_invoice(f"INV-{number}")]).replace(b"*10001", b"*../../..")
        (tmp_path / "daily.edi").write_bytes(data)
        assert (await site.command("submit", tmp_path / "daily.edi")).returncode == 0

    [folder] = (site.root / "out").iterdir()
    files = sorted(folder.iterdir(), key=lambda path: len(path.name))
    assert files[0].name == "daily.edi.json"
    assert [json.loads(path.read_bytes())["documents"][0]["number"] for path in files] == ["INV-1", "INV-2"]


async def test_a_failed_send_is_replaced_by_a_redispatch_and_never_retried_beside_it(start_site):
    site = await start_site(destinations=with_audit(attempts=1))
    site.audit.statuses["/"] = 400
    first, second = await site.deliver(interchange([INVOICE, freight_invoice("INV-2")]))
    site.audit.statuses.clear()

    await site.command("replay", first.id, "--redispatch")
    await site.becomes(first.id, dispatch="dispatched")

    assert b"since withdrawn" in (await site.command("retry", second.id)).stdout
    assert (await site.command("reject", second.id, "--force")).returncode == 0
    await site.temporal.get_workflow_handle(f"review/{first.delivery}").result()
    assert [document["id"] for document in site.audit.documents()] == [first.id]


@pytest.mark.both_stores
async def test_a_terminated_delivery_is_stopped_until_retry_resumes_it_and_does_nothing_twice(start_site):
    site = await start_site(destinations=with_audit(retry_every="2s"))
    site.audit.statuses["/"] = 500
    delivery = await site.post(interchange([INVOICE]))
    await timer_is_set(site, delivery)
    await site.temporal.get_workflow_handle("webhook/abcd/event-1").terminate()
    site.audit.statuses.clear()
    site.reconfigure(alerts={"stuck_after": "0.1s"})

    async def stuck():
        await Sweeper(site.site, site.temporal, site.http).sweep(now())
        return b"was terminated" in (await site.command("alerts")).stdout

    await eventually(stuck)
    assert site.audit.documents() == []
    assert (await site.command("retry", delivery)).returncode == 0

    assert (await site.finished(delivery)).status == "done"
    assert len(site.audit.documents()) == len(await site.mailbox()) == 1


@pytest.mark.parametrize(("status", "force"), [(422, []), (504, ["--force"])])
async def test_a_batch_that_fails_for_one_bill_is_split_to_say_which(start_site, status, force):
    async def picky(request):
        numbers = [document["number"] for document in (await request.json())["documents"]]
        taken.extend(() if "INV-2" in numbers else numbers)
        return web.Response(status=status if "INV-2" in numbers else 200)

    taken = []
    async with loopback_server(picky) as url:
        site = await start_site(destinations={"audit": {"type": "webhook", "url": url, "attempts": 1}})
        bills = await site.deliver(interchange([freight_invoice(f"INV-{number}") for number in (1, 2, 3)]))
        if force:
            assert "plainly refused" in (await site.operate("split", bills[0].delivery))[0].outcome

        done = await site.command("split", bills[0].delivery, "--json", *force)

    assert [(line["id"], line["done"]) for line in json_lines(done)] == [(one.id, one is not bills[1]) for one in bills]
    assert (done.returncode, sorted(taken)) == (1, ["INV-1", "INV-3"])


async def test_a_turnaround_does_not_wait_for_a_destination_that_its_route_leaves_out(start_site):
    route = {"document": "850", "action": ["erp", "archive"], "turnaround": "855", "turnaround_after": "erp"}
    site = await start_site(
        destinations=lambda url: {name: {"type": "webhook", "url": f"{url}/{name}"} for name in ("erp", "archive")},
        partners={"abcd": partner(routes=[route])},
    )
    site.audit.statuses["/archive"] = 503

    await site.post(interchange([purchase_order("PO-1")], kind="850"))

    [answer] = await eventually(site.mailbox)
    assert ("ST*855*" in answer, len(site.audit.documents("/erp"))) == (True, 1)
    assert [document.dispatch for document in await site.documents()] == ["pending"]
