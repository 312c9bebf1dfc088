"""Somebody else's SFTP server during one run of a pick-up or an outbox, on which a call may hang or end the session."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar

import asyncssh
from asyncssh import SFTPClient, SFTPClientFile, SFTPConnectionLost, SFTPError, SFTPNoConnection

from crossdock.clients.sftp import Session, connect, explained
from crossdock.config.outboxes import SftpOutbox
from crossdock.config.polls import SftpPoll
from crossdock.files.payload import Payload

SHARE_OF_TIMEOUT = 5  # a call may be silent for a fifth of the run's time

_LIMIT = ContextVar[asyncio.Timeout]("limit")  # on the call that this task is making


class SftpServer:
    """Most servers answer a session's calls in order. So after one that hangs, the next gets a new session."""

    def __init__(self, settings: SftpPoll | SftpOutbox) -> None:
        self._settings, self.patience = settings, settings.timeout.total_seconds() / SHARE_OF_TIMEOUT
        self._session: Session | None = None
        self._signing_in = asyncio.Lock()

    async def sign_in(self) -> Session:
        async with self._signing_in:
            if self._session is None:
                with explained(self._settings, "sign in"):
                    self._session = await connect(self._settings)
            return self._session

    @asynccontextmanager
    async def answering(self, seconds: float | None = None) -> AsyncIterator[SFTPClient]:
        session = await self.sign_in()
        try:
            async with asyncio.timeout(seconds or self.patience) as limit:
                _LIMIT.set(limit)
                yield session.sftp
        except (asyncssh.Error, OSError) as error:
            if not isinstance(error, SFTPError) or isinstance(error, SFTPConnectionLost | SFTPNoConnection):
                session.connection.abort()
                if self._session is session:
                    self._session = None
            raise

    async def read_more(self, file: SFTPClientFile, size: int, into: Payload) -> bool:
        """Whether anything came. Each block renews the time limit, so a slow line is not taken for a hang."""
        before, early = into.size, {}
        async for offset, block in await file.read_parallel(size, before):
            _LIMIT.get().reschedule(asyncio.get_running_loop().time() + self.patience)
            early[offset] = block
            while following := early.pop(into.size, None):
                into.write(following)
        return into.size > before

    def close(self) -> None:
        if self._session:
            self._session.connection.close()
