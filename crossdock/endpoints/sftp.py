"""An upload to somebody else's SFTP server."""

import asyncio
import posixpath
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from secrets import token_hex
from typing import Any

from asyncssh import ConnectionLost, SFTPClient, SFTPConnectionLost, SFTPError, SFTPNoConnection

from crossdock.clients import CallError, UncertainError
from crossdock.clients.sftp import Session, connect, explained, opened
from crossdock.config.sftp import Sftp
from crossdock.endpoints.once import may_have_been_delivered, require_no_doubt
from crossdock.endpoints.transmission import Transmission
from crossdock.records.sends import BEGUN

LINGER_SECONDS = 2
LOST = (ConnectionError, ConnectionLost, SFTPConnectionLost, SFTPNoConnection)


async def deliver(endpoint: Sftp, transmission: Transmission) -> None:
    memo, has_connected = transmission.send.memo, False
    require_no_doubt(transmission.send)

    async def upload() -> None:
        nonlocal has_connected
        async with _session(endpoint) as sftp:
            has_connected = True
            while not await _place(sftp, transmission, endpoint.rename):
                await transmission.step_aside()

    try:
        with explained(endpoint, f"upload {transmission.path}"):
            async with asyncio.timeout(endpoint.timeout.total_seconds()):
                try:
                    await upload()
                except LOST:
                    # Some servers reset the connection as an upload ends. A new one finds out how far it came.
                    await upload()
    except UncertainError as error:
        await transmission.remember(intent=BEGUN, written=None)
        raise may_have_been_delivered(str(error)) from None
    except CallError as error:
        if memo.keys() & {"written", "opened"}:
            await transmission.remember()
        error.refused = not has_connected
        raise


async def _place(sftp: SFTPClient, transmission: Transmission, rename: bool) -> bool:
    """Whether the path now holds this body, from this attempt or an earlier one.

    The memo's `written` is a file that has had the whole body, and that we have not yet renamed or removed.
    """
    path, memo = transmission.path, transmission.send.memo
    if found := await _holds(sftp, transmission):
        return True
    await _take_back(sftp, memo, path)
    if found is not None:
        return await _is_cut_by_us(sftp, transmission) and await _write_in_place(sftp, transmission, "wb")
    folder = posixpath.dirname(path)
    if await _size(sftp, folder) is None:
        # Another send may be making it too. If it is still not there, the write says so.
        with suppress(SFTPError):
            await sftp.makedirs(folder, exist_ok=True)
    return await (_write_and_rename(sftp, transmission) if rename else _write_in_place(sftp, transmission, "xb"))


async def _write_and_rename(sftp: SFTPClient, transmission: Transmission) -> bool:
    path, memo = transmission.path, transmission.send.memo
    draft, is_closed = posixpath.join(posixpath.dirname(path), f".{token_hex(8)}.part"), False
    try:
        async with opened(sftp, draft, "wb") as file:
            await file.write(transmission.body)
            memo["written"] = draft
        is_closed = True
        await sftp.rename(draft, path)  # unlike posix-rename, this never replaces
    except LOST:
        raise
    except SFTPError:
        if is_closed:
            await _take_back(sftp, memo, path)
        else:  # the server has said that it did not take it
            memo.pop("written", None)
            with suppress(SFTPError):
                await sftp.remove(draft)
        if (found := await _holds(sftp, transmission)) is None:
            raise
        return found
    return True


async def _write_in_place(sftp: SFTPClient, transmission: Transmission, mode: str) -> bool:
    """The memo's `opened` is a final name under which we may have left part of the body, however the attempt ends."""
    path, memo, is_ours = transmission.path, transmission.send.memo, mode == "wb"
    await transmission.remember(opened=path)
    try:
        async with opened(sftp, path, mode) as file:
            is_ours = True
            await file.write(transmission.body)
            memo["written"] = path
    except LOST:
        raise
    except SFTPError as error:
        memo.pop("written", None)
        if not is_ours:
            memo["opened"] = None
        found = await _holds(sftp, transmission)
        if found or (found is not None and not is_ours):
            return found
        if is_ours:
            await _remove_cut(sftp, transmission, error)
        raise
    return True


async def _remove_cut(sftp: SFTPClient, transmission: Transmission, cause: SFTPError) -> None:
    path, memo = transmission.path, transmission.send.memo
    try:
        await sftp.remove(path)
    except LOST:
        raise
    except SFTPError:
        memo["cut_at"] = await _size(sftp, path)
        fate = "The server may have taken part of it" if memo["cut_at"] is None else "Part of it is left there"
        raise SFTPError(cause.code, f"{cause.reason}. {fate}") from None
    memo["opened"] = None


async def _is_cut_by_us(sftp: SFTPClient, transmission: Transmission) -> bool:
    """Whether the file at the path is what an earlier attempt left. The name may have been used again since."""
    path, memo = transmission.path, transmission.send.memo
    if memo.get("opened") != path or (size := await _size(sftp, path)) is None or size > len(transmission.body):
        return False
    if (found := await _read(sftp, path, size)) is None:
        return size == memo.get("cut_at")
    # Blocks are written side by side, so one that failed leaves a gap of zeros.
    return all(transmission.body.startswith(run[0], run.start()) for run in re.finditer(rb"[^\0]+", found))


async def _take_back(sftp: SFTPClient, memo: dict[str, Any], path: str) -> None:
    """Some servers take a file as it closes, whatever its name. Only a draft that we remove was not taken."""
    if not (written := memo.get("written")):
        return
    if written == path:
        raise UncertainError(f"the server did not answer as {path} was closed, and does not show it")
    try:
        await sftp.remove(written)
    except LOST:
        raise
    except SFTPError:
        advice = "If the server takes each file as it closes, set `rename: false`"
        raise UncertainError(f"{written} was written, and can be neither renamed nor removed. {advice}") from None
    memo["written"] = None


async def _holds(sftp: SFTPClient, transmission: Transmission) -> bool | None:
    """None if there is nothing at the path. A file that we may not read counts as another's."""
    path, body = transmission.path, transmission.body
    size = await _size(sftp, path)
    if size != len(body) or not transmission.may_have_written:
        return None if size is None else False
    return await _read(sftp, path, size) == body


async def _read(sftp: SFTPClient, path: str, size: int) -> bytes | None:
    try:
        async with opened(sftp, path, "rb") as file:
            found: bytes = await file.read(size)
            return found
    except LOST:
        raise
    except SFTPError:
        return None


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
