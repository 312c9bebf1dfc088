"""A site with every kind of record, of two partners and their VAN, with marks in all that some user may not see."""

import base64
import shutil
import socket
from contextlib import AsyncExitStack, asynccontextmanager, closing
from copy import deepcopy
from dataclasses import dataclass
from datetime import timedelta
from itertools import count
from unittest.mock import AsyncMock

from aiohttp import ClientSession
from sqlalchemy import select
from temporalio.client import Client

from console import pausing
from console.web.server import console_app
from crossdock.files.payload import Payload
from crossdock.records import accounts, polls, schema, stalls
from crossdock.records.deliveries import Job
from crossdock.records.schema import now
from crossdock.simulation.audit import audit_system
from crossdock.simulation.containers import pdf, zipped
from crossdock.simulation.documents import freight_invoice, interchange, purchase_order
from crossdock.simulation.other_syntaxes import ubl_invoice
from crossdock.simulation.ports import free_listen
from crossdock.site import Site
from crossdock.upkeep import retention
from edge.gateway import Gateway
from edge.http import listening
from tests.as2 import parties
from tests.console.web.visiting import MARKUP, Console, misdated, password_hash
from tests.harness import ROUTE_210, Running, Unattended, partner, write_config
from tests.sending.documents import invoice, send, verdict
from workers.client import CONVERTER
from workers.worker import working

OTHER = "zebra"  # it is in every name, number and message of the partner that a limited user may not see
SECRET = "hushhush"  # in every secret, which nobody may see
WEBHOOK_SECRET = "whsec_" + SECRET * 4
ISA_PASSWORD = "OPENSESAME"  # which a viewer may not see
USERS = {
    "onlooker": ("viewer", ()),
    "clerk": ("operator", ("abcd",)),
    "reviewer": ("operator", ()),
    "admin": ("admin", ()),
}
UNSET = "http://audit.invalid"  # until the site is served

_CONTROLS = count(100)


@dataclass
class Built:
    root: object
    settings: dict
    ids: dict  # by kind of record: each id, with its partner
    named: dict  # the documents that tests ask about


def _sections(root):
    sections = parties.sections(root)

    def of(key):
        routes = [
            ROUTE_210 | {"action": ["audit", f"{key}-ledger"], "test_action": "review"},
            {"document": "850", "action": "review", "on_approve": "audit", "turnaround": "855", "acknowledge": True},
            {"document": "Invoice", "action": "accept", "spec": "ubl/Invoice"},
        ]
        inbound = {"webhook": {"secrets": [WEBHOOK_SECRET]}, "sftp": {"username": key, "password": f"{SECRET}-{key}"}}
        expects = [{"received": "850", "answer": "855", "within": "1s"}]
        outbound = {"type": "webhook", "url": f"{UNSET}/{key}", "attempts": 1}
        name = f"{key.title()} Freight"
        return partner(
            f"02/{key.upper()}",
            name=name,
            currency="USD",
            routes=routes,
            inbound=inbound,
            outbound=outbound,
            expects=expects,
        )

    partners = {"abcd": of("abcd"), OTHER: of(OTHER), "van": partner("ZZ/VAN", carries=["abcd", OTHER], routes=[])}
    partners["abcd"]["inbound"]["as2"] = sections["partners"]["abcd"]["inbound"]["as2"]
    destinations = {
        name: {"type": "webhook", "url": f"{UNSET}/{name}", "attempts": 1, "auth": {"type": "bearer", "token": SECRET}}
        for name in ("audit", "abcd-ledger", f"{OTHER}-ledger")
    }
    return sections | {"partners": partners, "destinations": destinations, "approvals": {"above": {"USD": 5000}}}


