"""What a worker does when something under it fails."""

import asyncio
from multiprocessing import active_children
from unittest.mock import patch

import pytest
from structlog.testing import capture_logs
from temporalio.client import Client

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
