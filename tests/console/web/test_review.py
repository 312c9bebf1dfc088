import re
from decimal import Decimal
from html import unescape

from console.web.pages import review
from crossdock.records import accounts, briefs
from crossdock.simulation.documents import freight_invoice, interchange
from tests.console.web.visiting import invoices, password_hash
from tests.harness import partner


def rows_of(page):
    cells = (re.sub(r"<[^>]*>", " ", row) for row in re.findall(r"(?s)<tr>(?!<th).*?</tr>", page))
    return [" ".join(text.split()) for text in cells]


async def test_failed_sends_show_numbers_and_amounts_on_page_after_page(console, site, monkeypatch):
    monkeypatch.setattr(review, "RECORDS_A_PAGE", 2)
    site.reconfigure(
        destinations={
            "audit": site.settings["destinations"]["audit"] | {"attempts": 1, "url": f"{site.audit.url}/down"}
        }
    )
    site.reconfigure(partners={"abcd": partner(currency="USD")})
    site.audit.statuses["/down"] = 400
    with_a_held_one = interchange([freight_invoice("HELD", date="20260231"), freight_invoice("A")])
    for data in (with_a_held_one, invoices("B", "C", "D", "E", control=2), invoices("F", control=3)):
        await site.becomes((await site.deliver(data))[-1].id, dispatch="failed")
    analyst = console.session("analyst")

    first = await analyst.get("/review")
    second = await analyst.get(unescape(re.search(r'rel="next" href="(.*?)"', first)[1]))

    assert [re.split(" USD| B306", row)[0] for row in rows_of(first) + rows_of(second)] == [
        "A abcd 1,245.00",
        "B, C, D and 1 more abcd 4,980.00",
        "HELD 210 abcd",
        "F abcd 1,245.00",
    ]
    assert 'rel="next"' not in second
    assert rows_of(await analyst.get("/review?group=dispatch+failed&page=9")) == rows_of(second)
    listed = [re.split(r" \d{4}-", row)[0] for row in rows_of(await analyst.get("/deliveries"))]
    assert listed == [
        "F abcd 1,245.00 USD 1 not dispatched",
        "B, C, D and 1 more abcd 4,980.00 USD 4 not dispatched",
        "HELD, A abcd 1 held 1 not dispatched",
    ]


async def test_a_brief_adds_up_only_what_is_alike_and_few(unattended, monkeypatch):
    monkeypatch.setattr(briefs, "MOST_ADDED", 2)
    in_dollars, canadian = freight_invoice("A"), freight_invoice("B")
    canadian.insert(1, "C3*CAD")
    files = [invoices("X", "Y"), interchange([in_dollars, canadian], control=2), invoices(*"PQRS", control=3)]
    ids = [(await unattended.deliver(data))[0].delivery for data in files]

    found = await unattended.site.records.read(briefs.of_deliveries, [*ids, "another"])

    assert [(one.count, one.total) for one in found.values()] == [(2, Decimal("2490.00")), (2, None), (4, None)]


async def test_a_hold_that_a_setting_clears_leads_an_admin_to_its_form(console, site):
    site.reconfigure(partners={"abcd": partner(), "wxyz": partner("02/WXYZ")})
    await console.records.write(accounts.add, "root", "admin", password_hash(), "test")
    await site.deliver(interchange([freight_invoice("A")], sender="02/WXYZ"))
    await site.deliver(interchange([freight_invoice("B")], receiver="ZZ/OTHER", control=2))
    await site.deliver(interchange([["B10*P1*L1*ABCD"]], kind="214", control=3))
    held = {one["cause"]: one["id"] for one in (await console.api.get("/api/search"))["items"]}

    assert "held of its documents (" in await console.session("root").get("/configuration/partners/abcd/details")
    for cause, form in (("sender_not_allowed", "partners/abcd/details"), ("wrong_receiver", "organization")):
        assert f'"/configuration/{form}"' in await console.session("root").get(f"/documents/{held[cause]}")
