"""Large orders, odd shapes, many partners and full records."""

import asyncio
import time

import typer

from benchmarks.shapes import SHAPES
from benchmarks.wide.bench import DISPATCHED, FEW, FILE, SOME, Bench, Config, command, post, trial
from crossdock.records.schema import now, outbound
from crossdock.simulation.documents import interchange, purchase_order


async def answers(bench: Bench) -> None:
    def turn_around(config: Config) -> None:
        routes = config["partners"]["abcd"]["routes"]
        routes.insert(0, routes[0] | {"document": "850", "turnaround": "855"})

    async with bench.site(turn_around) as site:
        for count, lines in ((SOME, 5), (1, FILE)):
            orders = interchange([purchase_order(f"P{lines}-{n}", lines=lines) for n in range(count)], kind="850")
            job = f"{count:,} orders of {lines:,} lines turned around"
            await trial(site, job, post(site, orders), count, "outbound WHERE type = '855'")


async def many_partners(bench: Bench) -> None:
    def add_partners(config: Config) -> None:
        for number in range(SOME):
            routes = [{"document": kind, "action": "audit"} for kind in ("210", "214", "990")]
            config["partners"][f"p{number}"] = {"ids": [{"qualifier": "ZZ", "id": f"P{number}"}], "routes": routes}

    async with bench.site(add_partners) as site:
        for number in range(FEW):
            (site.root / f"specs/p{number}.yaml").write_text("extends: x12/210\n")
        await asyncio.sleep(1)
        await trial(site, f"1 invoice, after {FEW} specs are added", post(site, bench.invoices(1)), 1, DISPATCHED)
        (site.root / "specs/p0.yaml").write_text("extends: x12/810\n")
        await asyncio.sleep(1)
        await trial(site, "1 invoice, after one of them is edited", post(site, bench.invoices(1)), 1, DISPATCHED)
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


async def full_records(bench: Bench) -> None:
    async with bench.site() as site:
        for _ in range(20):
            await post(site, bench.invoices(FILE))
            await site.drained()
        among = f"among {site.count('documents'):,} documents"
        for files, each in ((1, FILE), (FEW, 1)):
            sending = post(site, *(bench.invoices(each) for _ in range(files)))
            await trial(site, f"{files * each:,} in {files:,} file(s), {among}", sending, files * each, DISPATCHED)
        await site.records.write(lambda connection: connection.execute(outbound.update().values(collected_at=now())))
        for line in ("backup ../full", "restore ../full --site ../restored", "prune --older-than 0 --yes"):
            await trial(site, f"`{line.split()[0]}`, {among}", command(site.root, *line.split()), 0, "documents")
