"""Each limit, against a real process: a refusal that names it, within a cap on time and on memory."""

import asyncio
import zlib
from collections import Counter
from contextlib import closing
from dataclasses import replace
from functools import cache
from secrets import token_hex

import asyncssh
import pytest
from aiohttp import ClientSession

from crossdock.as2 import ber, mime
from crossdock.as2.algorithms import COMPRESSED_DATA, DATA, ZLIB
from crossdock.records import deliveries
from crossdock.simulation.carrier import WebhookCarrier
from crossdock.simulation.sftp_carrier import SftpCarrier
from crossdock.site import Site
from drill.evidence import Bill
from drill.servers import children_of, peak_memory
from drill.settings import PASSWORD, SECRET
from drill.stage import staged
from drill.traffic import file_of
from tests.harness import eventually

MOST_SECONDS, MOST_BYTES = 60, 750_000_000
UNSIGNED = {"webhook-id": "e", "webhook-timestamp": "1", "webhook-signature": "v1,AAAA"}
HEAD = "POST /webhooks/HOOK HTTP/1.1\r\nHost: x\r\n" + "".join(f"{name}: {text}\r\n" for name, text in UNSIGNED.items())

pytestmark = pytest.mark.timeout(MOST_SECONDS, func_only=True)


@pytest.fixture(scope="module")
async def stage(tmp_path_factory):
    """The limits are the defaults, but for the waits."""
    limits = {"idle": "5s", "sftp": {"sign_in_within": "8s"}}
    async with staged(tmp_path_factory.mktemp("limits"), limits=limits) as running:
        yield running


@pytest.fixture
async def up(stage):
    role = stage.roles["up"]
    yield role
    await asyncio.wait_for(
        stage.carriers.send(file_of("HOOK", len(stage.evidence.sent) + 1, Bill(token_hex(4), 100))), 30
    )
    assert not stage.evidence.refused
    assert max(map(peak_memory, (role.process.pid, *children_of(role.process.pid)))) < MOST_BYTES
    assert "Traceback" not in role.log.read_text()


@cache
def bomb():
    """10 GB of zeros in 10 MB, as raw deflate. It is never ended, since nobody should get that far."""
    deflater = zlib.compressobj(9, wbits=-15)
    return (deflater.compress(bytes(10_000_000)) + deflater.flush(zlib.Z_FULL_FLUSH)) * 1000


async def answer_to(address, first, drip=b""):
    """Sends `first`, then `drip` again and again, until something comes back or the connection is closed."""
    reader, writer = await asyncio.open_connection(*address.split(":"))
    writer.write(first)
    answer = asyncio.create_task(reader.read(10_000))
    while not (await asyncio.wait([answer], timeout=0.2))[0]:
        writer.write(drip)
    writer.transport.abort()
    return b"" if answer.exception() else answer.result()


async def post_as2(stage, up, body):
    """As a stranger can: under a partner's name, with none of its keys."""
    message, _ = stage.as2.prepare(b"")
    return await replace(stage.as2, url=f"http://{up.door.http}/as2").post(mime.Entity(message.headers, body))


async def test_a_body_that_says_it_is_too_large_is_refused_unread(up):
    answer = await answer_to(up.door.http, f"{HEAD}Content-Length: 256000001\r\n\r\n".encode())

    assert b" 413 " in answer
    assert b"limits.delivery_bytes" in answer


async def test_an_upload_is_refused_at_its_first_byte_past_the_limit(stage, up):
    async with SftpCarrier(up.door.sftp, "SFTP", PASSWORD, up.folder).session() as sftp:
        file = await sftp.open("/inbound/large.edi", "wb")
        with pytest.raises(asyncssh.SFTPFailure, match=r"limits\.delivery_bytes"):
            await file.write(b"x", 256_000_000)


async def test_a_gzip_bomb_is_refused(up):
    body = b"\x1f\x8b\x08" + bytes(7) + bomb()[:400_000]
    head = f"{HEAD}Content-Encoding: gzip\r\nContent-Length: {len(bomb())}\r\n\r\n"

    assert b"limits.delivery_bytes" in await answer_to(up.door.http, head.encode() + body)


