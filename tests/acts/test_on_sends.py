"""Putting a failed send right never gives a destination a bill that it has."""

import pytest

from crossdock.records import sends
from crossdock.records.documents import Filter
from crossdock.simulation.documents import freight_invoice, interchange
from tests.harness import ROUTE_210, partner

pytestmark = pytest.mark.both_stores


@pytest.fixture
async def half_sent(unattended):
    """A bill that `audit` has, and whose send to `erp` has failed."""
    unattended.reconfigure(
        destinations=unattended.settings["destinations"] | {"erp": {"type": "script", "command": "true"}},
        partners={"abcd": partner(routes=[ROUTE_210 | {"action": ["audit", "erp"]}])},
    )
    [bill] = await unattended.deliver(interchange([freight_invoice("INV-1")]))
    tried = await unattended.attempt_sends(lambda send, _: "it failed" if send.endpoint == "erp" else None)
    return bill, next(send for send, _, error in tried if error)


async def failed_batch(site, *, refused=True):
    """Three bills in one send, and a destination that will not take the second."""
    bills = await site.deliver(interchange([freight_invoice(f"INV-{number}") for number in range(3)]))

    def refuse_the_second(_, ids):
        return "HTTP 422" if bills[1].id in ids else None

    await site.attempt_sends(refuse_the_second, refused=refused)
    return bills, refuse_the_second


async def test_a_redispatch_replaces_only_the_send_that_failed(unattended, half_sent):
    bill, _ = half_sent

    assert "its send has failed" in (await unattended.act("replay", bill)).outcome
    assert (await unattended.act("replay", bill, redispatch=True)).outcome == "accepted, and released to erp"
    assert len(await unattended.released()) == 3


async def test_a_redispatch_leaves_alone_a_destination_that_has_it_under_an_old_name(unattended, half_sent):
    destinations = unattended.settings["destinations"]
    unattended.reconfigure(
        destinations={"ledger": destinations["audit"], "erp": destinations["erp"]},
        partners={"abcd": partner(routes=[ROUTE_210 | {"action": ["ledger", "erp"]}])},
    )

    assert (await unattended.act("replay", half_sent[0], redispatch=True)).outcome == "accepted, and released to erp"


@pytest.mark.parametrize(
    ("error", "outcome"),
    [(None, "the dispatch to erp is delivered"), ("500", "the dispatch to erp failed again (500)")],
)
async def test_a_retry_is_done_only_once_its_send_has_succeeded(unattended, half_sent, error, outcome):
    [before] = await unattended.operate("retry", which=Filter(), id="again")
    await unattended.attempt_sends(lambda *_: error)
    [after] = await unattended.operate("retry", which=Filter(), id="again")

    assert (before.done, before.pending) == (False, True)
    assert (after.done, after.pending, after.outcome) == (error is None, False, outcome)


async def test_a_send_that_may_have_been_delivered_is_retried_only_by_force(unattended, half_sent):
    bill, erp = half_sent
    await unattended.site.records.write(sends.remember, erp.id, {"intent": "begun"})

    for chosen in ({"all": True}, {}):
        assert "may have been delivered" in (await unattended.act("retry", bill, **chosen)).outcome
    assert (await unattended.document(bill.id)).dispatch == "failed"

    assert (await unattended.act("retry", bill, force=True)).pending
    assert (await unattended.document(bill.id)).dispatch == "pending"


async def test_of_two_retries_the_second_is_told_of_the_first(unattended, half_sent):
    await unattended.operate("retry", half_sent[0].delivery, actor="ap")

    assert "ap got there first" in (await unattended.act("retry", half_sent[0], actor="ar")).outcome


@pytest.mark.parametrize(("chosen", "parts"), [("delivery", [1, 1, 1]), ("id", [2, 1])])
async def test_a_batch_is_split_and_the_result_says_which_bill_is_refused(unattended, chosen, parts):
    bills, refuse = await failed_batch(unattended)

    await unattended.operate("split", getattr(bills[1], chosen), id="apart")
    tried = await unattended.attempt_sends(refuse)

    assert [len(carried) for _, carried, _ in tried] == parts
    lines = await unattended.operate("split", getattr(bills[1], chosen), id="apart")
    assert [(line.id, line.done) for line in lines] == [(bill.id, bill is not bills[1]) for bill in bills]
    assert [one.dispatch for one in await unattended.documents()] == ["dispatched", "failed", "dispatched"]
    assert "alone in its send" in (await unattended.act("split", bills[1])).outcome


async def test_a_batch_that_the_destination_may_have_is_split_only_by_force(unattended):
    bills, refuse = await failed_batch(unattended, refused=False)
    await unattended.act("retry", bills[0])
    await unattended.attempt_sends(refuse, refused=True)

    assert "plainly refused" in (await unattended.act("split", bills[1])).outcome
    assert await unattended.attempt_sends() == []
    assert (await unattended.act("split", bills[1], force=True)).override == "force"
    assert len(await unattended.attempt_sends()) == 2


async def test_the_rest_of_a_batch_goes_on_without_a_bill_that_is_rejected(unattended):
    bills, refuse = await failed_batch(unattended)
    await unattended.act("reject", bills[1], force=True)

    assert "`split` it" in (await unattended.act("retry", bills[0])).outcome
    await unattended.operate("split", bills[0].delivery)

    sent = [document["id"] for _, carried, _ in await unattended.attempt_sends(refuse) for document in carried]
    assert (sent, await unattended.alerts()) == ([bills[0].id, bills[2].id], [])


async def test_a_batch_is_not_split_into_parts_that_would_hold_other_values(unattended):
    bills, _ = await failed_batch(unattended)
    unattended.write_spec("fields: {total: {from: LX/L104}}")
    unattended.reconfigure(
        destinations=unattended.settings["destinations"] | {"archive": {"type": "folder", "path": "archive"}},
        partners={"abcd": partner(routes=[ROUTE_210 | {"action": ["audit", "archive"], "unbalanced": "dispatch"}])},
    )
    await unattended.act("replay", bills[0], force=True)

    assert "a new version" in (await unattended.act("split", bills[1])).outcome
