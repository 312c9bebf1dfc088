"""A carrier that drops files on our SFTP server, and collects what we have for it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import asyncssh

from crossdock.files.site_folder import KEYS


class SftpCarrier:
    def __init__(self, address: str, username: str, password: str, site: Path) -> None:
        """It trusts the host keys of the site in that folder, which must have been started."""
        self._host, _, self._port = address.rpartition(":")
        self._username, self._password = username, password
        self._host_keys = [asyncssh.read_public_key(path) for path in (site / KEYS).glob("sftp_host_*_key.pub")]

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[asyncssh.SSHClientConnection]:
        async with asyncssh.connect(
            self._host,
            int(self._port),
            username=self._username,
            password=self._password,
            known_hosts=(self._host_keys, [], []),
            client_keys=None,
            config=None,
        ) as connection:
            yield connection

    @asynccontextmanager
    async def session(self) -> AsyncIterator[asyncssh.SFTPClient]:
        async with self.connected() as connection, connection.start_sftp_client() as sftp:
            yield sftp

    async def drop(self, name: str, data: bytes) -> None:
        async with self.session() as sftp:
            async with sftp.open(f"/inbound/{name}.part", "wb") as file:
                await file.write(data)
            await sftp.rename(f"/inbound/{name}.part", f"/inbound/{name}")

    async def collect(self) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        async with self.session() as sftp:
            for name in await sftp.listdir("/outbound"):
                async with sftp.open(f"/outbound/{name}", "rb") as file:
                    found[name] = await file.read()
                await sftp.remove(f"/outbound/{name}")
        return found
