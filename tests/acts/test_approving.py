"""What takes two people is never done by one, however that person goes about it."""

from decimal import Decimal
from functools import partial

import pytest

from console.views import approvals
from crossdock.acts.handler import ActHandler
from crossdock.acts.opening import open_signalled
from crossdock.acts.signals import Command, Signal
from crossdock.lifecycle.second_person import above_limit
from crossdock.records import accounts, acts
from crossdock.records.documents import Filter
from crossdock.simulation.documents import freight_invoice, interchange
from tests.harness import ROUTE_210, partner

ANN, BO = ({"actor": name, "person": name} for name in ("ann", "bo"))


@pytest.fixture
def site(unattended):
    unattended.reconfigure(
        approvals={"overrides": True, "above": {"usd": "5000"}}, partners={"abcd": partner(currency="USD")}
    )
    return unattended


async def bill(site, number="INV-1", cents=600_000, control=1):
    return (await site.deliver(interchange([freight_invoice(number, cents=cents)], control=control)))[0]


async def waiting(site):
    return await site.site.records.read(approvals.waiting)


@pytest.mark.parametrize(
    ("currency", "total", "net_change", "why"),
    [
        ("USD", "5000.00", None, None),
        ("usd", "5000.01", None, "5,000.01 usd is above the limit of 5,000"),
        ("USD", "6000.00", "10.00", "6,000.00 USD is above the limit of 5,000"),
        ("USD", "-6000.00", "6000.00", "6,000.00 USD is above the limit of 5,000"),
        ("CAD", "-6000.00", "-6000.00", None),
        ("CAD", "1.00", None, "no limit is set for CAD"),
        (None, "1.00", None, "it states no currency, and its partner has no `currency`"),
        ("USD", None, "0.00", "it has no total to compare with the limit"),
    ],
)
def test_an_amount_that_is_above_its_limit_or_in_doubt_takes_two(currency, total, net_change, why):
    assert above_limit({"USD": Decimal(5000)}, currency, total, net_change) == why
    assert above_limit({}, currency, total, net_change) is None


async def test_a_large_bill_that_no_rule_held_waits_for_two_people(site):
    small, large = await bill(site, "INV-0", 500_000), await bill(site, control=2)
    assert (small.status, large.cause, large.acknowledgement) == ("accepted", "above_limit", "sent")

    assert (await site.act("approve", large, note="agreed by phone", **ANN)).asked
    again = [
        await site.act("approve", large, **ANN),
        await site.act("approve", large, actor="ann (token ci)", person="ann"),
        await site.act("approve", large, actor="bo"),
        await site.act("replay", large, **BO),
        await site.act("approve", large, seen={large.id: 0}, **BO),
    ]
    assert [(line.done, line.asked) for line in again] == [(False, False)] * 5
    [request] = await waiting(site)
    assert (request.by, request.note, request.lines[0].total) == ("ann", "agreed by phone", "6000.00")
    assert request.lines[0].would == "it would be approved, and go to audit, with a net change of +6,000.00"
    assert await site.released() == [small.id]

    assert (await site.act("approve", large, **BO)).outcome == "approved, and released to audit; ann asked for it"
    assert (await site.act("replay", large, **ANN)).done
    assert (sorted(await site.released()), await waiting(site)) == ([small.id, large.id], [])
    assert (await site.act("replay", large, redispatch=True, **BO)).asked


async def test_a_signal_is_nobody_whatever_name_it_gives(site):
    large = await bill(site)
    await site.act("approve", large, **ANN)

    for verb, done in (("approve", False), ("decline", True)):
        command = Command(id=verb, subject=large.delivery, act=verb, request=Signal(by="bo"))
        act = await site.site.records.write(open_signalled, command)
        await ActHandler(site.site, await site.site.settings(), act, site).run()
        assert [line.is_done for line in await site.site.records.read(acts.lines_of, verb)] == [done]
    assert (await site.released(), await waiting(site)) == ([], [])


async def test_a_change_of_route_or_of_mapping_starts_again(site):
    large = await bill(site)
    await site.act("approve", large, **ANN)
    site.reconfigure(
        destinations=site.settings["destinations"] | {"erp": {"type": "script", "command": "true"}},
        partners={"abcd": partner(currency="USD", routes=[ROUTE_210 | {"action": "erp"}])},
    )
    assert "would not do just what ann asked for" in (await site.act("approve", large, **BO)).outcome

    site.write_spec("fields:\n  shipmentId: {from: N902(01=CN)}")
    await site.act("replay", large, **ANN)
    assert await waiting(site) == []
    assert (await site.act("approve", large, **ANN)).asked
    assert await site.released() == []


