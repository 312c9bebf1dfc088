"""python -m drill [--clustered] [--seed N] [--documents N] [--kills N]"""

import asyncio
import shutil
import signal
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import mkdtemp
from typing import Annotated

import typer

from crossdock.runtime import logs
from drill.checker import PROMISES
from drill.run import Drill, Result, run

SHOWN = 5


def main(
    clustered: Annotated[bool, typer.Option("--clustered", help="Two edges, two workers and their servers.")] = False,
    seed: int = Drill.seed,
    documents: Annotated[int, typer.Option(min=1, help="At least this many are sent.")] = Drill.documents,
    kills: Annotated[int, typer.Option(min=0)] = Drill.kills,
    patience: Annotated[float, typer.Option(help="Seconds without progress before giving up.")] = Drill.patience,
) -> None:
    """Send invoices to a site while it is being killed, and check that none is lost, doubled or misreported."""
    logs.configure()
    folder, began = Path(mkdtemp(prefix="crossdock-drill-")), time.monotonic()
    drill = Drill(clustered=clustered, seed=seed, documents=documents, kills=kills, patience=patience)
    result = asyncio.run(_until_stopped(drill, folder))
    typer.echo(f"\n{'Clustered' if clustered else 'Embedded'}, seed {seed}, {time.monotonic() - began:.0f} s")
    typer.echo("\n".join(_report(result)))
    if result.findings or result.crashes:
        typer.echo(f"\nThe sites and their logs are in {folder}")
        raise typer.Exit(1)
    shutil.rmtree(folder)


async def _until_stopped(drill: Drill, folder: Path) -> Result:
    """SIGTERM too ends every process that the drill has started."""
    running = asyncio.create_task(run(drill, folder))
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, running.cancel)
    return await running


def _report(result: Result) -> Iterator[str]:
    evidence = result.evidence
    bills = [bill for file in evidence.receipted for bill in file.bills]
    sound = [bill for bill in bills if bill.sound]
    invoices = len({bill.number for bill in sound})
    yield f"Receipted: {len(bills):,} documents in {len(evidence.receipted):,} files, after {result.retries:,} retries"
    yield (
        f"Of those: {invoices:,} to pay, {len(bills) - len(sound):,} bad, "
        f"{len(sound) - len(set(sound)):,} duplicates, {len(set(sound)) - invoices:,} re-billed"
    )
    yield f"Tenders dropped in the outbox: {len(evidence.tendered):,}"
    yield f"Orders: {len(dict(evidence.ordered)):,}, in {len(evidence.ordered):,} versions"
    yield f"Kills: {result.kills.total()} ({', '.join(f'{name} {n}' for name, n in sorted(result.kills.items()))})"
    if result.failovers:
        yield f"Failovers of PostgreSQL: {result.failovers}"
    yield f"Requests that sinks failed: {result.sink_failures:,}"
    for name, seen in (
        ("Dispatches", evidence.calls),
        ("997s", evidence.answers),
        ("Interchanges of tenders", evidence.tenders),
        ("855s", evidence.replies),
    ):
        yield f"{name}: {len(set(seen)):,}, and {len(seen) - len(set(seen)):,} exact repeats"
    results = set(filter(None, evidence.results))
    lines = [told for result in results for told in result]
    yield (
        f"Acts: {len(results):,}, and {sum(map(bool, evidence.results)) - len(results):,} asked again; of their lines "
        f"{sum(told.done for told in lines):,} done, {sum('got there first' in told.outcome for told in lines):,} "
        f"overtaken, {sum('is a duplicate' in told.outcome for told in lines):,} duplicates refused"
    )
    yield f"Waited for what was owed after the last restart: {result.recovery_seconds:.0f} s\n"
    for promise, wording in PROMISES.items():
        details = [finding.detail for finding in result.findings if finding.promise == promise]
        yield f"FAILED  {wording} ({len(details):,} findings)" if details else f"ok      {wording}"
        yield from (f"          {detail}" for detail in details[:SHOWN])
    yield from (f"FAILED  {name} ended without being killed" for name in result.crashes)


typer.run(main)
