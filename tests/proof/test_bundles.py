"""Bundles from a running site, checked with openssl."""

import json
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from hashlib import sha256
from itertools import product

import pytest
from sqlalchemy import select

from crossdock.as2 import mdn
from crossdock.as2.errors import As2Error
from crossdock.as2.headers import MdnRequest
from crossdock.credentials import certificates
from crossdock.files.payload import Payload
from crossdock.records import outbound, schema, sends, timeline
from crossdock.simulation.as2_carrier import SIGNED_MDN
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.site import Site
from crossdock.upkeep import backup, retention
from tests.as2.parties import NOW, connect, invoice, key, sent
from tests.harness import eventually
from tests.matching.trade import tender
from tests.proof.checking import MDN_SIGNATURE, MIC, SIGNATURE, is_proven, said, succeeds, unpacked
from tests.sending import documents as ours

# Each is (encrypted, compressed, asynchronous MDN).
MODES = list(product([False, True], repeat=3))


def roll_over(site):
    certificates.save(site.root / "keys/as2.pem", [key("SHIPPER", age=1)])
    certificates.save(site.root / "keys/abcd.crt", [key("ABCD", age=1).certificate])


async def received(site, carrier, data, **how):
    await carrier.post(carrier.prepare(data, **how).message)
    delivery = await site.finished((await site.deliveries())[-1].id)
    return (await site.documents(delivery=delivery.id))[0]


async def settled(site, name):
    async def probe():
        return (await site.site.records.read(outbound.find, name)).state != "pending"

    await eventually(probe)


async def send_by_as2(site, carrier, url, number, **settings):
    connect(site, outbound={"type": "as2", "url": url, **settings})
    before = len(carrier.messages)
    name = (await ours.send(site, ours.invoice(f"OUT-{number}"))).written.id
    await eventually(lambda: len(carrier.messages) > before)
    if settings.get("mdn_url"):
        await carrier.post(carrier.answer(carrier.messages[-1]))
    await settled(site, name)
    return name


async def test_the_manuals_steps_prove_what_we_received_even_after_a_rollover(site, tmp_path):
    carrier, found = connect(site), []
    async with carrier.serving() as url:
        connect(site, {"receipts": {"urls": url}}, routes=[])
        for number, (encrypt, compress, later) in enumerate(MODES, 1):
            how = {"compress": compress, "base64": number % 3 == 0}
            receipt = replace(SIGNED_MDN, url=url if later else "")
            recipient = key("SHIPPER").certificate if encrypt else None
            micalg = ["sha1", "sha-256", "sha-512"][number % 3]
            document = await received(
                site, carrier, invoice(number), mdn=receipt, recipient=recipient, micalg=micalg, **how
            )
            found.append((document.id, number, how))
    roll_over(site)

    for name, number, how in found:
        folder = unpacked(site.site, name, tmp_path / "bundles") / "message"
        assert is_proven(folder, **how), number
        assert (folder / "payload").read_bytes() == invoice(number)
        assert (folder / "signer.pem").read_bytes() == key("ABCD").certificate.pem
        assert (folder / "mdn/signer.pem").read_bytes() == key("SHIPPER").certificate.pem


async def test_the_manuals_steps_prove_what_we_sent_even_after_a_rollover(site, tmp_path):
    carrier, found = connect(site), []
    async with carrier.serving() as url:
        for number, (encrypt, compress, later) in enumerate(MODES, 1):
            settings = {"encrypt": encrypt, "compress": compress} | ({"mdn_url": f"{site.url}/as2"} if later else {})
            settings["transfer_encoding"] = "binary" if number % 3 else "base64"
            found.append((await send_by_as2(site, carrier, url, number, **settings), compress, number % 3 == 0))
    roll_over(site)

    for (name, compress, base64), taken in zip(found, carrier.received, strict=True):
        root = unpacked(site.site, name, tmp_path / "bundles")
        assert is_proven(root / "message", compress=compress, base64=base64), name
        assert (root / "message/payload").read_bytes() == taken.payload
        assert (root / "message/signer.pem").read_bytes() == key("SHIPPER").certificate.pem
        assert (root / "message/mdn/signer.pem").read_bytes() == key("ABCD").certificate.pem
        assert (root / "timeline.txt").read_text().count("signed MDN from abcd: processed") == 1


