"""Files from a folder on a partner's SFTP server."""

import posixpath
import stat
from contextlib import closing, suppress

import asyncssh
from asyncssh import SFTPAttrs, SFTPClient, SFTPNoSuchFile

from crossdock.clients import CallError
from crossdock.clients.sftp import explained, opened
from crossdock.config.polls import SftpPoll
from crossdock.files.payload import Payload, TooLargeError
from crossdock.records import seen_files
from crossdock.records.schema import now
from crossdock.records.seen_files import SeenFile
from edge.polls.sftp_server import SftpServer
from edge.polls.visit import Visit

CHUNK_BYTES = 4_000_000
STAT_SECONDS = 10


async def pick_up(settings: SftpPoll, visit: Visit) -> None:
    """No position is kept, so a file that lands during a run is simply in the next listing."""
    with closing(SftpServer(settings)) as server:
        listing = await _listing(server, settings, visit)
        oldest_first = sorted(listing, key=lambda name: (listing[name].mtime or 0, name))
        names = {
            name_as_text(name): name
            for name in oldest_first
            if listing[name].size != 0 and settings.wants(name_as_text(name))
        }
        untaken = await visit.observe({text: _version(listing[name]) for text, name in names.items()})
        for seen in sorted(untaken, key=lambda one: visit.failed_slowly_at(one.item)):
            name = names[seen.item]
            marker = settings.marker_of(name, listing)
            if not _is_ready(settings, seen, listing[name], listing.get(marker or b"")):
                visit.lines.append(f"{seen.item}: not ready yet")
                continue
            await server.sign_in()  # if that is refused, it is not tried again for each file
            with (
                visit.one_item(seen.item),
                visit.watching(seen.item, server.patience / 2),
                explained(settings, "take it"),
            ):
                await _Remote(server, settings, name, marker, seen).take(listing[name].size, visit)


async def _listing(server: SftpServer, settings: SftpPoll, visit: Visit) -> dict[bytes, SFTPAttrs]:
    """A link may lead to a share that does not answer, so each is followed by itself."""
    folder = settings.path.encode()
    with explained(settings, f"list {settings.path}"):
        async with server.answering(settings.timeout.total_seconds()) as sftp:
            entries = {entry.filename: entry.attrs async for entry in sftp.scandir(folder)}
    for name in [name for name, attrs in entries.items() if stat.S_ISLNK(attrs.permissions or 0)]:
        await server.sign_in()
        with visit.one_item(name_as_text(name)), explained(settings, "follow it"), suppress(SFTPNoSuchFile):
            async with server.answering(min(STAT_SECONDS, server.patience)) as sftp:
                entries[name] = await sftp.stat(posixpath.join(folder, name))
    return {name: attrs for name, attrs in entries.items() if is_file(name, attrs)}


def is_file(name: bytes, attrs: SFTPAttrs) -> bool:
    return stat.S_IFMT(attrs.permissions or 0) in (0, stat.S_IFREG) and b"/" not in name


def _is_ready(settings: SftpPoll, seen: SeenFile, file: SFTPAttrs, marker: SFTPAttrs | None) -> bool:
    is_stable = seen.times >= settings.stable_polls and now() - seen.since >= settings.quiet_time
    if settings.ready == "marker":
        # A marker older than its file may be left from the last file of that name.
        return marker is not None and ((marker.mtime or 0) >= (file.mtime or 0) or is_stable)
    return settings.ready == "renamed" or is_stable


class _Remote:
    """One file. Another poller may be taking it too: the content hash lets one in, and either may tidy up."""

    def __init__(
        self, server: SftpServer, settings: SftpPoll, name: bytes, marker: bytes | None, seen: SeenFile
    ) -> None:
        self._server, self._settings, self._seen = server, settings, seen
        self._folder, self._name, self._marker = settings.path.encode(), name, marker
        self._path = posixpath.join(self._folder, name)

    async def take(self, listed_size: int | None, visit: Visit) -> None:
        # Some servers give one time in a listing and another for the file, so like is compared with like.
        before = await self._stat()
        with Payload(visit.limit) as payload:
            if not (before and before.size == listed_size and await self._download(before, payload, visit)):
                visit.lines.append(f"{self._seen.item}: it changed or went while it was being read")
                return
            await visit.emit("sftp", payload, self._seen.item)
        if self._settings.after == "leave":
            await visit.site.records.write(seen_files.mark_taken, self._seen)
            return
        # What has been written since has not been read, and must stay.
        if (after := await self._stat_once_read()) and _version(after) == _version(before):
            with suppress(SFTPNoSuchFile):
                async with self._server.answering() as sftp:
                    await self._clear_away(sftp, payload.sha256)
        await visit.site.records.write(seen_files.forget, self._seen)

    async def _download(self, before: SFTPAttrs, payload: Payload, visit: Visit) -> bool:
        """Whether the payload is the whole file.

        Some mailboxes remove a file as soon as it is read. What was read is then the only copy, and is never dropped.
        """
        size, is_whole, failure = before.size, False, None
        if (size or 0) > visit.limit:
            raise TooLargeError(visit.limit)
        try:
            async with self._server.answering() as sftp, opened(sftp, self._path, "rb") as file:
                while payload.size != size:
                    wanted = min(CHUNK_BYTES, (size or visit.limit + 1) - payload.size)
                    if not await self._server.read_more(file, wanted, payload):
                        break
                is_whole = size in (None, payload.size)
        except (asyncssh.Error, OSError) as error:  # once it is whole, that can only be the close
            failure = error
        after = await self._stat_once_read()
        if is_whole:
            return after is None or _version(after) == _version(before)
        if after is None and payload.size:
            reason = f"only {payload.size:,} bytes could be read: unless a later run takes it whole, have it sent again"
            await visit.gateway.quarantine("sftp", visit.partner, self._seen.item, payload, reason, {})
        if failure and not isinstance(failure, SFTPNoSuchFile):
            raise failure
        return False

    async def _stat_once_read(self) -> SFTPAttrs | None:
        """None if it has gone, which servers say in all sorts of ways: any error, a closed connection, or no size."""
        with suppress(asyncssh.Error, OSError, CallError):
            async with self._server.answering(min(STAT_SECONDS, self._server.patience)) as sftp:
                found = await sftp.stat(self._path)
            return found if found.size != 0 else None
        return None

    async def _stat(self) -> SFTPAttrs | None:
        try:
            async with self._server.answering() as sftp:
                return await sftp.stat(self._path)
        except SFTPNoSuchFile:
            return None

    async def _clear_away(self, sftp: SFTPClient, sha256: str) -> None:
        if self._settings.after == "delete":
            await sftp.remove(self._path)
        else:
            await self._archive(sftp, sha256)
        if self._marker:
            await sftp.remove(posixpath.join(self._folder, self._marker))

    async def _archive(self, sftp: SFTPClient, sha256: str) -> None:
        folder = posixpath.join(self._folder, self._settings.archive.encode())
        target = posixpath.join(folder, self._name)
        if not await sftp.isdir(folder):
            await sftp.makedirs(folder, exist_ok=True)
        if await sftp.exists(target):  # partners reuse names
            target += f".{now():%Y%m%dT%H%M%S%f}.{sha256[:8]}".encode()
        await sftp.rename(self._path, target)


def _version(attrs: SFTPAttrs) -> str:
    return f"{attrs.size}@{attrs.mtime}"


def name_as_text(name: bytes) -> str:
    return name.decode(errors="backslashreplace").replace("\0", "")
