"""What an operator ended in Temporal stays ended, also once Temporal has forgotten it."""

from datetime import timedelta
from unittest.mock import patch

import pytest
from temporalio.client import WorkflowFailureError

from crossdock.acts.on_deliveries import drivers_to_resume
from crossdock.records import sends, stalls
from crossdock.records.schema import now
from crossdock.simulation.documents import freight_invoice, interchange
from tests.harness import eventually, partner
from workers.sweeper import Sweeper
from workers.terminations import Terminations, latest_run

INVOICE = interchange([freight_invoice("INV-1")])


async def end(site, ending):
    """Ends the workflow that waits to try a dispatch again, long before it would count as stalled."""

    async def waiting():
        return [send for send in await site.site.records.read(sends.where, sends.PENDING) if send.attempts]

    async def recorded():
        await Sweeper(site.site, site.temporal, site.http).sweep(now())
        return await site.site.records.read(stalls.stopped)

    [send] = await eventually(waiting)
    await getattr(site.temporal.get_workflow_handle(send.driver), ending)()
    await eventually(recorded)
    site.audit.statuses.clear()


async def started_by_a_sweep(site, forgetful):
    await Sweeper(site.site, forgetful, site.http).sweep(now() + timedelta(days=2))
    [driver] = {send.driver for send in await site.site.records.read(sends.where, sends.PENDING)}
    return await latest_run(forgetful, driver) is not None


@pytest.mark.both_stores
async def test_a_terminated_delivery_is_not_started_by_a_sweep_or_a_repeat_nor_once_dismissed(
    site, new_temporal, monkeypatch
):
    site.audit.statuses["/"], forgetful = 500, await new_temporal()
    delivery = await site.post(INVOICE)
    await end(site, "terminate")

    monkeypatch.setattr(site.gateway, "temporal", forgetful)
    assert (await site.carrier().post("event-1", INVOICE)).status == 202
    assert not await started_by_a_sweep(site, forgetful)
    assert ["was terminated" in alert.text for alert in await site.alerts()] == [True]

    assert (await site.operate("reject", delivery, force=True))[0].done
    assert not await started_by_a_sweep(site, forgetful)


@pytest.mark.parametrize("ending", ["terminate", "cancel"])
async def test_the_sends_of_an_approval_stay_stopped_too(start_site, new_temporal, ending):
    site = await start_site(partners={"abcd": partner(routes=[{"document": "210", "on_approve": "audit"}])})
    [held] = await site.deliver(INVOICE)
    site.audit.statuses["/"] = 500
    await site.operate("approve", held.id)

    await end(site, ending)

    assert not await started_by_a_sweep(site, await new_temporal())


async def test_a_sweep_in_the_middle_of_a_retry_does_not_stop_a_failed_workflow_again(site):
    with patch.object(site.site.raw, "is_intact", return_value=False):
        delivery = await site.post(INVOICE)
        [stoppage] = await eventually(lambda: site.site.records.read(stalls.stopped))
        with pytest.raises(WorkflowFailureError):
            await site.temporal.get_workflow_handle(stoppage.driver).result()

    await site.site.records.write(drivers_to_resume, delivery)
    await Terminations(site.site, site.temporal).status(stoppage.driver)

    assert await site.site.records.read(stalls.stopped) == []
