"""Whether the stores take writes, and whether this machine's disks have room. Neither can be read from the records."""

import asyncio
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from secrets import token_bytes, token_hex

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from crossdock.files.payload import Payload
from crossdock.files.site_folder import RAW
from crossdock.monitoring.conditions import Alert, Kind
from crossdock.records.schema import alerts, now
from crossdock.site import Site

PATIENCE_SECONDS = 15
# Anyone can ask whether an edge is ready, and must not be able to keep its disk busy.
TRUSTED_SECONDS = 2
LOW_BYTES, LOW_FILES = 2_000_000_000, 50_000


class WriteProbe:
    """Writes to both stores as a delivery would, and leaves nothing there. Callers share one attempt."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._attempt: asyncio.Task[str | None] | None = None
        self._trusted_until = 0.0

    async def problem(self) -> str | None:
        if time.monotonic() < self._trusted_until:
            return None
        if self._attempt is None or self._attempt.done():
            self._attempt = asyncio.create_task(self._write())
        try:
            return await asyncio.wait_for(asyncio.shield(self._attempt), PATIENCE_SECONDS)
        except TimeoutError:
            return f"a store has not answered for {PATIENCE_SECONDS} s"

    def doubt(self) -> None:
        """A real write has just failed."""
        self._trusted_until = 0.0

    async def _write(self) -> str | None:
        try:
            await self._site.records.write_scoped("probe", write_a_row)
        except (DBAPIError, OSError) as error:
            return f"the records cannot be written: {getattr(error, 'orig', error)}"
        try:
            await asyncio.to_thread(self._write_bytes)
        except OSError as error:
            return f"raw bytes cannot be stored: {error.strerror or error}"
        self._trusted_until = time.monotonic() + TRUSTED_SECONDS
        return None

    def _write_bytes(self) -> None:
        for size in self._site.raw.probe_sizes:
            with Payload.of(token_bytes(size)) as probe:
                self._site.raw.put(probe)
            with suppress(OSError):  # a delivery needs no more than that
                self._site.raw.delete(probe.sha256)


def write_a_row(connection: Connection) -> None:
    """Nobody sees the row, but the commit must reach the disk."""
    key = f"probe/{token_hex(8)}"
    connection.execute(alerts.insert(), {"key": key, "kind": "", "text": "", "raised_at": now()})
    connection.execute(alerts.delete().where(alerts.c.key == key))


async def probed(site: Site, probe: WriteProbe) -> list[Alert]:
    """Those from outside the records, after a trial of whether the stores take writes."""
    unwritable = [Alert(Kind.UNWRITABLE, None, None, problem)] if (problem := await probe.problem()) else []
    return [*await asyncio.to_thread(outside_the_records, site), *unwritable]


def outside_the_records(site: Site) -> list[Alert]:
    """What needs a person, and only this process or this machine can know."""
    unapplied = [Alert(Kind.CONFIGURATION, None, None, site.problem, site.problem)] if site.problem else []
    return [*unapplied, *low_disks(site)]


def low_disks(site: Site) -> Iterator[Alert]:
    for folder, status in disks(site).items():
        free, size = status.f_bavail * status.f_frsize, status.f_blocks * status.f_frsize
        if free < (site.loaded.config.alerts.disk_free or min(size // 10, LOW_BYTES)):
            left = f"{free / 1e6:,.0f} MB free"
        elif status.f_favail < min(status.f_files // 10, LOW_FILES):
            left = f"room for {status.f_favail:,} more files"
        else:
            continue
        text = f"the disk of {folder} has only {left}: add room or run `crossdock prune`, before deliveries are refused"
        yield Alert(Kind.DISK, None, None, text, str(folder))


def disks(site: Site) -> dict[Path, os.statvfs_result]:
    """Those that deliveries are written to, each by a folder on it."""
    stores = site.loaded.config.stores
    found: dict[int, tuple[Path, os.statvfs_result]] = {}
    folders = [] if stores.records and stores.raw else [site.data, site.data / RAW]
    with suppress(OSError):  # no folder takes a temporary file
        folders.append(Path(tempfile.gettempdir()))
    for folder in folders:
        with suppress(OSError):
            found.setdefault(folder.stat().st_dev, (folder, os.statvfs(folder)))
    return dict(found.values())
