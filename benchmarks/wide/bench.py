"""A site to try things on, and the timing of one job in it."""

import asyncio
import shutil
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import typer

from benchmarks import inputs
from benchmarks.commands import CROSSDOCK
from benchmarks.stack import Up, load, up

FILE, SOME, FEW = 10_000, 1000, 200
Config = dict[str, Any]


@dataclass
class Bench:
    folder: Path
    stores: Callable[[], Config]
    numbered: int = 0

    def invoices(self, count: int) -> bytes:
        """Never the same twice."""
        self.numbered += count
        return inputs.x12(count, first=self.numbered - count + 1)

    @asynccontextmanager
    async def site(self, adapt: Callable[[Config], object] = lambda _: None) -> AsyncIterator[Up]:
        def with_stores(config: Config) -> None:
            config["stores"] = self.stores()
            adapt(config)

        async with up(self.folder, dispatch=True, adapt=with_stores) as site:
            await post(site, self.invoices(FEW))  # which starts the worker's other processes
            await site.drained()
            yield site
        shutil.rmtree(site.root)


async def trial(site: Up, job: str, work: Awaitable[object], expected: int, rows: str) -> None:
    """Times work until the site is idle again, and checks that it left that many more of these rows."""
    before, began = site.count(rows), time.perf_counter()
    await work
    await site.drained()
    await site.until_none("documents WHERE dispatch = 'pending'")
    seconds = time.perf_counter() - began
    assert site.count(rows) - before == expected, (job, site.count(rows) - before)
    typer.echo(f"| {job} | {seconds:.2f} s | {site.peak_megabytes} MB |")


DISPATCHED = "documents WHERE dispatch = 'dispatched'"
HELD = "documents WHERE status = 'review'"


async def post(site: Up, *files: bytes) -> None:
    replies, _ = await load(lambda data: site.carrier.post(str(hash(data)), data), files)
    assert {reply.status for reply in replies} == {202}


async def command(folder: Path, *words: object) -> None:
    line = map(str, (*CROSSDOCK, *words))
    process = await asyncio.create_subprocess_exec(*line, cwd=folder, stdout=asyncio.subprocess.DEVNULL)
    assert await process.wait() in (0, 1)  # 1 is for findings


def route(config: Config, **settings: object) -> None:
    config["partners"]["abcd"]["routes"][0] |= settings
