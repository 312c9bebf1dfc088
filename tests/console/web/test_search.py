import csv
import html
import re
from datetime import datetime
from decimal import Decimal
from io import BytesIO

from openpyxl import load_workbook

from console.views import exports, spreadsheet
from crossdock.config.loading import load_config
from crossdock.simulation.documents import interchange
from tests.bills.billing import bill
from tests.console.web.visiting import FORMULA
from tests.harness import json_lines


def links(page, pattern):
    return [html.unescape(address) for address in re.findall(pattern, page)]


def listed(page):
    return re.findall(r'<td class="key"><a href="[^"]+">([^<]+)', page)


async def test_the_page_the_api_the_command_and_the_exports_find_the_same(console, site, tmp_path, monkeypatch):
    await site.deliver(
        interchange(
            [
                bill("00123", "S1", LHS=1234.5, PO=FORMULA, CN="0077", BM="B-1"),
                bill("A-1234", "S2", currency="CAD", date="20260801", LHS=20),
                bill("A-12345", "S3", LHS=3),
            ]
        )
    )
    clerk, query, expected = console.session("auditor"), "search=123&sort=amount", ["00123", "A-1234", "A-12345"]

    first = await clerk.get(f"/documents?{query}&limit=2")
    rest = await clerk.get(*links(first, r'rel="next" href="([^"]+)"'))
    assert listed(first) + listed(rest) == expected
    assert [one["number"] for one in (await clerk.get(f"/api/search?{query}"))["items"]] == expected
    assert [
        one["number"] for one in json_lines(await site.command("search", "123", "--sort=amount", "--json"))
    ] == expected
    assert [one["number"] for one in (await clerk.get("/api/documents?search=123"))["items"]] == ["00123"]

    as_csv, as_xlsx = links(first, r'href="(/api/search[^"]+)"')
    rows = list(csv.DictReader((await clerk.get(as_csv)).removeprefix("\ufeff").splitlines()))
    names = ("number", "total", "invoice_date", "purchase_order", "pro_number", "bill_of_lading")
    assert [row["number"] for row in rows] == expected
    assert [rows[0][name] for name in names] == ["00123", "1234.50", "2026-09-14", f"'{FORMULA}", "0077", "B-1"]
    await site.command("search", "123", "--sort=amount", "--xlsx", tmp_path / "found.xlsx")
    async with site.http.get(console.url + as_xlsx, headers=clerk.headers) as reply:
        downloaded = BytesIO(await reply.read())
    for file in (downloaded, tmp_path / "found.xlsx"):
        headings, row, *_ = load_workbook(file).active.rows
        cells = {heading.value: (cell.value, cell.data_type) for heading, cell in zip(headings, row, strict=True)}
        day = datetime.fromisoformat("2026-09-14")
        assert [cells[name] for name in names[:5]] == [
            ("00123", "s"),
            (1234.5, "n"),
            (day, "d"),
            (FORMULA, "s"),
            ("0077", "s"),
        ]
    monkeypatch.setattr(spreadsheet, "MOST_XLSX_ROWS", 2)
    assert "filter them, or export CSV" in (await clerk.ask("GET", as_xlsx)).words

    hidden = await clerk.get("/documents?search=12345&currency=CAD")
    assert "No document has" not in hidden
    assert listed(await clerk.get(*links(hidden, r'href="([^"]+)">Search without'))) == ["A-12345"]
    assert "No document has" in await clerk.get("/documents?search=98765&currency=CAD")
    assert "See the documents of" in await clerk.get("/documents?search=ABCD&currency=CAD")
    mistaken = await clerk.ask("GET", "/documents?min_amount=ten")
    assert (mistaken.status, 'value="ten"' in mistaken.words, "not an amount" in mistaken.words) == (400, True, True)

    await site.deliver(interchange([bill("T-1", "S4")], control=2, test=True))
    await site.deliver(interchange([bill("U-1", "S5")], control=3, sender="02/NEWW"))
    await site.deliver(interchange([["B10*P1*L1*ABCD"]], kind="214", control=4))
    lines = re.findall(r'<td class="figure"><a href="(/documents[^"]+)">(\d+)', await clerk.get("/report"))
    assert sum(int(count) for _, count in lines) == 6
    for address, count in lines:
        assert len(listed(await clerk.get(html.unescape(address)))) == int(count), address
    totals = csv.DictReader((await clerk.get("/api/report.csv")).splitlines())
    assert [row["amount"] for row in totals if row["type"] == "214"] == [""]


async def test_a_workbook_has_names_and_the_sites_times(unattended):
    [received] = await unattended.deliver(interchange([bill("A-1", "S1")]))
    unattended.settings["partners"]["abcd"]["name"] = "ABCD Freight"
    unattended.reconfigure(organization=unattended.settings["organization"] | {"time_zone": "Asia/Tokyo"})
    found = exports.documents_at(unattended.site.records, [1])

    spreadsheet.write_xlsx(exports.for_a_workbook(found, load_config(unattended.root)), file := BytesIO())

    cells = dict(zip(*load_workbook(file).active.values, strict=True))
    assert [*cells.values()][:3] == ["A-1", "210", "ABCD Freight"]
    ahead = cells["received_at (Asia/Tokyo)"] - received.received_at.replace(tzinfo=None)
    assert round(ahead.total_seconds()) == 9 * 3600


def test_any_text_is_text_in_a_workbook_and_no_amount_is_rounded():
    texts = ["=1+2", "{=1+2}", "http://example.com", "<r><t>x</t></r>", "<r>&</r>", " 1e5 ", "TRUE"]
    spreadsheet.write_xlsx(
        [["heading"], *([text] for text in texts), [Decimal("12345678901234567.89")]], file := BytesIO()
    )

    cells = [cell for [cell] in load_workbook(file).active.rows][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        (text, "s") for text in (*texts, "12345678901234567.89")
    ]
