"""What a worker does when something under it fails."""

import asyncio
from multiprocessing import active_children
from unittest.mock import patch

import pytest
from structlog.testing import capture_logs
from temporalio.client import Client, WorkflowFailureError

from activities import interceptor
from crossdock.errors import CrossdockError
from crossdock.simulation.documents import freight_invoice, interchange
from tests.harness import eventually, running


def invoices(count):
    return interchange([freight_invoice(f"INV-{number}") for number in range(count)])


@pytest.fixture
async def site(tmp_path, temporal):
    async with running(tmp_path / "site", temporal) as site:
        yield site


async def test_retries_in_an_outage_add_nothing_to_a_history_and_no_traceback_to_the_log(site, caplog):
    down = patch.object(site.site.raw, "is_intact", side_effect=OSError("the store is down"))
    with capture_logs() as lines, down as tried:
        delivery = await site.post(invoices(1))
        handle = site.temporal.get_workflow_handle("webhook/abcd/event-1")
        await eventually(lambda: tried.call_count >= 2)
        before = len((await handle.fetch_history()).events)
        await eventually(lambda: tried.call_count >= 4)

        assert len((await handle.fetch_history()).events) == before
    assert (await site.finished(delivery)).status == "done"
    assert {(line["error"], "exc_info" in line) for line in lines if "step" in line} == {("the store is down", False)}
    assert not [record for record in caplog.records if record.exc_info]


async def test_an_unexpected_error_is_told_to_the_log_and_not_to_the_history(site):
    faulty = patch.object(site.site.raw, "is_intact", side_effect=[KeyError("a partner's text"), True])
    with capture_logs() as lines, faulty:
        delivery = await site.finished(await site.post(invoices(1)))

    history = await site.temporal.get_workflow_handle(delivery.workflow_id).fetch_history()
    assert [type(line["exc_info"]) for line in lines if "step" in line] == [KeyError]
    assert ("KeyError" in history.to_json(), "partner's text" in history.to_json()) == (True, False)


async def test_a_worker_outlives_a_process_of_its_pool(site):
    delivery = await site.post(invoices(80))
    (await eventually(active_children))[0].kill()

    assert (await site.finished(delivery)).documents == 80
    await asyncio.wait_for(site.deliver(invoices(1)), 30)


async def test_a_worker_names_a_namespace_that_is_not_there(tmp_path, shared_temporal):
    with pytest.raises(CrossdockError, match="namespace misspelt cannot be used"):
        async with running(tmp_path, Client(**shared_temporal.config() | {"namespace": "misspelt"})):
            pass


async def lose_the_bytes(site):
    """Gives the delivery, once its workflow has ended."""
    with patch.object(site.site.raw, "put"):
        delivery = await site.finished(await site.post(invoices(1)))
    with pytest.raises(WorkflowFailureError):
        await site.temporal.get_workflow_handle(delivery.workflow_id).result()
    return delivery


async def test_a_delivery_whose_bytes_are_gone_fails_and_is_retried_once_they_are_back(site):
    delivery = await lose_the_bytes(site)

    [alert] = await site.alerts()
    assert (delivery.status, alert.kind, delivery.sha256 in alert.text) == ("failed", "work stopped", True)
    assert [(line.done, "are gone" in line.outcome) for line in await site.operate("retry", delivery.id)] == [
        (False, True)
    ]

    assert (await site.carrier().post("event-1", invoices(1))).status in (200, 202)
    assert (await site.operate("retry", delivery.id))[0].done
    assert (await site.finished(delivery.id)).status == "done"
    assert (len(site.audit.documents()), len(await site.mailbox()), await site.alerts()) == (1, 1, [])


async def test_a_delivery_whose_bytes_are_gone_for_good_is_dismissed(site):
    delivery = await lose_the_bytes(site)

    await site.temporal.get_workflow_handle(f"review/{delivery.id}").signal("reject")

    await site.temporal.get_workflow_handle(f"review/{delivery.id}").result()
    assert ([one.status for one in await site.deliveries()], await site.alerts()) == (["dismissed"], [])


async def test_an_unexpected_error_that_keeps_coming_ends_as_a_failure(site, monkeypatch):
    monkeypatch.setattr(interceptor, "MOST_UNEXPECTED_FAILURES", 2)
    with patch.object(site.site.raw, "is_intact", side_effect=KeyError("a partner's text")):
        delivery = await site.finished(await site.post(invoices(1)))

    assert delivery.error == "the step `persist` keeps failing with KeyError: see the worker's log"