async def test_what_is_not_gzip_or_not_http_gets_400(stage, up):
    url, headers = f"http://{up.door.http}/webhooks/HOOK", UNSIGNED | {"Content-Encoding": "gzip"}

    assert (await stage.as2.http.post(url, data=b"not gzip" * 100, headers=headers)).status == 400
    assert b" 400 " in await answer_to(up.door.http, b"\x16\x03\x01 nonsense\r\n\r\n")


async def test_as2_bombs_that_come_together_are_refused(stage, up):
    deflated = ber.write(ber.TAGGED_0, ber.write(ber.OCTETS, b"\x78\xda" + bomb()))
    fields = (ber.integer(0), ber.sequence(ber.oid(ZLIB)), ber.sequence(ber.oid(DATA), deflated))
    body = ber.write_content_info(COMPRESSED_DATA, *fields)

    for reply in await asyncio.gather(*(post_as2(stage, up, body) for _ in range(3))):
        assert b"limits.delivery_bytes" in reply.entity.body


async def test_deeply_nested_cms_is_refused(stage, up):
    assert b"limits.nesting" in (await post_as2(stage, up, b"\x30\x80" * 1_000_000)).entity.body


@pytest.mark.parametrize(
    ("start", "piece", "limit"),
    [
        (file_of("HOOK", 1).data.partition(b"GE*")[0] + b"ST*210*1~B3*", b"x" * 50, "limits.segment_bytes"),
        (b"", b"<a>", "limits.nesting"),
        (b"", b'{"a":', "limits.nesting"),
    ],
    ids=["endless segment", "nested XML", "nested JSON"],
)
async def test_a_file_past_a_limit_of_the_readers_fails_and_names_it(stage, up, start, piece, limit):
    carrier = WebhookCarrier(stage.as2.http, f"http://{up.door.http}/webhooks/HOOK", SECRET)
    delivery = (await carrier.post(token_hex(8), start + piece * 400_000)).body["delivery"]

    with closing(Site(up.folder)) as site:
        await eventually(lambda: site.records.read_now(deliveries.get, delivery).finished)
        found = site.records.read_now(deliveries.get, delivery)

    assert (found.status, limit in found.error) == ("failed", True)


async def test_slow_senders_are_cut_off_wherever_they_stall(up):
    body = f"{HEAD}Content-Length: 100000\r\n\r\n".encode()
    reader, writer = await asyncio.open_connection(*up.door.sftp.split(":"))
    never_signed_in, *heads, stalled, trickled = await asyncio.gather(
        reader.read(),
        answer_to(up.door.http, b""),
        answer_to(up.door.http, HEAD.encode() + b"X-Slow: ", drip=b"x"),
        answer_to(up.door.http, body),
        answer_to(up.door.http, body, drip=b"x"),
    )
    writer.close()

    assert never_signed_in.startswith(b"SSH-2.0-Crossdock")
    assert heads == [b"", b""]
    assert all(b" 408 " in answer and b"limits.idle" in answer for answer in (stalled, trickled))


async def test_bodies_that_never_end_fill_a_quota_and_not_the_memory(up):
    unfinished = f"{HEAD}Content-Length: 1000000\r\n\r\n".encode() + bytes(990_000)
    posts = [asyncio.create_task(answer_to(up.door.http, unfinished)) for _ in range(150)]

    assert b"limits.unverified_memory" in await next(asyncio.as_completed(posts))
    for post in posts:
        post.cancel()


async def test_a_flood_of_wrong_passwords_is_locked_out(up):
    async def guess():
        with pytest.raises((asyncssh.Error, OSError)) as refusal:
            async with SftpCarrier(up.door.sftp, "guessed", "wrong", up.folder).connected():
                pass
        return str(refusal.value)

    await asyncio.gather(*(guess() for _ in range(200)))

    assert "too many wrong passwords" in await guess()
    assert up.log.read_text().count("SFTP password refused") == 10


async def test_a_flood_of_bad_as2_messages_is_turned_away(stage, up):
    async with ClientSession() as http:  # with no connection that the edge is about to close as idle
        flooder = replace(stage, as2=replace(stage.as2, http=http))
        replies = await asyncio.gather(*(post_as2(flooder, up, token_hex(500).encode()) for _ in range(500)))

    assert (
        Counter(reply.status for reply in replies)[503] >= 500 - 120 - 100
    )  # less those in flight as the quota ran out
    assert b"limits.refusals_per_minute" in replies[-1].entity.body
