import csv

import pytest
from playwright.async_api import expect

from crossdock.simulation.documents import freight_invoice, interchange
from tests.bills.billing import bill
from tests.console.web.visiting import MARKUP, PASSWORD, STRICT_SPEC, invoices, misdated
from tests.harness import ROUTE_210, partner

REVIEWED = partner("02/WXYZ", routes=[{"document": "210", "on_approve": "audit"}])
LISTS = (
    "",
    "documents",
    "traces",
    "review",
    "deliveries",
    "outbound",
    "quarantine",
    "partners",
    "mapping",
    "report",
    "activity",
)


async def sign_in(page):
    await page.goto("/")
    await page.get_by_label("Name").fill("analyst")
    await page.get_by_label("Password").fill(PASSWORD)
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("heading", name="Overview")).to_be_visible()


async def tab_to(page, target):
    for _ in range(60):
        await page.keyboard.press("Tab")
        if await target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"Tab does not reach {target}")


async def test_an_analyst_fixes_a_spec_replays_an_invoice_and_approves_another(page, site):
    (site.root / "specs/x12").mkdir(parents=True)
    (site.root / "specs/x12/abcd.yaml").write_text(STRICT_SPEC)
    site.reconfigure(partners={"abcd": partner(routes=[ROUTE_210 | {"spec": "x12/abcd"}]), "wxyz": REVIEWED})
    [unmapped] = await site.deliver(invoices("INV-1", control=4711))
    [held] = await site.deliver(invoices("INV-2", sender="02/WXYZ"), "wxyz")

    await sign_in(page)
    await page.get_by_role("searchbox").fill("4711")
    await page.keyboard.press("Enter")
    await page.locator("td.key a").click()
    await expect(page.get_by_label("What it waits for")).to_contain_text("shipmentId")
    await page.get_by_role("link", name="Open in Test mapping").click()
    await expect(page.get_by_label("Result")).to_contain_text("1 error")
    await page.get_by_label("Spec", exact=True).fill(STRICT_SPEC.replace("N902(01=SI)", "B303"))
    await expect(page.get_by_label("Result")).to_contain_text('"shipmentId": "SINV-1"')
    await page.get_by_role("button", name="Save to the site").click()
    await expect(page.get_by_text("Saved x12/abcd")).to_be_visible()
    await page.get_by_role("link", name="Back to").click()
    await page.get_by_role("button", name="Replay", exact=True).click()
    await expect(page.get_by_role("status")).to_contain_text("Replay by analyst: accepted, and released to audit")
    await site.becomes(unmapped.id, status="accepted", dispatch="dispatched")

    await page.get_by_role("link", name="Review", exact=True).click()
    await page.get_by_label("Choose INV-2").check()
    await page.get_by_role("button", name="Approve").click()
    await expect(page.get_by_role("status")).to_have_text("1 done, 0 not done")
    await site.becomes(held.id, status="approved", dispatch="dispatched")
    assert [document["number"] for document in site.audit.documents()] == ["INV-1", "INV-2"]


async def test_a_whole_group_is_acted_on_but_not_what_came_after_it_was_shown(page, site):
    site.reconfigure(partners={"wxyz": REVIEWED})
    await site.deliver(invoices(*map(str, range(1, 13)), sender="02/WXYZ"), "wxyz")
    await sign_in(page)
    await page.goto("/review")
    [late] = await site.deliver(invoices("late", sender="02/WXYZ", control=2), "wxyz")

    page.on("dialog", lambda dialog: dialog.accept())
    await page.get_by_label("Choose all 12").check()
    await page.get_by_role("button", name="Reject").click()

    await expect(page.get_by_role("status")).to_have_text("12 done, 0 not done")
    assert [document.id for document in await site.documents(status="review")] == [late.id]


async def test_it_works_by_keyboard_alone(page, site):
    site.reconfigure(partners={"wxyz": REVIEWED})
    [held] = await site.deliver(invoices("INV-2", sender="02/WXYZ"), "wxyz")
    await sign_in(page)
    await page.wait_for_load_state()

    await page.keyboard.type("/pro-inv-2\n")
    await page.wait_for_url("**/documents?*")
    await tab_to(page, page.get_by_role("link", name="INV-2"))
    await page.keyboard.press("Enter")
    await tab_to(page, page.get_by_label("What it waits for").get_by_label("Note"))
    await page.keyboard.type("rate agreed\n")  # Enter in the note chooses no act
    await page.keyboard.press("Tab")
    await page.keyboard.press("Enter")

    await expect(page.get_by_role("status")).to_contain_text(
        "Approve by analyst: approved, and released to audit (rate"
    )
    await site.becomes(held.id, status="approved")


