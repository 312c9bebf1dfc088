"""A partner's /outbound: when a file counts as collected."""

from asyncssh import SFTPNoSuchFile

from crossdock.config.sftp import HostedSftp
from crossdock.records import mailboxes, outbound
from crossdock.records.database import Database
from crossdock.records.mailboxes import MailboxFile
from edge.sftp.transfers import Outgoing


class Outbound:
    """Clients read ahead, and close cleanly when they are stopped or their disk is full. So a download that looks
    whole from here may not be, and by default only the partner's own removal of a file says that it has it.
    """

    def __init__(self, records: Database, partner: str) -> None:
        self._records, self._partner = records, partner
        # The session that opened a file can still read it again, or remove it, once it is collected.
        self._opened: dict[str, MailboxFile] = {}

    async def listed(self) -> list[MailboxFile]:
        return await self._records.read(mailboxes.listed, self._partner)

    async def find(self, name: str) -> MailboxFile | None:
        return await self._records.read_inline(mailboxes.find, self._partner, name) or self._opened.get(name)

    async def remove(self, name: str) -> None:
        await self._records.write(outbound.mark_collected, (await self._waiting_file(name)).id)
        self._opened.pop(name, None)

    async def open(self, name: str) -> Outgoing:
        waiting = self._opened[name] = await self._waiting_file(name)
        stored = await self._records.read_inline(outbound.find, waiting.id)
        assert stored
        return Outgoing(name, stored.data)

    async def complete(self, file: Outgoing, account: HostedSftp) -> None:
        if account.collected_when == "downloaded" and file.was_read_whole and file.name in self._opened:
            await self._records.write(outbound.mark_collected, self._opened[file.name].id)

    async def _waiting_file(self, name: str) -> MailboxFile:
        if waiting := await self.find(name):
            return waiting
        raise SFTPNoSuchFile("no such file")
