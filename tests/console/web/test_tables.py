from playwright.async_api import expect

from tests.console.web.test_browser import sign_in
from tests.harness import partner


async def test_a_held_bills_page_shows_its_rows_and_marks_the_cell(page, site):
    site.reconfigure(partners={"abcd": partner(routes=[{"document": "Invoice", "action": "audit"}])})
    table = b"Invoice #;Invoice Date;Driver;Amount;Total\nA-1;03/04/2026;<b>Bo</b>;10,00;12,50\nA-1;;;2,50;\n"
    [document] = await site.deliver(table)
    await sign_in(page)

    await page.goto(f"/documents/{document.id}")
    await expect(page.locator("#line-2 td")).to_have_text(["A-1", "03/04/2026", "<b>Bo</b>", "10,00", "12,50"])
    await expect(page.locator("#line-2 mark")).to_have_text("03/04/2026")
    await expect(page.locator("#line-3")).to_contain_text("2,50")

    await page.get_by_role("link", name="Open in Test mapping").click()
    await expect(page.get_by_label("Unmapped values")).to_contain_text("Driver")
