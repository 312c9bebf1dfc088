"""A site run by `crossdock up` with everything as shipped, and the callers that load it."""

import asyncio
import sqlite3
import subprocess
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import quantiles
from tempfile import mkdtemp
from typing import TypeVar

import yaml
from aiohttp import ClientError, ClientSession, TCPConnector

from benchmarks.commands import CROSSDOCK
from console import new_site
from crossdock.simulation.audit import AuditSystem, audit_system
from crossdock.simulation.carrier import WebhookCarrier
from crossdock.simulation.ports import free_listen

T = TypeVar("T")
R = TypeVar("R")
CALLERS = 16


@dataclass
class Up:
    root: Path
    url: str
    http: ClientSession
    carrier: WebhookCarrier
    audit: AuditSystem
    process: asyncio.subprocess.Process

    def count(self, rows: str) -> int:
        with closing(sqlite3.connect(self.root / "data/records.db")) as records:
            return int(records.execute(f"SELECT count(*) FROM {rows}").fetchone()[0])

    async def drained(self) -> None:
        async with asyncio.timeout(900):
            while self.count("deliveries WHERE status <> 'done'"):  # noqa: ASYNC110 (another process does the work)
                await asyncio.sleep(0.02)

    @property
    def peak_megabytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) // 1024


@asynccontextmanager
async def up(folder: Path, *, dispatch: bool, as2_certificate: Path | None = None) -> AsyncIterator[Up]:
    """Without `dispatch`, a clean invoice is accepted and goes to no destination."""
    root = Path(mkdtemp(dir=folder))
    new_site.create(root)
    async with audit_system() as audit, ClientSession(connector=TCPConnector(limit=0)) as http:
        config = yaml.safe_load((root / "crossdock.yaml").read_bytes())
        config |= {"listen": free_listen(), "destinations": {"audit": {"type": "webhook", "url": audit.url}}}
        partner = config["partners"]["abcd"]
        partner["routes"] = [{"document": "210", "action": "audit" if dispatch else "accept", "acknowledge": True}]
        if as2_certificate:
            partner["inbound"]["as2"] = {"id": "ABCD", "certificates": [str(as2_certificate)]}
            config["organization"]["as2"]["keys"] = [str(as2_certificate.with_name("ours.pem"))]
        (root / "crossdock.yaml").write_text(yaml.safe_dump(config))
        url = f"http://{config['listen']['http']}"
        carrier = WebhookCarrier(http, f"{url}/webhooks/abcd", (root / new_site.WEBHOOK_SECRET).read_text().strip())
        async with serving([*CROSSDOCK, "up", "--site", root], root / "up.log", http, f"{url}/readyz") as process:
            yield Up(root, url, http, carrier, audit, process)


@asynccontextmanager
async def serving(
    command: Sequence[object], log: Path, http: ClientSession, url: str
) -> AsyncIterator[asyncio.subprocess.Process]:
    """A server, from when it answers at a URL."""
    with log.open("wb") as file:
        process = await asyncio.create_subprocess_exec(*map(str, command), stdout=file, stderr=subprocess.STDOUT)
    try:
        while True:
            assert process.returncode is None, await asyncio.to_thread(log.read_text)
            with suppress(ClientError):
                (await http.get(url)).release()
                break
            await asyncio.sleep(0.1)
        yield process
    finally:
        if process.returncode is None:
            process.terminate()
            await process.wait()


async def load(call: Callable[[T], Awaitable[R]], items: Sequence[T], callers: int = CALLERS) -> tuple[list[R], str]:
    """Each caller makes one call after another. Gives the results in order, and the latencies in words."""
    waiting, results, seconds = iter(enumerate(items)), {}, []

    async def caller() -> None:
        for index, item in waiting:
            began = time.perf_counter()
            results[index] = await call(item)
            seconds.append(time.perf_counter() - began)

    await asyncio.gather(*(caller() for _ in range(callers)))
    cuts = quantiles(seconds, n=100)
    return [
        results[index] for index in range(len(items))
    ], f"median {cuts[49] * 1e3:,.0f} ms, 99th {cuts[98] * 1e3:,.0f} ms"
