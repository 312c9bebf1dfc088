"""The demo's site, the parties around it, and the means to tell and check what happens."""

import asyncio
from importlib.resources import files
from pathlib import Path

from aiohttp import ClientSession
from rich.console import Console

from console import new_site
from crossdock.as2.credentials import Key, make_key
from crossdock.config.loading import load_config
from crossdock.credentials import certificates
from crossdock.errors import CrossdockError
from crossdock.files.site_folder import CONFIG_FILE, KEYS
from crossdock.records import deliveries, documents, latest
from crossdock.records.deliveries import Delivery
from crossdock.records.documents import Stored
from crossdock.records.schema import now
from crossdock.simulation.as2_carrier import As2Carrier
from crossdock.simulation.audit import AuditSystem
from crossdock.simulation.carrier import WebhookCarrier
from crossdock.simulation.ports import free_listen
from crossdock.simulation.sftp_carrier import SftpCarrier
from edge.gateway import Gateway

PATIENCE_SECONDS = 60

screen = Console(markup=False, highlight=False, soft_wrap=True)


def make_site(root: Path, audit: AuditSystem) -> Key:
    """The site that `init` makes, on free ports and with more partners. Gives ABCD's AS2 key."""
    new_site.create(root)
    urls = {name.upper(): f"{audit.url}/{name}" for name in ("tracking", "erp", "stores", "ocean")}
    values = {"LISTEN": free_listen(), "AUDIT": audit.url, **urls}
    (root / CONFIG_FILE).write_bytes(new_site.filled(files(__package__) / CONFIG_FILE, values))
    for partner in load_config(root).partners:
        new_site.write_secrets(root, partner)
    new_site.write_spec(root, "wxyz-210", "wxyz", "x12/210")
    key = make_key("ABCD", now())
    certificates.save(root / KEYS / "abcd.crt", [key.certificate])
    return key


class Stage:
    def __init__(self, gateway: Gateway, http: ClientSession, key: Key, audit: AuditSystem) -> None:
        self.site, self.temporal, self.audit, self._http = gateway.site, gateway.temporal, audit, http
        self._config = config = gateway.site.loaded.config
        ours = certificates.signing_key(config, now()).certificate
        self.as2 = As2Carrier(http, f"http://{config.listen.http}/as2", key, ours)

    def sftp(self, partner: str) -> SftpCarrier:
        password = self._secrets(partner)[1]
        return SftpCarrier(str(self._config.listen.sftp), partner, password, self.site.root)

    async def post(self, partner: str, event: str, data: bytes) -> list[Stored]:
        """Gives the documents of the delivery, once it has finished."""
        url = f"http://{self._config.listen.http}/webhooks/{partner}"
        reply = await WebhookCarrier(self._http, url, self._secrets(partner)[0]).post(event, data)
        if reply.status != 202:
            raise CrossdockError(f"the demo did not go as it should: the edge answers {reply.status}, {reply.body}")
        return await self.documents_of(await self._finished(reply.body["delivery"]))

    async def drop(self, partner: str, name: str, data: bytes) -> list[Stored]:
        await self.sftp(partner).drop(name, data)
        return await self.documents_of(await self.last_delivery())

    async def last_delivery(self) -> Delivery:
        [last] = await self.site.records.read(latest.deliveries, limit=1)
        return await self._finished(last.id)

    async def documents_of(self, delivery: Delivery) -> list[Stored]:
        return list(await self.site.records.read(documents.page, documents.Filter(delivery=delivery.id), limit=100))

    async def _finished(self, name: str) -> Delivery:
        for _ in range(PATIENCE_SECONDS * 50):
            if (delivery := await self.site.records.read(deliveries.get, name)).finished:
                return delivery
            await asyncio.sleep(0.02)
        raise CrossdockError(f"a delivery did not finish within {PATIENCE_SECONDS} s")

    def _secrets(self, partner: str) -> list[str]:
        return [(self.site.root / name).read_text().strip() for name in new_site.secret_files(partner)]


def scene(text: str) -> None:
    screen.print(f"\n{text}", style="bold")


def expect(holds: bool, observation: str) -> None:
    if not holds:
        raise CrossdockError(f"the demo did not go as it should: {observation}")
    screen.print(f"  ok  {observation}")
