"""Live exchanges with pyas2lib, in both directions."""

import asyncio
import json
import subprocess
from itertools import product
from pathlib import Path

import pytest

from benchmarks.environments import PYAS2LIB, python_with
from tests.as2.parties import connect, invoice, key, sent, waiting
from tests.harness import eventually

LAYERS = list(product([False, True], repeat=3))
MDN_MODES = [("none", False), *product(["unsigned", "signed"], [False, True])]


@pytest.fixture(scope="session")
def peer_python():
    return python_with(PYAS2LIB)


@pytest.fixture
async def peer(peer_python, tmp_path):
    files = {tmp_path / "own.pem": key("ABCD").pem, tmp_path / "gateway.crt": key("SHIPPER").certificate.pem}
    for path, content in files.items():
        path.write_bytes(content)
    script = Path(__file__).parents[1] / "as2/pyas2lib_peer.py"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = await asyncio.create_subprocess_exec(peer_python, "-Iu", script, *files, **pipes)

    async def ask(action, **arguments):
        process.stdin.write(json.dumps([action, arguments]).encode() + b"\n")
        return json.loads(await process.stdout.readline())

    ask.url = (await process.stdout.readline()).decode().strip()
    yield ask
    process.stdin.close()
    await process.wait()


async def test_pyas2lib_sends_to_us_in_every_mode_and_accepts_our_mdns(site, peer):
    connect(site, {"require_signature": False, "receipts": {"urls": f"{peer.url}/mdn"}}, routes=[])
    ciphers, digests = ["tripledes_192_cbc", "aes_128_cbc", "aes_256_cbc"], ["sha1", "sha256", "sha384", "sha512"]
    payloads = []
    for number, ((sign, encrypt, compress), (mdn, later)) in enumerate(product(LAYERS, MDN_MODES), 1):
        settings = {"sign": sign, "encrypt": encrypt, "compress": compress}
        settings |= {"enc_alg": ciphers[number % 3], "digest_alg": digests[number % 4]}
        settings["mdn_mode"] = None if mdn == "none" else "ASYNC" if later else "SYNC"
        settings["mdn_digest_alg"] = settings["digest_alg"] if mdn == "signed" else None
        payloads.append(invoice(number))
        verdict = await peer("send", url=f"{site.url}/as2", payload=payloads[-1].decode(), **settings)
        assert verdict == (None if mdn == "none" else ["processed", None]), settings
    assert [site.site.raw.read(delivery.sha256) for delivery in await site.deliveries()] == payloads
    assert not await waiting(site)


async def test_we_send_to_pyas2lib_in_every_mode_and_accept_its_mdns(site, peer):
    async def settled():
        return [send for send in (await sent(site))[number - 1 :] if send.state != "pending"]

    for number, ((sign, encrypt, compress), (mdn, later)) in enumerate(product(LAYERS, MDN_MODES), 1):
        outbound = {"type": "as2", "url": f"{peer.url}/as2", "sign": sign, "encrypt": encrypt, "compress": compress}
        outbound |= {"mdn": mdn, "attempts": 1, "cipher": ["3des", "aes128-cbc", "aes256-cbc"][number % 3]}
        connect(site, outbound=outbound | ({"mdn_url": f"{site.url}/as2"} if later else {}))
        await peer("demand", sign=sign, encrypt=encrypt)
        await site.post(invoice(number))
        taken = await peer("take")
        found = [taken[name] for name in ("status", "signed", "encrypted", "compressed")]
        assert found == ["processed", sign, encrypt, compress], (outbound, taken)
        assert f"AK1*IM*{number}~" in taken["payload"]
        [send] = await eventually(settled)
        assert (send.state, send.memo.get("proven", False)) == ("sent", sign and mdn == "signed"), send
