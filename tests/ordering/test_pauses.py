"""Pauses, outages and corrected settings, on the time-skipping server where time must pass."""

import asyncio
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from aiohttp import web

from crossdock.clients.http import StatusError, request, session
from crossdock.records import sends
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.simulation.loopback import loopback_server
from tests.end_to_end.test_alerts import by_webhook, posted, sweep
from tests.end_to_end.test_dispatch import timer_is_set, with_audit
from tests.harness import eventually, json_lines, partner
from tests.ordering.traffic import numbers_at, schedule, supplier

IS_DISPATCH = sends.sends.c.purpose == "dispatch"


def bill(number):
    return interchange([freight_invoice(f"INV-{number}", cents=1000 + number)], control=number)


async def test_a_destination_that_is_paused_for_a_weekend_gets_everything_once_and_in_order(
    start_skipping_site, skipping
):
    site = await start_skipping_site(partners=supplier())
    assert b"is paused" in (await site.command("pause", "audit", "--by", "ap")).stdout
    deliveries = []
    for day in range(3):
        for number in (2 * day + 1, 2 * day + 2):
            deliveries.append(await site.post(schedule(number), "oem"))
            await timer_is_set(site, deliveries[-1])
        await skipping.sleep(timedelta(hours=22))
    assert site.audit.calls == []
    [alert] = await site.alerts(timedelta(hours=66))
    assert "ap paused audit" in alert.text
    assert "6 wait" in alert.text

    await site.command("resume", "audit")

    assert [(await site.finished(delivery)).status for delivery in deliveries] == ["done"] * 6
    assert numbers_at(site) == [f"JIT{number}" for number in range(1, 7)]
    assert [(send.state, send.attempts) for send in await site.site.records.read(sends.where)] == [("sent", 1)] * 6
    assert await site.alerts() == []


async def test_a_name_that_cannot_be_paused_says_why(unattended):
    unattended.reconfigure(partners={"audit": partner(), "quiet": {"ids": [{"qualifier": "02", "id": "QUIE"}]}})

    async def error(*words):
        return (await unattended.command(*words)).stderr.decode()

    assert "say destination:audit or partner:audit" in await error("pause", "audit")
    assert "has no `outbound`" in await error("pause", "quiet")
    assert "no destination or partner 'erp'" in await error("resume", "erp")
    await unattended.command("pause", "partner:audit")
    queues = json_lines(await unattended.command("queues", "--json"))
    assert [(one["id"], one["state"]) for one in queues] == [
        ("destination:audit", "running"),
        ("partner:audit", "paused"),
    ]
    assert b"Name what to resume: audit" in (await unattended.command("resume")).stdout


@pytest.mark.parametrize("change", ["url", "pause"])
async def test_an_edit_or_a_pause_applies_in_the_middle_of_a_file(start_site, change):
    calls, go_on = [], asyncio.Event()

    async def old(request):
        calls.append(await request.read())
        await go_on.wait()
        return web.Response()

    async with loopback_server(old) as url:
        audit = {"type": "webhook", "url": url, "per": "document", "concurrency": 2}
        site = await start_site(destinations={"audit": audit})
        delivery = await site.post(interchange([freight_invoice(f"INV-{n}", cents=1000 + n) for n in range(20)]))
        await eventually(lambda: len(calls) == 2)
        if change == "pause":
            await site.command("pause", "audit")
        else:
            site.reconfigure(destinations={"audit": audit | {"url": site.audit.url}})
        await asyncio.sleep(0.1)
        go_on.set()
        if change == "pause":
            await timer_is_set(site, delivery)
            site.reconfigure(destinations={"audit": audit | {"url": site.audit.url}})
            await site.command("resume", "audit")
        await site.finished(delivery)

    assert (len(calls), len(site.audit.calls)) == (2, 18)


