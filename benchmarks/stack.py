"""A site run by `crossdock up` with everything as shipped, and the callers that load it."""

import asyncio
import subprocess
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import quantiles
from tempfile import mkdtemp
from typing import Any

import yaml
from aiohttp import ClientError, ClientSession, TCPConnector
from sqlalchemy import text

from benchmarks.commands import CROSSDOCK
from console import new_site
from crossdock.records.database import Database
from crossdock.simulation.audit import AuditSystem, audit_system
from crossdock.simulation.carrier import WebhookCarrier
from crossdock.simulation.ports import free_listen
from crossdock.site import Site
from drill.servers import peak_memory

CALLERS = 16
UNFINISHED_ROWS = "deliveries WHERE status <> 'done' AND status = 'received'"  # the first term names an index


@dataclass
class Up:
    root: Path
    config: dict[str, Any]
    http: ClientSession
    audit: AuditSystem
    records: Database
    process: asyncio.subprocess.Process

    @property
    def url(self) -> str:
        return f"http://{self.config['listen']['http']}"

    @property
    def carrier(self) -> WebhookCarrier:
        secret = (self.root / new_site.WEBHOOK_SECRET).read_text().strip()
        return WebhookCarrier(self.http, f"{self.url}/webhooks/abcd", secret)

    def reconfigure(self) -> None:
        (self.root / "crossdock.yaml").write_text(yaml.safe_dump(self.config))

    def count(self, rows: str) -> int:
        return self.records.read_now(lambda connection: connection.scalar(text(f"SELECT count(*) FROM {rows}")))

    async def until_none(self, rows: str) -> None:
        async with asyncio.timeout(900):
            while self.count(rows):  # noqa: ASYNC110 (another process does the work)
                await asyncio.sleep(0.05)

    async def drained(self) -> None:
        await self.until_none(UNFINISHED_ROWS)

    @property
    def peak_megabytes(self) -> int:
        return peak_memory(self.process.pid) // 10**6


@asynccontextmanager
async def up(
    folder: Path,
    *,
    dispatch: bool,
    adapt: Callable[[dict[str, Any]], object] = lambda _: None,
    program: Sequence[object] = CROSSDOCK,
) -> AsyncIterator[Up]:
    """Without `dispatch`, a clean invoice is accepted and goes to no destination. `adapt` edits the configuration."""
    root = Path(mkdtemp(dir=folder))
    new_site.create(root)
    async with audit_system() as audit, ClientSession(connector=TCPConnector(limit=0)) as http:
        config = yaml.safe_load((root / "crossdock.yaml").read_bytes())
        config |= {"listen": free_listen(), "destinations": {"audit": {"type": "webhook", "url": audit.url}}}
        route = {"document": "*", "action": "audit" if dispatch else "accept", "acknowledge": True}
        config["partners"]["abcd"]["routes"] = [route]
        adapt(config)
        (root / "crossdock.yaml").write_text(yaml.safe_dump(config))
        ready = f"http://{config['listen']['http']}/readyz"
        async with serving([*program, "up", "--site", root], root / "up.log", http, ready) as process:
            with closing(Site(root)) as site:
                yield Up(root, config, http, audit, site.records, process)


def with_as2(folder: Path) -> Callable[[dict[str, Any]], None]:
    """For `adapt`: our key is ours.pem in that folder, and the carrier's certificate is theirs.crt."""

    def adapt(config: dict[str, Any]) -> None:
        config["partners"]["abcd"]["inbound"]["as2"] = {"id": "ABCD", "certificates": [str(folder / "theirs.crt")]}
        config["organization"]["as2"]["keys"] = [str(folder / "ours.pem")]

    return adapt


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


async def load[T, R](
    call: Callable[[T], Awaitable[R]], items: Sequence[T], callers: int = CALLERS
) -> tuple[list[R], list[float]]:
    """Each caller makes one call after another. Gives the results in order, and the seconds that each took."""
    waiting, results, seconds = iter(enumerate(items)), {}, []

    async def caller() -> None:
        for index, item in waiting:
            began = time.perf_counter()
            results[index] = await call(item)
            seconds.append(time.perf_counter() - began)

    await asyncio.gather(*(caller() for _ in range(callers)))
    return [results[index] for index in range(len(items))], seconds


def latencies(seconds: Sequence[float]) -> str:
    cuts = quantiles(seconds, n=100)
    return f"median {cuts[49] * 1e3:,.0f} ms, 99th {cuts[98] * 1e3:,.0f} ms"
