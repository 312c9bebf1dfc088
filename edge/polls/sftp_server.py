"""A partner's SFTP server during one pick-up, on which a call may hang or end the session."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import asyncssh
from asyncssh import SFTPClient, SFTPConnectionLost, SFTPError, SFTPNoConnection

from crossdock.clients.sftp import Session, connect, explained
from crossdock.config.polls import SftpPoll

SHARE_OF_TIMEOUT = 5  # a call may be silent for a fifth of the run's time


class SftpServer:
    """Most servers answer a session's calls in order. So after one that hangs, the next gets a new session."""

    def __init__(self, settings: SftpPoll) -> None:
        self._settings, self.patience = settings, settings.timeout.total_seconds() / SHARE_OF_TIMEOUT
        self._session: Session | None = None
        self._limit = asyncio.Timeout(None)

    async def sign_in(self) -> Session:
        if self._session is None:
            with explained(self._settings, "sign in"):
                self._session = await connect(self._settings)
        return self._session

    @asynccontextmanager
    async def answering(self, seconds: float | None = None) -> AsyncIterator[SFTPClient]:
        connection, sftp = await self.sign_in()
        try:
            async with asyncio.timeout(seconds or self.patience) as self._limit:
                yield sftp
        except (asyncssh.Error, OSError) as error:
            if not isinstance(error, SFTPError) or isinstance(error, SFTPConnectionLost | SFTPNoConnection):
                connection.abort()
                self._session = None
            raise

    def note_progress(self) -> None:
        self._limit.reschedule(asyncio.get_running_loop().time() + self.patience)

    def close(self) -> None:
        if self._session:
            self._session.connection.close()
