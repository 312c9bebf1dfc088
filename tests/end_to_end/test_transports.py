"""Transports together: several ways in at once, and every way out."""

import asyncio
import json

from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.simulation.plex import plex_stand_in
from crossdock.simulation.sftp_carrier import SftpCarrier
from tests.harness import ROUTE_210, SECRET, partner
from tests.openssh import sshd

INVOICES = [freight_invoice("INV-1"), freight_invoice("INV-2")]


async def test_one_invoice_sent_every_way_at_once_is_dispatched_once(start_site):
    inbound = {"webhook": {"secrets": [SECRET]}, "sftp": {"username": "abcd", "password": "right"}}
    site = await start_site(partners={"abcd": partner(inbound=inbound)})
    sftp = SftpCarrier(site.settings["listen"]["sftp"], "abcd", "right", site.root)
    files = [interchange([freight_invoice(f"INV-{number}")], control=number) for number in range(1, 6)]

    await asyncio.gather(*(way for data in files for way in (sftp.drop("a.edi", data), site.post(data))))

    assert len([await site.finished(delivery.id) for delivery in await site.deliveries()]) == 10
    assert sorted(document["number"] for document in site.audit.documents()) == [f"INV-{n}" for n in range(1, 6)]
    assert sorted(document.status for document in await site.documents()) == ["accepted"] * 5 + ["duplicate"] * 5
    assert len(await sftp.collect()) == 5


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
