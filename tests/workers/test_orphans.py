"""Work that is in the records and has no workflow."""

import asyncio
from datetime import timedelta
from unittest.mock import Mock, patch

from console import operating
from crossdock.records import sends, stalls
from crossdock.records.schema import now
from crossdock.simulation.documents import freight_invoice, interchange
from tests.harness import eventually, partner
from tests.sending.documents import invoice, send
from workers import orphans
from workers.orphans import STARTS_WITHIN
from workers.sweeper import Sweeper
from workers.terminations import latest_run


async def pending(site):
    return await site.site.records.read(sends.where, sends.PENDING)


async def test_a_send_that_was_never_started_goes_at_the_next_sweep(start_site):
    async def is_sent():
        return not await pending(site)

    site = await start_site(alerts={"every": "1h"})
    site.reconfigure(partners={"abcd": partner(outbound={"type": "webhook", "url": site.audit.url})})
    with patch.object(operating, "start_driver"):
        queued = await send(site, invoice())
    sweeper = Sweeper(site.site, site.temporal, site.http)

    await sweeper.sweep(now() - timedelta(seconds=30))
    assert await latest_run(site.temporal, queued.driver) is None
    await sweeper.sweep(now() + STARTS_WITHIN)

    await eventually(is_sent, seconds=20)


async def test_a_send_whose_workflow_was_lost_in_the_middle_of_an_attempt_is_in_doubt(start_site, new_temporal):
    async def hang(*_):
        under_way.set()
        await over.wait()

    site, under_way, over = await start_site(alerts={"every": "1h"}), asyncio.Event(), asyncio.Event()
    with patch("crossdock.endpoints.deliver", hang):
        await site.post(interchange([freight_invoice("INV-1")]))
        await under_way.wait()

    await Sweeper(site.site, await new_temporal(), site.http).sweep(now() + timedelta(hours=1))

    doubts = [one.in_doubt for one in await pending(site)]
    over.set()
    assert doubts == [True]


async def test_a_sweep_with_nothing_to_start_looks_for_stalled_work_once(unattended, temporal, monkeypatch):
    looks = Mock(wraps=stalls.stalled_drivers)
    for module in (stalls, orphans):
        monkeypatch.setattr(module, "stalled_drivers", looks)

    await Sweeper(unattended.site, temporal, None).sweep(now())

    assert looks.call_count == 1
