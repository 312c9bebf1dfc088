from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import timedelta

import pytest
from aiohttp import web
from sqlalchemy import true

from crossdock.as2 import mdn, mime
from crossdock.as2.errors import As2Error
from crossdock.as2.mic import Mic
from crossdock.as2.mime import Entity
from crossdock.credentials import certificates
from crossdock.records import evidence
from crossdock.simulation.loopback import loopback_server
from edge.as2_quarantine import reprocess
from tests.as2.parties import NOW, connect, invoice, key, opened, sent, waiting
from tests.harness import eventually


@pytest.fixture
async def acknowledge():
    """Has a 997 sent to a carrier whose server answers each post with `answer(carrier, message)`."""
    async with AsyncExitStack() as stack:

        async def start(site, answer, **outbound):
            async def take(request):
                carrier.messages.append(Entity(dict(request.headers), await request.read()))
                reply = answer(carrier, carrier.messages[-1])
                if isinstance(reply, int):
                    return web.Response(status=reply, headers={"Location": "/elsewhere"})
                return web.Response(headers=reply.headers, body=reply.body)

            url = await stack.enter_async_context(loopback_server(take))
            carrier = connect(site, outbound={"type": "as2", "url": url, "retry_every": "0.05s", **outbound})
            await site.post(invoice(1))
            await eventually(lambda: carrier.messages)
            return carrier

        yield start


async def settled(site, test=lambda send: send.state != "pending"):
    async def probe():
        return next(filter(test, await sent(site)), None)

    return await eventually(probe)


async def acknowledgement(site):
    return (await site.documents())[0].acknowledgement


async def test_a_retry_sends_the_same_bytes_and_the_mdn_is_kept_as_proof(site, acknowledge):
    carrier = await acknowledge(site, lambda them, message: 503 if len(them.messages) < 3 else them.answer(message))
    send = await settled(site)
    assert (send.state, send.attempts, send.memo["proven"], await acknowledgement(site)) == ("sent", 3, True, "sent")
    assert len({bytes(message) for message in carrier.messages}) == 1
    assert carrier.messages[0].get("Content-Length") == str(len(carrier.messages[0].body))
    [received] = carrier.received
    assert (received.layers, received.filename) == (("encrypted", "signed"), "abcd-997-000000001.edi")
    [kept] = await site.site.records.read(evidence.mdns_of, true())
    proof = mdn.read(mime.parse(kept.entity), [key("ABCD").certificate], NOW)
    assert proof.mic == received.mic


def with_a_wrong_mic(carrier, message):
    return mdn.write(message, Mic.of(b"other", "sha256"), carrier.key, NOW)


def refusing(carrier, message):
    return mdn.write(message, As2Error("we are closed"), carrier.key, NOW)


def unsigned(carrier, message):
    carrier.answer(message)
    return mdn.write(message, carrier.received[-1].mic, None, NOW)


def signed_by_a_stranger(carrier, message):
    carrier.answer(message)
    return mdn.write(message, carrier.received[-1].mic, key("stranger"), NOW)


@pytest.mark.parametrize(
    ("answer", "attempts", "error"),
    [
        (with_a_wrong_mic, 1, "the MDN's MIC is"),
        (refusing, 1, "we are closed"),
        (unsigned, 2, "not signed"),
        (signed_by_a_stranger, 2, "Common Name: stranger"),
        (lambda *_: 200, 2, "not an MDN"),
        (lambda *_: 307, 2, "HTTP 307"),
        (lambda *_: 403, 1, "HTTP 403"),
    ],
)
async def test_anything_short_of_a_true_receipt_is_a_visible_failure(site, acknowledge, answer, attempts, error):
    carrier = await acknowledge(site, answer, attempts=2)
    send = await settled(site)
    assert (send.state, len(carrier.messages), await acknowledgement(site)) == ("failed", attempts, "failed")
    assert error in send.last_error
    assert (send.memo["message"] is None) == (answer is refusing)


def losing_its_first_mdn(carrier, message):
    """As mendelson does, it refuses a Message-ID that it has processed."""
    if [one.get("Message-ID") for one in carrier.messages].count(message.get("Message-ID")) > 1:
        return refusing(carrier, message)
    answer = carrier.answer(message)
    return 504 if len(carrier.messages) == 1 else answer


