"""A route whose action is another partner: a customer's 850 becomes the warehouse's 940."""

from unittest.mock import patch

import pytest

from activities import forwarding
from crossdock.records import outbound, sends
from crossdock.simulation.documents import interchange, purchase_order
from tests.harness import eventually, partner

TO_940 = """{
  "orderNumber": purchaseOrder, "status": "N", "purchaseOrder": purchaseOrder,
  "lines": [lines.{
    "quantity": quantity, "unit": unit, "productIds": [{"code": "VN", "value": $table("items", productIds[0].value)}]
  }]
}"""
ITEMS = "theirs,ours\nKR-101,A1\nKR-102,A2\n"


def put(site, path, text):
    (site.root / path).parent.mkdir(exist_ok=True)
    (site.root / path).write_text(text)


@pytest.fixture
def forwarding_site(site):
    def configured(transform=f"data.{TO_940}", route=None, **warehouse):
        put(site, "transforms/940.jsonata", transform)
        put(site, "lookups/items.csv", ITEMS)
        dc = {"type": "partner", "partner": "whse", "spec": "x12/940", "transform": "transforms/940.jsonata"}
        routes = [{"document": "850", "action": "dc", "test_action": "dc"} | (route or {})]
        partners = {"abcd": partner(routes=routes), "whse": partner("ZZ/WHSE", routes=[], **warehouse)}
        site.reconfigure(destinations={"dc": dc | {"retry_every": "0.1s"}}, partners=partners)
        return site

    return configured


def orders(*sets, control=1):
    return interchange(sets, kind="850", control=control)


async def test_an_order_reaches_the_warehouse_once(forwarding_site, site):
    forwarding_site(outbound={"type": "webhook", "url": site.audit.url})
    [order] = await site.deliver(orders(purchase_order("PO-1")))
    [copy] = await site.deliver(orders(purchase_order("PO-1"), control=2))
    await site.operate("replay", order.id)

    [call] = await eventually(lambda: site.audit.calls)
    assert b"~W05*N*PO-1*PO-1~LX*1~W01*12*CA**VN*A1~W01*24*CA**VN*A2~" in call.body
    assert (order.dispatch, copy.status) == ("dispatched", "duplicate")
    [written] = await site.site.records.read(outbound.where)
    assert (written.partner, written.test) == ("whse", False)
    assert written.verdict in outbound.UNANSWERED
    assert written.id.encode() in (await site.command("show", order.id)).stdout


async def test_what_the_transform_or_the_guide_refuses_is_held_and_the_rest_go(forwarding_site):
    site = forwarding_site()
    site.write_spec("sendingGuide: {W0502: {length: 1..5}}", "x12/940")
    found = await site.deliver(
        orders(purchase_order("PO-1"), purchase_order("PO-2", lines=3), purchase_order("PO-333"))
    )
    assert [one.cause for one in found] == [None, "unknown_code", "transform_failed"]
    assert "the 940 would not conform: orderNumber" in found[2].note
    assert not (await site.operate("approve", found[2].id))[0].done
    assert len(await site.mailbox("whse")) == 1

    put(site, "lookups/items.csv", ITEMS + "KR-103,A3\n")
    await site.operate("replay", found[1].id)
    await site.becomes(found[1].id, dispatch="dispatched")
    assert len(await site.mailbox("whse")) == 2


async def test_an_approval_sends_it_and_test_traffic_stays_test_traffic(forwarding_site):
    site = forwarding_site(route={"action": "review", "on_approve": "dc"})
    [held] = await site.deliver(orders(purchase_order("PO-1")))
    await site.deliver(orders(purchase_order("PO-2"), control=2).replace(b"*P*", b"*T*", 1))
    await site.operate("approve", held.id)
    await site.becomes(held.id, dispatch="dispatched")
    assert [one.test for one in await site.site.records.read(outbound.where)] == [True, False]


async def test_an_attempt_that_dies_after_writing_writes_nothing_more(forwarding_site, site):
    forwarding_site(f'[data.{TO_940}, {{"partner": "abcd", "data": data.{TO_940}}}]')
    written = forwarding._written

    async def dying(transmission):
        queued = await written(transmission)
        if queued[0].new:
            site.write_spec("sendingGuide: {W0502: {length: 1..1}}", "x12/940")
            raise OSError("killed")
        return queued

    with patch.object(forwarding, "_written", dying):
        [order] = await site.deliver(orders(purchase_order("PO-1")))
    assert (order.dispatch, site.site.problem) == ("dispatched", None)
    assert [one.partner for one in await site.site.records.read(outbound.where)] == ["whse", "abcd"]


async def test_a_number_that_has_gone_fails_the_dispatch(forwarding_site):
    site = forwarding_site(f'$merge([data.{TO_940}, {{"orderNumber": "SAME"}}])')
    site.write_spec("write: {once: true}", "x12/940")
    found = await site.deliver(orders(purchase_order("PO-1"), purchase_order("PO-2")))
    assert sorted(one.dispatch for one in found) == ["dispatched", "failed"]
    [failed] = await site.site.records.read(sends.where, sends.FAILED)
    assert "has gone to whse before" in failed.last_error


async def test_check_shows_the_edi_that_the_partner_would_get(forwarding_site):
    site = forwarding_site()
    (site.root / "po.edi").write_bytes(orders(purchase_order("PO-1")))
    done = await site.command("check", site.root / "po.edi", "--partner", "abcd", "--destination", "dc")
    assert done.stdout.startswith(b"ISA*")
    assert b"~W05*N*PO-1*PO-1~" in done.stdout
