"""Temporal's development server, on a file in the site, for as long as it is needed."""

import asyncio
import ctypes
import signal
import socket
import sqlite3
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from functools import partial
from pathlib import Path

import structlog

from crossdock.config.site import Config
from crossdock.config.values import Address
from crossdock.errors import CrossdockError
from workers.client import connect
from workers.programs import TEMPORAL, find_or_install

log = structlog.get_logger()

DATABASE = "temporal.db"
STARTUP_SECONDS = 60
RETRY_SECONDS = 5
PR_SET_PDEATHSIG = 1
TUNING = {
    # Partners take turns in a backlog.
    "matching.enableFairness": "true",
    # One server gains nothing from a queue in parts, and pays for each task that it passes between them.
    "matching.numTaskqueueReadPartitions": 1,
    "matching.numTaskqueueWritePartitions": 1,
    # A start, and so a receipt, should not queue behind many updates of the UI's list. Saving them up costs less, but
    # doubles the wait of the slowest receipts.
    "history.visibilityProcessorSchedulerWorkerCount": 1,
}


class TemporalServer:
    def __init__(self, config: Config, data: Path) -> None:
        self._config, self._data = config, data
        self.process: asyncio.subprocess.Process | None = None

    async def start(self) -> None:
        api, ui = self._config.listen.temporal, self._config.listen.temporal_ui
        # Were the port taken by another site's server, our worker would quietly serve that one.
        _require_free(api, "temporal")
        _require_free(ui, "temporal_ui")
        if damage := await asyncio.to_thread(_damage, self._data / DATABASE):
            self._set_aside(damage)
        command = [
            *(str(await find_or_install(*TEMPORAL)), "server", "start-dev", "--log-level=error"),
            *(f"--ip={api.host}", f"--port={api.port}", f"--ui-ip={ui.host}", f"--ui-port={ui.port}"),
            f"--namespace={self._config.temporal.namespace}",
            f"--db-filename={DATABASE}",  # it keeps this name among its settings, and a site may be moved
            *("--sqlite-pragma=journal_mode=WAL", "--sqlite-pragma=synchronous=FULL"),
            *(f"--dynamic-config-value={name}={value}" for name, value in TUNING.items()),
        ]
        output, had_database = self._data / "temporal.log", (self._data / DATABASE).exists()
        with output.open("wb") as file:
            # In a session of its own, so that Ctrl-C reaches it only after the worker has finished.
            self.process = await asyncio.create_subprocess_exec(
                *command, cwd=self._data, stdout=file, stderr=file, start_new_session=True, preexec_fn=_END_WITH_PARENT
            )
        for _ in range(STARTUP_SECONDS * 20):
            if self.process.returncode is not None:
                break
            # It prints its addresses once the namespace is usable, which is after the port opens.
            if b"UI:" in output.read_bytes():
                await connect(self._config)
                return None
            await asyncio.sleep(0.05)
        await self.stop()
        said = output.read_text(errors="replace").strip()[-500:]
        if "no such table" in said and had_database:  # its first start was cut short
            self._set_aside("some of its tables are missing")
            return await self.start()
        advice = f". If {self._data / DATABASE} is the cause, delete it: work is started again from the records"
        raise CrossdockError(f"Temporal did not start: {said}{advice if had_database else ''}")

    async def stop(self) -> None:
        if self.process and self.process.returncode is None:
            self.process.terminate()
            with suppress(TimeoutError):
                await asyncio.wait_for(self.process.wait(), 10)
            if self.process.returncode is None:
                self.process.kill()
                await self.process.wait()

    async def keep_running(self) -> None:
        while self.process:
            log.error("Temporal has stopped, and will be started again", status=await self.process.wait())
            try:
                await self.start()
            except (CrossdockError, OSError) as error:
                log.error("Temporal cannot be started yet", error=str(error))
                await asyncio.sleep(RETRY_SECONDS)

    def _set_aside(self, damage: str) -> None:
        """Only histories are lost. The records hold all work, and the sweeper starts what has no workflow."""
        for suffix in ("-wal", "-shm"):
            (self._data / f"{DATABASE}{suffix}").unlink(missing_ok=True)
        kept = (self._data / DATABASE).replace(self._data / f"{DATABASE}.damaged")
        log.warning("Temporal's file is damaged, and a new one takes its place", damage=damage, kept=str(kept))


@asynccontextmanager
async def temporal_server(config: Config, data: Path) -> AsyncIterator[TemporalServer]:
    server = TemporalServer(config, data)
    try:
        await server.start()
        watch = asyncio.create_task(server.keep_running())
        try:
            yield server
        finally:
            watch.cancel()
    finally:
        await server.stop()


def _damage(database: Path) -> str | None:
    """Temporal would start on some damaged files, and fail only when it came to the page."""
    try:
        with closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=rw", uri=True)) as connection:
            [verdict] = connection.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.DatabaseError as error:  # any other cause, such as a full disk, says nothing of the file
        return str(error) if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) else None
    return " ".join(verdict.split()) if verdict.startswith("*** in database") else None


def _require_free(address: Address, setting: str) -> None:
    try:
        socket.create_server(address, family=socket.AF_INET6 if ":" in address.host else socket.AF_INET).close()
    except OSError:
        raise CrossdockError(f"cannot listen on {address} (listen.{setting}): is this site up already?") from None


# Otherwise `kill -9` would leave the server behind, holding the port that the next start needs.
_END_WITH_PARENT = (
    partial(ctypes.CDLL(None).prctl, PR_SET_PDEATHSIG, signal.SIGKILL) if sys.platform == "linux" else None
)