async def test_a_refusal_after_a_lost_mdn_is_not_sent_again_without_force(site, acknowledge):
    carrier = await acknowledge(site, losing_its_first_mdn)
    send = await settled(site)
    assert send.last_error.startswith("may have been delivered: an earlier attempt may have arrived")

    done = await site.command("retry", send.outbound)
    assert (b"may have been delivered" in done.stdout + done.stderr, len(carrier.received)) == (True, 1)

    await site.command("retry", send.outbound, "--force")
    await settled(site, lambda send: send.state == "sent")
    assert len(carrier.received) == 2


async def test_a_refusal_after_attempts_that_were_turned_away_is_a_plain_one(site, acknowledge):
    await acknowledge(site, lambda them, message: 429 if len(them.messages) < 3 else refusing(them, message))
    send = await settled(site)
    assert send.last_error.startswith("the partner refused the message")
    assert (send.attempts, send.in_doubt, send.may_have_acted) == (3, False, False)


async def test_an_http_refusal_after_an_attempt_that_may_have_arrived_says_so(site, acknowledge):
    await acknowledge(site, lambda them, _: 504 if len(them.messages) == 1 else 403)
    send = await settled(site)
    assert (send.last_error.startswith("may have been delivered"), "HTTP 403" in send.last_error) == (True, True)


async def test_an_asynchronous_refusal_of_a_second_copy_leaves_doubt_until_the_first_mdn_comes(site, acknowledge):
    def answer(carrier, message):
        return 504 if len(carrier.messages) == 1 else 200

    carrier = await acknowledge(site, answer, mdn_url=f"{site.url}/as2")
    await settled(site, lambda send: send.attempts == 2)

    await carrier.post(refusing(carrier, carrier.messages[1]))
    assert (await settled(site)).may_have_acted

    await carrier.post(carrier.answer(carrier.messages[0]))
    send = await settled(site)
    assert (send.state, send.may_have_acted) == ("sent", False)


async def test_a_partner_can_have_gcm_as_enveloped_data_around_the_payload_alone(site, acknowledge):
    def answer(carrier, message):
        received.append(opened(message, keys=[carrier.key], require_signature=False))
        return mdn.write(message, received[-1].mic, carrier.key, NOW)

    received, quirks = [], {"cipher": "aes256-gcm", "gcm_format": "enveloped", "sign": False, "mime_headers": False}
    carrier = await acknowledge(site, answer, **quirks)

    assert (await settled(site)).state == "sent"
    assert "smime-type=enveloped-data" in carrier.messages[0].get("Content-Type")
    assert (received[0].payload[:4], received[0].evidence.head) == (b"ISA*", b"")


async def test_an_asynchronous_mdn_is_awaited_on_a_timer_and_may_come_late_and_twice(
    start_skipping_site, skipping, acknowledge
):
    site = await start_skipping_site()
    carrier = await acknowledge(site, lambda *_: 200, mdn_url=f"{site.url}/as2", mdn_wait="1h", attempts=2)
    assert (await settled(site, lambda send: send.attempts == 1)).state == "pending"
    await skipping.sleep(timedelta(minutes=50))
    assert len(carrier.messages) == 1
    await skipping.sleep(timedelta(hours=2))
    assert "its MDN has not come" in (await settled(site)).last_error
    first, second = carrier.messages
    assert bytes(first) == bytes(second)
    answer = carrier.answer(first)
    assert [(await carrier.post(late)).status for late in (answer, answer, refusing(carrier, first))] == [200] * 3
    assert ((await settled(site)).memo["proven"], await acknowledgement(site)) == (True, "sent")


@pytest.mark.both_stores
async def test_an_asynchronous_mdn_that_does_not_verify_settles_nothing_until_it_does(site, acknowledge):
    carrier = await acknowledge(site, lambda *_: 200, mdn_url=f"{site.url}/as2")
    [message] = carrier.messages
    stray = refusing(carrier, replace(message, headers={**message.headers, "Message-ID": "<0.%00@crossdock>"}))
    for answer in (unsigned(carrier, message), stray, signed_by_a_stranger(carrier, message)):
        assert (await carrier.post(answer)).status == 400
    assert await acknowledgement(site) == "pending"
    certificates.save(site.root / "keys/abcd.crt", [key("stranger").certificate])
    outcomes = await reprocess(site.gateway, [refused.id for refused in await waiting(site)], "tester")
    assert [outcome.accepted for outcome in outcomes] == [False, False, True]
    assert await acknowledgement(site) == "sent"