async def test_every_page_fits_a_narrow_window_and_shows_markup_as_text(page, site):
    bill = freight_invoice("<b>1</b>")
    bill[5] = f"N1*SH*{MARKUP}</textarea>"
    data = interchange([bill, misdated(MARKUP)]).replace(b"*P*>~", b"*P*:~")
    marked, held = await site.deliver(data)
    views = [f"documents/{one.id}?view={view}" for one in (marked, held) for view in ("summary", "edi", "json")]
    others = (f"mapping?document={marked.id}", f"deliveries/{held.delivery}", "partners/abcd", "account")
    await page.set_viewport_size({"width": 380, "height": 800})
    await sign_in(page)

    for path in (*LISTS, *views, *others, f"documents?search={MARKUP}"):
        assert (await page.goto(f"/{path}")).status == 200
        if path == others[0]:
            await expect(page.get_by_label("Result")).to_contain_text(MARKUP)
        if path in views[:3]:
            await expect(page.get_by_role("main")).to_contain_text(MARKUP)
            await expect(page.get_by_role("heading", level=1)).to_have_text("<b>1</b>")
        assert await page.locator("main img").count() == 0, path
        assert await page.evaluate("document.documentElement.scrollWidth") <= 380, path


async def test_a_finding_deep_in_a_10000_line_document_is_one_click_away(page, site):
    lines = [segment for n in range(1, 10_001) for segment in (f"LX*{n}", f"L1*{n}***{'1.00' if n == 9000 else 100}")]
    [document] = await site.deliver(interchange([[*freight_invoice("BIG", cents=1_000_000)[:14], *lines]]))
    await sign_in(page)

    await page.goto(f"/documents/{document.id}")
    await expect(page.get_by_text("Lines 1 to 500 of 20,016")).to_be_visible()
    await page.get_by_role("link", name="Line 18015").click()

    await expect(page.locator("mark")).to_have_text("1.00")
    await expect(page.locator("mark")).to_be_in_viewport()
    assert await page.locator("*").count() < 15_000


async def test_choosing_all_reaches_none_that_has_joined_the_group_and_a_reload_does_nothing(page, site):
    site.reconfigure(partners={"wxyz": REVIEWED})
    strangers = await site.deliver(invoices(*"abcde", sender="02/NEW"), "wxyz")
    group = await site.deliver(invoices(*map(str, range(1, 13)), sender="02/WXYZ", control=2), "wxyz")
    await sign_in(page)
    await page.goto("/review")
    site.reconfigure(partners={"wxyz": REVIEWED | {"ids": [*REVIEWED["ids"], {"qualifier": "02", "id": "NEW"}]}})
    assert all(line.done for line in await site.operate("replay", *(one.id for one in strangers)))
    await site.operate("reject", group[0].id, actor="colleague")

    page.on("dialog", lambda dialog: dialog.accept())
    await page.get_by_label("Choose all 12").check()
    await page.get_by_label("The route's action is review").get_by_role("button", name="Approve").click()

    for _ in range(2):
        await expect(page.get_by_role("status")).to_have_text("11 done, 1 not done")
        await expect(page.get_by_role("row").nth(1)).to_contain_text("colleague got there first")
        await page.reload()
    assert [one.id for one in await site.documents(status="review")] == [one.id for one in strangers]


async def test_duplicates_are_replayed_only_one_at_a_time_with_a_reason_and_as_an_override(page, site):
    for control in (1, 2):
        await site.deliver(invoices("A", "B", control=control))
    await sign_in(page)
    page.on("dialog", lambda dialog: dialog.accept())

    await page.goto("/documents?status=duplicate")
    await page.get_by_label("Choose all of these").check()
    await page.get_by_role("button", name="Replay").click()
    await expect(page.get_by_role("status")).to_have_text("0 done, 2 not done")

    await page.goto("/documents?status=duplicate")
    await page.get_by_label("Choose A", exact=True).check()
    await page.get_by_role("button", name="Replay").click()
    await page.get_by_label("Reason").fill("the first was lost in the ERP")
    assert len(site.audit.documents()) == 2
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("status")).to_have_text("1 done, 0 not done")

    await page.get_by_role("link", name="Activity").click()
    await expect(page.get_by_role("row").nth(1)).to_contain_text("override: duplicate")
    await expect(page.get_by_role("row").nth(1)).to_contain_text("lost in the ERP")


