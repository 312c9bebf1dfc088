"""What is done for one delivery costs the same in a full site. It is counted in SQLite's steps, and not timed."""

from contextlib import closing, contextmanager
from datetime import timedelta

import pytest
from sqlalchemy import Engine, event

from crossdock.records import documents, mailboxes, sends, waiting
from crossdock.sending import packing
from crossdock.simulation.documents import freight_invoice, interchange
from tests.bills.billing import bill
from tests.harness import ROUTE_210, Unattended, partner

HELD = ROUTE_210 | {"test_action": "review"}


@contextmanager
def counting():
    steps = [0]

    def step():
        steps[0] += 1

    def watch(connection):
        connection.connection.driver_connection.set_progress_handler(step, 1)

    event.listen(Engine, "begin", watch)
    try:
        yield steps
    finally:
        event.remove(Engine, "begin", watch)


async def pack(site, delivery):
    records, lane = site.site.records, sends.Lane(delivery, "dispatch", "audit")
    [ids] = (await records.read(packing.waiting, lane)).values()
    await records.write(packing.pack, lane, ids, site.site.loaded.config, site.site.raw)


async def costs(site, name):
    found, records = {}, site.site.records

    async def cost(job, work):
        with counting() as steps:
            result = await work
        found[job] = steps[0]
        return result

    [sent] = await cost("deliver", site.deliver(interchange([freight_invoice(name)])))
    await cost("correct", site.deliver(interchange([bill(name, f"S{name}", "CO")])))
    await cost("parcel", site.deliver(interchange([bill("WEEKLY", "", CN=name)])))
    await cost("pack", pack(site, sent.delivery))
    await cost("finish", records.read(waiting.anything_in, sent.delivery))
    await cost("collect", records.read(mailboxes.find, "abcd", "abcd-997-000000001.edi"))
    await cost("list", records.read(documents.serials, documents.Filter(status="duplicate")))
    for act in ("replay", "approve", "reject"):
        [held] = await site.deliver(interchange([freight_invoice(f"{name}-{act}")], test=True))
        await cost("look", records.read(waiting.look, held.delivery, timedelta(minutes=15)))
        await cost(act, site.act(act, held))
    return found


async def test_no_step_goes_through_the_rows_of_other_deliveries(tmp_path):
    audit = {"type": "webhook", "url": "http://127.0.0.1:9", "per": "document"}
    site = Unattended(tmp_path / "site", partners={"abcd": partner(routes=[HELD])}, destinations={"audit": audit})
    with closing(site.site):
        await costs(site, "FIRST")
        empty = await costs(site, "SECOND")
        for batch in range(10):  # some are held, and the sends of the rest are pending
            files = [interchange([freight_invoice(f"X{batch}-{number}")], test=number > 19) for number in range(40)]
            files.append(interchange([bill("WEEKLY", "", CN=f"P{batch}N{number}") for number in range(40)]))
            [other, *_] = await site.deliver(b"".join(files))
            await pack(site, other.delivery)

        assert await costs(site, "THIRD") == pytest.approx(empty, abs=100)
