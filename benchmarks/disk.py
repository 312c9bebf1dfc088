"""What one more single invoice, dispatched and acknowledged, adds to a site's disk.

    python -m benchmarks.disk [--invoices 1000]

A site is measured after a quarter as many, and again after these. The difference is given for each.
Temporal's file is given apart, since it keeps only the workflows of its retention period.
"""

import argparse
import logging
import sqlite3
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import uvloop

from benchmarks.deliveries import post_singles
from benchmarks.stack import up
from crossdock.files.site_folder import DATA, RAW, RECORDS
from crossdock.raw.pack import PACK
from crossdock.runtime import logs
from workers.temporal_server import DATABASE

TARGET = 5000
BLOCK_BYTES = 512  # in which `stat` counts

# By table, and the part of it: its rows, or an index.
type Sizes = Counter[tuple[str, str]]


def sizes_in(database: Path) -> Sizes:
    """In whole pages, with what is in the write-ahead log. That log has a bounded size, and is left out."""
    query = "SELECT tbl_name, name, pgsize FROM dbstat('main', TRUE) JOIN sqlite_schema USING (name)"
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
        rows = connection.execute(query).fetchall()
    return Counter({(table, "rows" if name == table else name): size for table, name, size in rows})


def lasting(data: Path) -> Sizes:
    sizes = sizes_in(data / RECORDS)
    sizes["raw bytes", PACK] = sizes_in(data / RAW / PACK).total()
    # Not the folders, of which there are at most 256.
    sizes["raw bytes", "files"] = sum(file.stat().st_blocks * BLOCK_BYTES for file in (data / RAW).glob("*/*"))
    return sizes


def report(added: Sizes, temporal: int, count: int) -> str:
    tables = Counter[str]()
    for (table, _), size in added.items():
        tables[table] += size
    lines = ["| Kept for good | Bytes for each invoice | Of which |", "|---|---|---|"]
    for table, size in tables.most_common():
        parts = (f"{part} {its // count:,}" for (owner, part), its in added.most_common() if owner == table)
        lines.append(f"| {table} | {size // count:,} | {', '.join(parts)} |")
    each = added.total() // count
    lines.append(f"| In all | {each:,} | The target is {TARGET:,}{', missed' if each > TARGET else ''} |")
    lines.append(f"\nTemporal's file takes {temporal // count:,} more for each, until it forgets the workflow.\n")
    return "\n".join(lines)


async def main(folder: Path, count: int) -> None:
    measured, first = [], 1
    async with up(folder, dispatch=True) as site:
        data = site.root / DATA
        for some in (count // 4, count):
            await post_singles(site, first, some, flood=False)
            first += some
            measured.append((lasting(data), sizes_in(data / DATABASE).total()))
        assert len(site.audit.documents()) == first - 1
    (before, temporal_before), (after, temporal_after) = measured
    sys.stdout.write(report(after - before, temporal_after - temporal_before, count))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--invoices", type=int, default=1000)
    arguments = parser.parse_args()
    logs.configure(level=logging.WARNING)
    with TemporaryDirectory() as scratch:
        uvloop.run(main(Path(scratch), arguments.invoices))