async def test_the_steps_fail_on_altered_bytes_and_on_another_certificate(site, tmp_path):
    document = await received(site, connect(site, routes=[]), invoice(1))
    changes = [
        ("content", b"INV-1", b"INV-2"),
        ("mdn/content", b"processed", b"refused"),
        ("payload", b"INV-1", b"INV-2"),
    ]
    changes.append(("signer.pem", key("ABCD").certificate.pem, key("stranger").certificate.pem))

    for name, old, new in changes:
        folder = unpacked(site.site, document.id, tmp_path / "bundles") / "message"
        (folder / name).write_bytes((folder / name).read_bytes().replace(old, new))
        assert not is_proven(folder), name
        assert succeeds(folder, MIC) == (name != "content")


@pytest.mark.both_stores
async def test_a_bundle_has_its_acknowledgements_outlasts_a_backup_and_says_what_was_pruned(site, tmp_path):
    carrier = connect(site)
    async with carrier.serving() as url:
        name = await send_by_as2(site, carrier, url, 1, compress=True)
        for control, status in enumerate("RA", 1):
            await received(site, carrier, ours.verdict(1, status, control=control))
        bill = await received(site, carrier, invoice(7), compress=True)
        await site.becomes(bill.id, acknowledgement="sent", dispatch="dispatched")
    backup.back_up(site.site, tmp_path / "backup")
    (tmp_path / "backup/crossdock.yaml").write_text(json.dumps(site.settings | {"stores": {}}))

    with closing(Site(tmp_path / "backup")) as copy:
        root, of_bill = unpacked(copy, name, tmp_path / "a"), unpacked(copy, bill.id, tmp_path / "a")
    assert is_proven(root / "message", compress=True)
    assert [is_proven(root / f"acknowledgement-{count}") for count in (1, 2)] == [True, True]
    assert said(root).index("Our document is rejected") < said(root).index("Our document is accepted")
    assert [is_proven(of_bill / path, compress=True) for path in ("message", "acknowledgement-1")] == [True, True]
    assert "What is missing" not in said(root) + said(of_bill)

    hashes = await site.site.records.write(retention.prune, NOW + timedelta(days=1), [bill.delivery], "ap")
    await site.site.records.write(retention.delete_unneeded, hashes, site.site.raw)
    pruned = unpacked(site.site, bill.id, tmp_path / "b")
    assert said(pruned).count("Its bytes have been pruned") == 2
    assert succeeds(pruned / "message", MDN_SIGNATURE)
    assert not [*pruned.glob("*/content"), *pruned.glob("*/payload"), *pruned.glob("*/whole.mime")]
    assert len(set(hashes)) == 4
    for name in hashes:
        with pytest.raises(FileNotFoundError):
            site.site.raw.read(name)


async def test_a_refused_message_and_every_mdn_stay_on_the_record(site, tmp_path, monkeypatch):
    monkeypatch.setattr("console.operating.SEND_SECONDS", 0)  # the retry would wait for an MDN that comes after it
    carrier = connect(site)
    async with carrier.serving() as url:
        connect(site, outbound={"type": "as2", "url": url, "mdn_url": f"{site.url}/as2"})
        name = (await ours.send(site, ours.invoice())).written.id
        await eventually(lambda: carrier.messages)
        await carrier.post(mdn.write(carrier.messages[0], As2Error("we are closed"), carrier.key, NOW))
        await settled(site, name)
        await site.operate("retry", name)
        await eventually(lambda: len(carrier.messages) == 2)
        answer = carrier.answer(carrier.messages[1])
        for one in (answer, answer, mdn.write(carrier.messages[1], As2Error("never mind"), carrier.key, NOW)):
            await carrier.post(one)

    root = unpacked(site.site, name, tmp_path / "bundles")
    story = await site.site.records.read(timeline.of_outbound, (await ours.written(site))[0])
    assert [entry.bad for entry in story if "MDN from" in entry.text] == [True, False, True]
    assert is_proven(root / "message")
    assert b"never mind" in (root / "message/mdn-2/content").read_bytes()
    assert succeeds(root / "message-earlier-1", SIGNATURE, MDN_SIGNATURE)
    assert "The MDN refuses the message" in said(root)


