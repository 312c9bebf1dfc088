"""Two people approve a bill, in the console, by the API and at a shell."""

from lxml import html
from playwright.async_api import expect

from crossdock.records import accounts
from crossdock.simulation.documents import freight_invoice, interchange
from tests.console.web.visiting import password_hash
from tests.harness import json_lines, partner
from tests.sending.documents import invoice, send


async def test_a_second_person_finds_the_request_in_review_and_confirms_it(console, site, page):
    site.reconfigure(
        approvals={"overrides": True, "above": {"USD": "5000"}}, partners={"abcd": partner(currency="USD")}
    )
    console.records.write_now(accounts.add, "bo", "operator", password_hash(), "test")
    one, two = await site.deliver(interchange([freight_invoice(f"INV-{n}", cents=700_000) for n in (1, 2)]))
    own, other = (
        {"CROSSDOCK_TOKEN": console.records.write_now(accounts.add_token, name, "shell", None, None, "test")}
        for name in ("analyst", "bo")
    )

    asked = await console.api.post("/api/review/approve", ids=[one.id, two.id], note="agreed with the carrier")
    assert [(line["done"], line["asked"]) for line in asked] == [(False, True)] * 2
    [listed] = await console.api.get("/api/approvals")
    assert json_lines(await site.command("approvals", "--json")) == [listed]
    assert "Confirm" not in await console.session("analyst").get("/review")
    for env, said in ((None, b"only a user of the console"), (own, b"you have asked for this already")):
        done = await site.command("approve", two.id, "--by", "analyst", env=env)
        assert (done.returncode, said in done.stdout) == (1, True)
    assert (await site.command("approve", two.id, env=other)).returncode == 0

    name, _, secret = console.session("bo").headers["Cookie"].partition("=")
    await page.context.add_cookies([{"name": name, "value": secret, "url": console.url}])
    await page.goto("/review")
    card = page.get_by_label("Waits for your approval")
    await expect(card).to_contain_text("analyst (token tests) asked to approve")
    await expect(card).to_contain_text("agreed with the carrier")
    await card.get_by_label("Choose INV-1").check()
    await card.get_by_role("button", name="Confirm").click()

    await site.becomes(one.id, status="approved", dispatch="dispatched")
    assert await console.api.get("/api/approvals") == []


async def test_a_forced_repeat_of_ours_is_confirmed_in_review(console, site):
    site.reconfigure(approvals={"overrides": True})
    console.records.write_now(accounts.add, "bo", "operator", password_hash(), "test", partners=["abcd"])
    name, bo = (await send(site, invoice())).written.id, console.session("bo")

    assert (await console.api.ask("POST", f"/api/outbound/{name}/again", json={"force": True})).status == 409
    [act] = html.fromstring(await bo.get("/review")).xpath("//button[.='Confirm']/@value")
    form = {"csrf": await bo.csrf(), "act": act, "id": name}
    reason = (await bo.ask("POST", "/act", data=form)).words
    done = await bo.ask("POST", "/act", data=form | {"note": "agreed"})

    assert ("Our 810 INV-1" in reason, "analyst (token tests) asked to send it" in reason) == (True, True)
    assert "analyst (token tests) asked for it" in await bo.get(done.headers["Location"])


async def test_a_bill_that_waits_for_a_second_person_is_listed_once(console, site):
    async def shown():
        page = html.fromstring(await console.session("analyst").get("/review"))
        counts = [*page.xpath("//h1/small/text()"), *page.xpath("//h2/span/text()"), *page.xpath("//@data-count")]
        return page.xpath(f"count(//input[@name='id'][contains(@value, '{last.id}')])"), counts

    site.reconfigure(approvals={"above": {"USD": "5000"}}, partners={"abcd": partner(currency="USD")})
    *_, last = await site.deliver(interchange([freight_invoice(f"INV-{n}", cents=700_000 + n) for n in range(12)]))
    assert await shown() == (1, ["12 documents held", "12", "12"])

    await console.api.post("/api/review/approve", ids=[last.id])

    assert await shown() == (1, ["12 documents held", "1", "11", "11"])
