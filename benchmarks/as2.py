"""Signed and encrypted AS2 messages, each answered with a signed MDN. The sender's work is not timed."""

import subprocess
import time
from collections.abc import AsyncIterator
from pathlib import Path
from statistics import median_low
from tempfile import mkdtemp

from aiohttp import ClientSession

from benchmarks import environments, inputs
from benchmarks.environments import SCRIPTS, python_with
from benchmarks.results import Row
from benchmarks.stack import latencies, load, serving, up, with_as2
from crossdock.as2 import mdn, mime
from crossdock.as2.credentials import Key, make_key
from crossdock.as2.unwrapping import Policy, unwrap
from crossdock.as2.wrapping import Wrapped
from crossdock.records.database import in_batches
from crossdock.records.schema import now
from crossdock.simulation.as2_carrier import As2Carrier
from crossdock.simulation.ports import free_listen

MESSAGES, WARM_UP, ROUNDS = 1000, 50, 3


def make_keys(folder: Path) -> tuple[Key, Key]:
    ours, theirs = make_key("SHIPPER", now()), make_key("ABCD", now())
    (folder / "ours.pem").write_bytes(ours.pem)
    (folder / "theirs.crt").write_bytes(theirs.certificate.pem)
    return ours, theirs


async def receipts_a_second(carrier: As2Carrier, url: str, prepared: list[Wrapped]) -> tuple[float, str]:
    carrier.url = url
    messages = [message for message, _ in prepared]
    await load(carrier.post, messages[:WARM_UP])
    began = time.perf_counter()
    replies, waits = await load(carrier.post, messages[WARM_UP:])
    seconds = time.perf_counter() - began
    for reply, (message, mics) in zip(replies, prepared[WARM_UP:], strict=True):
        mdn.check(carrier.read(reply.entity), message.get("Message-ID"), mics, signed=True, needs_mic=True)
    return MESSAGES / seconds, latencies(waits)


async def against_peers(parent: Path) -> AsyncIterator[Row]:
    folder = Path(mkdtemp(dir=parent))
    ours, theirs = make_keys(folder)
    async with ClientSession() as http:
        carrier = As2Carrier(http, "", theirs, ours.certificate)
        address, peers, own = free_listen()["http"], [], []
        django = (python_with(environments.DJANGO_PYAS2), "-I", SCRIPTS / "run_django_pyas2.py", folder, address)
        async with (
            serving(django, folder / "django.log", http, url := f"http://{address}/pyas2/as2receive/"),
            up(parent, dispatch=False, adapt=with_as2(folder)) as site,
        ):
            for numbers in in_batches(range(1, ROUNDS * (WARM_UP + MESSAGES) + 1), WARM_UP + MESSAGES):
                prepared = [carrier.prepare(inputs.x12(1, first=number)) for number in numbers]
                peers.append(await receipts_a_second(carrier, url, prepared))
                own.append(await receipts_a_second(carrier, f"{site.url}/as2", prepared))
                await site.drained()
                assert site.count("documents WHERE status = 'accepted'") == numbers[-1]
    (rate, latency), (peer, peer_latency) = median_low(own), median_low(peers)
    yield Row("AS2 receipts", "a second", rate, "django-pyas2", peer, 2, f"{latency}; against {peer_latency}")

    wire = [bytes(message) for message, _ in prepared[:MESSAGES]]
    for number, data in enumerate(wire):
        (folder / f"{number}.as2").write_bytes(data)
    policy, at, began = Policy(keys=[ours], certificates=[theirs.certificate]), now(), time.perf_counter()
    for data in wire:
        message = mime.parse(data)
        assert bytes(mdn.write(message, unwrap(message, policy, at).mic, ours, at))
    rate = MESSAGES / (time.perf_counter() - began)
    yield Row("Open an AS2 message and sign its MDN", "a second", rate, "pyas2lib", _pyas2lib_rate(folder), 2)


def _pyas2lib_rate(folder: Path) -> float:
    command = [python_with(environments.PYAS2LIB), "-I", SCRIPTS / "run_pyas2lib.py", folder]
    return MESSAGES / float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
