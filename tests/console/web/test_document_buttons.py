from lxml import html

from tests.console.web.visiting import invoices


async def test_a_document_offers_no_act_beside_the_one_that_is_asked_for(console, site):
    site.reconfigure(approvals={"above": {"USD": "1"}})
    [bill] = await site.deliver(invoices("INV-1"))
    await site.operate("approve", bill.id, person="ann")

    page = html.fromstring(await console.session("analyst").get(f"/documents/{bill.id}"))

    assert page.xpath("//button[@name='act'][not(ancestor::details)]/text()") == ["Confirm", "Decline"]