async def test_nothing_goes_to_a_destination_until_the_time_that_it_has_asked_for(start_skipping_site, skipping):
    calls = []

    async def busy(request):
        calls.append(await request.read())
        return web.Response(status=429, headers={"Retry-After": "3600"}) if len(calls) == 1 else web.Response()

    async with loopback_server(busy) as url:
        site = await start_skipping_site(destinations={"audit": {"type": "webhook", "url": url}})
        deliveries = []
        for number in (1, 2):
            deliveries.append(await site.post(bill(number)))
            await timer_is_set(site, deliveries[-1])
        await skipping.sleep(timedelta(minutes=55))
        assert len(calls) == 1

        await skipping.sleep(timedelta(minutes=6))

        assert [(await site.finished(delivery)).status for delivery in deliveries] == ["done", "done"]
        assert len(calls) == 3


@pytest.mark.parametrize(("most", "state"), [(100, "sent"), (1, "failed")])
async def test_an_answer_with_retry_after_uses_no_attempt_up_to_a_limit(start_site, monkeypatch, most, state):
    monkeypatch.setattr("activities.sending.MOST_SPARED", most)
    calls = []

    async def busy(request):
        calls.append(await request.read())
        return web.Response(status=429, headers={"Retry-After": "1"}) if len(calls) < 3 else web.Response()

    async with loopback_server(busy) as url:
        audit = {"type": "webhook", "url": url, "attempts": 1, "retry_every": "1s"}
        site = await start_site(destinations={"audit": audit})
        await site.post(bill(1))
        await eventually(lambda: site.site.records.read(sends.where, sends.sends.c.state == state, IS_DISPATCH))

    assert len(calls) == (3 if state == "sent" else 2)


async def test_giving_up_the_only_failed_send_is_not_called_the_end_of_an_outage(start_site):
    site = await start_site(alerts=by_webhook, destinations=with_audit(attempts=1))
    site.audit.statuses["/"] = 503
    [failed] = await site.deliver(bill(1))
    await sweep(site)

    await site.operate("reject", failed.id, force=True)
    await sweep(site)

    assert [alert["kind"] for alert in posted(site)[-1]["alerts"]] == ["failed sends given up"]


async def test_retry_after_is_seconds_or_a_date_and_a_day_at_most():
    in_an_hour = format_datetime(datetime.now(UTC) + timedelta(minutes=60, seconds=10), usegmt=True)
    minutes = {"120": 2, in_an_hour: 60, "9" * 400: 1440, "soon": None, "-5": None, "0": None}

    async def refusing(request):
        return web.Response(status=503, headers={"Retry-After": await request.text()})

    async with loopback_server(refusing) as url, session() as http:
        for written, expected in minutes.items():
            with pytest.raises(StatusError) as raised:
                await request(http, "POST", url, within=timedelta(seconds=9), ca_file=None, data=written).__aenter__()
            wait = raised.value.retry_after
            assert (wait and wait // timedelta(minutes=1)) == expected


@pytest.mark.both_stores
async def test_an_outage_is_one_alert_a_day_with_word_of_its_end_and_one_act_retries_all(start_site):
    site = await start_site(alerts=by_webhook, destinations=with_audit(attempts=1))
    site.reconfigure(partners={"abcd": partner(routes=[{"document": "210", "action": "audit"}])})
    site.audit.statuses["/"] = 503
    for number in range(1, 4):
        await site.deliver(bill(number))
        await sweep(site)
    await sweep(site, timedelta(hours=23))
    assert [[alert["kind"] for alert in message["alerts"]] for message in posted(site)] == [["dispatch failed"]]
    for hours in (25, 26):
        await sweep(site, timedelta(hours=hours))
    [_, reminder] = posted(site)
    assert "3 sends to audit failed" in reminder["text"]
    assert "still waiting" in reminder["text"]

    site.audit.statuses.clear()
    await site.deliver(bill(4))
    await sweep(site, timedelta(hours=27))
    [over] = posted(site)[-1]["alerts"]
    assert "Outage over: audit" in posted(site)[-1]["text"]
    assert over["text"].endswith("still failed, until `crossdock retry --to audit`: 3")
    await site.command("retry", "--to", "audit")
    await sweep(site, timedelta(hours=28))

    assert sorted(numbers_at(site)) == ["INV-1", "INV-2", "INV-3", "INV-4"]
    assert len(posted(site)) == 3
    assert await site.alerts() == []
