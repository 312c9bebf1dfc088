"""Sending by the API and from the console, and what a viewer sees of it."""

import pytest

from crossdock.simulation.documents import freight_invoice, interchange
from tests.harness import partner
from tests.sending.documents import invoic, invoice, send, verdict, written

ORDER = {"partner": "abcd", "spec": "x12/810", "data": invoice()}


async def test_the_api_refuses_a_second_number_unless_forced_and_has_a_dry_run(console, site):
    trial = await console.api.post("/api/send", **ORDER, dry_run=True)
    assert (trial["outbound"], trial["dry_run"]["findings"], await written(site)) == (None, [], [])
    assert "~BIG*20270104*INV-1" in trial["dry_run"]["text"]

    first = await console.api.post("/api/send", **ORDER)
    refused = await console.api.ask("POST", "/api/send", json=ORDER | {"key": "two"})
    warned = await console.api.post("/api/send", **ORDER, key="two", dry_run=True)
    forced = await console.api.post("/api/send", **ORDER, key="two", force=True)

    assert (first.keys(), first["outbound"]["interchange_control"]) == ({"outbound", "new"}, 1)
    assert (refused.status, warned["dry_run"]["findings"][0]["message"]) == (400, (await refused.json())["error"])
    assert forced["new"]
    viewer = console.token("auditor", "tests")
    assert (await viewer.ask("POST", "/api/send", json=ORDER | {"dry_run": True})).status == 403


async def test_a_rejected_invoice_whose_number_has_gone_since_goes_again_only_by_force(console, site):
    first = (await send(site, invoice())).written.id
    await site.deliver(verdict(1, "R"))
    await send(site, invoice(price="13.00"))
    browser = console.session("analyst")

    clicked = await browser.ask("POST", "/act", data={"act": "again", "id": first, "csrf": await browser.csrf()})
    asked = await console.api.ask("POST", f"/api/outbound/{first}/again")

    assert [(reply.status, "has gone since" in reply.words) for reply in (clicked, asked)] == [(400, True)] * 2
    assert (await console.api.post(f"/api/outbound/{first}/again", force=True))["new"]


@pytest.mark.parametrize(("spec", "data"), [("x12/810", invoice()), ("edifact/INVOIC", invoic())])
async def test_our_password_is_in_nothing_that_a_viewer_sees(console, site, spec, data):
    site.reconfigure(partners={"abcd": partner(envelope={"password": "s3cret", "authorization": "s3cret2"})})
    name, viewer = (await send(site, data, spec)).written.id, console.session("auditor")
    pages = ["/outbound", f"/outbound/{name}", "/partners/abcd"]

    for path in (*pages, *(f"/api{page}" for page in pages), f"/api/outbound/{name}/original"):
        assert "s3cret" not in (await viewer.ask("GET", path)).words, path
    assert "XXXXXXXXXX" in await viewer.get(f"/api/outbound/{name}/original")
    assert "s3cret" in await console.api.get(f"/api/outbound/{name}/original")


async def test_ack_shows_test_mode_and_no_password(unattended):
    unattended.reconfigure(partners={"abcd": partner(envelope={"password": "s3cret"}, test_mode=True)})

    done = await unattended.command("ack", "-", stdin=interchange([freight_invoice("1")]))

    assert (b"*01*XXXXXXXXXX*" in done.stdout, b"*0*T*" in done.stdout) == (True, True)


@pytest.mark.parametrize("settings", [{"test_mode": True}, {"envelope": {"documents": {"810": {"release": "005010"}}}}])
async def test_a_backup_for_an_earlier_release_names_a_setting_that_it_lacks(unattended, tmp_path, settings):
    unattended.reconfigure(partners={"abcd": partner(**settings)})

    done = await unattended.command("backup", tmp_path / "copy", "--format", "1")

    assert (done.returncode, f"format 1 has no `{min(settings)}".encode() in done.stderr) == (1, True)