async def build(root):
    site = Unattended(root, **_sections(root))
    site._count = count(70_000_000)  # ids that are found nowhere by chance
    with closing(site.site):
        for key in ("abcd", OTHER):
            await _traffic(site, key)
        named = await _across_partners(site)
        await site.deliver(_bills("stranger", freight_invoice(f"{OTHER}-UNKNOWN")), "van")
        await Gateway(site.site, None).quarantine("as2", None, "<1@x>", Payload.of(b"?"), f"{OTHER}s are unknown", {})
        await pausing.pause(site.site, OTHER, "ap", f"{OTHER} is moving")
        for name, (role, partners) in USERS.items():
            await site.site.records.write(accounts.add, name, role, password_hash(), "test", partners=partners)
            await site.site.records.write(accounts.add_token, name, "old", None, None, "test")
        await site.site.records.write(accounts.add, "gone", "viewer", password_hash(), "test")
        await site.site.records.write(accounts.disable, "gone", "test")
        unvouched = {"issued_by": ["gone"], "password_chosen_at": now()}
        change = schema.users.update().where(schema.users.c.name == "newcomer").values(unvouched)
        await site.site.records.write(accounts.add, "newcomer", "operator", password_hash(), "test")
        await site.site.records.write(lambda connection: connection.execute(change))
        return Built(root, site.settings, await site.site.records.read(_ids), named)


def _bills(key, *documents, **envelope):
    data = interchange(documents, sender=f"02/{key.upper()}", control=next(_CONTROLS), **envelope)
    return data.replace(b"*00*          *02*", f"*01*{ISA_PASSWORD}*02*".encode())


async def _traffic(site, key):
    records = site.site.records

    def bill(name, **details):
        return freight_invoice(f"{key}-{name}", carrier=key[:4].upper(), **details)

    async def deliver(*documents, **envelope):
        return await site.deliver(_bills(key, *documents, **envelope), key)

    [old] = await deliver(bill("OLD"))
    await deliver(bill("PAID"))
    await site.attempt_sends()
    await records.write(retention.prune, now() + timedelta(days=1), [old.delivery], "ap")
    await deliver(bill("PAID"))
    await deliver(bill("PAID", cents=99_900))
    await deliver(misdated(f"{key}-{MARKUP}"), wants_ta1=True)
    await deliver(bill("ASTRAY"), receiver="ZZ/ELSEWHERE")
    [test, _] = await deliver(bill("TEST-1"), bill("TEST-2"), test=True)
    await site.act("reject", test, note=f"{key} sent it by mistake")
    [large] = await deliver(bill("LARGE", cents=900_000))
    await site.act("approve", large, actor="analyst", person="analyst", note=f"{key} has asked twice")
    [order, _] = await deliver(purchase_order(f"{key}-PO-1"), purchase_order(f"{key}-PO-2"), kind="850")
    await site.act("approve", order)
    files = {f"{key}.edi": _bills(key, bill("ZIPPED")), f"{key}.pdf": pdf(), f"{key}-empty.edi": b""}
    await site.deliver(zipped(files), key)
    await site.deliver(_with_attachment(ubl_invoice(f"{key}-UBL", "10.00"), key), key)
    unreadable = await site.admit(f"{key} is not EDI".encode(), key)
    await site.read_again(Job(unreadable, unreadable))
    stopped = await site.admit(_bills(key, bill("STOPPED")), key)
    await records.write(stalls.stop, stopped, f"{key}'s work has stopped")

    run = polls.Run(partner=key, name="old", started_at=now(), finished_at=now(), taken=0, error=f"{key}?", log=key)
    await records.write(polls.add_run, run)

    site.temporal = AsyncMock()
    ours = (await send(site, invoice(f"{key}-OURS"), to=key)).written
    await site.attempt_sends(lambda send, _: f"{key} is refused" if send.endpoint.endswith("ledger") else None)
    await site.deliver(verdict(ours.group_control, "R").replace(b"ABCD ", key.upper().ljust(5).encode()), key)
    await send(site, invoice(f"{key}-UNSENT"), to=key)
    await site.attempt_sends(lambda *_: f"{key} is down")

    headers = {"AS2-From": key.upper(), "AS2-To": "SHIPPER", "X-API-Key": SECRET}
    for transport in ("as2", "webhook"):
        with Payload.of(_bills(key, bill(transport))) as payload:
            await Gateway(site.site, None).quarantine(transport, key, f"<{key}>", payload, f"{key} is odd", headers)


