"""What an act leaves on the pages, and what it does while Temporal is down."""

import json
import re

from temporalio.client import Client

from crossdock.records import outbound, sends
from crossdock.records.schema import now
from crossdock.simulation.ports import free_listen
from tests.console.web.visiting import invoices
from tests.harness import eventually
from tests.sending.documents import invoice, send
from workers.client import CONVERTER
from workers.orphans import STARTS_WITHIN
from workers.sweeper import Sweeper


async def test_an_act_on_a_send_names_its_bill_and_leads_to_it(console, site):
    site.reconfigure(destinations={"audit": {"type": "script", "command": "false", "attempts": 1}})
    [bill] = await site.deliver(invoices("INV-1"))
    await site.becomes(bill.id, dispatch="failed")
    browser = console.session("analyst")

    form = {"act": "retry", "id": bill.delivery, "csrf": await browser.csrf()}
    result = (await browser.ask("POST", "/act", data=form)).headers["Location"]

    [failed] = await console.records.read(sends.where, sends.FAILED)
    assert (await browser.ask("GET", f"/records/{failed.id}")).status == 303
    for page in (await browser.get(result), await browser.get("/activity")):
        assert (">INV-1<" in page, f">{json.loads(bytes(bill.data))['total']} <" in page.replace(",", "")) == (
            True,
            True,
        )
        for address in set(re.findall(r'href="(/records/[^"]+)"', page)):
            assert await browser.get((await browser.ask("GET", address)).headers["Location"])


async def test_every_act_is_kept_while_temporal_is_down_and_goes_on_after(console, site):
    first = (await send(site, invoice())).written.id
    [bill] = await site.deliver(invoices("INV-1"))
    await site.becomes(bill.id, dispatch="dispatched")
    browser = console.session("analyst")
    site.gateway.temporal = await Client.connect(free_listen()["temporal"], data_converter=CONVERTER, lazy=True)

    again = await browser.ask("POST", "/act", data={"act": "again", "id": first, "csrf": await browser.csrf()})
    new = await console.api.post("/api/send", partner="abcd", spec="x12/810", data=invoice("INV-2"))
    replayed = await browser.ask("POST", "/act", data={"act": "replay", "id": bill.id, "csrf": await browser.csrf()})
    for verb in ("pause", "resume"):
        await console.api.post(f"/api/queues/audit/{verb}")

    assert (again.status, new["new"]) == (303, True)
    assert "queued again" in await browser.get(again.headers["Location"])
    assert "It is under way" in await browser.get(replayed.headers["Location"])
    await Sweeper(site.site, site.temporal, site.http).sweep(now() + STARTS_WITHIN)

    async def is_sent():
        return not await console.records.read(sends.where, sends.PENDING)

    await eventually(is_sent)
    assert (await console.records.read(outbound.find, first)).state == "sent"

    async def is_replayed():
        return "1 done" in await browser.get(replayed.headers["Location"])

    await eventually(is_replayed)
