from playwright.async_api import expect

from tests.console.web.test_browser import sign_in
from tests.matching.trade import freight, matching, receive, tender


async def test_a_held_bill_shows_both_sides_and_counts_on_the_scorecard(site, console, page):
    matching(site, "tender", expects=[{"sent": "204", "answer": "990", "within": "2h"}])
    await tender(site, "<b 77")
    await receive(site, "990", "B1*ABCD*B77*20260910*A")
    held = await receive(site, "210", freight("A", "B77", ("400", 1100)))
    await sign_in(page)

    await page.goto(f"/documents/{held.id}")
    await expect(page.locator(".match h3")).to_have_text(["Tender <b 77", "Its bills 100.00 over"])

    await page.goto("/partners/abcd?span=week")
    await expect(page.get_by_role("img", name="Its 990 within 2 hours of our 204")).to_be_visible()
    await expect(page.locator(".measure").last).to_contain_text("1 still held")
