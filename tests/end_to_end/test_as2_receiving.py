import asyncio
import ssl
from dataclasses import replace
from subprocess import DEVNULL

import pytest
from aiohttp import ClientError, ClientSession, TCPConnector, web

from crossdock.as2.errors import Disposition
from crossdock.as2.headers import MdnRequest
from crossdock.as2.mime import Entity
from crossdock.credentials import certificates
from crossdock.monitoring import metrics
from crossdock.records.schema import now
from crossdock.simulation.as2_carrier import SIGNED_MDN, As2Carrier
from crossdock.simulation.loopback import loopback_server
from crossdock.simulation.ports import free_listen
from edge.as2_quarantine import reprocess
from tests.as2.parties import connect, invoice, key, sections, sent, waiting
from tests.harness import eventually, json_lines
from workers.programs import find_or_install


async def test_an_invoice_is_receipted_and_dispatched_once_however_often_it_is_sent(site):
    carrier = connect(site)
    message, mics = carrier.prepare(invoice(1))
    replies = [*await asyncio.gather(*(carrier.post(message) for _ in range(5))), await carrier.post(message)]
    receipt = carrier.read(replies[0].entity)
    assert (receipt.disposition, receipt.signed, [receipt.mic]) == ("processed", True, mics)
    assert len({(reply.status, reply.entity.get("Message-ID"), reply.entity.body) for reply in replies}) == 1
    assert replies[0].entity.get("Content-Length") == str(len(replies[0].entity.body))
    [delivery] = await site.deliveries()
    assert (delivery.transport, delivery.filename, delivery.repeats) == ("as2", "invoice.edi", 5)
    await site.finished(delivery.id)
    assert len(site.audit.documents()) == 1


async def test_a_resend_under_a_new_message_id_is_a_duplicate_document(site):
    carrier = connect(site)
    for _ in range(2):
        await carrier.send(invoice(1))
        await site.finished((await site.deliveries())[-1].id)
    assert [document.status for document in await site.documents()] == ["accepted", "duplicate"]


async def test_a_partner_may_have_repeats_answered_with_a_warning(site):
    carrier = connect(site, {"duplicate_warning": True})
    receipts = [await carrier.send(invoice(1), "<1@abcd>") for _ in range(2)]
    assert [receipt.disposition for receipt in receipts] == [Disposition.PROCESSED, Disposition.DUPLICATE]


async def test_a_refused_message_is_kept_with_its_headers_and_does_not_make_its_retry_a_duplicate(site):
    carrier = connect(site)
    message, _ = carrier.prepare(invoice(1), "<1@abcd>", recipient=None)
    altered = replace(message, body=message.body.replace(b"INV-1", b"INV-9"))
    reply = await carrier.post(altered, {"Authorization": "Basic c2VjcmV0"})
    receipt = carrier.read(reply.entity)
    assert (reply.status, receipt.signed, receipt.mic) == (200, True, None)
    assert receipt.disposition == Disposition.INTEGRITY_CHECK_FAILED
    [refused] = await waiting(site)
    assert site.site.raw.read(refused.sha256) == altered.body
    assert message.headers.items() <= refused.headers.items()
    assert "Authorization" not in refused.headers
    assert (await carrier.send(invoice(1), "<1@abcd>")).disposition == "processed"
    assert [delivery.repeats for delivery in await site.deliveries()] == [0]


@pytest.mark.parametrize("header", ["AS2-From", "AS2-To"])
async def test_a_message_between_other_parties_is_refused(site, header):
    carrier = connect(site)
    reply = await carrier.post(carrier.prepare(invoice(1)).message, {header: "abcd"})
    assert carrier.read(reply.entity).disposition == Disposition.AUTHENTICATION_FAILED
    assert "'abcd'" in (await waiting(site))[0].reason
    assert not await site.deliveries()


