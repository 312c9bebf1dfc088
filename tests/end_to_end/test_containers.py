"""Containers, attachments and passwords, through a running site."""

import gzip
import json
from base64 import b64encode
from contextlib import closing
from datetime import timedelta

import pytest

from console.web.server import serving
from crossdock.as2.headers import Addressing
from crossdock.as2.wrapping import Wrapping, wrap
from crossdock.errors import CrossdockError
from crossdock.records.schema import now, outbound
from crossdock.simulation.as2_carrier import SIGNED_MDN
from crossdock.simulation.containers import deflated_zeros, pdf, related, tarred, written_pdf, zipped
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.site import Site
from crossdock.upkeep import backup, retention
from tests.as2.parties import connect
from tests.console.web.visiting import Console
from tests.containers.inputs import PASSWORD, PNG, USER, edi, encrypted, with_passwords
from tests.harness import ROUTE_210, eventually, json_lines, partner
from tests.syntax.bills import cii, ubl

ROUTES = [ROUTE_210, *({"document": name, "action": "audit"} for name in ("Invoice", "CrossIndustryInvoice"))]


@pytest.fixture
async def console(site):
    site.reconfigure(partners={"abcd": partner(routes=ROUTES)})
    async with serving(site.gateway):
        yield Console(site)


async def attachments(client, document):
    return {one["name"]: one for one in (await client.get(f"/api/documents/{document.id}"))["attachments"]}


async def downloaded(client, url):
    async with client.console.site.http.get(client.console.url + url, headers=client.headers) as reply:
        return reply.status, reply.headers, await reply.read()


async def test_each_bill_in_a_zip_is_dispatched_and_acknowledged_once_and_a_bad_member_alerts(site):
    data = zipped({"a.edi": edi(1), "b.edi": edi(2)[:150], "c.edi": edi(3), "copy.edi": edi(1)})
    found = await site.deliver(data)
    assert [one.status for one in found] == ["accepted", "accepted", "duplicate"]
    assert [one["number"] for one in site.audit.documents()] == ["INV-1", "INV-3"]
    assert {"AK1*IM*1", "AK1*IM*3"} <= {one.strip() for text in await site.mailbox() for one in text.split("~")}
    [delivery] = await site.deliveries()
    assert (delivery.status, delivery.error[:16]) == ("failed", "member 'b.edi': ")
    assert await site.alerts()
    assert site.site.raw.read(delivery.sha256) == data


async def test_a_refused_container_keeps_its_bytes_and_is_read_by_a_replay_under_a_higher_limit(site):
    site.reconfigure(limits={"container_members": 2})
    delivery = await site.finished(await site.post(gzip.compress(tarred({"a": edi(1), "b": edi(2), "c.png": PNG}))))
    assert (delivery.status, delivery.documents) == ("failed", 0)
    assert "limits.container_members" in delivery.error
    site.reconfigure(limits={})
    [line] = await site.operate("replay", delivery.id)
    assert line.done, line
    await eventually(lambda: len(site.audit.documents()) == 2)
    shown = json_lines(await site.command("show", delivery.id, "--json"))[0]
    assert [one["kind"] for one in shown["members"]] == ["document", "document", "attachment"]
    assert b"c.png" in (await site.command("show", delivery.id)).stdout


async def test_a_held_bill_from_a_container_is_replayed_and_keeps_its_pdf(site, console):
    site.reconfigure(partners={"abcd": partner()})
    [held] = await site.deliver(hybrid := pdf({"factur-x.xml": cii().encode()}))
    site.reconfigure(partners={"abcd": partner(routes=ROUTES)})
    await site.operate("replay", held.id)
    await site.becomes(held.id, status="accepted", dispatch="dispatched")
    [file] = (await attachments(console.api, held)).values()
    status, headers, body = await downloaded(console.session("auditor"), file["url"])
    assert (status, body, headers["Content-Type"]) == (200, hybrid, "application/octet-stream")
    assert headers["Content-Disposition"] == f'attachment; filename="{held.delivery}.pdf"'
    assert "CrossIndustryInvoice" in await console.api.get(f"/api/documents/{held.id}/original")


async def test_attachments_go_with_the_bills_that_they_name_or_lie_beside(site, console):
    xml = cii(number="C-7").encode()
    held = f'<EmbeddedDocumentBinaryObject filename="run.exe">{b64encode(PNG).decode()}</EmbeddedDocumentBinaryObject>'
    files = {
        "a.edi": edi(1),
        "b.edi": edi(10),
        "c.xml": xml,
        "own/d.xml": ubl().replace("</Invoice>", f"{held}</Invoice>").encode(),
        "pdf/a.pdf": pdf(title="a"),
        "POD inv_10.png": PNG + b"1",
        "hybrid.pdf": pdf({"factur-x.xml": xml}),
        "own/page.html": b"<html><script>1</script></html>",
        "terms.pdf": pdf(title="terms"),
        "__MACOSX/._a.edi": b"\0\x05\x16\x07",
    }
    found = await site.deliver(zipped(files))
    a, b, c, d, _ = [await attachments(console.api, one) for one in found]
    assert set(a) == {"pdf/a.pdf", "terms.pdf"}
    assert set(b) == {"POD inv_10.png", "terms.pdf"}
    assert set(c) == {"hybrid.pdf", "terms.pdf"}
    assert set(d) == {"own/page.html", "run.exe", "terms.pdf"}
    for name, saved_as, content in (
        ("own/page.html", "page.html.txt", files["own/page.html"]),
        ("run.exe", "run.exe.txt", PNG),
    ):
        _, headers, body = await downloaded(console.api, d[name]["url"])
        assert (headers["Content-Disposition"], body) == (f'attachment; filename="{saved_as}"', content)
    _, headers, body = await downloaded(console.api, f"/api/deliveries/{found[0].delivery}/original")
    assert headers["Content-Disposition"].endswith('.zip"')
    assert (await console.api.ask("GET", f"/api/deliveries/{found[0].delivery}/attachments/1")).status == 404


