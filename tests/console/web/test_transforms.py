from msgspec.structs import replace
from playwright.async_api import expect

from console.workbench import spec_editing
from console.workbench.trial import Trial, run
from crossdock.simulation.documents import interchange
from tests.console.web.test_browser import sign_in
from tests.end_to_end.test_transforms import shaped
from tests.intake.test_shaping import ACCOUNTS, ROWS, TMS, bill, put


async def test_an_analyst_sees_the_missing_row_tries_the_transform_and_releases_all(page, site):
    shaped(site, tms=TMS)
    held = await site.deliver(interchange([bill(f"A{number}", "DET") for number in range(12)]))

    await sign_in(page)
    await page.goto(f"/mapping?document={held[0].id}")
    result = page.get_by_label("Result")
    await expect(result).to_contain_text("lookups/accounts.csv has no row for code 'DET'")
    await page.get_by_label("Transform", exact=True).fill(ROWS.replace("$money", "$mony"))
    await expect(result).to_contain_text("line 2: nothing defines $mony")
    put(site.root, "lookups/accounts.csv", ACCOUNTS + "DET,5030\n")
    await page.get_by_label("Transform", exact=True).fill(ROWS)
    await expect(result).to_contain_text("A0,,5030,124.50")
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Download", exact=True).click()
    assert (await download.value).suggested_filename == "tms.jsonata"

    await page.goto("/review")
    await page.get_by_label("Choose all 12").check()
    page.on("dialog", lambda dialog: dialog.accept())
    await page.get_by_role("button", name="Replay").click()
    await site.becomes(held[-1].id, dispatch="dispatched")
    [file] = (site.root / "tms").iterdir()
    assert file.read_text().count("5030") == 12


async def test_a_document_that_the_open_spec_is_not_for_is_read_by_its_routes(site):
    trial = Trial(folder=str(site.root / "specs"), name="x12/850", spec=spec_editing.source(site.site, "x12/850").text)
    [tried] = run(replace(trial, payload=interchange([bill("A1")]).decode(), partner="abcd")).documents
    assert (tried.instead, tried.number) == ("x12/210", "A1")


TENDER = """{
  "shipmentId": Load, "purpose": "00", "paymentMethod": "prepaid", "carrier": $table("carriers", Carrier),
  "stops": [rows#$i.{"number": $i + 1, "reason": Stop}]
}"""


async def test_an_outboxs_file_is_shown_as_its_edi(page, site):
    put(site.root, "transforms/tender.jsonata", TENDER)
    put(site.root, "lookups/carriers.csv", "name,scac\nAcmé,ABCD\n")
    outbox = {"type": "folder", "path": "out", "partner": "abcd", "spec": "x12/204", "group_by": "Load"}
    site.reconfigure(outboxes={"tenders": outbox | {"transform": "transforms/tender.jsonata"}})
    table = "Load;Carrier;Stop\nL1;Acmé;LD\nL1;Acmé;UL\nL2;Other;LD\n".encode("cp1252")

    await sign_in(page)
    await page.goto("/mapping")
    await page.get_by_label("Show").select_option(label="The EDI from tenders")
    await page.get_by_label("Try a file").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": table})

    await expect(page.get_by_role("combobox", name="Spec name", exact=True)).to_have_value("x12/204")
    await expect(page.get_by_label("Result")).to_contain_text("B2**ABCD**L1")
    await expect(page.get_by_label("Result")).to_contain_text("lookups/carriers.csv has no row for name 'Other'")
    assert await site.mailbox() == []
