"""An upload to somebody else's SFTP server."""

import asyncio
import posixpath
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from secrets import token_hex

from asyncssh import ConnectionLost, SFTPClient, SFTPConnectionLost, SFTPError, SFTPNoConnection

from crossdock.clients import UncertainError
from crossdock.clients.sftp import Session, connect, explained, opened
from crossdock.config.sftp import Sftp
from crossdock.endpoints.once import may_have_been_delivered
from crossdock.endpoints.transmission import Transmission
from crossdock.records.sends import BEGUN

LINGER_SECONDS = 2
_TAKES_ON_CLOSE = "If it takes each file as it closes, set `rename: false`"
LOST = (ConnectionError, ConnectionLost, SFTPConnectionLost, SFTPNoConnection)


async def deliver(endpoint: Sftp, transmission: Transmission) -> None:
    with explained(endpoint, f"upload {transmission.path}"):
        async with asyncio.timeout(endpoint.timeout.total_seconds()):
            try:
                await _upload(endpoint, transmission)
            except LOST:
                # Some servers reset the connection as an upload ends. A new one finds the file there, or sends it.
                await _upload(endpoint, transmission)


async def _upload(endpoint: Sftp, transmission: Transmission) -> None:
    async with _session(endpoint) as sftp:
        try:
            while not await _place(sftp, transmission.path, transmission.body, endpoint.rename):
                await transmission.step_aside()
        except UncertainError as error:
            await transmission.remember(intent=BEGUN)
            raise may_have_been_delivered(str(error)) from None


async def _place(sftp: SFTPClient, path: str, body: bytes, rename: bool) -> bool:
    """Whether the path now holds this body, from this attempt or an earlier one."""
    if (found := await _holds(sftp, path, body)) is not None:
        return found
    folder = posixpath.dirname(path)
    draft = posixpath.join(folder, f".{token_hex(8)}.part") if rename else path
    if await _size(sftp, folder) is None:
        # Another send may be making it too. If it is still not there, the write says so.
        with suppress(SFTPError):
            await sftp.makedirs(folder, exist_ok=True)
    is_closed = False
    try:
        async with opened(sftp, draft, "wb" if rename else "xb") as file:
            await file.write(body)
        is_closed = True
        if rename:
            await sftp.rename(draft, path)  # unlike posix-rename, this never replaces
    except LOST:
        raise
    except SFTPError:
        # Some servers take a file as it closes, whatever its name. Only a draft that we remove was not taken.
        is_taken = rename and not await _remove(sftp, draft) and is_closed
        if is_taken:
            raise UncertainError(f"the server let us neither rename nor remove {draft}. {_TAKES_ON_CLOSE}") from None
        if (found := await _holds(sftp, path, body)) is None:
            raise
        return found
    return True


async def _remove(sftp: SFTPClient, path: str) -> bool:
    with suppress(SFTPError, *LOST):
        await sftp.remove(path)
        return True
    return False


async def _holds(sftp: SFTPClient, path: str, body: bytes) -> bool | None:
    """None if there is nothing at the path. A file that we may not read counts as another's."""
    size = await _size(sftp, path)
    if size != len(body):
        return None if size is None else False
    try:
        async with opened(sftp, path, "rb") as file:
            found: bytes = await file.read(size)
            return found == body
    except LOST:
        raise
    except SFTPError:
        return False


async def _size(sftp: SFTPClient, path: str) -> int | None:
    """Servers that only take files answer in all sorts of ways for one that they do not have."""
    try:
        return (await sftp.stat(path)).size or 0
    except LOST:
        raise
    except SFTPError:
        return None


@dataclass
class _Shared:
    opening: asyncio.Task[Session]
    users: int = 0
    closing: asyncio.TimerHandle | None = None


_shared: dict[Sftp, _Shared] = {}


@asynccontextmanager
async def _session(endpoint: Sftp) -> AsyncIterator[SFTPClient]:
    """Sends that follow one another closely share a connection. After a failure, later ones get a new one."""
    if endpoint not in _shared:
        _shared[endpoint] = _Shared(asyncio.create_task(connect(endpoint)))
    shared = _shared[endpoint]
    shared.users += 1
    if shared.closing:
        shared.closing.cancel()
    try:
        yield (await asyncio.shield(shared.opening)).sftp
    except BaseException:
        _withdraw(endpoint, shared)
        raise
    finally:
        shared.users -= 1
        if not shared.users:
            shared.closing = asyncio.get_running_loop().call_later(LINGER_SECONDS, _close, endpoint, shared)


def _withdraw(endpoint: Sftp, shared: _Shared) -> None:
    if _shared.get(endpoint) is shared:
        del _shared[endpoint]


def _close(endpoint: Sftp, shared: _Shared) -> None:
    _withdraw(endpoint, shared)
    if not shared.opening.cancel() and not shared.opening.cancelled() and not shared.opening.exception():
        shared.opening.result().connection.close()
