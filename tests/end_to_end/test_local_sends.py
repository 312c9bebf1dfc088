"""A short lane is first tried in a local activity, which must not let a slow endpoint hold the worker."""

import asyncio
import time
from datetime import timedelta
from unittest.mock import patch

import pytest
from aiohttp import web
from sqlalchemy.exc import OperationalError
from temporalio.worker import Replayer, UnsandboxedWorkflowRunner

from crossdock.endpoints.transmission import SendError
from crossdock.records import sends
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.simulation.loopback import loopback_server
from tests.harness import ROUTE_210, eventually, partner, running
from workers.client import CONVERTER
from workers.worker import WORKFLOWS

HOOK = {"type": "webhook", "url": "http://127.0.0.1:9"}
OUTAGE = OperationalError(None, None, OSError("down"))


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


async def test_a_worker_stops_while_a_call_hangs_and_the_next_makes_it_again(tmp_path, temporal):
    async def hang(*_):
        calls.append(time.monotonic())
        await asyncio.Event().wait()

    calls = []
    with patch("crossdock.endpoints.deliver", hang), patch("activities.interceptor.GRACE", timedelta(0)):
        async with asyncio.timeout(60), running(tmp_path, temporal) as site:
            delivery = await site.post(interchange([freight_invoice("INV-1")]))
            await eventually(lambda: calls)

    assert [send.in_doubt for send in site.site.records.read_now(sends.where) if send.state == "pending"] == [True]
    async with running(tmp_path, temporal) as site:
        assert (await site.finished(delivery)).status == "done"
        assert len(site.audit.calls) == 1


@pytest.mark.usefixtures("on_a_slow_machine")
async def test_a_large_file_or_a_script_takes_regular_activities_for_every_lane(start_site):
    abcd = partner(routes=[ROUTE_210 | {"action": ["audit", "archive"]}])
    folder, seen = {"type": "folder", "path": "archive"}, []
    site = await start_site(destinations={"audit": folder, "archive": folder}, partners={"abcd": abcd})
    large = interchange([freight_invoice("INV-1")]).ljust(sends.SMALL_FILE_BYTES + 1, b"\n")
    seen.append(await regular_steps(site, await site.finished(await site.post(large))))
    site.reconfigure(destinations={"audit": {"type": "script", "command": ["true"]}, "archive": folder})
    await eventually(lambda: is_a_script(site))
    small = interchange([freight_invoice("INV-2")])
    seen.append(await regular_steps(site, await site.finished(await site.post(small))))

    assert [steps.count("dispatch") for steps in seen] == [2, 2]


async def is_a_script(site):
    return (await site.site.config()).destinations["audit"].type == "script"


@pytest.fixture
def on_a_slow_machine():
    with patch("activities.shares.QUICK_CALL_SECONDS", 60), patch("activities.outlet.LOCAL_BUDGET", timedelta.max):
        yield


@pytest.mark.usefixtures("on_a_slow_machine")
async def test_an_outage_of_ours_in_one_call_does_not_repeat_the_call_beside_it(start_site):
    async def deliver(_, transmission):
        calls.append(transmission.send.id)
        if len(calls) == 1:
            raise OUTAGE
        await asyncio.sleep(0.2)

    calls = []
    site = await start_site(destinations={"audit": HOOK | {"per": "document"}})
    with patch("crossdock.endpoints.deliver", deliver):
        await site.deliver(interchange([freight_invoice("INV-1"), freight_invoice("INV-2")]))

    assert calls[2:] == calls[:1]


@pytest.mark.usefixtures("on_a_slow_machine")
async def test_lanes_that_end_out_of_turn_replay(start_site):
    async def deliver(_, transmission):
        seconds, error = first_calls.pop(transmission.send.endpoint, (0, None))
        await asyncio.sleep(seconds)
        if error:
            raise error

    first_calls = {"audit": (0.1, SendError("no")), "archive": (0, None), "abcd": (0.5, OUTAGE)}
    hook = HOOK | {"retry_every": "0.2s"}
    abcd = partner(outbound=hook, routes=[ROUTE_210 | {"action": ["audit", "archive"]}])
    site = await start_site(destinations={"audit": hook, "archive": hook}, partners={"abcd": abcd})
    with patch("crossdock.endpoints.deliver", deliver):
        delivery = await site.finished(await site.post(interchange([freight_invoice("INV-1")])))
    history = await site.temporal.get_workflow_handle(delivery.workflow_id).fetch_history()
    replayer = Replayer(workflows=WORKFLOWS, data_converter=CONVERTER, workflow_runner=UnsandboxedWorkflowRunner())

    assert (await replayer.replay_workflow(history)).replay_failure is None
