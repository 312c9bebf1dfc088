import json

import pytest

from console.views import file_names
from crossdock.files.payload import Payload
from crossdock.records import outbound, quarantine, schema
from crossdock.records.schema import now
from crossdock.syntax.passwords import MASK
from crossdock.upkeep import retention
from edge.gateway import Arrival
from tests.as2.parties import connect, invoice, waiting
from tests.console.web.visiting import invoices
from tests.containers.inputs import PASSWORD, USER, with_passwords


async def saved(client, path):
    reply = await client.ask("GET", f"/api{path}")
    return reply.headers["Content-Disposition"].split('"')[1], reply.words


async def test_the_original_keeps_its_fault_and_its_name_until_it_is_pruned(console, site):
    data = with_passwords(invoices("INV/7", control=11, terminator="~\r\n")).replace(b"GE*1*11", b"GE*5*11")
    [held] = await site.deliver(data)
    viewer, analyst = console.session("auditor"), console.session("analyst")
    masked = data.decode().replace(f"{USER:10}", MASK).replace(f"{PASSWORD:10}", MASK)

    assert held.cause == "bad_envelope"
    assert await saved(analyst, f"/documents/{held.id}/original") == ("INV_7.edi", data.decode())
    assert await saved(viewer, f"/documents/{held.id}/original") == ("INV_7.edi", masked)
    assert (await site.command("show", held.id, "--raw")).stdout.decode() == masked
    assert await saved(analyst, f"/deliveries/{held.delivery}/original") == ("INV_7.edi", data.decode())
    assert "GE*5*11" in await viewer.get(f"/mapping?document={held.id}")
    assert (await saved(analyst, f"/documents/{held.id}/proof"))[0] == "proof-INV_7.zip"

    with Payload.of(invoices("A", "B", control=2)) as payload:
        arrival = Arrival(transport="sftp", partner="abcd", key="k", payload=payload, filename="monday.210")
        delivery = await site.finished((await site.gateway.emit(arrival)).id)
    assert (await saved(analyst, f"/deliveries/{delivery.id}/original"))[0] == "monday.210"

    await console.records.write(outbound.mark_collected, f"{delivery.id}-ack-1-1")
    await console.records.write(retention.prune, now(), [delivery.id], "test")
    for path in (f"/deliveries/{delivery.id}", f"/documents/{delivery.id}-1-1"):
        page = await analyst.get(path)
        assert "there is no original to download" in page
        assert "/original" not in page
        assert "/mapping?" not in page
    assert (await analyst.ask("GET", f"/api/documents/{delivery.id}-1-1/proof")).status == 200


@pytest.mark.parametrize(
    ("theirs", "saved_as"),
    [("in/bills.EDI", "bills.EDI"), ("..\\run.exe", "run.exe.txt"), ("page.html", "page.html.txt"), ("", "file.txt")],
)
def test_a_senders_file_name_is_kept_unless_it_could_run(theirs, saved_as):
    assert file_names.after_senders(theirs, b"ISA*") == saved_as


def test_a_name_outside_ascii_is_kept_and_cannot_break_its_header():
    assert file_names.disposition('Mü"\r\n.edi') == (
        "attachment; filename=\"M____.edi\"; filename*=UTF-8''M%C3%BC___.edi"
    )


async def test_quarantine_shows_no_credential_and_offers_reprocess_only_where_it_can_succeed(console, site):
    carrier, analyst = connect(site), console.session("analyst")
    credentials = {"X-API-Key": "k3y-one", "X-Auth-Token": "k3y-two", "Content-Token": "k3y-three"}
    await site.carrier().post("same", invoices("A"))
    await site.carrier().post("same", invoices("B"))
    message = carrier.prepare(invoice(1)).message
    await carrier.post(message, credentials | {"Message-ID": "<>"})

    hopeless = await waiting(site)
    assert [one.can_reprocess for one in hopeless] == [False, False]
    for path in ("/quarantine", *(f"/quarantine/{one.id}" for one in hopeless)):
        assert "Dismiss" in (page := await analyst.get(path))
        assert "Reprocess" not in page

    await carrier.post(message, credentials | {"AS2-From": "NEWCOMER"})
    stranger = (await waiting(site))[-1]
    assert "Reprocess" in await analyst.get("/quarantine")
    assert "Reprocess" in await analyst.get(f"/quarantine/{stranger.id}")
    stored = await console.records.read(lambda connection: connection.execute(schema.quarantine.select()).all())
    assert "k3y" not in repr(stored)

    as_released = schema.quarantine.update().values(headers=stranger.headers | credentials)
    await console.records.write(lambda connection: connection.execute(as_released))
    paths = (f"/quarantine/{stranger.id}", f"/api/quarantine/{stranger.id}", "/api/quarantine")
    shown = [json.dumps(await analyst.get(path)) for path in paths]
    shown.append((await site.command("quarantine", "explain", stranger.id)).stdout.decode())
    assert [("NEWCOMER" in text, "k3y" in text) for text in shown] == [(True, False)] * 4

    await carrier.post(carrier.prepare(invoice(2)).message, {"Receipt-Delivery-Option": "http://u:k3y@127.0.0.1:9/k3y"})
    asking = (await waiting(site))[-1].id
    assert "127.0.0.1:9/k3y" in await analyst.get(f"/quarantine/{asking}")
    for path in ("/quarantine", f"/quarantine/{asking}", f"/api/quarantine/{asking}", "/api/quarantine"):
        text = json.dumps(await console.session("auditor").get(path))
        assert ("127.0.0.1:9" in text, "k3y" in text) == (True, False), path
    for path in ("/", "/review", "/activity", "/api/alerts"):
        assert "k3y" not in json.dumps(await console.session("auditor").get(path)), path

    await console.records.write(quarantine.dismiss, stranger.id, "test")
    assert "Reprocess" not in await analyst.get("/quarantine?resolved=true")
