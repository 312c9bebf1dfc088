import argparse
import logging
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs
import uvloop

from benchmarks import as2, commands, containers, deliveries
from benchmarks.results import Row, table
from crossdock.runtime import logs
from workers.programs import install

JOBS = ("parse", "check", "file", "singles", "as2", "burst", "worker", "containers")


async def main(jobs: list[str], folder: Path) -> None:
    rows: list[Row] = []
    if "parse" in jobs:
        rows += commands.against_berrywave(folder, (await install("java", "openjdk=21")).parents[1])
    if "check" in jobs:
        rows += commands.against_bots(folder)
    for name, job in (("file", deliveries.one_file), ("singles", deliveries.singles), ("as2", as2.against_peers)):
        if name in jobs:
            rows += [row async for row in job(folder)]
    if rows:
        sys.stdout.write(table(rows) + "\n")
    for name, trial in (("burst", deliveries.burst), ("worker", deliveries.second_worker)):
        if name in jobs:
            sys.stdout.write(f"\n{await trial(folder)}\n")
    if "containers" in jobs:
        sys.stdout.write("\n{}\n".format("\n".join(containers.report(folder))))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)}; by default all")
    chosen = parser.parse_args().jobs or JOBS
    if unknown := set(chosen) - set(JOBS):
        parser.error(f"there is no job {min(unknown)!r}")
    logs.configure(level=logging.WARNING)
    # Not the system's temporary folder, which may be in memory, where a sync costs nothing.
    with TemporaryDirectory(dir=platformdirs.user_cache_path("crossdock", ensure_exists=True)) as scratch:
        uvloop.run(main(list(chosen), Path(scratch)))
