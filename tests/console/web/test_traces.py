import re

from playwright.async_api import expect

from crossdock.simulation.documents import freight_invoice, interchange, shipment_status
from tests.bills.billing import bill
from tests.console.web.test_browser import sign_in
from tests.console.web.visiting import MARKUP
from tests.harness import ROUTE_210, partner
from tests.tracing.traffic import STOPS

TENDER = {"shipmentId": "LD/77", "purpose": "00", "paymentMethod": "prepaid", "stops": STOPS}


async def play_a_load(site, console):
    site.reconfigure(partners={"abcd": partner(routes=[ROUTE_210, ROUTE_210 | {"document": "214"}])})
    await console.api.post("/api/send", partner="abcd", spec="x12/204", data=TENDER)
    await site.deliver(interchange([shipment_status("LD/77", "AF", "DAYTON*OH")], kind="214"))
    await site.deliver(interchange([freight_invoice("<i INV-1", shipment="PRO-LD/77")], control=2))


async def test_the_api_gives_a_trace_and_searches_what_was_sent(site, console):
    await play_a_load(site, console)

    [trace] = await console.api.get("/api/traces?number=LD%2F77")
    sent = await console.api.get("/api/outbound?search=ld%2F77")

    assert trace["of"] == {"partner": "abcd", "kind": "load", "number": "LD/77"}
    assert [one["type"] for one in trace["documents"]] == ["204", "214", "210"]
    assert [one["id"] for one in sent["items"]] == [trace["documents"][0]["id"]]
    assert await console.api.get("/api/traces?number=LD%2F77&partner=other") == []


async def test_a_trace_names_the_bill_that_a_re_bill_repeats_by_its_number(site, console):
    for control, amount in ((1, 10), (2, 20)):
        await site.deliver(interchange([bill("INV-7", "L7", LHS=amount)], control=control))

    page = await console.session("auditor").get("/traces?number=L7")

    assert set(re.findall(r"re-bill of ([\w-]+)", page)) == {"INV-7"}


async def test_a_search_and_a_document_each_lead_to_the_trace(page, site, console):
    await play_a_load(site, console)
    documents = page.locator(".trace .what")

    await sign_in(page)
    await page.get_by_role("searchbox").fill("ld/77")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("row").filter(has_text="ours")).to_contain_text("204")
    await page.get_by_role("link", name="Trace this number").click()
    await expect(documents).to_contain_text(["204 sent to", "Departed pickup", "<i INV-1"])

    for place in (0, 2):
        await documents.nth(place).get_by_role("link").first.click()
        await page.get_by_role("link", name="Trace", exact=True).click()
        await expect(documents).to_have_count(3)

    await page.get_by_label("Order, shipment").fill(MARKUP)
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("No order, load or invoice has that number")).to_be_visible()
