"""`crossdock demo`: a carrier and an audit system, played against a throwaway site over real sockets."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from aiohttp import ClientSession
from rich.console import Console

from console import new_site, roles
from crossdock import logs
from crossdock.errors import CrossdockError
from crossdock.records import deliveries, documents, outbound
from crossdock.simulation.audit import AuditSystem, audit_system
from crossdock.simulation.carrier import WebhookCarrier
from crossdock.simulation.documents import freight_invoice, interchange
from crossdock.simulation.ports import free_listen
from crossdock.site import Site
from crossdock.site_files import CONFIG_FILE, DATA

PATIENCE_SECONDS = 60

screen = Console(markup=False, highlight=False, soft_wrap=True)


@asynccontextmanager
async def played(folder: Path | None, *, stay: bool) -> AsyncIterator[None]:
    async with AsyncExitStack() as stack:
        root = folder or Path(stack.enter_context(TemporaryDirectory(prefix="crossdock-demo-")))
        audit = await stack.enter_async_context(audit_system())
        _make_site(root, audit)
        logs.configure(stack.enter_context((root / DATA / "crossdock.log").open("w")))
        screen.print("Starting Temporal, a worker and the edge (the first time, Temporal is installed) ...")
        site = stack.enter_context(closing(Site(root)))
        await stack.enter_async_context(roles.everything(site))
        listen = (await site.config()).listen
        secret = (root / new_site.WEBHOOK_SECRET).read_text().strip()
        http = await stack.enter_async_context(ClientSession())
        await Play(site, WebhookCarrier(http, f"http://{listen.http}/webhooks/abcd", secret), audit).perform()
        screen.print("\nEvery outcome is as it should be.", style="bold green")
        if stay:
            screen.print(f"\nThe site stays up until Ctrl-C.\n  Temporal's UI   http://{listen.temporal_ui}")
            screen.print(f"  The records     crossdock documents --site {root}")
        yield


def _make_site(root: Path, audit: AuditSystem) -> None:
    new_site.create(root)
    config = yaml.safe_load((root / CONFIG_FILE).read_bytes())
    config |= {"listen": free_listen(), "destinations": {"audit": {"type": "webhook", "url": audit.url}}}
    (root / CONFIG_FILE).write_text(yaml.safe_dump(config, sort_keys=False))


class Play:
    def __init__(self, site: Site, carrier: WebhookCarrier, audit: AuditSystem) -> None:
        self._site, self._carrier, self._audit = site, carrier, audit

    async def perform(self) -> None:
        invoice = freight_invoice("INV-1001")
        original = interchange([invoice])

        _scene("ABCD Freight posts invoice INV-1001 to the webhook.")
        first = await self._deliver("event-1", original)
        _expect(first.status == "accepted", f"It is {first.status}, as {first.id}.")
        taken = [(document["data"]["invoiceNumber"], document["data"]["total"]) for document in self._audit.documents()]
        _expect(taken == [("INV-1001", "1245.00")], f"The audit system has it as JSON: {taken}.")
        answer = await self._latest_answer()
        _expect("AK9*A*1*1*1" in answer, f"A 997 in the carrier's mailbox accepts it: {answer}")

        _scene("The carrier misses our 202, and posts the same event again.")
        again = await self._deliver("event-1", original)
        _expect(again.id == first.id, "It gets the same receipt, and no second workflow starts.")

        _scene("The carrier sends the invoice once more, with new control numbers and other delimiters.")
        twin = await self._deliver("event-2", interchange([invoice], control=2, separator="|", terminator="\n"))
        _expect(twin.duplicate_of == first.id, f"It is a {twin.status}: {twin.note}.")

        _scene("The carrier posts INV-1002, billed on the 31st of September.")
        bad = await self._deliver("event-3", interchange([freight_invoice("INV-1002", date="20260931")], control=3))
        _expect(bad.status == "review", f"It is held, {bad.note}.")
        answer = await self._latest_answer()
        _expect("AK4*6**8" in answer and "AK9*R" in answer, f"The 997 rejects it, and says where: {answer}")
        count = len(self._audit.documents())
        _expect(count == 1, f"After four posts, the audit system has {count} invoice to pay.")

    async def _deliver(self, event: str, data: bytes) -> documents.Stored:
        reply = await self._carrier.post(event, data)
        _expect(reply.status == 202, f"The edge answers {reply.status}: {reply.body}")
        delivery, records = reply.body["delivery"], self._site.records
        for _ in range(PATIENCE_SECONDS * 20):
            if (await records.read(deliveries.get, delivery)).finished:
                return (await records.read(documents.page, documents.Filter(delivery=delivery), limit=1))[0]
            await asyncio.sleep(0.05)
        raise CrossdockError(f"delivery {delivery} did not finish within {PATIENCE_SECONDS} s")

    async def _latest_answer(self) -> str:
        waiting = await self._site.records.read(outbound.in_mailbox, "abcd")
        segments = waiting[-1].data.decode().split("~") if waiting else []
        return " ".join(segment for segment in segments if segment.startswith("AK"))


def _scene(text: str) -> None:
    screen.print(f"\n{text}", style="bold")


def _expect(holds: bool, observation: str) -> None:
    if not holds:
        raise CrossdockError(f"the demo did not go as it should: {observation}")
    screen.print(f"  ok  {observation}")
