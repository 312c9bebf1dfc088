"""The two folders that a partner sees, as answers to SFTP requests."""

import posixpath
import stat
from collections.abc import AsyncIterator
from datetime import datetime

import structlog
from asyncssh import (
    SFTPAttrs,
    SFTPFailure,
    SFTPName,
    SFTPNoSuchFile,
    SFTPOpUnsupported,
    SFTPPermissionDenied,
    SFTPServer,
    SSHServerChannel,
)
from asyncssh.constants import DISC_BY_APPLICATION, FXF_WRITE

from crossdock.config.sftp import HostedSftp
from crossdock.files.payload import TooLargeError
from crossdock.records.schema import now
from edge.gateway import Gateway
from edge.sftp.inbound import Inbound
from edge.sftp.outbound import Outbound
from edge.sftp.transfers import Incoming, Outgoing

log = structlog.get_logger()

ROOT, INBOUND, OUTBOUND = b"/", b"/inbound", b"/outbound"
LONGEST_NAME_BYTES = 255


class Folders(SFTPServer):
    def __init__(self, channel: SSHServerChannel[bytes], gateway: Gateway, partner: str) -> None:
        super().__init__(channel)
        self.client_has_gone = False
        self._site, self._partner = gateway.site, partner
        self._inbound, self._outbound = Inbound(gateway, partner), Outbound(gateway.site.records, partner)
        self._writing: dict[str, Incoming] = {}

    def realpath(self, path: bytes) -> bytes:
        return posixpath.normpath(ROOT + path.lstrip(b"/"))

    async def stat(self, path: bytes) -> SFTPAttrs:
        if self.realpath(path) in (ROOT, INBOUND, OUTBOUND):
            return _folder_attrs()
        folder, name = self._split(path)
        if folder == INBOUND and name in self._writing:
            return self.fstat(self._writing[name])
        if found := await self._folder(folder).find(name):
            return _file_attrs(found.size, found.written_at)
        raise SFTPNoSuchFile("no such file")

    lstat = stat

    def fstat(self, file_obj: object) -> SFTPAttrs:
        assert isinstance(file_obj, Incoming | Outgoing)
        return _file_attrs(file_obj.size, now())

    async def scandir(self, path: bytes) -> AsyncIterator[SFTPName[bytes]]:
        await self._account()
        if self.realpath(path) == ROOT:
            for folder in (INBOUND, OUTBOUND):
                yield SFTPName(folder.lstrip(b"/"), attrs=_folder_attrs())
            return
        for file in await self._folder(self.realpath(path)).listed():
            yield SFTPName(file.name.encode(), attrs=_file_attrs(file.size, file.written_at))

    async def open(self, path: bytes, pflags: int, attrs: SFTPAttrs) -> Incoming | Outgoing:
        account, (folder, name) = await self._account(), self._split(path)
        if pflags & FXF_WRITE:
            if folder != INBOUND:
                raise SFTPPermissionDenied("upload to /inbound")
            file = self._writing[name] = await self._inbound.open(name, pflags, account)
            return file
        if folder != OUTBOUND:
            await self.stat(path)
            raise SFTPPermissionDenied("download from /outbound")
        return await self._outbound.open(name)

    def read(self, file_obj: object, offset: int, size: int) -> bytes:
        if not isinstance(file_obj, Outgoing):
            raise SFTPPermissionDenied("the file is open for writing")
        return file_obj.read(offset, size)

    def write(self, file_obj: object, offset: int, data: bytes) -> int:
        if not isinstance(file_obj, Incoming):
            raise SFTPPermissionDenied("the file is open for reading")
        file_obj.write(offset, data)
        return len(data)

    async def close(self, file_obj: object) -> None:
        if isinstance(file_obj, Incoming):
            await self._close_upload(file_obj)
        elif isinstance(file_obj, Outgoing) and not self.client_has_gone:
            await self._outbound.complete(file_obj, await self._account())

    async def rename(self, oldpath: bytes, newpath: bytes) -> None:
        account, (folder, name), (target, new_name) = await self._account(), self._split(oldpath), self._split(newpath)
        if (folder, target) != (INBOUND, INBOUND):
            raise SFTPPermissionDenied("files can be renamed only within /inbound")
        if name in self._writing:
            raise SFTPFailure("close the file before renaming it")
        await self._inbound.rename(name, new_name, account)

    posix_rename = rename

    async def remove(self, path: bytes) -> None:
        await self._account()
        await self.stat(path)
        folder, name = self._split(path)
        await self._folder(folder).remove(name)

    async def setstat(self, path: bytes, attrs: SFTPAttrs) -> None:
        """Times and permissions mean nothing here, but clients fail if they cannot set them."""
        if attrs.size not in (None, (await self.stat(path)).size):
            raise SFTPOpUnsupported("a file's size can be set only while it is open")

    def fsetstat(self, file_obj: object, attrs: SFTPAttrs) -> None:
        if attrs.size is not None and isinstance(file_obj, Incoming):
            file_obj.resize(attrs.size)

    def mkdir(self, path: bytes, attrs: SFTPAttrs) -> None:
        if self.realpath(path) not in (ROOT, INBOUND, OUTBOUND):
            raise SFTPPermissionDenied("there are only /inbound and /outbound")

    def format_user(self, uid: int | None) -> str:
        return self._partner

    def format_group(self, gid: int | None) -> str:
        return self._partner

    async def _close_upload(self, file: Incoming) -> None:
        try:
            if self.client_has_gone:
                log.warning("an upload broke off, and is dropped", partner=self._partner, file=file.name)
            else:
                await self._inbound.complete(file, await self._account())
        except Exception as error:
            log.warning("an upload is refused", partner=self._partner, file=file.name, error=str(error))
            # Some clients swallow an error from a close and report success. None overlooks a lost connection.
            reason = str(error) if isinstance(error, TooLargeError | SFTPFailure) else "send it again"
            self.connection.disconnect(DISC_BY_APPLICATION, f"the upload is not taken: {reason}")
            raise
        finally:
            file.discard()
            self._writing.pop(file.name, None)

    async def _account(self) -> HostedSftp:
        """As it stands now: a connection can outlast a partner's place in the configuration."""
        partner = (await self._site.config()).partners.get(self._partner)
        if partner and partner.inbound.sftp:
            return partner.inbound.sftp
        raise SFTPPermissionDenied("this account is closed")

    def _folder(self, path: bytes) -> Inbound | Outbound:
        if path not in (INBOUND, OUTBOUND):
            raise SFTPNoSuchFile("no such file or folder: there are only /inbound and /outbound")
        return self._inbound if path == INBOUND else self._outbound

    def _split(self, path: bytes) -> tuple[bytes, str]:
        folder, name = posixpath.split(self.realpath(path))
        if len(name) > LONGEST_NAME_BYTES or b"\0" in name:
            raise SFTPFailure(f"a name has at most {LONGEST_NAME_BYTES} bytes, none of them zero")
        return folder, name.decode(errors="backslashreplace")


def _folder_attrs() -> SFTPAttrs:
    return _attrs(stat.S_IFDIR | 0o700, 0, now())


def _file_attrs(size: int, written_at: datetime) -> SFTPAttrs:
    return _attrs(stat.S_IFREG | 0o600, size, written_at)


def _attrs(mode: int, size: int, written_at: datetime) -> SFTPAttrs:
    moment = int(written_at.timestamp())
    return SFTPAttrs(permissions=mode, size=size, uid=0, gid=0, nlink=1, atime=moment, mtime=moment)