async def test_a_refusal_that_no_mdn_can_carry_is_an_http_error(site):
    carrier = connect(site)
    assert (await carrier.post(Entity({}, b"hello"))).status == 400
    assert (await carrier.post(carrier.prepare(invoice(1)).message, {"Message-ID": ""})).status == 400
    assert (await carrier.post(carrier.prepare(invoice(1), signer=None, mdn=MdnRequest()).message)).status == 400
    assert len(await waiting(site)) == 2


async def test_a_message_id_used_for_other_content_is_refused_and_cannot_be_reprocessed(site):
    carrier = connect(site)
    await carrier.send(invoice(1), "<1@abcd>")
    reply = await carrier.post(carrier.prepare(invoice(2), "1@abcd").message)
    assert carrier.read(reply.entity).disposition == Disposition.UNEXPECTED
    [refused] = await waiting(site)
    assert site.site.raw.read(refused.sha256) == invoice(2)
    [outcome] = await reprocess(site.gateway, [refused.id], "tester")
    assert (outcome.accepted, "new id" in outcome.detail, len(await site.deliveries())) == (False, True, 1)


@pytest.mark.parametrize("broken", ["keys/as2.pem", "keys/abcd.crt", "data/raw"])
async def test_a_fault_of_ours_gets_503_and_no_mdn_and_the_retry_succeeds(start_site, broken):
    site = await start_site(stores={})
    carrier = connect(site)
    message, _ = carrier.prepare(invoice(1))
    (site.root / broken).write_bytes(b"in the way")
    reply = await carrier.post(message)
    assert (reply.status, reply.entity.media_type) == (503, "application/json")
    (site.root / broken).unlink()
    connect(site)
    assert carrier.read((await carrier.post(message)).entity).disposition == "processed"
    assert not await waiting(site)


async def test_a_large_message_is_taken_and_one_that_inflates_past_the_limit_is_not(site):
    carrier = connect(site, routes=[])
    site.reconfigure(limits={"delivery_bytes": "8MB"})
    large = invoice(1) + b"\n" * 6_000_000
    for how in ({}, {"compress": True}):
        assert carrier.read((await carrier.post(carrier.prepare(large, **how).message)).entity).is_positive
    reply = await carrier.post(carrier.prepare(large * 2, compress=True).message)
    assert "limits.delivery_bytes" in carrier.read(reply.entity).text
    assert (await carrier.post(carrier.prepare(large * 2).message)).status == 413


async def test_an_asynchronous_mdn_is_retried_until_taken_and_sent_again_for_a_repeat(site):
    posts = []

    async def flaky(request):
        posts.append(Entity(dict(request.headers), await request.read()))
        return web.Response(status=500 if len(posts) == 1 else 200)

    async with loopback_server(flaky) as url:
        receipts = {"urls": [f"{url}/mdn"], "retry_every": "0.1s", "username": "us", "password": "pw"}
        carrier = connect(site, {"receipts": receipts})
        message, mics = carrier.prepare(invoice(1), mdn=replace(SIGNED_MDN, url=f"{url}/mdn"))
        reply = await carrier.post(message)
        assert (reply.status, reply.entity.body) == (200, b"")
        await eventually(lambda: len(posts) == 2)
        await carrier.post(message)
        await eventually(lambda: len(posts) == 3)
    assert len({post.body for post in posts}) == 1
    assert [carrier.read(posts[0]).mic] == mics
    assert (posts[0].get("Content-Length"), posts[0].get("Authorization")) == (
        str(len(posts[0].body)),
        "Basic dXM6cHc=",
    )


