import html
import re

import pytest

from console.workbench import spec_editing
from crossdock.records import outbound
from crossdock.records.schema import now
from crossdock.upkeep import retention
from tests.console.web.visiting import STRICT_SPEC, invoices


async def save(console, name, text, version=None):
    return await console.api.ask("PUT", f"/api/specs/{name}", json={"text": text, "version": version})


async def test_a_viewer_can_try_a_spec_and_nothing_is_stored(console, site):
    viewer, draft = console.token("auditor", "own"), {"name": "x12/210", "payload": invoices("A").decode()}

    [tried] = (await viewer.post("/api/try", spec="extends: x12/210", **draft))["documents"]
    assert (tried["data"]["total"], tried["findings"]) == ("1245.00", [])
    assert (await viewer.post("/api/try", spec="extends: x12/210\nfields:\n  a: QQ01", **draft))["spec_line"] == 3
    assert (await site.deliveries(), list(site.root.glob("specs/**/*"))) == ([], [])


async def test_a_trial_is_bounded_in_size_and_time(console, monkeypatch):
    draft = {"name": "x12/210", "spec": "extends: x12/210"}
    reply = await console.api.ask("POST", "/api/try", json=draft | {"payload": "x" * 2_000_001})
    assert (reply.status, "at most 2,000,000" in reply.words) == (400, True)

    monkeypatch.setattr(spec_editing, "SECONDS", 1)
    endless = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    assert "was stopped after" in (await console.api.ask("POST", "/api/try", json=draft | {"spec": endless})).words


async def test_a_save_is_checked_against_every_spec_and_is_on_the_record(console, site):
    saved = await (await save(console, "x12/strict", STRICT_SPEC)).json()
    assert (site.root / "specs/x12/strict.yaml").read_text() == STRICT_SPEC
    [event] = (await console.api.get("/api/events?limit=1"))["items"]
    assert (event["actor"], event["detail"]) == ("analyst (token tests)", "x12/strict is saved")
    assert "+extends: x12/210" in event["note"]

    breaks_another = await save(console, "ubl/Invoice", "extends: x12/990")  # ubl/CreditNote extends it
    assert (breaks_another.status, "ubl/CreditNote" in breaks_another.words) == (400, True)
    assert (await save(console, "x12/strict", "extends: x12/210")).status == 409
    assert (await save(console, "x12/strict", "extends: x12/210", saved["version"])).status == 200
    assert [path.name for path in site.root.glob("specs/x12/*")] == ["strict.yaml"]


async def test_a_save_cannot_leave_the_specs_folder(console, site, tmp_path):
    (site.root / "specs").mkdir()
    (site.root / "specs/linked").symlink_to(tmp_path)
    before = (site.root / "crossdock.yaml").read_text()

    for name in ("..%2Fcrossdock", "%2Fabsolute", ".hidden", "linked/out"):
        assert (await save(console, name, "extends: x12/210")).status == 400, name
    assert ((site.root / "crossdock.yaml").read_text(), list(tmp_path.glob("*.yaml"))) == (before, [])


OTHER_SYNTAXES = {
    "edifact/INVOIC": b"UNB+UNOC:3+ABCD:02+SHIPPER:ZZ+260916:0830+1'UNH+1+INVOIC:D:96A:UN'BGM+380+O?'N\xc9IL??'"
    b"DTM+137:20260914:102'UNS+S'MOA+9:12.50'UNT+6+1'UNZ+1+1'",
    "json/Invoice": '{"invoiceNumber": "O\'NÉIL?", "invoiceDate": "2026-09-14", "total": "12.50"}'.encode(),
}


async def test_a_document_of_any_syntax_opens_in_test_mapping_as_it_was_read(console, site):
    analyst = console.session("analyst")
    for name, data in OTHER_SYNTAXES.items():
        [document] = await site.deliver(data)
        for view in ("summary", "edi", "json"):
            assert "12.50" in await analyst.get(f"/documents/{document.id}?view={view}")
        page = await analyst.get(f"/mapping?document={document.id}")
        payload, spec = map(html.unescape, re.findall(r"<textarea[^>]*>\n(.*?)</textarea>", page, re.DOTALL))

        [tried] = (await console.api.post("/api/try", name=name, spec=spec, payload=payload))["documents"]
        assert tried["number"] == document.number == "O'NÉIL?"


@pytest.mark.both_stores
async def test_a_pruned_document_says_so(console, site):
    [document] = await site.deliver(invoices("A"))
    await console.records.write(outbound.mark_collected, f"{document.delivery}-ack-1-1")
    await console.records.write(retention.prune, now(), [document.delivery], "test")

    assert "has been pruned" in await console.session("analyst").get(f"/documents/{document.id}")
    assert (await console.api.ask("GET", f"/api/documents/{document.id}/original")).status == 404
