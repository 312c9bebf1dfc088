"""Every way in, way out and act of an operator, on little and on much, through a site that `crossdock up` runs.

python -m benchmarks.wide [--clustered] [GROUP...]
"""

import asyncio
import shutil
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Annotated, Any

import asyncssh
import platformdirs
import typer

from benchmarks import inputs
from benchmarks.as2 import make_keys
from benchmarks.commands import CROSSDOCK
from benchmarks.shapes import SHAPES
from benchmarks.stack import Up, load, up, with_as2
from console import new_site
from crossdock.simulation.as2_carrier import As2Carrier
from crossdock.simulation.documents import interchange, purchase_order
from crossdock.simulation.plex import plex_stand_in
from crossdock.simulation.sftp_carrier import SftpCarrier
from drill.servers import Minio, Postgres, serving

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


async def ways_in(bench: Bench) -> None:
    keys = Path(mkdtemp(dir=bench.folder))
    ours, theirs = make_keys(keys)
    async with bench.site(with_as2(keys)) as site:
        password = (site.root / new_site.SFTP_PASSWORD).read_text().strip()
        sftp = SftpCarrier(site.config["listen"]["sftp"], "abcd", password, site.root)

        async def submit(data: bytes) -> None:
            (site.root / "file.edi").write_bytes(data)
            await command(site.root, "submit", site.root / "file.edi")

        ways = {
            "webhook": partial(post, site),
            "AS2": As2Carrier(site.http, f"{site.url}/as2", theirs, ours.certificate).send,
            "SFTP": partial(sftp.drop, "file.edi"),
            "`submit`": submit,
        }
        for way, send in ways.items():
            for count in (1, FILE):
                await trial(site, f"{count:,} by {way}", send(bench.invoices(count)), count, DISPATCHED)
        tiny = b"".join(bench.invoices(1) for _ in range(SOME))
        await trial(site, f"{SOME:,} interchanges in one file, each acknowledged", post(site, tiny), SOME, "outbound")
        uncollected = site.count("outbound")
        collected = "outbound WHERE collected_at IS NOT NULL"
        await trial(site, f"{uncollected:,} acknowledgements collected by SFTP", sftp.collect(), uncollected, collected)


@asynccontextmanager
async def sftp_server(folder: Path) -> AsyncIterator[Config]:
    """Gives the settings of a destination that writes to it."""
    key, home = asyncssh.generate_private_key("ssh-ed25519"), mkdtemp(dir=folder)
    async with asyncssh.listen(
        "127.0.0.1",
        server_host_keys=[key],
        authorized_client_keys=asyncssh.import_authorized_keys(key.export_public_key().decode()),
        sftp_factory=partial(asyncssh.SFTPServer, chroot=home.encode()),
    ) as server:
        account = {"username": "edi", "key": key.export_private_key().decode(), "host_key": key.get_fingerprint()}
        yield {"type": "sftp", "host": "127.0.0.1", "port": server.get_port(), **account}


async def ways_out(bench: Bench) -> None:
    async with sftp_server(bench.folder) as sftp, plex_stand_in() as plex:
        both = (("file", FILE), ("document", SOME))
        for settings, sizes in (
            ({"type": "webhook"}, both),
            ({"type": "folder", "path": "out"}, both),
            (sftp, both),
            ({"type": "script", "command": ["cat"]}, both[1:]),
            ({"type": "plex", **plex.settings}, both[1:]),
        ):
            for per, count in sizes:
                async with bench.site(partial(_dispatch_to, settings | {"per": per})) as site:
                    job = f"{count:,} to `{settings['type']}`, `per: {per}`"
                    await trial(site, job, post(site, bench.invoices(count)), count, DISPATCHED)


def _dispatch_to(settings: Config, config: Config) -> None:
    audit = config["destinations"]["audit"]
    config["destinations"]["audit"] = audit | settings if settings["type"] == "webhook" else settings


