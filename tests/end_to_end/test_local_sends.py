"""A short lane is first tried in a local activity, which must not let a slow endpoint hold the worker."""

import asyncio
import time
from datetime import timedelta
from unittest.mock import patch

from aiohttp import web

from crossdock.records import sends
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.simulation.loopback import loopback_server
from tests.harness import eventually, running


async def regular_steps(site, delivery):
    history = await site.temporal.get_workflow_handle(delivery.workflow_id).fetch_history()
    scheduled = (event.activity_task_scheduled_event_attributes.activity_type.name for event in history.events)
    return list(filter(None, scheduled))


async def test_only_an_endpoint_whose_last_call_was_slow_takes_a_regular_activity(start_site):
    async def answer(_):
        await asyncio.sleep(delays.pop(0))
        return web.Response()

    delays, seen = [0, 2.1, 0, 0], []
    async with loopback_server(answer) as url:
        site = await start_site(destinations={"audit": {"type": "webhook", "url": url}})
        with patch("activities.shares.QUICK_CALL_SECONDS", 2), patch("activities.outlet.LOCAL_BUDGET", timedelta.max):
            for number in range(4):
                delivery = await site.finished(await site.post(interchange([freight_invoice(f"INV-{number}")])))
                seen.append(await regular_steps(site, delivery))

    assert seen == [[], [], ["dispatch"], []]


async def test_a_refused_send_is_in_doubt_only_while_it_is_tried(start_site):
    async def refuse(_):
        during.extend(await site.site.records.read(sends.where))
        return web.Response(status=400)

    during = []
    async with loopback_server(refuse) as url:
        site = await start_site(destinations={"audit": {"type": "webhook", "url": url, "attempts": 1}})
        await site.deliver(interchange([freight_invoice("INV-1")]))
    after = await site.site.records.read(sends.where)

    assert [send.in_doubt for send in (*during, *after) if send.purpose == "dispatch"] == [True, False]


async def test_a_worker_stops_while_a_call_hangs(tmp_path, temporal):
    async def hang(*_):
        calls.append(time.monotonic())
        await asyncio.Event().wait()

    calls = []
    with patch("crossdock.endpoints.deliver", hang), patch("activities.interceptor.GRACE", timedelta(0)):
        async with asyncio.timeout(60), running(tmp_path, temporal) as site:
            await site.post(interchange([freight_invoice("INV-1")]))
            await eventually(lambda: calls)

    assert [send.in_doubt for send in site.site.records.read_now(sends.where) if send.state == "pending"] == [True]
