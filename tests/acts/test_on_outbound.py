"""Where overrides take two people, so does forcing a document of our own."""

import pytest

from console import operating
from console.operating import AskedError
from console.views import approvals
from crossdock.acts.requests import ActRequest
from crossdock.errors import CrossdockError
from crossdock.records import outbound
from crossdock.sending.originating import Order
from tests.sending.documents import invoice, send, written


@pytest.fixture
def site(unattended):
    unattended.reconfigure(approvals={"overrides": True})
    return unattended


async def force(site, person, price="99.00", number="INV-1"):
    order = Order("abcd", "x12/810", invoice(number, price), None, False, force=True)
    return await operating.send(site.site, None, order, person or "root", person)


@pytest.mark.both_stores
async def test_a_number_goes_twice_only_if_two_people_send_the_same(site):
    first = (await send(site, invoice())).written
    assert (await force(site, None, number="INV-2")).new  # which overrides nothing

    for person, price, refusal in [
        (None, "99.00", "only a user of the console"),
        ("ann", "99.00", "waits for a second person"),
        ("ann", "99.00", "asked for this already"),
        ("bo", "98.00", "not do just what ann asked for"),
    ]:
        with pytest.raises(CrossdockError, match=refusal):
            await force(site, person, price)
    [request] = await site.site.records.read(approvals.waiting)
    assert (request.by, request.lines[0].id, len(await written(site))) == ("bo", first.id, 2)

    assert [(await force(site, person, "98.00")).new for person in ("ann", "bo")] == [True, False]
    assert (await site.site.records.read(approvals.waiting), len(await written(site))) == ([], 3)


async def test_a_forced_repeat_is_asked_for_declined_and_confirmed(site):
    name = (await send(site, invoice())).written.id

    async def again(person, **more):
        request = ActRequest(verb="send", actor=person, person=person, ids=[name], force=True, **more)
        return await operating.send_again(site.site, None, request)

    before = await site.site.records.read(outbound.find, name)
    for _ in ("a click", "the same click"):
        with pytest.raises(AskedError):
            await again("ann", id="one")
    assert (await site.operate("decline", name))[0].outcome == "the request by ann to send with force is declined"
    with pytest.raises(AskedError):
        await again("bo")
    assert await site.site.records.read(outbound.find, name) == before

    assert (await again("ann")).new
    assert await site.site.records.read(approvals.waiting) == []
