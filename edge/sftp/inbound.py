"""A partner's /inbound: when an upload becomes a delivery."""

import asyncio

from asyncssh import SFTPFailure, SFTPNoSuchFile, SFTPPermissionDenied
from asyncssh.constants import FXF_APPEND, FXF_EXCL, FXF_TRUNC
from msgspec.structs import replace

from crossdock.config.sftp import HostedSftp, matches
from crossdock.files.payload import Payload
from crossdock.records import uploads
from crossdock.records.schema import now
from crossdock.records.uploads import Upload
from edge.gateway import Arrival, Gateway, UnavailableError
from edge.sftp.transfers import Incoming

MOST_WAITING = 1000


class Inbound:
    def __init__(self, gateway: Gateway, partner: str) -> None:
        self._gateway, self._site, self._partner = gateway, gateway.site, partner
        self._ours: dict[str, Upload] = {}  # what this session has left under temporary names

    async def listed(self) -> list[Upload]:
        return await self._site.records.read(uploads.listed, self._partner)

    async def find(self, name: str) -> Upload | None:
        return await self._site.records.read(uploads.find, self._partner, name)

    async def remove(self, name: str) -> None:
        """This takes back a file that waits. A delivery only loses its place in the listing."""
        self._ours.pop(name, None)
        await self._site.records.write(uploads.remove, self._partner, name)

    async def open(self, name: str, flags: int, account: HostedSftp) -> Incoming:
        # Every client reports a refusal here, which is not so of one at the close.
        if not await self._gateway.is_ready():
            raise UnavailableError("a store or Temporal is down")
        earlier = await self.find(name)
        if earlier and earlier.waiting and flags & FXF_EXCL:
            raise SFTPFailure("there is a file of that name already")
        one_more = not earlier and matches(name, account.temporary)
        if one_more and await self._site.records.read(uploads.count_waiting, self._partner) >= MOST_WAITING:
            raise SFTPPermissionDenied(f"{MOST_WAITING} files have temporary names: rename or remove some")
        file = Incoming(name, (await self._site.config()).limits.delivery_bytes, appends=bool(flags & FXF_APPEND))
        if earlier and flags & (FXF_TRUNC | FXF_EXCL):
            # Were this upload to break off, a client would otherwise resume it on the end of the old file.
            await self.remove(name)
        elif earlier:
            await asyncio.to_thread(lambda: file.resume(self._site.raw.open(earlier.sha256)))
        return file

    async def complete(self, file: Incoming, account: HostedSftp) -> None:
        if file.untouched:
            return
        with Payload(file.size) as payload:
            await asyncio.to_thread(file.copy_to, payload)
            waiting = matches(file.name, account.temporary)
            # An empty file is a marker, or a client's test of whether it may write.
            if waiting or not payload.size:
                await asyncio.to_thread(self._site.raw.put, payload)
            else:
                await self._emit(file.name, payload)
        upload = Upload(partner=self._partner, name=file.name, sha256=payload.sha256, size=file.size, waiting=waiting)
        await self._keep(upload)

    async def rename(self, name: str, new_name: str, account: HostedSftp) -> None:
        """From a temporary name, this is the receipt. If it fails, the file stays as it was."""
        # Two connections may use one temporary name at once. Both hear of success, so both files must count.
        found = {one.sha256: one for one in (self._ours.get(name), await self.find(name)) if one}
        if not found:
            raise SFTPNoSuchFile("no such file")
        for upload in found.values():
            waiting = upload.waiting and matches(new_name, account.temporary)
            if upload.waiting and not waiting and upload.size:
                with Payload(upload.size) as payload:
                    await asyncio.to_thread(self._site.raw.copy_to, upload.sha256, payload)
                    await self._emit(new_name, payload)
            await self._keep(replace(upload, name=new_name, waiting=waiting, written_at=now()), instead_of=upload)
        if new_name != name:
            self._ours.pop(name, None)

    async def _keep(self, upload: Upload, instead_of: Upload | None = None) -> None:
        await self._site.records.write(uploads.put, upload, instead_of)
        if upload.waiting:
            self._ours[upload.name] = upload

    async def _emit(self, name: str, payload: Payload) -> None:
        arrival = Arrival(transport="sftp", partner=self._partner, key=payload.sha256, payload=payload, filename=name)
        await self._gateway.emit(arrival)
