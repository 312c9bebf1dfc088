"""PostgreSQL and MinIO as real servers on loopback, which can be killed and started again."""

import asyncio
import os
import shutil
import signal
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory

import pg8000.native
from aiohttp import ClientError, ClientSession

from crossdock.simulation.ports import free_listen
from workers.programs import find_or_install

# PostgreSQL will not run as root, and another user cannot reach into root's cache.
AS_ROOT = os.geteuid() == 0
UNPRIVILEGED = {"user": "nobody", "extra_groups": []} if AS_ROOT else {}


class Server:
    """A subclass gives `launch` and `answers`."""

    def __init__(self, folder):
        self.folder, self.address, self.password, self.process = folder, free_listen()["http"], token_hex(12), None
        self.port = int(self.address.partition(":")[2])

    async def start(self):
        async with asyncio.timeout(120):
            while True:
                if not self.process or self.process.returncode is not None:
                    self.process = await self.launch()
                if await self.answers():
                    return
                await asyncio.sleep(0.1)

    async def kill(self):
        """With every process that it has started."""
        with suppress(ProcessLookupError):
            for pid in (self.process.pid, *children_of(self.process.pid)):
                os.kill(pid, signal.SIGKILL)
        await self.process.wait()

    async def run(self, *command, **options):
        with (self.folder / "log").open("ab") as log:
            return await asyncio.create_subprocess_exec(*command, stdout=log, stderr=log, cwd=self.folder, **options)


class Postgres(Server):
    async def launch(self):
        program, data = await find_or_install("postgres", "postgresql>=15", shared=AS_ROOT), self.folder / "data"
        if not data.exists():
            (self.folder / "password").write_text(self.password)
            if AS_ROOT:
                shutil.chown(self.folder, "nobody")
            options = (
                "--username=crossdock",
                "--pwfile=password",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--no-locale",
            )
            made = await self.run(program.resolve().with_name("initdb"), *options, "--no-sync", data, **UNPRIVILEGED)
            assert await made.wait() == 0, (self.folder / "log").read_text()
        return await self.run(program, "-D", data, "-h", "127.0.0.1", "-p", str(self.port), "-k", "", **UNPRIVILEGED)

    async def answers(self):
        with suppress(pg8000.native.Error):
            return bool(self.sql("SELECT 1"))

    def sql(self, statement):
        signed_in = pg8000.native.Connection(
            "crossdock", "127.0.0.1", "postgres", self.port, self.password, ssl_context=False
        )
        with closing(signed_in):
            return signed_in.run(statement)

    def new_database(self):
        """Gives a site's `stores.records`."""
        name = f"site_{token_hex(6)}"
        self.sql(f"CREATE DATABASE {name}")
        return {"address": self.address, "database": name, "password": self.password, "tls": False}


class Minio(Server):
    async def launch(self):
        settings = {
            "MINIO_ROOT_USER": "crossdock",
            "MINIO_ROOT_PASSWORD": self.password,
            "MINIO_BROWSER": "off",
            "MINIO_UPDATE": "off",
        }
        program = await find_or_install("minio", "minio-server")
        command = (program, "server", "--quiet", "--address", self.address, "--certs-dir", "certificates", "data")
        return await self.run(*command, env=os.environ | settings)

    async def answers(self):
        with suppress(ClientError):
            async with ClientSession() as http, http.get(f"http://{self.address}/minio/health/cluster") as response:
                return response.ok

    def new_bucket(self):
        """Gives a site's `stores.raw`."""
        return {
            "url": f"http://{self.address}",
            "bucket": f"site-{token_hex(6)}",
            "access_key": "crossdock",
            "secret_key": self.password,
        }


@asynccontextmanager
async def serving(kind):
    with TemporaryDirectory(prefix="crossdock-server-") as folder:
        server = kind(Path(folder))
        try:
            await server.start()
            yield server
        finally:
            if server.process and server.process.returncode is None:
                server.process.send_signal(signal.SIGINT)
                await server.process.wait()


def children_of(pid):
    found = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for listing in found for child in listing.read_text().split()]
