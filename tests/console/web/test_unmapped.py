import json

from playwright.async_api import expect

from console.views import unmapped
from crossdock.records import documents
from tests.console.web.test_browser import sign_in
from tests.harness import partner
from tests.syntax.bills import SECRET, bill


async def test_a_page_lists_what_is_unmapped_until_the_spec_maps_it(page, site):
    site.reconfigure(partners={"abcd": partner(routes=[{"document": "*", "action": "audit"}])})
    [document] = await site.deliver(json.dumps(bill(dock={"door": "<b>7</b>"}, password=SECRET)).encode())
    await sign_in(page)

    await page.goto(f"/documents/{document.id}")
    table = page.get_by_label("Unmapped values")
    await expect(table.get_by_role("row", name="dock.door")).to_contain_text("<b>7</b>")
    await expect(table).not_to_contain_text(SECRET)

    await page.get_by_role("link", name="Open in Test mapping").click()
    await expect(table).to_contain_text("dock.door")
    await page.get_by_label("Spec", exact=True).fill("extends: json/Invoice\nfields: {door: dock.door}")
    await expect(table).not_to_contain_text("dock.door")


async def test_a_document_whose_mapping_failed_is_found_by_its_number_and_shows_the_rest(page, site):
    site.reconfigure(partners={"abcd": partner(routes=[{"document": "*", "action": "audit"}])})
    written = {"invoiceNumber": "Q-77", "invoiceDate": "03/04/2026", "total": "41.50", "purchaseOrder": "P-9"}
    [document] = await site.deliver(json.dumps(written).encode())
    assert (document.number, bytes(document.data)) == ("Q-77", b"null")
    await sign_in(page)

    await page.goto(f"/documents/{document.id}?view=summary")
    await expect(page.get_by_text("This is what could be read")).to_be_visible()
    await expect(page.locator("dl.fields").first).to_contain_text("41.50")


async def test_a_document_past_the_bound_on_size_is_neither_examined_nor_salvaged(unattended, monkeypatch):
    unattended.reconfigure(partners={"abcd": partner(routes=[{"document": "*", "action": "audit"}])})
    [document] = await unattended.deliver(json.dumps(bill(invoiceDate="03/04/2026")).encode())
    [row], settings = (
        await unattended.site.records.read(documents.by_ids, [document.id]),
        await unattended.site.settings(),
    )
    assert b"INV-7" in unmapped.salvaged_of(row, settings)

    monkeypatch.setattr(unmapped, "MOST_BYTES", len(row.text) - 1)

    assert unmapped.salvaged_of(row, settings) is None
    assert unmapped.unmapped_of(row, settings).too_long
