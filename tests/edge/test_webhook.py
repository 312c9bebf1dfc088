import asyncio
import gzip
import hashlib
import hmac
import json
import time
from base64 import b64encode
from datetime import UTC, datetime, timedelta

import pytest
from pydantic import ValidationError
from standardwebhooks.webhooks import Webhook

from crossdock.config.webhooks import Scheme
from crossdock.simulation.documents import freight_invoice, interchange
from tests.harness import SECRET, partner

INVOICE = interchange([freight_invoice("INV-1")])
OTHER_SECRET = "whsec_" + b64encode(b"another secret, for tests").decode()


def standard(event, body, timestamp=None, key=b"tests-only-secret-0123456789"):
    timestamp = timestamp or str(int(time.time()))
    mac = hmac.digest(key, f"{event}.{timestamp}.".encode(errors="surrogateescape") + body, "sha256")
    return {"webhook-id": event, "webhook-timestamp": timestamp, "webhook-signature": "v1," + b64encode(mac).decode()}


async def post(site, headers, body=INVOICE, key="abcd"):
    async with site.http.post(f"{site.url}/webhooks/{key}", data=body, headers=headers) as response:
        return response.status, await response.json()


def with_webhook(**settings):
    return {"abcd": partner(inbound={"webhook": {"secrets": ["s3cret"], **settings}})}


def hex_mac(text, digest="sha256", key=b"s3cret"):
    return hmac.new(key, text, digest).hexdigest()


async def test_any_of_several_secrets_and_any_of_several_signatures_will_do(start_site):
    site = await start_site(partners=with_webhook(secrets=[SECRET, OTHER_SECRET, "plain text!"]))
    moment = datetime.now(UTC)
    signatures = f"v1,AAAA v2,x {Webhook(OTHER_SECRET).sign('c', moment, INVOICE.decode())}"
    listed = standard("c", INVOICE, str(int(moment.timestamp()))) | {"webhook-signature": signatures}

    assert (await site.carrier(secret=SECRET).post("a", INVOICE)).status == 202
    assert (await site.carrier(secret=OTHER_SECRET).post("b", INVOICE)).status == 202
    assert (await post(site, listed))[0] == 202
    assert (await post(site, standard("d", INVOICE, key=b"plain text!")))[0] == 202


async def test_only_a_timestamp_within_the_window_is_taken(site):
    moment = datetime.now(UTC)
    minutes = (-6, -4, 4, 6)

    replies = [await site.carrier().post(f"e{off}", INVOICE, at=moment + timedelta(minutes=off)) for off in minutes]

    assert [reply.status for reply in replies] == [401, 202, 202, 401]
    assert "timestamp" in replies[0].body["error"]
    for odd in ("soon", "nan", "inf", "9" * 400, "-1"):
        assert (await post(site, standard("odd", INVOICE, odd)))[0] == 401


async def test_every_stranger_gets_the_same_401_and_nothing_is_stored(site):
    good = standard("e", INVOICE)
    replies = [
        await post(site, {}),
        await post(site, good, key="nobody"),
        await post(site, good, INVOICE + b" "),
        await post(site, standard("e", INVOICE, key=b"wrong")),
        await post(site, good | {"webhook-id": "f"}),
        *[await post(site, good | {name: ""}) for name in good],
        *[await post(site, good | {"webhook-signature": odd}) for odd in ("v1,", "v1,é", ",,,", "v1,= v1,==")],
    ]

    assert replies == [(401, {"error": "the signature is missing, or does not match"})] * len(replies)
    assert not (site.site.data / "raw").exists()


async def test_a_body_past_the_limit_gets_413_however_it_comes(start_site):
    site = await start_site(limits={"delivery_bytes": "100KB"})
    large, bomb = bytes(100_001), bytes(50_000_000)

    async def in_chunks():
        yield large

    replies = [
        await post(site, standard("a", large), large),
        await post(site, standard("b", large), in_chunks()),
        await post(site, standard("c", bomb) | {"Content-Encoding": "gzip"}, gzip.compress(bomb)),
    ]

    assert [(status, "limits.delivery_bytes" in body["error"]) for status, body in replies] == [(413, True)] * 3
    assert await site.deliveries() == []


async def test_a_gzipped_body_is_signed_and_kept_as_it_inflates(site):
    headers = standard("a", INVOICE) | {"Content-Encoding": "gzip"}

    assert (await post(site, headers, gzip.compress(INVOICE)))[0] == 202
    assert site.site.raw.read((await site.deliveries())[0].sha256) == INVOICE
    assert (await post(site, headers, b"not gzip"))[0] == 400


