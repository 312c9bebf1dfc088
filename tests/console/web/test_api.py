import csv
from dataclasses import replace
from decimal import Decimal

import jsonschema
import pytest
from prometheus_client.parser import text_string_to_metric_families

from console.web import api
from crossdock.records import documents
from crossdock.simulation.documents import freight_invoice, interchange
from tests.as2.parties import connect, key
from tests.console.web.visiting import FORMULA, MARKUP, invoices, misdated
from tests.harness import SECRET, json_lines, partner


def numbers(page):
    return [document["number"] for document in page["items"]]


@pytest.mark.both_stores
async def test_documents_are_found_filtered_and_paged(console, site, monkeypatch):
    get = console.api.get
    await site.deliver(invoices("A", "B", "C"))
    [held, _] = await site.deliver(
        interchange([freight_invoice("D"), freight_invoice("E")], control=2).replace(b"*20001~ST", b"*9~ST")
    )

    first = await get("/api/documents?limit=3")
    rest = await get(f"/api/documents?limit=2&after={first['next']}")
    assert (numbers(first), numbers(rest), rest["next"]) == (["E", "D", "C"], ["B", "A"], None)
    expected = {
        "search=bol-b": "B",
        "search=0001&partner=abcd": "CBA",
        "search=1&after=" + first["next"]: "BA",
        "status=accepted&partner=abcd&type=210&dispatch=dispatched&limit=2": "EC",
        "partner=other&status=accepted": "",
        f"delivery={held.delivery}&status=accepted": "E",
        f"since={held.received_at:%F}&until={held.received_at:%F}&limit=1": "E",
        "until=2020-01-01": "",
    }
    for common in (documents.COMMON, 1):
        monkeypatch.setattr(documents, "COMMON", common)
        assert {query: "".join(numbers(await get(f"/api/documents?{query}"))) for query in expected} == expected
    for query in ("staus=review", "status=held", "since=yesterday", "limit=0", "after=999", "search=%00"):
        assert (await console.api.ask("GET", f"/api/documents?{query}")).status == 400, query


@pytest.mark.both_stores
async def test_every_answer_fits_the_openapi_description_and_has_its_page(console, site):
    carrier = connect(site)
    await carrier.post(carrier.prepare(invoices("X"), signer=key("STRANGER")).message)
    [document] = await site.deliver(invoices("A", test=True))
    await site.command("submit", "-", "--partner", "abcd", stdin=b"ISA*cut short")
    described, analyst = await console.stranger.get("/api/openapi.json"), console.session("analyst")
    ids = {"documents": document.id, "deliveries": document.delivery, "partners": "abcd", "specs": "x12/210"}
    await console.api.post("/api/review/replay", id="first", ids=[document.id])
    ids["acts"] = "first"
    for kind in ("outbound", "quarantine"):
        ids[kind] = (await console.api.get(f"/api/{kind}"))["items"][0]["id"]

    assert sum(map(len, described["paths"].values())) == len(api.OPERATIONS)
    for path, methods in described["paths"].items():
        if "get" in methods and "{number}" not in path:  # the tests of containers download attachments
            answer = await console.api.get(path.format(id=ids.get([*path.split("/"), ""][2])))
            if content := methods["get"]["responses"]["200"]["content"].get("application/json"):
                jsonschema.validate(answer, content["schema"] | {"components": described["components"]})
    for kind in ids.keys() - {"specs"}:
        assert ids[kind] in await analyst.get("/activity" if kind == "acts" else f"/{kind}")
        assert SECRET not in await analyst.get(f"/{kind}/{ids[kind]}")
    for path in ("/deliveries?status=failed", "/outbound?only=failed", "/quarantine?resolved=true", "/report", "/"):
        assert "</main>" in await analyst.get(path)
    sheet = {
        part["title"]: dict(part["facts"])
        for part in (await analyst.get("/api/partners/abcd?host=edi.example"))["sheet"]
    }
    assert sheet["AS2"]["URL"].startswith("http://edi.example:")
    assert key("SHIPPER").certificate.fingerprint in sheet["AS2"]["Our certificate"]


@pytest.mark.both_stores
async def test_acts_are_recorded_under_their_user(console, site):
    site.reconfigure(partners={"abcd": partner(routes=[{"document": "210", "on_approve": "audit"}])})
    first, second, third = await site.deliver(invoices("A", "B", "C"))

    [done] = await console.api.post("/api/review/approve", ids=[first.id], note="checked")
    assert (done["id"], done["done"]) == (first.id, True)
    await site.becomes(first.id, status="approved", dispatch="dispatched")
    for unclear in ({}, {"filter": {"partnr": "abcd"}}, {"filter": {}, "force": True}):
        assert (await console.api.ask("POST", "/api/review/reject", json=unclear)).status == 400
    rejected = await console.api.post("/api/review/reject", filter={"cause": "routed_to_review"})
    assert [one["id"] for one in rejected] == [second.id, third.id]
    story = (await console.api.get(f"/api/documents/{first.id}"))["timeline"]
    assert [entry["by"] for entry in story if entry["by"]] == ["analyst (token tests)"]


