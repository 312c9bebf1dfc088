"""Temporal's development server, on a file in the site, for as long as it is needed."""

import asyncio
import ctypes
import signal
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

import structlog

from crossdock.config.site import Config
from crossdock.config.values import Address
from crossdock.errors import CrossdockError
from workers.client import connect
from workers.programs import TEMPORAL, find_or_install

log = structlog.get_logger()

STARTUP_SECONDS = 60
RETRY_SECONDS = 5
PR_SET_PDEATHSIG = 1
TUNING = {
    # Partners take turns in a backlog.
    "matching.enableFairness": "true",
    # One server gains nothing from a queue in parts, and pays for each task that it passes between them.
    "matching.numTaskqueueReadPartitions": 1,
    "matching.numTaskqueueWritePartitions": 1,
    # A start, and so a receipt, should not queue behind many updates of the UI's list.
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
        command = [
            *(str(await find_or_install(*TEMPORAL)), "server", "start-dev", "--log-level=error"),
            *(f"--ip={api.host}", f"--port={api.port}", f"--ui-ip={ui.host}", f"--ui-port={ui.port}"),
            f"--namespace={self._config.temporal.namespace}",
            "--db-filename=temporal.db",  # it keeps this name among its settings, and a site may be moved
            *("--sqlite-pragma=journal_mode=WAL", "--sqlite-pragma=synchronous=FULL"),
            *(f"--dynamic-config-value={name}={value}" for name, value in TUNING.items()),
        ]
        output = self._data / "temporal.log"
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
                return
            await asyncio.sleep(0.05)
        await self.stop()
        raise CrossdockError(f"Temporal did not start: {output.read_text(errors='replace').strip()[-500:]}")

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


def _require_free(address: Address, setting: str) -> None:
    try:
        socket.create_server(address, family=socket.AF_INET6 if ":" in address.host else socket.AF_INET).close()
    except OSError:
        raise CrossdockError(f"cannot listen on {address} (listen.{setting}): is this site up already?") from None


# Otherwise `kill -9` would leave the server behind, holding the port that the next start needs.
_END_WITH_PARENT = (
    partial(ctypes.CDLL(None).prctl, PR_SET_PDEATHSIG, signal.SIGKILL) if sys.platform == "linux" else None
)
