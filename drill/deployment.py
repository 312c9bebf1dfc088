"""The processes that are killed: an embedded site, or a cluster in which no two of ours share a folder."""

import asyncio
import json
import os
import re
import shutil
import signal
import sys
from asyncio.subprocess import Process
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

from crossdock.config.site import Config
from crossdock.simulation.ports import free_listen
from drill.failover import Pair, postgres_pair
from drill.servers import Minio, Server, children_of, is_ok, serving
from drill.settings import Door
from workers.temporal_server import TemporalServer

SOURCE = Path(__file__).parent.parent


class Role(Server):
    """`crossdock up` or one of its parts, on a site of its own with a copy of the keys that lie beside it."""

    def __init__(self, folder: Path, role: str, settings: dict[str, Any]) -> None:
        super().__init__(folder)
        self.role, listen, self._logged = role, free_listen(), 0
        self.console = listen["console"] if role in ("up", "console") else None
        self.door = Door(listen["http"], listen["sftp"], folder)
        shutil.copytree(folder.parent / "keys", folder / "keys")
        (folder / "crossdock.yaml").write_text(json.dumps(settings | {"listen": listen}, indent=2))
        self.log.touch()

    async def launch(self) -> Process:
        self._logged = self.log.stat().st_size
        environment = os.environ | {"PYTHONPATH": str(SOURCE), "CROSSDOCK_LOG_LEVEL": "info"}
        return await self.run(sys.executable, "-m", "console", self.role, env=environment)

    async def answers(self) -> bool:
        return bool(re.search(rb'"event": "(\w+ )?up"', self.log.read_bytes()[self._logged :]))

    async def kill(self) -> None:
        """Alone: it must see to its own children."""
        assert self.process
        self.process.kill()
        await self.process.wait()


class OwnTemporal:
    """The server that `crossdock up` starts, and must start again."""

    def __init__(self, up: Role) -> None:
        self._up = up

    async def start(self) -> None:
        async with asyncio.timeout(120):
            while not await is_ok(f"http://{self._up.door.http}/readyz"):  # noqa: ASYNC110 (it is another process)
                await asyncio.sleep(0.2)

    async def kill(self) -> None:
        await self.start()
        os.kill(self._pid(), signal.SIGKILL)

    def _pid(self) -> int:
        assert self._up.process
        children = children_of(self._up.process.pid)
        return next(pid for pid in children if b"start-dev" in Path(f"/proc/{pid}/cmdline").read_bytes())


class Temporal(Server):
    async def launch(self) -> Process:
        organization = {"name": "Nobody", "ids": [{"qualifier": "ZZ", "id": "NOBODY"}]}
        listen = {"temporal": self.address, "temporal_ui": free_listen()["http"]}
        config = Config.model_validate({"organization": organization, "listen": listen})
        server = TemporalServer(config, self.folder)
        await server.start()
        assert server.process
        return server.process

    async def answers(self) -> bool:
        return self.is_running


class Records:
    """PostgreSQL with a standby. After a kill it fails over or recovers in place, by turns."""

    def __init__(self, pair: Pair) -> None:
        self._pair, self._kills, self.failovers = pair, 0, 0

    @property
    def is_running(self) -> bool:
        return self._pair.primary.is_running

    async def kill(self) -> None:
        await self._pair.primary.kill()
        self._kills += 1

    async def start(self) -> None:
        if self._kills % 2:
            await self._pair.fail_over()
            self.failovers += 1
        else:
            await self._pair.primary.start()


Victim = Server | OwnTemporal | Records


@asynccontextmanager
async def deployed(folder: Path, settings: dict[str, Any], *, clustered: bool) -> AsyncIterator[dict[str, Victim]]:
    victims: dict[str, Victim] = {}
    async with AsyncExitStack() as stack:
        if clustered:
            victims["temporal"] = temporal = await stack.enter_async_context(serving(Temporal))
            postgres = await stack.enter_async_context(postgres_pair())
            victims["postgres"] = Records(postgres)
            victims["minio"] = minio = await stack.enter_async_context(serving(Minio))
            stores = {"records": postgres.new_database(), "raw": minio.new_bucket()}
            settings = settings | {"stores": stores, "temporal": {"address": temporal.address}}
        names = ("edge-1", "edge-2", "worker-1", "worker-2", "console") if clustered else ("up",)
        roles = {name: Role(folder / name, name.partition("-")[0], settings) for name in names}
        stack.push_async_callback(lambda: asyncio.gather(*(role.stop() for role in roles.values())))
        await asyncio.gather(*(role.start() for role in roles.values()))
        yield victims | roles | ({} if clustered else {"temporal": OwnTemporal(roles["up"])})


def doors_of(victims: dict[str, Victim]) -> list[Door]:
    return [one.door for one in victims.values() if isinstance(one, Role) and one.role in ("up", "edge")]