async def test_a_document_and_its_duplicate_link_to_each_other(console, site):
    [first], [second] = [await site.deliver(invoices("A", control=control)) for control in (1, 2)]

    assert (await console.api.get(f"/api/documents/{first.id}"))["timeline"][-1]["link"] == second.id
    assert f'href="/documents/{first.id}"' in await console.session("auditor").get(f"/documents/{second.id}")


async def test_a_document_is_sent_once_with_its_amount_exact(console):
    data = '{"invoiceNumber": "7", "invoiceDate": "2026-09-14", "total": 1234567890.10, "shipmentId": "S", '
    data += '"paymentMethod": "prepaid", "carrier": "ABCD"}'
    body = f'{{"partner": "abcd", "spec": "x12/210", "key": "k", "data": {data}}}'
    first, again = [await (await console.api.ask("POST", "/api/send", data=body)).json() for _ in range(2)]

    assert "*123456789010*" in first["outbound"]["text"], first
    assert (first["new"], again["new"], again["outbound"]["id"]) == (True, False, first["outbound"]["id"])


async def test_partner_text_stays_text_in_an_export(console, site):
    await site.deliver(interchange([freight_invoice(FORMULA), freight_invoice("@A;=1", cents=-500)]))
    await site.deliver(invoices(MARKUP[:-1], control=2))

    rows = list(csv.DictReader((await console.api.get("/api/documents.csv")).lstrip("\ufeff").splitlines()))
    assert [(row["number"], row["total"]) for row in rows] == [
        (MARKUP[:-1], "1245.00"),
        ("'@A;=1", "-5.00"),
        (f"'{FORMULA}", "1245.00"),
    ]


@pytest.mark.both_stores
async def test_control_totals_add_up_exactly_with_test_traffic_and_currencies_apart(console, site):
    bills = [freight_invoice(f"N{cents}", cents=cents) for cents in (10, 20, 999_999_999_999)]
    in_euros = freight_invoice("E", cents=500)
    in_euros.insert(1, "C3*EUR")
    await site.deliver(interchange([*bills, in_euros, misdated("M")]))
    await site.deliver(interchange(bills[:1], control=2))
    await site.deliver(interchange(bills[:1], control=3, test=True))

    totals = await console.api.get("/api/report")
    assert [(one["test"], one["currency"], one["count"], one["amount"]) for one in totals["sums"]] == [
        (False, None, 5, "10000000000.39"),
        (False, "EUR", 1, "5.00"),
        (True, None, 1, "0.10"),
    ]
    assert totals["documents"] == totals["intake"]["documents"] == 7
    assert {line["status"]: line["without_amount"] for line in totals["lines"][:3]}["review"] == 1
    assert sum(Decimal(line["amount"]) for line in totals["lines"][:3]) == Decimal("10000000000.39")
    assert json_lines(await site.command("report", "--json")) == totals["lines"]
    assert b"7 read from them, 7 counted above" in (await site.command("report")).stdout
    assert (await console.api.get("/api/report?until=2020-01-01"))["lines"] == []


async def test_metrics_tell_what_was_taken_dropped_and_refused(console, site):
    carrier = connect(site)
    message, _ = carrier.prepare(invoices("A"), recipient=None)
    altered = replace(message, body=message.body.replace(b"DAYTON", b"DENVER"))
    forged, unsigned = (carrier.prepare(invoices("B"), signer=signer).message for signer in (key("STRANGER"), None))
    for one in (message, message, altered, forged, unsigned):
        await carrier.post(one)

    families = text_string_to_metric_families(await console.api.get("/metrics"))
    found = {one.name: one.value for it in families for one in it.samples if one.labels.get("partner") == "abcd"}
    expected = {
        "deliveries": 1,
        "repeats_dropped": 1,
        "as2_positive_mdns": 1,
        "refusals": 3,
        "as2_signature_invalid": 2,
    }
    assert {name: found[f"crossdock_{name}_total"] for name in expected} == expected
    assert found["crossdock_quarantined"] == 3
    assert found["crossdock_certificate_expiry_timestamp_seconds"] == key("ABCD").certificate.not_after.timestamp()
    waiting = [one["id"] for one in (await console.api.get("/api/quarantine"))["items"]]
    assert not any(one["done"] for one in await console.api.post("/api/quarantine/reprocess", ids=waiting))
    assert all(one["done"] for one in await console.api.post("/api/quarantine/dismiss", ids=waiting))
    assert (await console.api.get("/api/quarantine"))["items"] == []


async def test_a_workflow_is_linked_in_the_ui_that_the_configuration_names(console, site):
    [document] = await site.deliver(invoices("INV-1"))
    site.reconfigure(temporal=site.settings["temporal"] | {"ui": "https://temporal.example.com/ui/"})

    page = await console.session("auditor").get(f"/documents/{document.id}")

    assert 'href="https://temporal.example.com/ui/namespaces/' in page