async def answers(bench: Bench) -> None:
    def turn_around(config: Config) -> None:
        routes = config["partners"]["abcd"]["routes"]
        routes.insert(0, routes[0] | {"document": "850", "turnaround": "855"})

    async with bench.site(turn_around) as site:
        for count, lines in ((SOME, 5), (1, FILE)):
            orders = interchange([purchase_order(f"P{lines}-{n}", lines=lines) for n in range(count)], kind="850")
            job = f"{count:,} orders of {lines:,} lines turned around"
            await trial(site, job, post(site, orders), count, "outbound WHERE type = '855'")


async def reviews(bench: Bench) -> None:
    async with bench.site(partial(route, action="review", on_approve="audit")) as site:
        await command(site.root, "reject", "--partner", "abcd")
        faulty = bench.invoices(FILE).replace(b"*PP*L*2026", b"*PP*L*XXXX")
        await trial(site, f"{FILE:,} faulty invoices held and rejected in a 997", post(site, faulty), FILE, HELD)
        for act, rows in (("replay", "events"), ("reject", "documents WHERE status = 'rejected'")):
            await trial(site, f"`{act}` of those", command(site.root, act, "--partner", "abcd"), FILE, rows)
        for files, each in ((1, FILE), (FEW, 1)):
            await post(site, *(bench.invoices(each) for _ in range(files)))
            await site.drained()
            job = f"`approve` of {files * each:,} from {files:,} deliveries, and their dispatch"
            await trial(site, job, command(site.root, "approve", "--partner", "abcd"), files * each, DISPATCHED)
        for line in ("documents --json", "documents F00000001", "report", "backup ../copy"):
            job = f"`{line}`, among {site.count('documents'):,} documents"
            await trial(site, job, command(site.root, *line.split()), 0, "documents")


async def many_partners(bench: Bench) -> None:
    def add_partners(config: Config) -> None:
        for number in range(SOME):
            routes = [{"document": kind, "action": "audit"} for kind in ("210", "214", "990")]
            config["partners"][f"p{number}"] = {"ids": [{"qualifier": "ZZ", "id": f"P{number}"}], "routes": routes}

    async with bench.site(add_partners) as site:
        for number in range(FEW):
            (site.root / f"specs/p{number}.yaml").write_text("extends: x12/210\n")
        await asyncio.sleep(1)
        await post(site, bench.invoices(1))  # whose receipt waits for the reload
        await site.drained()
        singles = [bench.invoices(1) for _ in range(FEW)]
        await trial(site, f"{FEW} single invoices, among {SOME:,} partners", post(site, *singles), FEW, DISPATCHED)
        await trial(site, f"`deliveries`, among {SOME:,} partners", command(site.root, "deliveries"), 0, "documents")


async def shapes(bench: Bench) -> None:
    """Each at two sizes, to show whatever is worse than linear."""
    for name, write in SHAPES.items():
        seconds = []
        for size in (SOME, 10 * SOME):
            (file := bench.folder / name).write_bytes(write(size))
            began = time.perf_counter()
            await command(file.parent, "check", "--json", file)
            seconds.append(time.perf_counter() - began)
        job = f"`check` of {name}, {file.stat().st_size / 1e6:.1f} MB"
        typer.echo(f"| {job} | {seconds[1]:.2f} s | a tenth of it: {seconds[0]:.2f} s |")


GROUPS = {group.__name__: group for group in (ways_in, ways_out, answers, reviews, many_partners, shapes)}


async def measure(groups: list[str], folder: Path, clustered: bool) -> None:
    async with AsyncExitStack() as servers:
        bench = Bench(folder, dict)
        if clustered:
            postgres, minio = [await servers.enter_async_context(serving(kind)) for kind in (Postgres, Minio)]
            bench.stores = lambda: {"records": postgres.new_database(), "raw": minio.new_bucket()}
        for name in groups:
            await GROUPS[name](bench)


def main(
    groups: Annotated[list[str] | None, typer.Argument(help=f"Any of {', '.join(GROUPS)}. By default, all.")] = None,
    clustered: Annotated[bool, typer.Option(help="On PostgreSQL and MinIO.")] = False,
) -> None:
    with TemporaryDirectory(dir=platformdirs.user_cache_path("crossdock", ensure_exists=True)) as folder:
        asyncio.run(measure(groups or list(GROUPS), Path(folder), clustered))


if __name__ == "__main__":
    typer.run(main)
