"""A form with a mistake comes back on its page, with what was typed."""

from lxml import html

from crossdock.records import accounts
from tests.console.web.visiting import MARKUP, invoices, password_hash
from tests.harness import ROUTE_210, partner


def alert_and_page(reply):
    root = html.document_fromstring(reply.words)
    return root.xpath("string(//*[@role='alert'])"), root


async def test_a_form_comes_back_filled_in_however_often_it_is_wrong(console, site):
    site.reconfigure(partners={"abcd": partner(routes=[ROUTE_210 | {"action": "review", "on_approve": "audit"}])})
    one, _ = await site.deliver(invoices("INV-1", "INV-2"))
    browser = console.session("analyst")
    form = {"act": "approve", "note": f'{MARKUP}"\x01', "csrf": await browser.csrf(), f"seen:{one.id}": "0"}

    first = await browser.ask("POST", "/act", {"Referer": f"{console.url}/review"}, data=form)
    alert, root = alert_and_page(first)
    assert (first.status, "Tick at least one row" in alert) == (400, True)
    assert root.xpath("//input[@name='note']/@value") == [f'{MARKUP}"\ufffd']
    assert not root.xpath("//img[@onerror]")

    [address] = root.xpath("//form[.//input[@name='note']]/@action")
    wrong = form | {"id": one.id, "act": "aprove"}
    _, root = alert_and_page(await browser.ask("POST", address, {"Referer": f"{console.url}/act"}, data=wrong))
    assert root.xpath("//input[@checked]/@value") == [one.id]
    assert (await browser.ask("POST", address, data=form | {"id": one.id, "note": "ok"})).status == 303

    filtered = await browser.ask("GET", "/report?since=2027-02-01&until=2027-01-01&partner=abcd")
    alert, root = alert_and_page(filtered)
    assert (filtered.status, "ends before it starts" in alert) == (400, True)
    assert root.xpath("//input[@name='since']/@value | //option[@selected]/@value") == ["abcd", "2027-02-01"]

    for elsewhere in ("/api/documents.csv", "/.//other.example/", "/nowhere", "/users", "/static/mark.svg", "http://["):
        refused = await browser.ask("POST", "/act", params={"back": elsewhere}, data=form)
        assert (refused.status, "Start again" in refused.words) == (400, False)


async def test_the_page_that_comes_back_has_its_own_route_and_its_own_guards(console, site):
    [bill] = await site.deliver(invoices("INV-1"))
    console.records.write_now(accounts.add, "clerk", "operator", password_hash(), "test", partners=["abcd"])
    clerk = console.session("clerk")

    async def returned_to(page):
        form = {"act": "approve", "csrf": await clerk.csrf()}
        return (await clerk.ask("POST", "/act", params={"back": page}, data=form)).words

    assert "INV-1" in await returned_to(f"/documents/{bill.id}")
    assert "Start again" not in await returned_to("/mapping")