async def test_a_viewer_sees_no_password_and_the_raw_bytes_keep_it(site, console):
    secret, viewer = with_passwords(edi(1)), console.session("auditor")
    data = zipped({"a.pdf": pdf({"a.edi": secret}), "b.edi": secret[2:106], "scan.png": PNG})
    [document] = await site.deliver(data)
    own = (f"/documents/{document.id}", f"/deliveries/{document.delivery}")
    for path in (
        *own,
        *(f"/api{path}" for path in own),
        f"{own[0]}?view=edi",
        f"/api{own[0]}/original",
        f"/mapping?document={document.id}",
        *("/", "/review", "/deliveries", "/api/alerts", "/api/documents.csv", "/api/outbound"),
    ):
        text = json.dumps(await viewer.get(path))
        assert (USER in text, PASSWORD in text) == (False, False), path
    assert PASSWORD.encode() not in (await site.command("show", document.id, "--raw")).stdout
    files = await attachments(viewer, document)
    assert [(await downloaded(viewer, files[name]["url"]))[0] for name in ("a.pdf", "scan.png")] == [403, 200]
    assert (await downloaded(console.api, files["a.pdf"]["url"]))[0] == 200
    assert (await downloaded(viewer, f"/api{own[1]}/original"))[0] == 403
    assert (await downloaded(console.api, f"/api{own[1]}/original"))[2] == data


async def test_an_as2_message_with_several_attachments_is_one_delivery(site):
    carrier = connect(site)
    several = related({"a.edi": edi(1), "a.pdf": pdf(), "b.edi": edi(2)})
    to = Addressing(carrier.name, carrier.gateway_name, "<1@abcd>")
    how = Wrapping(signer=carrier.key, recipient=carrier.gateway_certificate, mdn=SIGNED_MDN)
    message, mics = wrap(several.body, several.get("Content-Type"), "", to, how, now())
    receipt = carrier.read((await carrier.post(message)).entity)
    assert (receipt.disposition, [receipt.mic]) == ("processed", mics)
    [delivery] = await site.deliveries()
    assert (await site.finished(delivery.id)).status == "done"
    assert [one["number"] for one in site.audit.documents()] == ["INV-1", "INV-2"]


async def test_submit_finds_the_sender_inside_a_container_and_says_why_it_cannot(site, tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"scan.png": PNG, "a.edi": edi(1)}))
    (tmp_path / "b.zip").write_bytes(encrypted(zipped({"a.edi": edi(2)})))
    done = await site.command("submit", tmp_path / "a.zip", tmp_path / "b.zip")
    assert (b"1 accepted" in done.stdout, b"encrypted" in done.stderr) == (True, True)


async def test_a_small_container_may_hold_many_bills(site):
    data = gzip.compress(gzip.compress(interchange([freight_invoice(f"INV-{number}") for number in range(1200)])))
    assert len(data) < 32_000
    assert len(await site.deliver(data)) == len(site.audit.documents()) == 1200


async def test_small_files_that_inflate_without_end_hold_up_no_other_delivery(site):
    bombs = [gzip.compress(data) for data in (deflated_zeros(5000, wbits=31), written_pdf(deflated_zeros(5000)))]
    assert max(map(len, bombs)) < 32_000
    refused = [await site.post(bomb) for bomb in bombs]
    assert [one.status for one in await site.deliver(edi(1))] == ["accepted"]
    for name in refused:
        assert "limits.container_bytes" in (await site.finished(name)).error


async def test_test_mapping_reads_a_container_in_a_json_envelope(console):
    payload = json.dumps({"payload": b64encode(zipped({"a.pdf": pdf({"a.edi": edi(1)})})).decode()})
    tried = await console.api.post("/api/try", name="x12/210", spec="extends: x12/210", payload=payload)
    assert [one["number"] for one in tried["documents"]] == ["INV-1"]


@pytest.mark.both_stores
async def test_attachments_are_backed_up_and_pruned_with_their_delivery(site, console, tmp_path):
    [first] = await site.deliver(zipped({"a.edi": edi(1), "a.png": PNG + b"a", "terms.png": PNG}))
    moment = now()
    await site.deliver(zipped({"b.edi": edi(2), "terms.png": PNG}))
    files = await attachments(console.api, first)
    backup.back_up(site.site, tmp_path / "backup")
    with closing(Site(tmp_path / "backup")) as copy:
        assert copy.raw.read(files["a.png"]["sha256"]) == PNG + b"a"

    records, raw = site.site.records, site.site.raw
    records.write_now(lambda connection: connection.execute(outbound.update().values(collected_at=moment)))
    hashes = await records.write(retention.prune, now() + timedelta(days=1), [first.delivery], "test")
    await records.write(retention.delete_unneeded, hashes, raw)
    with pytest.raises(FileNotFoundError):
        raw.read(files["a.png"]["sha256"])
    assert raw.read(files["terms.png"]["sha256"]) == PNG
    assert [one["url"] for one in (await attachments(console.api, first)).values()] == [None, None]
    assert (await console.api.ask("GET", files["terms.png"]["url"])).status == 404
    assert "pruned" in await console.session("auditor").get(f"/deliveries/{first.delivery}")


def test_a_limit_on_containers_stops_a_backup_for_a_release_that_lacks_it(unattended, tmp_path):
    unattended.reconfigure(limits={"container_depth": 2})
    with closing(Site(unattended.root)) as site, pytest.raises(CrossdockError, match="container_depth"):
        backup.back_up(site, tmp_path / "backup", records_format=2)
