"""Pausing, resuming and freeing a subject, from the page and the API."""

from playwright.async_api import expect

from tests.console.web.test_browser import sign_in
from tests.end_to_end.test_dispatch import timer_is_set
from tests.ordering.traffic import numbers_at, schedule, supplier


async def blocked(site):
    site.reconfigure(
        partners=supplier(), destinations={"audit": site.settings["destinations"]["audit"] | {"attempts": 1}}
    )
    site.audit.statuses["/"] = 422
    await site.deliver(schedule(1), "oem")
    site.audit.statuses.clear()
    later = await site.post(schedule(2), "oem")
    await timer_is_set(site, later)
    return later


async def test_an_operator_pauses_gives_up_what_blocks_a_subject_and_resumes(site, console, page):
    later = await blocked(site)
    await sign_in(page)
    await page.get_by_role("link", name="Dispatch failed").click()
    await page.get_by_role("button", name="Pause audit").click()
    await expect(page.get_by_text("Paused by analyst")).to_be_visible()

    await page.get_by_role("button", name="Give up").click()
    await page.locator("[name=note]").fill("the next schedule replaces it")
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("rejected after its release").first).to_be_visible()
    await page.goto("/queues")
    assert numbers_at(site) == []
    await page.get_by_role("button", name="Resume audit").click()

    await site.finished(later)
    assert numbers_at(site) == ["JIT2"]


async def test_the_api_retries_all_that_failed_and_a_viewer_only_looks(site, console):
    later, viewer = await blocked(site), console.token("auditor", "tests")
    queue = (await viewer.get("/api/queues"))[0]
    assert (queue["state"], queue["failed"], queue["waiting"], queue["blocked_subjects"]) == ("down", 1, 1, 1)

    assert [line["done"] for line in await console.api.post("/api/queues/destination:audit/retry")] == [True]

    await site.finished(later)
    assert numbers_at(site) == ["JIT1", "JIT2"]