@pytest.mark.both_stores
async def test_bulk_acts_ask_confirm_and_decline_line_by_line(site):
    one, two, three = await site.deliver(interchange([freight_invoice(f"INV-{n}", cents=700_000) for n in range(3)]))
    everything = Filter(cause="above_limit")

    assert [line.asked for line in await site.operate("approve", which=everything, **ANN)] == [True] * 3
    assert (await site.act("decline", two, **BO)).outcome == "the request by ann to approve is declined"
    assert "bo got there first" in (await site.act("decline", two, **ANN)).outcome
    lines = await site.operate("approve", which=everything, **BO)

    assert [(line.done, line.asked) for line in lines] == [(True, False), (False, True), (True, False)]
    assert sorted(await site.released()) == [one.id, three.id]
    assert [line.id for line in await site.operate("decline", which=everything, **ANN)] == [two.id]


async def test_every_override_takes_two(site):
    first = await bill(site, cents=100_00)
    await site.attempt_sends()
    copy, rebill = await bill(site, cents=100_00, control=2), await bill(site, cents=150_00, control=3)
    refused = await bill(site, cents=160_00, control=4)
    assert (await site.act("reject", refused, **ANN)).done

    for verb, document, how in [
        ("replay", copy, {}),
        ("replace", rebill, {"force": True}),
        ("replay", refused, {"force": True}),
        ("approve", first, {"redispatch": True}),
        ("reject", copy, {"force": True}),
    ]:
        before = await site.document(document.id), await site.released()
        line = await site.act(verb, document, **how, **ANN)
        assert (line.asked, "Without `force` it is refused" in line.outcome) == (True, "force" in how), line
        assert (await site.document(document.id), await site.released()) == before
        assert (await site.act(verb, document, **how, **BO)).done, verb
        await site.attempt_sends(lambda _, ids: "refused" if copy.id in ids else None)


@pytest.mark.both_stores
@pytest.mark.parametrize("setting", [{"overrides": True}, {"above": {"USD": "100"}}])
async def test_a_send_that_may_have_arrived_goes_again_only_by_two(unattended, setting):
    site = unattended
    one, two = await site.deliver(interchange([freight_invoice("INV-1"), freight_invoice("INV-2")]))
    await site.attempt_sends(lambda *_: "timed out", refused=False)
    site.reconfigure(approvals=setting)

    assert (await site.act("split", one, force=True, **ANN)).asked
    assert (await site.act("split", two, force=True, **BO)).asked
    assert (await site.act("retry", one, force=True, **ANN)).asked
    assert (await site.act("decline", one, **BO)).done
    await site.operate("split", one.delivery, force=True, **BO)
    [request] = await waiting(site)
    assert (await site.attempt_sends(), request.lines[0].number) == ([], "INV-1 and 1 more")

    await site.operate("split", request.lines[0].id, force=True, **ANN)
    assert (len(await site.attempt_sends()), await waiting(site)) == (2, [])


@pytest.mark.parametrize(
    "edit",
    [
        "shape: null",
        "fields:\n  total: {from: N902(01=SI), type: amount, default: '1.00'}",
        "fields:\n  total: {from: N902(01=SI), type: amount, required: true}",
    ],
)
async def test_one_person_cannot_have_a_large_bill_read_as_a_smaller_one(site, edit):
    large = await bill(site)
    site.write_spec(edit)

    assert (await site.act("replay", large, **ANN)).asked
    assert (await site.document(large.id)).data == large.data
    assert "ann asked for it" in (await site.act("replay", large, **BO)).outcome


async def test_a_bill_whose_spec_has_no_shape_does_not_pass_unmeasured(site):
    site.write_spec("shape: null")

    assert (await bill(site)).cause == "above_limit"


@pytest.mark.parametrize("change", [accounts.remove, accounts.disable, partial(accounts.set_access, role="viewer")])
async def test_a_request_ends_with_its_askers_right_to_act(site, change):
    large = await bill(site)
    site.site.records.write_now(accounts.add, "ann", "operator", "hash", "test")
    await site.act("approve", large, **ANN)

    site.site.records.write_now(change, "ann", "test")

    assert (await site.act("approve", large, **BO)).asked
