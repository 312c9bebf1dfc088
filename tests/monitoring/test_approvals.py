from crossdock.monitoring import conditions
from crossdock.records.schema import now
from crossdock.simulation.documents import freight_invoice, interchange


async def test_a_request_on_a_document_that_is_not_held_raises_an_alert_until_it_ends(unattended):
    site = unattended
    site.reconfigure(approvals={"overrides": True})
    [paid] = await site.deliver(interchange([freight_invoice("INV-1")]))
    await site.attempt_sends()

    async def alerts():
        found = await site.site.records.read(conditions.current, await site.site.config(), now())
        return [(one.partner, one.subject) for one in found if one.kind is conditions.Kind.APPROVAL]

    await site.act("replay", paid, redispatch=True, actor="ann", person="ann")
    assert await alerts() == [("abcd", paid.id)]
    await site.act("decline", paid)
    assert await alerts() == []
