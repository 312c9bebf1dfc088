"""The SFTP subsystem and nothing else. All that leans on private parts of asyncssh, which is pinned, is here."""

from collections.abc import Awaitable, Callable
from typing import Any

import structlog
from asyncssh import SFTPError, SFTPFailure, SSHReader, SSHServerChannel, SSHWriter, constants
from asyncssh.packet import SSHPacket
from asyncssh.sftp import SFTPServerHandler
from asyncssh.stream import SSHServerStreamSession

from crossdock.files.payload import TooLargeError
from edge.sftp.folders import Folders

log = structlog.get_logger()

VERSION = 3
MOST_HANDLES = 256

# What `Folders` answers. asyncssh would answer any other request from this machine's own disk.
_NAMES = "OPEN CLOSE READ WRITE STAT LSTAT FSTAT SETSTAT FSETSTAT OPENDIR READDIR REMOVE RENAME REALPATH MKDIR"
_EXTENSIONS = (b"posix-rename@openssh.com", b"limits@openssh.com")
_REQUESTS = (*(getattr(constants, f"FXP_{name}") for name in _NAMES.split()), *_EXTENSIONS)

_Process = Callable[[Any, SSHPacket], Awaitable[object]]


def _guarded(request: int | bytes) -> _Process:
    process = SFTPServerHandler._packet_handlers[request]
    assert process

    async def guarded(handler: SFTPServerHandler, packet: SSHPacket) -> object:
        opens = request in (constants.FXP_OPEN, constants.FXP_OPENDIR)
        if opens and len(handler._file_handles) + len(handler._dir_handles) >= MOST_HANDLES:
            raise SFTPFailure(f"no more than {MOST_HANDLES} files can be open at once")
        try:
            return await process(handler, packet)
        except SFTPError:
            raise
        except TooLargeError as error:
            raise SFTPFailure(str(error)) from None
        except Exception as error:  # asyncssh would send the partner its text
            log.error("an SFTP request is refused for now", error=repr(error))
            raise SFTPFailure("not available: try again") from None

    return guarded


class _Handler(SFTPServerHandler):
    _server: Folders
    _extensions = [(name, b"1") for name in _EXTENSIONS]
    _packet_handlers = {request: _guarded(request) for request in _REQUESTS}

    async def _cleanup(self, exc: Exception | None) -> None:
        # asyncssh now closes each open file just as if the client had, and only a client's close completes one.
        self._server.client_has_gone = True
        self._server.channel.exit(1 if exc else 0)  # `scp` takes no status for a failure
        await super()._cleanup(exc)


class Session(SSHServerStreamSession[bytes]):
    def __init__(self, folders: Callable[[SSHServerChannel[bytes]], Folders]) -> None:
        super().__init__(None)
        self._folders = folders
        self.ended = False

    def subsystem_requested(self, subsystem: str) -> bool:
        return subsystem == "sftp"

    def session_started(self) -> None:
        channel = self._chan
        assert isinstance(channel, SSHServerChannel)
        handler = _Handler(self._folders(channel), SSHReader(self, channel), SSHWriter(self, channel), VERSION)
        channel.get_connection().create_task(handler.run())

    def connection_lost(self, exc: Exception | None) -> None:
        self.ended = True
        super().connection_lost(exc)
