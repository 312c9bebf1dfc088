"""`crossdock demo`: a carrier and an audit system, played against a throwaway site over real sockets."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from aiohttp import ClientSession
from rich.console import Console

from console import new_site, operating, roles
from crossdock import certificates, logs
from crossdock.as2.credentials import Key, make_key
from crossdock.errors import CrossdockError
from crossdock.passwords import FIRST_USER, first_operator
from crossdock.records import documents, latest
from crossdock.records.documents import Stored
from crossdock.records.schema import now
from crossdock.review.commands import Request
from crossdock.simulation.as2_carrier import As2Carrier
from crossdock.simulation.audit import AuditSystem, audit_system
from crossdock.simulation.carrier import WebhookCarrier
from crossdock.simulation.documents import freight_invoice, interchange, purchase_order
from crossdock.simulation.ports import free_listen
from crossdock.simulation.sftp_carrier import SftpCarrier
from crossdock.site import Site
from crossdock.site_files import CONFIG_FILE, DATA, KEYS
from edge.gateway import Gateway

PATIENCE_SECONDS = 60

screen = Console(markup=False, highlight=False, soft_wrap=True)


@asynccontextmanager
async def played(folder: Path | None, *, stay: bool) -> AsyncIterator[None]:
    async with AsyncExitStack() as stack:
        root = folder or Path(stack.enter_context(TemporaryDirectory(prefix="crossdock-demo-")))
        audit = await stack.enter_async_context(audit_system())
        carriers_key = _make_site(root, audit)
        logs.configure(stack.enter_context((root / DATA / "crossdock.log").open("w")))
        screen.print("Starting Temporal, a worker and the edge (the first time, Temporal is installed) ...")
        site = stack.enter_context(closing(Site(root)))
        running = await stack.enter_async_context(roles.everything(site))
        await Play(running.gateway, await stack.enter_async_context(ClientSession()), carriers_key, audit).perform()
        screen.print("\nEvery outcome is as it should be.", style="bold green")
        if stay:
            listen = site.loaded.config.listen
            screen.print("\nThe site stays up until Ctrl-C, with two invoices that wait for you.")
            screen.print(
                f"  The console     http://{listen.console}  as {FIRST_USER}, with {first_operator(site.records)}"
            )
            screen.print(f"  Temporal's UI   http://{listen.temporal_ui}")
            screen.print(f"  The records     crossdock documents --site {root}")
        yield


def _make_site(root: Path, audit: AuditSystem) -> Key:
    """The site that `init` makes, on free ports and with AS2 and orders added. Gives the carrier's AS2 key."""
    new_site.create(root)
    key = make_key("ABCD", now())
    certificates.save(root / KEYS / "abcd.crt", [key.certificate])
    config = yaml.safe_load((root / CONFIG_FILE).read_bytes())
    config |= {"listen": free_listen(), "destinations": {"audit": {"type": "webhook", "url": audit.url}}}
    partner = config["partners"]["abcd"]
    partner["inbound"]["as2"] = {"id": "ABCD", "certificates": [f"{KEYS}/abcd.crt"]}
    partner["routes"].insert(1, {"document": "850", "action": "audit", "acknowledge": True, "turnaround": "855"})
    (root / CONFIG_FILE).write_text(yaml.safe_dump(config, sort_keys=False))
    return key


