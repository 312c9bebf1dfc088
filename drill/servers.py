"""PostgreSQL and MinIO as real servers on loopback, which can be killed and started again."""

import asyncio
import os
import shutil
import signal
from abc import ABC, abstractmethod
from asyncio.subprocess import Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from typing import Any

import pg8000.native  # type: ignore[import-untyped]
from aiohttp import ClientError, ClientSession

from crossdock.simulation.ports import free_listen
from workers.programs import find_or_install

# PostgreSQL will not run as root, and another user cannot reach into root's cache.
AS_ROOT = os.geteuid() == 0
UNPRIVILEGED: dict[str, Any] = {"user": "nobody", "extra_groups": []} if AS_ROOT else {}


class Server(ABC):
    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self.folder, self.log = folder, folder / "log"
        self.address, self.password = free_listen()["http"], token_hex(12)
        self.port = int(self.address.partition(":")[2])
        self.process: Process | None = None

    @abstractmethod
    async def launch(self) -> Process: ...

    @abstractmethod
    async def answers(self) -> bool: ...

    @property
    def is_running(self) -> bool:
        return self.process is not None and self.process.returncode is None

    async def start(self) -> None:
        """Like a supervisor, this launches it again if it ends before it answers."""
        async with asyncio.timeout(120):
            while True:
                if not self.is_running:
                    self.process = await self.launch()
                if await self.answers():
                    return
                await asyncio.sleep(0.1)

    async def kill(self) -> None:
        """With every process that it has started."""
        assert self.process
        for pid in (self.process.pid, *children_of(self.process.pid)):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        await self.process.wait()

    async def stop(self, number: int = signal.SIGINT) -> int | None:
        if self.process and self.is_running:
            self.process.send_signal(number)
            try:
                await asyncio.wait_for(self.process.wait(), 60)
            except TimeoutError:
                await self.kill()
        return self.process.returncode if self.process else None

    async def run(self, *command: str | Path, **options: Any) -> Process:
        with self.log.open("ab") as log:
            return await asyncio.create_subprocess_exec(*command, stdout=log, stderr=log, cwd=self.folder, **options)


class Postgres(Server):
    async def launch(self) -> Process:
        program, data = await postgres_program(), self.folder / "data"
        if not data.exists():
            (self.folder / "password").write_text(self.password)
            if AS_ROOT:
                shutil.chown(self.folder, "nobody")
            options = ("--username=crossdock", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8")
            initdb = program.resolve().with_name("initdb")
            made = await self.run(initdb, *options, "--no-locale", "--no-sync", data, **UNPRIVILEGED)
            assert await made.wait() == 0, self.log.read_text()
        return await self.run(program, "-D", data, "-h", "127.0.0.1", "-p", str(self.port), "-k", "", **UNPRIVILEGED)

    async def answers(self) -> bool:
        with suppress(pg8000.native.Error, OSError):
            return bool(await asyncio.to_thread(self.sql, "SELECT 1"))
        return False

    def sql(self, statement: str) -> Any:
        signed_in = pg8000.native.Connection(
            "crossdock", "127.0.0.1", "postgres", self.port, self.password, ssl_context=False
        )
        with closing(signed_in):
            return signed_in.run(statement)

    def new_database(self, template: str | None = None) -> dict[str, Any]:
        """Gives a site's `stores.records`."""
        name = f"site_{token_hex(6)}"
        self.sql(f"CREATE DATABASE {name} TEMPLATE {template or 'template1'}")
        return {"address": self.address, "database": name, "password": self.password, "tls": False}


class Minio(Server):
    async def launch(self) -> Process:
        settings = {
            "MINIO_ROOT_USER": "crossdock",
            "MINIO_ROOT_PASSWORD": self.password,
            "MINIO_BROWSER": "off",
            "MINIO_UPDATE": "off",
        }
        program = await find_or_install("minio", "minio-server")
        command = ("server", "--quiet", "--address", self.address, "--certs-dir", "certificates", "data")
        return await self.run(program, *command, env=os.environ | settings)

    async def answers(self) -> bool:
        return await is_ok(f"http://{self.address}/minio/health/cluster")

    def new_bucket(self) -> dict[str, Any]:
        """Gives a site's `stores.raw`."""
        return {
            "url": f"http://{self.address}",
            "bucket": f"site-{token_hex(6)}",
            "access_key": "crossdock",
            "secret_key": self.password,
        }


async def postgres_program() -> Path:
    return await find_or_install("postgres", "postgresql>=15", shared=AS_ROOT)


@asynccontextmanager
async def serving[S: Server](kind: type[S]) -> AsyncIterator[S]:
    with TemporaryDirectory(prefix="crossdock-server-") as folder:
        server = kind(Path(folder))
        try:
            await server.start()
            yield server
        finally:
            await server.stop()


async def is_ok(url: str) -> bool:
    with suppress(ClientError):
        async with ClientSession() as http, http.get(url) as response:
            return response.ok
    return False


def peak_memory(pid: int) -> int:
    """The most bytes that a process has had resident."""
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024


def children_of(pid: int) -> list[int]:
    found: list[int] = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):  # a thread may end meanwhile
            found += map(int, listing.read_text().split())
    return found
