"""How long one partner's invoice takes amid another's traffic: `python -m benchmarks.fairness`."""

import asyncio
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from aiohttp import web

from benchmarks import inputs
from benchmarks.stack import Up, load, up
from console.new_site import WEBHOOK_SECRET
from crossdock.simulation.carrier import WebhookCarrier
from crossdock.simulation.loopback import loopback_server

BURST, CALLERS, PROBES = 5000, 200, 3
IN_A_FILE, CALL_SECONDS = 1000, 1


def _with_another_partner(config: dict[str, Any]) -> None:
    busy = config["partners"]["abcd"]
    own = {"scac": "WXYZ", "ids": [{"qualifier": "02", "id": "WXYZ"}]}
    config["partners"]["wxyz"] = busy | own | {"inbound": {"webhook": busy["inbound"]["webhook"]}}


async def _probe(site: Up, number: int) -> float:
    """From its post until it has been dispatched."""
    secret, began = (site.root / WEBHOOK_SECRET).read_text().strip(), time.perf_counter()
    other = WebhookCarrier(site.http, f"{site.url}/webhooks/wxyz", secret)
    reply = await other.post(f"probe-{number}", inputs.x12(1, first=number).replace(b"ABCD", b"WXYZ"))
    await site.until_none(f"deliveries WHERE id = '{reply.body['delivery']}' AND status = 'received'")
    assert site.count(f"documents WHERE delivery = '{reply.body['delivery']}' AND dispatch = 'dispatched'") == 1
    return time.perf_counter() - began


async def _probes(site: Up) -> str:
    return ", ".join([f"{await _probe(site, BURST + 1 + number):.1f} s" for number in range(PROBES)])


async def in_a_burst(folder: Path) -> str:
    async with up(folder, dispatch=True, adapt=_with_another_partner) as site:
        carrier, is_late = site.carrier, asyncio.Event()

        async def post(number: int) -> None:
            assert (await carrier.post(f"event-{number}", inputs.x12(1, first=number))).status == 202
            if number == BURST * 4 // 5:
                is_late.set()

        posting = asyncio.create_task(load(post, range(1, BURST + 1), CALLERS))
        await is_late.wait()
        seconds = await _probes(site)
        await posting
    return f"Late in another partner's burst of {BURST:,} from {CALLERS} callers: {seconds}"


async def behind_a_file(folder: Path) -> str:
    is_called = asyncio.Event()

    async def slowly(_: web.Request) -> web.Response:
        is_called.set()
        await asyncio.sleep(CALL_SECONDS)
        return web.Response()

    def adapt(config: dict[str, Any]) -> None:
        _with_another_partner(config)
        config["destinations"]["audit"] |= {"url": url, "per": "document"}

    async with loopback_server(slowly) as url, up(folder, dispatch=True, adapt=adapt) as site:
        assert (await site.carrier.post("file", inputs.x12(IN_A_FILE))).status == 202
        await is_called.wait()
        seconds = await _probes(site)
    return f"Behind a file of {IN_A_FILE:,} to a destination that takes {CALL_SECONDS} s a call: {seconds}"


async def _main() -> None:
    for job in (behind_a_file, in_a_burst):
        with TemporaryDirectory() as scratch:
            sys.stdout.write(f"{await job(Path(scratch))}\n")
            sys.stdout.flush()


if __name__ == "__main__":
    asyncio.run(_main())