async def test_a_retry_that_fails_again_says_so(page, site):
    site.reconfigure(destinations={"audit": {"type": "webhook", "url": site.audit.url, "attempts": 1}})
    site.audit.statuses["/"] = 500
    [failed] = await site.deliver(invoices("A"))
    await sign_in(page)

    await page.goto(f"/documents/{failed.id}")
    await page.get_by_role("button", name="Retry").click()

    await expect(page.get_by_role("status")).to_contain_text("Not done. Retry by analyst: the dispatch to audit failed")


async def test_a_delivery_with_a_held_bill_and_a_cut_interchange_offers_an_act_for_each(page, site):
    [held] = await site.deliver(invoices("A", test=True) + b"ISA*00*cut")
    await sign_in(page)
    await page.goto(f"/deliveries/{held.delivery}")

    await page.get_by_label("What it waits for").get_by_role("button", name="Reject").click()
    await expect(page.get_by_role("status").first).to_contain_text("Done. Reject by analyst: the failed delivery is")
    await page.get_by_label("Choose A", exact=True).check()
    await page.get_by_role("button", name="Approve").click()

    await expect(page.get_by_role("status")).to_have_text("1 done, 0 not done")


async def test_what_our_997_rejected_is_released_as_a_group_once_the_spec_is_fixed(page, site):
    site.write_spec("rules: {require: [ITD06]}")
    await site.deliver(invoices(*map(str, range(1, 13))))
    site.write_spec("")
    await site.command("replay", "--cause", "not_conformant")
    await sign_in(page)
    await page.goto("/review")

    page.on("dialog", lambda dialog: dialog.accept())
    await page.get_by_label("Choose all 12").check()
    await page.get_by_label("Note").fill("our spec was wrong")
    await page.get_by_role("button", name="Approve anyway").click()

    await expect(page.get_by_role("status")).to_have_text("12 done, 0 not done")
    await expect(page.get_by_role("heading", level=1)).to_contain_text("override: force")


async def test_a_rebill_is_released_by_force_from_its_page_once_a_reason_is_given(page, site):
    await site.deliver(invoices("A"))
    [rebill] = await site.deliver(interchange([freight_invoice("A", cents=900)], control=2))
    await sign_in(page)
    await page.goto(f"/documents/{rebill.id}")

    page.on("dialog", lambda dialog: dialog.accept())
    await page.get_by_text("Overrides").click()
    await page.get_by_role("button", name="Approve with force").click()
    await expect(page.get_by_role("row").nth(1)).to_contain_text("9.00")
    await page.get_by_label("Reason").fill("a second load")
    await page.keyboard.press("Enter")

    await expect(page.get_by_role("status")).to_contain_text("(a second load) override: force")
    await site.becomes(rebill.id, dispatch="dispatched")


async def test_a_clerk_sees_a_re_bill_beside_its_rival_and_replaces_that(page, site):
    first, second, _ = await site.deliver(interchange([bill(), bill("1001A", LHS=1080), bill("2002")]))
    await sign_in(page)
    await expect(page.locator(".card", has_text="Stopped from being paid twice")).to_contain_text("2,080.00")

    await page.goto(f"/documents/{second.id}")
    await expect(page.get_by_role("heading", name="Side by side")).to_contain_text("the same shipment")
    await expect(page.get_by_label("What it waits for")).to_contain_text("it looks like 1001:")
    await expect(page.locator(".differs th")).to_have_text(["Number differs", "Charges differs", "Total differs"])
    await expect(page.get_by_role("button", name="Count both +1,080.00")).to_be_visible()
    await page.get_by_label("What it waits for").get_by_label("Note").fill("reweighed")
    await page.get_by_role("button", name="Replace the other +80.00").click()

    await expect(page.get_by_role("status")).to_contain_text("Replace by analyst: approved")
    await expect(page.locator("tfoot")).to_have_text("Owed1,080.00")
    assert (await site.becomes(second.id, dispatch="dispatched")).adjusts == first.id
    exported = csv.DictReader((await (await page.request.get("/api/documents.csv")).text()).splitlines())
    assert [(row["net_change"], row["owed"]) for row in exported] == [
        ("1000.00", ""),
        ("80.00", "80.00"),
        ("1000.00", "1000.00"),
    ]