class Play:
    def __init__(self, gateway: Gateway, http: ClientSession, key: Key, audit: AuditSystem) -> None:
        self._gateway, self._records, self._audit = gateway, gateway.site.records, audit
        root, config = gateway.site.root, gateway.site.loaded.config
        secret, password = (
            (root / name).read_text().strip() for name in (new_site.WEBHOOK_SECRET, new_site.SFTP_PASSWORD)
        )
        self._webhook = WebhookCarrier(http, f"http://{config.listen.http}/webhooks/abcd", secret)
        self._sftp = SftpCarrier(str(config.listen.sftp), "abcd", password, root)
        self._as2 = As2Carrier(
            http, f"http://{config.listen.http}/as2", key, certificates.signing_key(config, now()).certificate
        )

    async def perform(self) -> None:
        invoice = freight_invoice("INV-1001")

        _scene("ABCD Freight posts invoice INV-1001 to the webhook.")
        [first] = await self._post("event-1", interchange([invoice]))
        _expect(first.status == "accepted", f"It is {first.status}, as {first.id}.")
        taken = [(document["data"]["invoiceNumber"], document["data"]["total"]) for document in self._audit.documents()]
        _expect(taken == [("INV-1001", "1245.00")], f"The audit system has it as JSON: {taken}.")
        answer = await self._collect("AK")
        _expect("AK9*A*1*1*1" in answer, f"The carrier collects a 997 over SFTP, which accepts it: {answer}")

        _scene("The carrier misses our 202, and posts the same event again.")
        [again] = await self._post("event-1", interchange([invoice]))
        _expect(again.id == first.id, "It gets the same receipt, and no second workflow starts.")

        _scene("The carrier sends it once more over AS2, with new control numbers and other delimiters.")
        await self._as2.send(interchange([invoice], control=2, separator="|", terminator="\n"))
        [twin] = await self._latest()
        _expect(twin.duplicate_of == first.id, f"The signed MDN verifies, and it is a {twin.status}: {twin.note}.")

        _scene(
            "The carrier drops three invoices on SFTP: one good, one dated 31 September, and INV-1001 at a new price."
        )
        three = [
            freight_invoice("INV-1002"),
            freight_invoice("INV-1003", date="20260931"),
            freight_invoice("INV-1001", cents=131_000),
        ]
        await self._sftp.drop("invoices.edi", interchange(three, control=3))
        good, bad, rebill = await self._latest()
        _expect(good.dispatch == "dispatched", f"INV-1002 is {good.status} and {good.dispatch}.")
        _expect(bad.cause == "not_conformant", f"INV-1003 is held, {bad.note}.")
        _expect(rebill.related_to == first.id, f"INV-1001 is held as {rebill.note}.")
        answer = await self._collect("AK")
        _expect("AK4*6**8" in answer and "AK9*P*3*3*2" in answer, f"The 997 rejects INV-1003, and says where: {answer}")

        _scene("An operator approves the re-bill by mistake.")
        commands = await self._records.read(operating.by_ids, "approve", [rebill.id], Request(by="demo"))
        [event] = [event async for event in operating.perform(self._gateway.site, self._gateway.temporal, commands)]
        _expect(not event.done, f"It is refused: {event.detail}.")

        _scene("A purchase order comes in.")
        await self._post("event-2", interchange([purchase_order("PO-7001")], kind="850", control=4))
        answer = await self._collect("BAK")
        _expect("PO-7001" in answer, f"Once it is dispatched, an 855 answers it: {answer}")
        numbers = [document["number"] for document in self._audit.documents()]
        _expect(numbers == ["INV-1001", "INV-1002", "PO-7001"], f"The audit system has each just once: {numbers}.")

    async def _post(self, event: str, data: bytes) -> list[Stored]:
        reply = await self._webhook.post(event, data)
        _expect(reply.status == 202, f"The edge answers {reply.status}: {reply.body}")
        return await self._latest()

    async def _latest(self) -> list[Stored]:
        """The documents of the latest delivery, once it has finished."""
        for _ in range(PATIENCE_SECONDS * 20):
            [delivery] = await self._records.read(latest.deliveries, limit=1)
            if delivery.finished:
                return list(await self._records.read(documents.page, documents.Filter(delivery=delivery.id), limit=10))
            await asyncio.sleep(0.05)
        raise CrossdockError(f"a delivery did not finish within {PATIENCE_SECONDS} s")

    async def _collect(self, tags: str) -> str:
        segments = b"".join((await self._sftp.collect()).values()).decode().split("~")
        return " ".join(segment for segment in segments if segment.startswith(tags))


def _scene(text: str) -> None:
    screen.print(f"\n{text}", style="bold")


def _expect(holds: bool, observation: str) -> None:
    if not holds:
        raise CrossdockError(f"the demo did not go as it should: {observation}")
    screen.print(f"  ok  {observation}")
