"""From a stranger's first message to a dispatched invoice, in Chromium and with no shell."""

from difflib import ndiff

import pytest
from playwright.async_api import expect

from crossdock.as2.errors import As2Error
from crossdock.credentials import certificates
from crossdock.records import accounts
from crossdock.simulation.as2_carrier import As2Carrier
from tests.as2.parties import key
from tests.console.web.visiting import invoices, password_hash
from tests.harness import eventually


@pytest.fixture
async def page(page, console):
    console.records.write_now(accounts.add, "root", "admin", password_hash(), "test")
    session = console.records.write_now(accounts.open_session, "root", "")
    await page.context.add_cookies([{"name": "crossdock_session", "value": session, "url": console.url}])
    return page


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).click()


async def test_an_admin_takes_an_as2_partner_from_quarantine_to_a_dispatched_invoice(page, site):
    ours, theirs, file = key("SHIPPER"), key("WXYZ"), site.root / "crossdock.yaml"
    certificates.save(site.root / "keys/as2.pem", [ours])
    site.reconfigure(organization=site.settings["organization"] | {"as2": {"id": "SHIPPER", "keys": "keys/as2.pem"}})
    file.write_text(before := file.read_text().replace("partners:", "# Ask accounts first.\npartners:  # by SCAC"))
    await site.site.reload()
    carrier = As2Carrier(site.http, f"{site.url}/as2", theirs, ours.certificate, name="WXYZ AS2")
    with pytest.raises(As2Error):
        await carrier.send(invoices("W-1", sender="02/WXYZ"))

    async with carrier.serving() as url:
        await page.goto("/quarantine")
        await page.locator("td.key a").click()
        await page.get_by_role("link", name="Add this partner").click()
        for label, known in (("Its AS2 id", "WXYZ AS2"), ("Interchange ids", "02/WXYZ"), ("Types of document", "210")):
            await expect(page.get_by_label(label)).to_have_value(known)
        upload = {"name": "wxyz.cer", "mimeType": "application/pkix-cert", "buffer": theirs.certificate.der}
        await page.get_by_label("Its certificate").set_input_files(upload)
        await page.get_by_role("group", name="What to do with them").get_by_label("Send them to audit").check()
        await press(page, "Add the partner")
        await expect(page.get_by_label("Its AS2 address")).to_have_accessible_description(
            "This is needed. Where it takes our acknowledgements."
        )
        await page.get_by_label("Its AS2 address").fill(url)
        await page.get_by_role("button", name="Add the partner").dblclick()
        await press(page, "Reprocess")
        await expect(page.get_by_role("status")).to_contain_text("Done.")

        await eventually(lambda: carrier.received and site.audit.documents())
        await press(page, "Test the connection")
        await expect(page.get_by_role("status")).to_contain_text("It can be reached")
    assert [document["number"] for document in site.audit.documents()] == ["W-1"]
    assert b"AK9*A" in carrier.received[0].payload
    assert {line[0] for line in ndiff(before.splitlines(), file.read_text().splitlines())} == {" ", "+"}


async def test_a_new_senders_held_document_leads_to_its_partner_and_on_to_replay_and_answer(page, site):
    [held] = await site.deliver(invoices("V-1", sender="02/VAAA"))

    await page.goto(f"/documents/{held.id}")
    await page.get_by_role("link", name="Add this partner").click()
    await expect(page.get_by_label("Whose connection")).to_have_value("abcd")
    await page.get_by_role("group", name="What to do with them").get_by_label("Send them to audit").check()
    await press(page, "Add the partner")
    await press(page, "Replay")
    await site.becomes(held.id, status="accepted", dispatch="dispatched", partner="vaaa")
    await press(page, "Answer")

    await expect(page.get_by_role("status")).to_contain_text("Answer by root")
    await expect(page.get_by_label("What waits")).to_have_count(0)
    assert ["AK9*A" in answer for answer in await site.mailbox()] == [True]
