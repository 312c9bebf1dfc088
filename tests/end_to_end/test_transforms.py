"""A site whose destinations take their own shapes, with Temporal and the command line."""

import pytest

from crossdock.simulation.documents import freight_invoice, interchange, purchase_order
from tests.harness import ROUTE_210, eventually, json_lines, partner
from tests.intake.test_shaping import ACCOUNTS, ROWS, TMS, bill, put


def shaped(site, **destinations):
    put(site.root, "transforms/tms.jsonata", ROWS)
    put(site.root, "transforms/api.jsonata", '{"Bill": {"@number": number, "Total": $sum(data.lines.charges.amount)}}')
    put(site.root, "lookups/accounts.csv", ACCOUNTS)
    routes = [ROUTE_210 | {"action": list(destinations)}]
    site.reconfigure(destinations=destinations, partners={"abcd": partner(routes=routes)})


@pytest.mark.both_stores
async def test_bills_that_wait_for_a_row_are_released_by_one_command_and_a_backup_has_the_files(site, tmp_path):
    shaped(site, tms=TMS | {"filename": "bills.csv"})
    payload = interchange([bill("A1", "DET"), bill("A2"), bill("A3", "DET")])
    (sample := tmp_path / "sample.edi").write_bytes(payload)
    checked = await site.command("check", sample, "--destination", "tms")
    assert (checked.returncode, checked.stderr.count(b"has no row for code 'DET'")) == (1, 2)

    first, _, last = await site.deliver(payload)
    assert (site.root / "tms/bills.csv").read_bytes() == checked.stdout

    put(site.root, "lookups/accounts.csv", ACCOUNTS + "DET,5030\n")
    done = json_lines(await site.command("replay", "--cause", "unknown_code", "--json"))
    assert [line["done"] for line in done] == [True, True]
    await site.becomes(last.id, dispatch="dispatched")
    rows = [row for file in (site.root / "tms").iterdir() for row in file.read_text().splitlines()[1:]]
    assert sorted(row.partition(",")[0] for row in rows) == ["A1", "A1", "A2", "A2", "A3", "A3"]

    await site.command("backup", tmp_path / "backup")
    assert (tmp_path / "backup/transforms/tms.jsonata").read_text() == ROWS
    assert "DET" in (tmp_path / "backup/lookups/accounts.csv").read_text()
    assert (await site.document(first.id)).status == "accepted"


async def test_a_webhook_gets_xml_with_headers_in_which_partner_text_stays_text(site):
    headers = {"X-Bill": 'bill; number="${number}"', "content-type": "text/xml"}
    api = {"type": "webhook", "url": site.audit.url, "transform": "transforms/api.jsonata", "format": "xml"}
    shaped(site, api=api | {"headers": headers})
    await site.deliver(interchange([freight_invoice('A";<1', cents=30)]))
    [call] = site.audit.calls
    assert call.body.endswith(b'<Bill number="A&quot;;&lt;1"><Total>0.3</Total></Bill>\n')
    assert (call.headers["X-Bill"], call.headers["Content-Type"]) == ('bill; number="A%22%3B%3C1"', "text/xml")


async def test_a_script_is_given_the_rows_with_their_name_and_type(site):
    keep = ["sh", "-c", '{ echo "$CROSSDOCK_FILENAME $CROSSDOCK_CONTENT_TYPE"; cat; } > got']
    shaping = {"transform": TMS["transform"], "format": "csv", "filename": "${number}.txt", "header_row": False}
    shaped(site, tms={"type": "script", "command": keep, **shaping})
    await site.deliver(interchange([bill("A1")]))
    assert (site.root / "got").read_text() == "A1.txt text/csv; charset=utf-8\nA1,,5010,1120.50\nA1,,5020,124.50\n"


async def test_a_turnaround_echoes_the_partners_own_item_numbers(site):
    put(site.root, "lookups/items.csv", "theirs,ours\nKR-101,OURS-1\nKR-102,OURS-2\n")
    for name in ("x12/850", "x12/855"):
        site.write_spec(
            "fields: {lines: {fields: {productIds: {fields: {value: {from: PO107, lookup: items}}}}}}", name
        )
    site.reconfigure(partners={"abcd": partner(routes=[{"document": "850", "action": "audit", "turnaround": "855"}])})
    await site.deliver(interchange([purchase_order("PO1")], kind="850"))
    [reply] = await eventually(site.mailbox)
    assert site.audit.documents()[0]["data"]["lines"][0]["productIds"][0]["value"] == "OURS-1"
    assert ("KR-101" in reply, "OURS" in reply) == (True, False)
