from playwright.async_api import expect

from crossdock.simulation.containers import pdf, zipped
from tests.console.web.test_browser import sign_in
from tests.console.web.visiting import MARKUP
from tests.containers.inputs import PNG, XLSX, edi


async def test_a_bills_page_offers_its_scan_and_its_deliverys_page_accounts_for_every_member(page, site, tmp_path):
    files = {"a.edi": edi(1), "a.pdf": pdf(), f"{MARKUP}.png": PNG, "rates.xlsx": XLSX, "b.edi": b""}
    (tmp_path / "bills.zip").write_bytes(data := zipped(files))
    [document] = await site.deliver(data)
    await sign_in(page)

    await page.goto(f"/documents/{document.id}")
    await expect(page.get_by_role("link", name=f"{MARKUP}.png")).to_be_visible()
    async with page.expect_download() as started:
        await page.get_by_role("link", name="a.pdf").click()
    download = await started.value
    assert (download.suggested_filename, (await download.path()).read_bytes()) == ("a.pdf", files["a.pdf"])

    await page.goto(f"/deliveries/{document.delivery}")
    await expect(page.get_by_role("row", name="b.edi")).to_contain_text("The file is empty")

    await page.goto("/mapping")
    await page.get_by_label("Try a file").set_input_files(tmp_path / "bills.zip")
    await expect(page.get_by_label("Result", exact=True)).to_contain_text("INV-1")
