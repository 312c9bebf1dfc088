"""An outbox's folder, on this machine or on an SFTP server. Paths are within it."""

import asyncio
import fcntl
import os
import posixpath
import signal
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple, Protocol

from asyncssh import SFTPClient, SFTPError, SFTPNoSuchFile

from crossdock.clients import CallError
from crossdock.clients.sftp import explained, opened
from crossdock.config.outboxes import AnyOutbox, SftpOutbox
from crossdock.errors import CrossdockError
from crossdock.files.payload import Payload
from edge.polls.sftp import is_file, name_as_text
from edge.polls.sftp_server import SftpServer


class Version(NamedTuple):
    size: int | None
    written: int  # in the folder's own unit of time


class MissingError(CrossdockError):
    """Most likely another worker has moved it."""


class Folder(Protocol):
    async def files(self, folder: bytes) -> dict[bytes, Version]: ...
    async def folders(self, folder: bytes) -> list[bytes]: ...
    async def exists(self, path: bytes) -> bool: ...
    async def is_being_written(self, path: bytes) -> bool: ...
    async def read(self, path: bytes) -> bytes: ...
    async def write(self, path: bytes, content: bytes) -> None: ...
    async def move(self, source: bytes, target: bytes) -> None: ...
    async def remove(self, path: bytes) -> None: ...
    async def make_folder(self, folder: bytes) -> None: ...
    async def remove_if_empty(self, folder: bytes) -> None: ...


@asynccontextmanager
async def folder_of(outbox: AnyOutbox) -> AsyncIterator[Folder]:
    if outbox.type == "folder":
        await (local := LocalFolder(outbox.path)).make_folder(b"")
        yield local
        return
    with closing(SftpServer(outbox)) as server:
        await server.sign_in()
        yield RemoteFolder(server, outbox)


class LocalFolder:
    """Every call is made off the event loop, since the folder may be a network share."""

    def __init__(self, root: Path) -> None:
        self._root = root

    async def files(self, folder: bytes) -> dict[bytes, Version]:
        return await self._run(_files_in, folder)

    async def folders(self, folder: bytes) -> list[bytes]:
        return await self._run(lambda path: [os.fsencode(one.name) for one in path.iterdir() if one.is_dir()], folder)

    async def exists(self, path: bytes) -> bool:
        return await self._run(Path.exists, path)

    async def is_being_written(self, path: bytes) -> bool:
        return await self._run(_is_open_for_writing, path)

    async def read(self, path: bytes) -> bytes:
        return await self._run(Path.read_bytes, path)

    async def write(self, path: bytes, content: bytes) -> None:
        await self._run(lambda file: file.write_bytes(content), path)

    async def move(self, source: bytes, target: bytes) -> None:
        await self._run(lambda file: file.rename(self._root / os.fsdecode(target)), source)

    async def remove(self, path: bytes) -> None:
        await self._run(Path.unlink, path)

    async def make_folder(self, folder: bytes) -> None:
        await self._run(lambda path: path.mkdir(parents=True, exist_ok=True), folder)

    async def remove_if_empty(self, folder: bytes) -> None:
        with suppress(CrossdockError):
            await self._run(Path.rmdir, folder)

    async def _run[T](self, work: Callable[[Path], T], within: bytes) -> T:
        path = self._root / os.fsdecode(within)
        try:
            return await asyncio.to_thread(work, path)
        except OSError as error:
            kind = MissingError if isinstance(error, FileNotFoundError) else CrossdockError
            raise kind(f"{path}: {error.strerror}") from None


def _files_in(folder: Path) -> dict[bytes, Version]:
    found = {}
    with os.scandir(os.fsencode(folder)) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):
                if entry.is_file(follow_symlinks=False):
                    found[entry.name] = Version(entry.stat().st_size, entry.stat().st_mtime_ns)
    return found


def _is_open_for_writing(path: Path) -> bool:
    """Linux refuses a read lease on such a file. It tells only the file's owner, and only on a local disk."""
    if sys.platform != "linux":
        return False
    with suppress(OSError), path.open("rb") as file:
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # or a writer who came now would end us with SIGIO
        try:
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except BlockingIOError:
            return _leases_work_in(path.parent)
    return False


def _leases_work_in(folder: Path) -> bool:
    """A network share may refuse every lease, in the same words."""
    with suppress(OSError), NamedTemporaryFile(dir=folder, prefix=".", delete_on_close=False) as probe:
        probe.close()
        with Path(probe.name).open("rb") as file:
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        return True
    return False


class RemoteFolder:
    def __init__(self, server: SftpServer, outbox: SftpOutbox) -> None:
        self._server, self._outbox = server, outbox
        self._one_at_a_time = asyncio.Lock()

    async def files(self, folder: bytes) -> dict[bytes, Version]:
        """A link is passed over, as in a local folder. It may hang, and may lead elsewhere once it is moved."""
        async with self._doing("list", folder) as (sftp, path):
            found = {entry.filename: entry.attrs async for entry in sftp.scandir(path)}
        return {name: Version(attrs.size, attrs.mtime or 0) for name, attrs in found.items() if is_file(name, attrs)}

    async def folders(self, folder: bytes) -> list[bytes]:
        async with self._doing("list", folder) as (sftp, path):
            return [name for name in await sftp.listdir(path) if name.isdigit()]

    async def exists(self, path: bytes) -> bool:
        async with self._doing("look for", path) as (sftp, whole):
            return await sftp.exists(whole)

    async def is_being_written(self, path: bytes) -> bool:
        return False  # the protocol cannot tell

    async def read(self, path: bytes) -> bytes:
        """A file that hangs ends the session, and the reads beside it. So one that fails is tried once more, alone."""
        with suppress(CallError):
            return await self._read(path)
        async with self._one_at_a_time:
            return await self._read(path)

    async def _read(self, path: bytes) -> bytes:
        with Payload(sys.maxsize) as content:
            async with self._doing("read", path) as (sftp, whole), opened(sftp, whole, "rb") as file:
                size = (await file.stat()).size or 0
                while content.size < size and await self._server.read_more(file, size - content.size, content):
                    pass
            return content.rewound().read()

    async def write(self, path: bytes, content: bytes) -> None:
        async with self._doing("write", path) as (sftp, whole), opened(sftp, whole, "wb") as file:
            await file.write(content)

    async def move(self, source: bytes, target: bytes) -> None:
        async with self._doing("move", source) as (sftp, whole):
            await sftp.rename(whole, posixpath.join(self._outbox.path.encode(), target))

    async def remove(self, path: bytes) -> None:
        async with self._doing("remove", path) as (sftp, whole):
            await sftp.remove(whole)

    async def make_folder(self, folder: bytes) -> None:
        async with self._doing("make", folder) as (sftp, path):
            await sftp.makedirs(path, exist_ok=True)

    async def remove_if_empty(self, folder: bytes) -> None:
        async with self._doing("remove", folder) as (sftp, path):
            with suppress(SFTPError):
                await sftp.rmdir(path)

    @asynccontextmanager
    async def _doing(self, verb: str, within: bytes) -> AsyncIterator[tuple[SFTPClient, bytes]]:
        path = posixpath.join(self._outbox.path.encode(), within)
        with explained(self._outbox, f"{verb} {name_as_text(path)}"):
            try:
                async with self._server.answering() as sftp:
                    yield sftp, path
            except SFTPNoSuchFile:
                raise MissingError(f"{self._outbox.host} has no {name_as_text(path)}") from None
