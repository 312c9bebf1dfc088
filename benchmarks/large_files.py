"""One large file through a real embedded site, while small ones keep coming: its time, and each process's memory.

python -m benchmarks.large_files --megabytes 250
python -m benchmarks.large_files --documents 10000 --documents 100000 --transport webhook
"""

import asyncio
import math
import time
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from crossdock.simulation.documents import freight_invoice, interchange
from drill.evidence import Bill, File
from drill.servers import children_of, peak_memory
from drill.stage import Stage, staged
from drill.traffic import CARRIERS, file_of

LARGE = b'"invoiceNumber":"L'


def large_file(carrier: str, documents: int, megabytes: int) -> File:
    """Of that many documents, or else of that size."""
    each = len(file_of(carrier, 1, Bill("L0000000", 124_500)).data) - len(file_of(carrier, 1).data) + 4
    contents = [freight_invoice(f"L{number:07}") for number in range(documents or megabytes * 10**6 // each)]
    return File(carrier, 1, (), interchange(contents, sender=f"02/{carrier}"))


@dataclass
class Watch:
    began: float = field(default_factory=time.monotonic)
    receipt: float = math.nan
    arrived: dict[str, int] = field(default_factory=dict)  # the large file's documents, by idempotency key
    waits: list[float] = field(default_factory=list)  # of small deliveries, from sending to dispatch
    peak: int = 0
    peak_of_children: int = 0

    def __str__(self) -> str:
        return (
            f"receipt at {self.receipt:.1f} s, {sum(self.arrived.values()):,} dispatched at {self.seconds:.0f} s; "
            f"peak {self.peak / 1e6:.0f} MB, largest child {self.peak_of_children / 1e6:.0f} MB; "
            f"{len(self.waits)} small deliveries: median {median(self.waits):.2f} s, slowest {max(self.waits):.1f} s"
        )

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.began


async def measure(file: File) -> str:
    documents = file.data.count(b"~ST*")
    with TemporaryDirectory(prefix="crossdock-large-") as folder:
        async with staged(Path(folder), destinations=["ledger"]) as stage, asyncio.TaskGroup() as tasks:
            up, watch, controls = stage.roles["up"].process, Watch(), count(2)
            assert up
            tasks.create_task(_large_delivery(stage, file, watch))
            while sum(watch.arrived.values()) < documents:
                await asyncio.sleep(1)
                await _small_delivery(stage, next(controls), watch)
                watch.peak = peak_memory(up.pid)
                with suppress(OSError, IndexError):  # one has just ended
                    watch.peak_of_children = max(watch.peak_of_children, *map(peak_memory, children_of(up.pid)))
                typer.echo(f"  so far: {watch}", err=True)
            return f"{CARRIERS[file.carrier]}, {len(file.data) / 1e6:.0f} MB: {watch}"


async def _large_delivery(stage: Stage, file: File, watch: Watch) -> None:
    await stage.carriers.attempt(file)
    watch.receipt = watch.seconds


async def _small_delivery(stage: Stage, control: int, watch: Watch) -> None:
    carrier, began, calls = list(CARRIERS)[control % len(CARRIERS)], watch.seconds, stage.evidence.calls
    await stage.carriers.send(file_of(carrier, control, Bill(f"SMALL-{control}", 1000)))
    has_come = False
    while not has_come:
        await asyncio.sleep(0.01)
        while calls:
            call = calls.pop()
            watch.arrived[call.key] = call.body.count(LARGE)
            has_come |= f'"SMALL-{control}"'.encode() in call.body
    watch.waits.append(watch.seconds - began)


def main(
    megabytes: int = 250,
    documents: Annotated[list[int] | None, typer.Option(help="In place of a size. May be repeated.")] = None,
    transport: Annotated[list[str] | None, typer.Option(help="as2, sftp or webhook. By default, each.")] = None,
) -> None:
    for carrier, way in CARRIERS.items():
        for size in (documents or [0]) if way in (transport or CARRIERS.values()) else ():
            typer.echo(asyncio.run(measure(large_file(carrier, size, megabytes))))


if __name__ == "__main__":
    typer.run(main)
