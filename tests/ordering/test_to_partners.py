"""Our own documents on one subject reach a partner in the order in which they were written."""

import asyncio
import re

import pytest

from crossdock.records import outbound
from crossdock.simulation.documents import interchange, purchase_order
from drill.outbox import tender_for
from tests.end_to_end.test_dispatch import timer_is_set
from tests.harness import eventually, json_lines, partner
from tests.outboxes import dropping
from tests.sending.documents import send


def pushed(**settings):
    return lambda url: {"abcd": partner(outbound={"type": "webhook", "url": f"{url}/abcd", "attempts": 1}, **settings)}


def taken(site, pattern):
    calls = (call for call in site.audit.calls if (call.path, call.status) == ("/abcd", 200))
    return [found for call in calls for found in re.findall(pattern, call.body.decode(), re.DOTALL)]


async def tender(site, load, purpose="00"):
    return (await send(site, tender_for(load) | {"purpose": purpose}, "x12/204")).written.id


async def reaches(site, name, state):
    async def probe():
        return (await site.site.records.read(outbound.find, name)).state == state

    await eventually(probe)


@pytest.mark.both_stores
@pytest.mark.parametrize("act", ["retry", "give_up"])
async def test_a_cancellation_waits_for_its_tender_and_another_load_passes(start_site, act):
    site = await start_site(partners=pushed())
    site.audit.statuses["/abcd"] = 503
    first = await tender(site, "L77")
    await reaches(site, first, "failed")
    site.audit.statuses.clear()
    cancellation = await tender(site, "L77", "01")
    await reaches(site, await tender(site, "L78"), "sent")
    assert f"behind {first} (load:L77), which has failed" in (await site.command("show", cancellation)).stdout.decode()

    [blocking] = json_lines(await site.command("queues", "--json"))[1]["blocking"]
    await site.command(*blocking[act].split()[1:])

    await reaches(site, cancellation, "sent")
    expected = [("L78", "00"), *[("L77", "00")] * (act == "retry"), ("L77", "01")]
    assert taken(site, r"(L7\d).*?B2A\*(\d\d)") == expected
    await reaches(site, first, "sent" if act == "retry" else "abandoned")


async def test_an_outbox_keeps_a_cancellation_behind_its_tender_while_the_partner_is_down(start_site):
    site = await start_site(partners=pushed())
    site.audit.statuses["/abcd"] = 503
    box = dropping.Box(site)
    await box.take("a.json", dropping.tender("L77"))
    [first] = await box.written()
    await reaches(site, first.id, "failed")
    await box.take("b.json", dropping.tender("L77", "01"))
    site.audit.statuses.clear()
    await box.take("c.json", dropping.tender("L78"))
    _, cancellation, other = await box.written()
    await reaches(site, other.id, "sent")

    await site.operate("retry", first.id)

    await reaches(site, cancellation.id, "sent")
    assert taken(site, r"(L7\d).*?B2A\*(\d\d)") == [("L78", "00"), ("L77", "00"), ("L77", "01")]
    assert [call.status for call in site.audit.calls] == [503, 200, 200, 200]


@pytest.mark.both_stores
async def test_a_cancellation_does_not_go_into_a_mailbox_before_its_failed_tender(start_site):
    site = await start_site(partners=pushed())
    site.audit.statuses["/abcd"] = 503
    first = await tender(site, "L77")
    await reaches(site, first, "failed")
    site.reconfigure(partners={"abcd": partner()})
    cancellation = await tender(site, "L77", "01")
    await reaches(site, await tender(site, "L78"), "sent")
    assert len(await site.mailbox()) == 1

    await site.operate("retry", first)

    await reaches(site, cancellation, "sent")
    assert [re.search(r"B2A\*(\d\d)", text)[1] for text in await site.mailbox()] == ["00", "01", "00"]


@pytest.mark.both_stores
async def test_to_send_a_tender_again_after_its_cancellation_takes_force(site):
    first, cancellation = await tender(site, "L77"), await tender(site, "L77", "01")

    refused = await site.command("send", "--again", first)

    assert f"{cancellation} was written later, overrules {first} and has gone to abcd" in refused.stderr.decode()
    assert (await site.command("send", "--again", cancellation)).returncode == 0
    assert (await site.command("send", "--again", first, "--force")).returncode == 0


async def test_a_paused_partners_mailbox_gets_nothing_until_it_is_resumed(site):
    await site.command("pause", "abcd", "--by", "ap")
    names = [await tender(site, "L77"), await tender(site, "L77", "01")]
    assert await site.mailbox() == []
    assert b"waits for abcd, which ap has paused" in (await site.command("show", names[0])).stdout

    await site.command("resume", "abcd")

    await reaches(site, names[1], "sent")
    assert [re.search(r"B2A\*(\d\d)", text)[1] for text in await site.mailbox()] == ["00", "01"]


async def test_turnarounds_keep_their_order_and_do_not_wait_for_another_order(start_site):
    routes = [{"document": "850", "action": "audit", "turnaround": "855"}]
    site = await start_site(
        partners=pushed(routes=routes),
        destinations=lambda url: {"audit": {"type": "webhook", "url": url, "attempts": 1}},
    )
    site.audit.statuses["/"] = 503
    [failed] = await site.deliver(interchange([purchase_order("PO-1", lines=1)], kind="850"))
    site.audit.statuses.clear()
    orders = [purchase_order("PO-1", lines=2, purpose="05"), purchase_order("PO-2", lines=3)]
    later = await site.post(interchange(orders, kind="850", control=2))
    await timer_is_set(site, later)
    await eventually(lambda: taken(site, r"CTT\*(\d)") == ["3"])

    await site.operate("retry", failed.id)

    await eventually(lambda: len(taken(site, "BAK")) == 3)
    assert taken(site, r"CTT\*(\d)") == ["3", "1", "2"]


async def test_a_parked_dispatch_sleeps_while_a_turnaround_waits_for_its_next_attempt(start_site):
    routes = [{"document": "850", "action": "audit", "turnaround": "855"}]
    site = await start_site(
        partners=lambda url: {"abcd": partner(routes=routes, outbound={"type": "webhook", "url": f"{url}/answers"})},
        destinations=lambda url: {"audit": {"type": "webhook", "url": url, "attempts": 1}},
    )
    site.audit.statuses["/"] = 503
    await site.deliver(interchange([purchase_order("PO-1")], kind="850"))
    site.audit.statuses = {"/answers": 503}
    await site.post(interchange([purchase_order("PO-1", purpose="05"), purchase_order("PO-2")], kind="850", control=2))
    await eventually(lambda: any(call.path == "/answers" for call in site.audit.calls))
    workflow = site.temporal.get_workflow_handle("webhook/abcd/event-2")

    await workflow.signal("look")

    async def is_at_rest():
        before = (await workflow.describe()).history_length
        await asyncio.sleep(1)
        return (await workflow.describe()).history_length == before

    await eventually(is_at_rest, 10)
