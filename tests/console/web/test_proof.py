from zipfile import ZipFile

from playwright.async_api import expect

from tests.console.web.test_browser import sign_in
from tests.console.web.visiting import invoices
from tests.sending.documents import invoice, send, verdict


async def test_a_proof_is_for_operators(console, site):
    [document] = await site.deliver(invoices("INV-1"))
    ours = (await send(site, invoice())).written
    viewer = console.session("auditor")

    for path in (f"/documents/{document.id}", f"/outbound/{ours.id}"):
        assert (await console.api.ask("GET", f"/api{path}/proof")).content_type == "application/zip"
        assert (await viewer.ask("GET", f"/api{path}/proof")).status == 403
        assert "Download proof" not in await viewer.get(path)
    assert (await console.api.ask("GET", f"/api/outbound/{document.id}/proof")).status == 404


async def test_an_outbound_page_shows_each_acknowledgement_and_gives_the_proof(page, site):
    ours = (await send(site, invoice())).written
    for control, status in enumerate("RE", 1):
        await site.deliver(verdict(1, status, control=control))

    await sign_in(page)
    await page.goto("/outbound?only=accepted_with_errors")
    await page.locator("td.key a").click()
    await expect(page.locator(".timeline")).to_contain_text("is rejected")
    await expect(page.locator(".strip")).to_contain_text("accepted with errors")
    async with page.expect_download() as started:
        await page.get_by_role("link", name="Download proof").click()

    names = ZipFile(await (await started.value).path()).namelist()
    assert f"proof-{ours.id}/acknowledgement-2/document.edi" in names