async def test_odd_event_ids_are_each_one_delivery(site):
    events = ["../../a", "a/b", "é€", "x" * 4000, "x" * 4001, "{body}", "a b\tc", "' OR 1=1 --"]

    first, again = [[await post(site, standard(event, INVOICE)) for event in events] for _ in range(2)]

    assert first == again
    assert len({body["delivery"] for _, body in first}) == len(events)


async def test_header_bytes_that_are_not_utf8_are_taken(site):
    headers = standard("caf\udce9", INVOICE) | {"Content-Type": "text/\udcff", "Content-Length": len(INVOICE)}
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    reader, writer = await asyncio.open_connection(*site.settings["listen"]["http"].split(":"))

    writer.write(f"POST /webhooks/abcd HTTP/1.1\r\nHost: x\r\n{head}\r\n".encode(errors="surrogateescape") + INVOICE)

    assert b" 202 " in await reader.readline()
    writer.close()


async def test_an_event_id_used_again_for_other_content_gets_409(site):
    assert (await site.carrier().post("a", INVOICE)).status == 202
    assert (await site.carrier().post("a", INVOICE + b"\n")).status == 409


async def test_a_secret_that_cannot_be_used_gets_503(site):
    for secret in ({"env": "NOT_SET"}, "whsec_not base64"):
        site.reconfigure(partners=with_webhook(secrets=[secret]))

        assert (await post(site, standard("a", INVOICE)))[0] == 503


async def test_carriers_own_schemes(site):
    envelope = json.dumps({"event": {"id": 77}, "edi": INVOICE.decode()}).encode()
    seconds, iso = int(time.time()), datetime.now(UTC).isoformat()
    millis, stamped = str(seconds * 1000), {"timestamp_header": "X-Time"}
    cases = [
        ({}, {"X-Sig": hex_mac(envelope).upper()}, hashlib.sha256(envelope).hexdigest()),
        (
            {"prefix": "sha1=", "digest": "sha1", "id_header": "X-Id"},
            {"X-Sig": "sha1=" + hex_mac(envelope, "sha1"), "X-Id": "one"},
            "one",
        ),
        (
            {"prefix": "v1=", "signed": "{timestamp}.{body}", "id_field": "event.id"}
            | {"timestamp_header": "X-Sig", "timestamp_prefix": "t="},
            {"X-Sig": f"t={seconds},v1=00,v1={hex_mac(b'%d.' % seconds + envelope)}"},
            "77",
        ),
        (
            {"signed": "{method} {path}\n{body}|{timestamp}|{header:X-Id}", "id_header": "X-Id"}
            | {"timestamp_format": "iso8601", **stamped},
            {
                "X-Sig": hex_mac(b"POST /webhooks/abcd\n" + envelope + f"|{iso}|two".encode()),
                "X-Time": iso,
                "X-Id": "two",
            },
            "two",
        ),
        (
            {"signed": "{id}{timestamp}{body}", "digest": "sha512", "encoding": "base64", "id_header": "X-Id"}
            | {"timestamp_format": "milliseconds", **stamped},
            {"X-Sig": b64encode(hmac.digest(b"s3cret", f"3{millis}".encode() + envelope, "sha512")).decode()}
            | {"X-Time": millis, "X-Id": "3"},
            "3",
        ),
    ]
    for scheme, headers, key in cases:
        site.reconfigure(partners=with_webhook(scheme={"header": "X-Sig", **scheme}))

        assert (await post(site, headers, envelope + b" "))[0] == 401
        assert (await post(site, headers, envelope))[0] == 202
        assert (await site.deliveries())[-1].key == key


async def test_a_body_without_the_event_id_gets_400(start_site):
    scheme = {"header": "X-Sig", "id_field": "id", "secret_encoding": "hex"}
    site = await start_site(partners=with_webhook(secrets=["00ff"], scheme=scheme))

    for body in (INVOICE, b"[]", b"{}", b'{"id": ""}', b'{"id": null}', b'{"id": "\xff"}', b'{"a":' + b"[" * 100_000):
        assert (await post(site, {"X-Sig": hex_mac(body, key=b"\0\xff")}, body))[0] == 400


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"signed": "{id}", "id_header": "X"}, "must hold {body}"),
        ({"signed": "{nonce}{body}"}, "not {nonce}"),
        ({"timestamp_header": "X"}, "go together"),
        ({"signed": "{id}{body}"}, "needs `id_header`"),
        ({"id_header": "X", "id_field": "id"}, "not both"),
    ],
)
def test_a_scheme_that_would_prove_nothing_is_refused(settings, complaint):
    with pytest.raises(ValidationError, match=complaint):
        Scheme(header="X-Sig", **settings)
