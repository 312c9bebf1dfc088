"""Live exchanges with pyas2lib, in both directions."""

import asyncio
import fcntl
import json
import subprocess
import sys
from hashlib import sha256
from itertools import product
from pathlib import Path

import platformdirs
import pytest

from tests.as2.parties import connect, invoice, key, sent, waiting
from tests.harness import eventually

PINS = "pyas2lib==1.4.4 asn1crypto==1.5.1 oscrypto==1.3.0 pyOpenSSL==26.5.1 cryptography==51.0.1"
LAYERS = list(product([False, True], repeat=3))
MDN_MODES = [("none", False), *product(["unsigned", "signed"], [False, True])]


@pytest.fixture(scope="session")
def peer_python():
    cache = platformdirs.user_cache_path("crossdock", ensure_exists=True)
    venv = cache / f"pyas2lib-{sha256(f'{PINS} {sys.version}'.encode()).hexdigest()[:12]}"
    with (cache / "pyas2lib.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (venv / "ready").exists():
            subprocess.run([sys.executable, "-m", "venv", "--clear", venv], check=True)
            subprocess.run([venv / "bin/python", "-m", "pip", "install", "-q", *PINS.split()], check=True)
            # oscrypto's pattern for OpenSSL's version allows only one digit in its last part.
            for source in venv.glob("lib/*/site-packages/oscrypto/_openssl/_libcrypto_c*.py"):
                source.write_text(source.read_text().replace("d[a-z]*)", "d+[a-z]*)"))
            (venv / "ready").touch()
    return venv / "bin/python"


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