async def _across_partners(site):
    """A VAN's file whose dispatches fail, and a bill of each partner that looks like one of the other's."""
    both = b"".join(_bills(key, freight_invoice(f"{key}-CARRIED")) for key in ("abcd", OTHER))
    carried, _ = await site.deliver(both, "van")
    assert carried.status == "accepted"
    await site.attempt_sends(
        lambda _, ids: ("abcd is refused" if carried.id in ids else f"{OTHER} is refused") if ids else None
    )

    def with_lading(key, lading):
        segments = freight_invoice(f"{key}-{lading}", cents=77_700, carrier=key[:4].upper())
        return _bills(key, [f"N9*BM*{lading}" if one.startswith("N9*BM") else one for one in segments])

    [first] = await site.deliver(with_lading("abcd", "7000001"), "abcd")
    await site.deliver(with_lading(OTHER, "7000001"), OTHER)
    await site.deliver(with_lading(OTHER, "7000002"), OTHER)
    [second] = await site.deliver(with_lading("abcd", "7000002"), "abcd")
    assert second.related_to
    await site.attempt_sends()
    held = [(await site.documents(partner=key, cause="test_traffic"))[0].id for key in ("abcd", OTHER)]
    await site.operate("replay", *held, second.id)
    return {"carried": carried, "first": first, "look_alike": second}


def _with_attachment(ubl, key):
    attachment = (
        "<cac:AdditionalDocumentReference><cbc:ID>1</cbc:ID><cac:Attachment>"
        f'<cbc:EmbeddedDocumentBinaryObject mimeCode="application/pdf" filename="{key}.pdf">'
        f"{base64.b64encode(pdf()).decode()}</cbc:EmbeddedDocumentBinaryObject>"
        "</cac:Attachment></cac:AdditionalDocumentReference><cac:AccountingSupplierParty>"
    )
    return ubl.replace(b"<cac:AccountingSupplierParty>", attachment.encode())


def _ids(connection):
    tables = (schema.documents, schema.deliveries, schema.outbound, schema.quarantine)
    return {table.name: dict(connection.execute(select(table.c.id, table.c.partner)).all()) for table in tables}


@asynccontextmanager
async def served(built, root, temporal=None):
    """The console of a copy of the site. With no `temporal`, its address is a port of ours where nothing listens."""
    shutil.copytree(built.root, root)
    async with AsyncExitStack() as stack:
        audit, http = await stack.enter_async_context(audit_system()), await stack.enter_async_context(ClientSession())
        settings = deepcopy(built.settings) | {"listen": free_listen()}
        for endpoint in (
            *settings["destinations"].values(),
            *(one["outbound"] for one in settings["partners"].values()),
        ):
            if "url" in endpoint:
                endpoint["url"] = endpoint["url"].replace(UNSET, audit.url)
        if not (client := temporal):
            closed = stack.enter_context(socket.socket())
            closed.bind(("127.0.0.1", 0))
            client = await Client.connect(f"127.0.0.1:{closed.getsockname()[1]}", lazy=True, data_converter=CONVERTER)
        settings["temporal"] = {"address": client.service_client.config.target_host, "namespace": client.namespace}
        write_config(root, settings)
        site = Running(stack.enter_context(closing(Site(root))), settings, client, http, audit)
        if temporal:
            await stack.enter_async_context(working(site.site, temporal))
        console = Console(site)
        console.app, console.reached, console.is_up = console_app(site.gateway), set(), bool(temporal)

        async def note(request, response):
            # A form may be sent back for what was typed in it. To be sent to sign in is not to be served.
            is_served = response.status < 400 or (request.method, response.status) == ("POST", 400)
            is_served &= response.headers.get("Location") != "/sign-in" or request.path == "/sign-out"
            if is_served and (resource := request.match_info.route.resource):
                console.reached.add((request.method, resource.canonical))

        console.app.on_response_prepare.append(note)
        await stack.enter_async_context(listening(console.app, site.site.loaded.config.listen.console, "console"))
        yield console
