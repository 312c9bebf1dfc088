"""Transports together: several ways in at once, and every way out."""

import asyncio
import json
from collections import Counter

import pytest

from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.simulation.plex import plex_stand_in
from crossdock.simulation.sftp_carrier import SftpCarrier
from tests.as2 import parties
from tests.harness import ROUTE_210, partner
from tests.openssh import sshd

INVOICES = [freight_invoice("INV-1"), freight_invoice("INV-2")]


@pytest.mark.both_stores
async def test_one_invoice_sent_over_as2_sftp_and_webhook_at_once_is_dispatched_once(site):
    as2 = parties.connect(site)
    site.settings["partners"]["abcd"]["inbound"]["sftp"] = {"username": "abcd", "password": "right"}
    site.reconfigure()
    carrier = SftpCarrier(site.settings["listen"]["sftp"], "abcd", "right", site.root)

    async with carrier.session() as sftp:
        for data in map(parties.invoice, range(1, 6)):
            upload = await sftp.open("/inbound/a.edi", "wb")
            await upload.write(data)
            await asyncio.gather(as2.send(data), upload.close(), site.post(data))

    transports = [(await site.finished(delivery.id)).transport for delivery in await site.deliveries()]
    assert Counter(transports) == {"as2": 5, "sftp": 5, "webhook": 5}
    assert sorted(document["number"] for document in site.audit.documents()) == [f"INV-{n}" for n in range(1, 6)]
    assert Counter(document.status for document in await site.documents()) == {"accepted": 5, "duplicate": 10}
    assert len(await carrier.collect()) == 5


async def test_a_file_reaches_a_destination_of_each_type(start_site, tmp_path):
    async with sshd(tmp_path) as server, plex_stand_in() as plex:
        destinations = {
            "upload": server.account | {"path": f"{tmp_path}/in/${{partner.key}}/${{txnType}}"},
            "program": {"type": "script", "command": ["sh", "-c", "cat > taken.$CROSSDOCK_KEY"]},
            "plex": plex.settings,
        }
        abcd = partner(routes=[ROUTE_210 | {"action": list(destinations)}])
        site = await start_site(destinations=destinations, partners={"abcd": abcd})

        found = await site.deliver(interchange(INVOICES))

    assert [document.dispatch for document in found] == ["dispatched"] * 2
    [uploaded] = tmp_path.glob("in/abcd/210/*")
    assert len(json.loads(uploaded.read_text())["documents"]) == 2
    assert [len(json.loads(path.read_text())["documents"]) for path in site.root.glob("taken.*")] == [1, 1]
    assert [plex.documents[log].count(b"ST*210") for log in plex.received] == [1, 1]


async def test_an_acknowledgement_goes_out_by_each_type_of_outbound(start_site, tmp_path):
    site = await start_site()
    async with sshd(tmp_path) as server:
        ways = [
            server.account | {"path": str(tmp_path / "out")},
            {"type": "folder", "path": str(tmp_path / "out")},
            {"type": "script", "command": ["sh", "-c", f'cat > "{tmp_path}/out/$CROSSDOCK_FILENAME"']},
            {"type": "webhook", "url": f"{site.audit.url}/answers", "auth": {"type": "bearer", "token": "t"}},
        ]
        for number, way in enumerate(ways, 1):
            site.reconfigure(partners={"abcd": partner(outbound=way)})
            [document] = await site.deliver(interchange([freight_invoice(f"INV-{number}")], control=number))
            assert document.acknowledgement == "sent"

    [posted] = [call for call in site.audit.calls if call.path == "/answers"]
    answers = [(tmp_path / f"out/abcd-997-00000000{number}.edi").read_bytes() for number in (1, 2, 3)] + [posted.body]
    assert [b"AK1*IM*%d~" % number in answer for number, answer in enumerate(answers, 1)] == [True] * 4
    assert posted.headers["Content-Type"] == "application/edi-x12"


async def test_a_send_made_for_a_webhook_is_not_left_in_the_sites_own_folder(site):
    site.audit.statuses["/"] = 500
    site.reconfigure(destinations={"audit": {"type": "webhook", "url": site.audit.url, "attempts": 1}})
    [document] = await site.deliver(interchange([freight_invoice("INV-1")]))
    site.reconfigure(destinations={"audit": {"type": "folder", "path": "."}})

    await site.command("retry", document.id)
    await site.becomes(document.id, dispatch="failed")
    assert not list(site.root.glob("*.json"))

    await site.command("replay", document.id, "--redispatch")
    await site.becomes(document.id, dispatch="dispatched")