async def test_it_says_what_was_never_signed_or_came_another_way(site, tmp_path):
    carrier = connect(site, {"require_signature": False})
    two = interchange([freight_invoice("A"), freight_invoice("B")]).replace(b"*00*          *02", b"*01*SESAME    *02")
    [posted, _] = await site.deliver(two)
    cases = [(posted, "It came by webhook"), (posted, "holds 2 documents"), (posted, "holds a password")]
    cases.append((await received(site, carrier, invoice(2), mdn=MdnRequest()), "asked for no MDN"))
    cases.append((await received(site, carrier, invoice(3), mdn=MdnRequest(wanted=True)), "mdn/ was never signed"))
    for number, how in enumerate(({}, {"recipient": None}, {"compress": True, "recipient": None}), 4):
        unsigned = await received(site, carrier, invoice(number), signer=None, **how)
        assert succeeds(unpacked(site.site, unsigned.id, tmp_path / "a") / "message", MDN_SIGNATURE, MIC)
        cases.append((unsigned, "The message was never signed"))

    for document, words in cases:
        assert words in said(unpacked(site.site, document.id, tmp_path / "a"))
    assert b"SESAME" not in (tmp_path / f"a/proof-{posted.id}/document.edi").read_bytes()


async def test_a_tender_in_a_mailbox_has_its_load_and_digest_and_no_steps(unattended, tmp_path):
    written = await tender(unattended, "L-77")
    readme = said(unpacked(unattended.site, written.id, tmp_path))
    assert "Its own number is L-77 (original)" in readme
    assert sha256(written.data).hexdigest() in readme
    assert "OpenSSL" not in readme


def forget_evidence(connection, raw):
    """Leaves the records as format 1 kept them."""
    for send, entity in connection.execute(select(*schema.mdns.c["send", "entity"])).all():
        with Payload.of(entity) as payload:
            raw.put(payload)
        sends.remember(connection, send, sends.find(connection, send).memo | {"mdn": payload.sha256})
    connection.execute(schema.mdns.delete())
    connection.execute(schema.as2_messages.delete())


async def test_what_format_1_kept_proves_what_it_can_and_is_backed_up(site, tmp_path):
    carrier = connect(site)
    bill = await received(site, carrier, invoice(1))
    async with carrier.serving() as url:
        sealed = await send_by_as2(site, carrier, url, 1, compress=True)
        in_clear = await send_by_as2(site, carrier, url, 2, encrypt=False)
    await site.site.records.write(forget_evidence, site.site.raw)
    roll_over(site)
    backup.back_up(site.site, tmp_path / "backup")

    with closing(Site(tmp_path / "backup")) as copy:
        roots = [unpacked(copy, name, tmp_path / "a") for name in (bill.id, sealed, in_clear)]
    assert "earlier release of Crossdock, which kept no signature" in said(roots[0])
    assert succeeds(roots[0] / "message", MDN_SIGNATURE)
    assert "Only the partner can open that" in said(roots[1])
    assert succeeds(roots[1] / "message", MDN_SIGNATURE, MIC)
    assert is_proven(roots[2] / "message")

    site.site.raw.delete((await sent(site, "document"))[0].memo["mdn"])
    backup.back_up(site.site, tmp_path / "without")
    assert "The MDN is missing" in said(unpacked(site.site, sealed, tmp_path / "b"))


async def test_the_command_writes_a_private_file_once(unattended, tmp_path):
    [document] = await unattended.deliver(invoice(1))
    target = tmp_path / "dispute.zip"

    done = await unattended.command("proof", document.id, "--to", target)
    again = await unattended.command("proof", document.id, "--to", target)
    unknown = await unattended.command("proof", "nothing")

    assert (b"message: It came by test" in done.stdout, target.stat().st_mode & 0o777) == (True, 0o600)
    assert (b"is there already" in again.stderr, b"no document has the id" in unknown.stderr) == (True, True)