async def test_an_mdn_goes_only_to_a_url_that_is_configured_for_the_partner(site):
    carrier = connect(site)
    async with carrier.serving() as url:
        connect(site, {"receipts": {"urls": f"{url}/other"}})
        message, _ = carrier.prepare(invoice(1), mdn=replace(SIGNED_MDN, url=url))
        assert (await carrier.post(message)).status == 403
        assert (await carrier.post(message, {"AS2-From": "NOBODY"})).status == 403
        assert not await sent(site, "receipt")
        connect(site, {"receipts": {"urls": url}})
        outcomes = await reprocess(site.gateway, [refused.id for refused in await waiting(site)], "tester")
        assert [outcome.accepted for outcome in outcomes] == [True, False]
        await eventually(lambda: carrier.mdns)
        await carrier.post(carrier.prepare(invoice(2), signer=None, mdn=replace(SIGNED_MDN, url=url)).message)
        await eventually(lambda: len(carrier.mdns) == 2)
    assert [carrier.read(answer).is_positive for answer in carrier.mdns] == [True, False]


async def test_a_partner_switches_certificate_in_mid_stream_and_loses_nothing(site):
    carrier = connect(site)
    certificates.save(site.root / "keys/abcd.crt", [key("ABCD").certificate, key("ABCD next").certificate])
    for number, signer in enumerate(["ABCD", "ABCD next", "ABCD", "ABCD next"], 1):
        await replace(carrier, key=key(signer)).send(invoice(number))
    await eventually(lambda: len(site.audit.documents()) == 4)
    assert not await waiting(site)


async def test_messages_under_a_certificate_not_yet_installed_are_accepted_once_after_certs_and_a_reprocess(site):
    carrier = replace(connect(site), key=key("ABCD next"))
    messages = [carrier.prepare(invoice(number)).message for number in (1, 2, 3)]
    forged = carrier.prepare(invoice(4), signer=key("stranger")).message
    for message in (*messages, messages[0], forged):
        assert not carrier.read((await carrier.post(message)).entity).is_positive
    listed = json_lines(await site.command("quarantine", "list", "--json"))
    assert [refused["repeats"] for refused in listed] == [1, 0, 0, 0]
    assert b"Common Name: ABCD next" in (await site.command("quarantine", "explain", listed[0]["id"])).stdout

    (site.root / "new.der").write_bytes(key("ABCD next").certificate.der)
    assert (await site.command("certs", "import", site.root / "new.der", "--partner", "abcd")).returncode == 0
    assert carrier.read((await carrier.post(messages[1])).entity).is_positive  # the partner's own retry comes first
    done = await site.command("quarantine", "reprocess", "--partner", "abcd", "--json")
    assert (done.returncode, [outcome["accepted"] for outcome in json_lines(done)]) == (1, [True, True, True, False])
    assert carrier.read((await carrier.post(messages[2])).entity).is_positive
    for delivery in await site.deliveries():
        await site.finished(delivery.id)
    assert sorted(one["data"]["invoiceNumber"] for one in site.audit.documents()) == ["INV-1", "INV-2", "INV-3"]

    await site.command("quarantine", "dismiss", listed[3]["id"], "--by", "ops", "--note", "not theirs")
    [explained] = json_lines(await site.command("quarantine", "explain", listed[3]["id"], "--json"))
    assert (explained["state"], explained["history"][0]["actor"]) == ("dismissed", "ops")
    assert not await waiting(site)


async def test_a_webhook_conflict_is_listed_and_is_not_let_in_by_a_reprocess(site):
    assert [(await site.carrier().post("same", invoice(number))).status for number in (1, 2)] == [202, 409]
    [refused] = json_lines(await site.command("quarantine", "--json"))
    [outcome] = await reprocess(site.gateway, [refused["id"]], "tester")
    assert (refused["transport"], outcome.accepted) == ("webhook", False)


@pytest.mark.both_stores
async def test_a_full_quarantine_says_try_again_and_holds_up_no_good_message(site):
    carrier = connect(site)
    site.reconfigure(limits={"quarantine_messages": 2})
    replies = [await carrier.post(carrier.prepare(invoice(1), signer=None).message) for _ in range(3)]
    assert [reply.status for reply in replies] == [200, 200, 503]
    assert b"limits.quarantine_messages" in replies[2].entity.body
    assert (await carrier.post(carrier.prepare(invoice(1)).message, {"AS2-From": "NOBODY"})).status == 200
    assert (await carrier.send(invoice(1))).is_positive
    assert len(await waiting(site)) == 3


