"""Two PostgreSQL servers behind one address, of which the standby can be promoted."""

import asyncio
import os
import shutil
from asyncio import StreamReader, StreamWriter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from typing import Any

from drill.servers import UNPRIVILEGED, Postgres, postgres_program, serving


class Pair:
    """A commit waits for the standby, so that a failover loses none. Each new connection goes to `addressed`."""

    def __init__(self, primary: Postgres, standby: Postgres) -> None:
        self.primary, self.standby, self.addressed = primary, standby, primary
        self.address = ""

    def new_database(self) -> dict[str, Any]:
        """Gives a site's `stores.records`."""
        return self.primary.new_database() | {"address": self.address}

    async def fail_over(self) -> None:
        """The primary is killed, and comes back as the standby before the address has moved away from it."""
        await self.promote()
        await asyncio.sleep(1)
        self.move_address()

    async def promote(self) -> None:
        if self.primary.is_running:
            await self.primary.kill()
        self.primary, self.standby = self.standby, self.primary
        await asyncio.to_thread(self.primary.sql, "SELECT pg_promote()")
        await self.make_standby()

    def move_address(self) -> None:
        """Connections that are open stay where they are, as when a name in DNS is changed."""
        self.addressed = self.primary

    async def make_standby(self) -> None:
        await self.standby.stop()
        self.standby.password = self.primary.password
        data = self.standby.folder / "data"
        await asyncio.to_thread(shutil.rmtree, data)
        source = ("--host=127.0.0.1", f"--port={self.primary.port}", "--username=crossdock")
        copying = await self.standby.run(
            (await postgres_program()).resolve().with_name("pg_basebackup"),
            *(*source, f"--pgdata={data}", "--write-recovery-conf", "--checkpoint=fast", "--no-sync"),
            env=os.environ | {"PGPASSWORD": self.primary.password},
            **UNPRIVILEGED,
        )
        assert await copying.wait() == 0, self.standby.log.read_text()
        await self.standby.start()

    async def forward(self, reader: StreamReader, writer: StreamWriter) -> None:
        with closing(writer), suppress(OSError):
            from_server, to_server = await asyncio.open_connection("127.0.0.1", self.addressed.port)
            await asyncio.gather(_relay(reader, to_server), _relay(from_server, writer))


@asynccontextmanager
async def postgres_pair() -> AsyncIterator[Pair]:
    """The address is served by this event loop, so call a site's records from another thread or process."""
    async with serving(Postgres) as first, serving(Postgres) as second:
        pair = Pair(first, second)
        for statement in ("ALTER SYSTEM SET synchronous_standby_names = '*'", "SELECT pg_reload_conf()"):
            await asyncio.to_thread(first.sql, statement)
        await pair.make_standby()
        listener = await asyncio.start_server(pair.forward, "127.0.0.1", 0)
        pair.address = f"127.0.0.1:{listener.sockets[0].getsockname()[1]}"
        try:
            yield pair
        finally:
            listener.close()
            listener.abort_clients()


async def _relay(reader: StreamReader, writer: StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
