"""python -m benchmarks.wide [--clustered] [GROUP...]"""

import asyncio
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import platformdirs
import typer

from benchmarks.wide.bench import Bench
from benchmarks.wide.operating import api, repairs, reviews
from benchmarks.wide.sizes import answers, full_records, many_partners, shapes
from benchmarks.wide.transports import pick_ups, ways_in, ways_out
from drill.servers import Minio, Postgres, serving

GROUPS = {
    group.__name__: group
    for group in (ways_in, pick_ups, ways_out, answers, reviews, repairs, api, many_partners, full_records, shapes)
}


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