async def test_a_caller_that_keeps_failing_is_turned_away_before_any_work(site):
    carrier = connect(site)
    site.reconfigure(limits={"refusals_per_minute": 2})
    replies = [await carrier.post(carrier.prepare(invoice(1)).message, {"AS2-From": f"X{n}"}) for n in range(3)]
    assert [reply.status for reply in replies] == [200, 200, 503]
    assert b"limits.refusals_per_minute" in replies[2].entity.body
    assert (await carrier.send(invoice(1))).is_positive


async def test_large_bodies_that_arrive_together_share_one_quota(site):
    carrier, finish = connect(site), asyncio.Event()
    site.reconfigure(limits={"delivery_bytes": "5MB", "unverified_bytes": "5MB"})

    async def slowly():
        yield bytes(4_900_000)
        await finish.wait()

    posts = [asyncio.create_task(site.http.post(carrier.url, data=slowly())) for _ in range(2)]
    [refused], _ = await asyncio.wait(posts, return_when=asyncio.FIRST_COMPLETED)
    assert "limits.unverified_bytes" in await refused.result().text()
    finish.set()
    assert sorted(response.status for response in await asyncio.gather(*posts)) == [400, 503]


async def test_https_takes_up_a_renewed_certificate_and_can_demand_one_of_callers(start_site, tmp_path):
    openssl, root = await find_or_install("openssl", "openssl>=3"), tmp_path / "site"

    async def issue(name):
        request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        files = ("-keyout", root / f"{name}.key", "-out", root / f"{name}.crt")
        await (await asyncio.create_subprocess_exec(openssl, *request.split(), *files, stderr=DEVNULL)).wait()

    async def ready(*, identified):
        context = ssl.create_default_context(cafile=root / "server.crt")
        if identified:
            context.load_cert_chain(root / "client.crt", root / "client.key")
        async with ClientSession(connector=TCPConnector(ssl=context)) as http:
            url = f"https://{listen['http']}/as2"
            return (await As2Carrier(http, url, key("ABCD"), key("SHIPPER").certificate).send(invoice(1))).is_positive

    settings = sections(root)
    await asyncio.gather(issue("server"), issue("client"))
    listen = free_listen() | {"tls": {"certificate": "server.crt", "key": "server.key", "client_ca": "client.crt"}}
    await start_site(listen=listen, **settings)
    assert await ready(identified=True)
    await issue("server")
    assert await ready(identified=True)
    with pytest.raises(ClientError):
        await ready(identified=False)


async def test_bad_signatures_are_counted_by_what_failed_and_not_by_the_words_of_a_reason(site):
    carrier = connect(site)
    forged, sound = (carrier.prepare(b"text", signer=key(name)).message for name in ("STRANGER", "ABCD"))
    await carrier.post(forged)
    await carrier.post(sound, {"AS2-To": '"the signature"'})

    exposed = (await site.site.records.read(metrics.exposition, site.site, now())).decode()

    assert 'crossdock_refusals_total{partner="abcd",transport="as2"} 2.0' in exposed
    assert 'crossdock_as2_signature_invalid_total{partner="abcd"} 1.0' in exposed


async def test_a_partner_may_be_required_to_ask_for_an_mdn(site):
    carrier = connect(site, {"require_mdn": True})

    reply = await carrier.post(carrier.prepare(invoice(1), mdn=MdnRequest()).message)

    assert (reply.status, await site.deliveries()) == (400, [])
    assert "require_mdn" in (await waiting(site))[0].reason
    assert (await carrier.send(invoice(1))).disposition == "processed"
