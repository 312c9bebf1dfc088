"""Putting a failed send right never gives a destination a bill that it has."""

import pytest

from crossdock.records import sends
from crossdock.records.schema import now
from crossdock.records.sends import Attempt
from crossdock.sending import packing
from crossdock.simulation.documents import freight_invoice, interchange
from tests.harness import ROUTE_210, partner


@pytest.fixture
async def half_sent(unattended):
    """A bill that `audit` has, and whose send to `erp` has failed."""
    unattended.reconfigure(
        destinations=unattended.settings["destinations"] | {"erp": {"type": "script", "command": "true"}},
        partners={"abcd": partner(routes=[ROUTE_210 | {"action": ["audit", "erp"]}])},
    )
    [bill] = await unattended.deliver(interchange([freight_invoice("INV-1")]))
    site = unattended.site
    for lane in await site.records.read(sends.lanes, bill.delivery):
        await site.records.write(packing.pack, lane, [bill.id], await site.config(), site.raw)
    audit, erp = await site.records.read(sends.where)
    await site.records.write(sends.settle, [Attempt(audit, now()), Attempt(erp, now(), "it failed")])
    return bill, erp


async def test_a_redispatch_replaces_only_the_send_that_failed(unattended, half_sent):
    bill, _ = half_sent

    assert "its send has failed" in (await unattended.act("replay", bill)).detail
    assert (await unattended.act("replay", bill, redispatch=True)).detail == "accepted, and released to erp"
    assert len(await unattended.released()) == 3


async def test_a_send_that_is_known_to_have_failed_is_retried_in_bulk(unattended, half_sent):
    assert (await unattended.act("retry", half_sent[0], all=True)).done


async def test_a_send_that_may_have_been_delivered_is_retried_only_by_its_id(unattended, half_sent):
    bill, erp = half_sent
    await unattended.site.records.write(sends.remember, erp.id, {"intent": "begun"})

    assert "may have been delivered" in (await unattended.act("retry", bill, all=True)).detail
    assert (await unattended.document(bill.id)).dispatch == "failed"

    assert (await unattended.act("retry", bill)).done
    assert (await unattended.document(bill.id)).dispatch == "pending"
