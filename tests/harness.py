"""A running site for a test, and the command line as users call it."""

import asyncio
import inspect
import json
from contextlib import ExitStack, asynccontextmanager, closing, contextmanager
from datetime import timedelta
from itertools import count
from unittest.mock import patch

import yaml
from aiohttp import ClientSession
from sqlalchemy import select

from activities.answers import Answers
from activities.intake import Intake
from console import operating
from console.views.act_results import result_of
from crossdock.acts.handler import ActHandler
from crossdock.acts.opening import open_act
from crossdock.acts.requests import ActRequest
from crossdock.files.payload import Payload
from crossdock.monitoring import conditions
from crossdock.records import acts, deliveries, documents, latest, outbound, sends
from crossdock.records.deliveries import Delivery, Job
from crossdock.records.schema import now, releases
from crossdock.records.sends import Attempt
from crossdock.sending import outcomes, packing
from crossdock.simulation.audit import audit_system
from crossdock.simulation.carrier import WebhookCarrier
from crossdock.simulation.ports import free_listen
from crossdock.site import Site
from edge.gateway import Gateway
from edge.receivers import receiving
from tests.command import crossdock
from workers.worker import working

SECRET = "whsec_dGVzdHMtb25seS1zZWNyZXQtMDEyMzQ1Njc4OQ=="
ROUTE_210 = {"document": "210", "action": "audit", "acknowledge": True}


def partner(identity="02/ABCD", **settings):
    """A partner with a webhook, a mailbox, and a route that sends 210s to `audit`."""
    qualifier, name = identity.split("/")
    return {
        "ids": [{"qualifier": qualifier, "id": name}],
        "inbound": {"webhook": {"secrets": [SECRET]}},
        "outbound": {"type": "mailbox"},
        "routes": [ROUTE_210],
        **settings,
    }


def write_config(root, settings):
    """Replaces the file in one step, so that a running site never reads half of it."""
    root.mkdir(exist_ok=True)
    (root / "draft").write_text(yaml.safe_dump(json.loads(json.dumps(settings, default=str)), sort_keys=False))
    (root / "draft").replace(root / "crossdock.yaml")


def base_config(audit_url="http://127.0.0.1:9"):
    return {
        "organization": {"name": "Example Shipper", "ids": [{"qualifier": "ZZ", "id": "SHIPPER"}]},
        "listen": free_listen(),
        "destinations": {"audit": {"type": "webhook", "url": audit_url}},
        "partners": {"abcd": partner()},
    }


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


async def eventually(probe, seconds=60):
    """The first true result of `probe`, which may be a coroutine function."""
    async with asyncio.timeout(seconds):
        while True:
            found = probe()
            if found := await found if inspect.isawaitable(found) else found:
                return found
            await asyncio.sleep(0.03)


class Inspected:
    """What a test can change in a site, and see of it."""

    def reconfigure(self, **sections):
        """Writes `self.settings`, with these sections replaced."""
        self.settings |= sections
        write_config(self.root, self.settings)

    def write_spec(self, text, name="x12/210"):
        file = self.root / f"specs/{name}.yaml"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"extends: {name}\n{text}\n")

    async def deliveries(self):
        return await self.site.records.read(latest.deliveries, limit=100_000, newest_first=False)

    async def documents(self, **which):
        rows = await self.site.records.read(documents.page, documents.Filter(**which), limit=100_000)
        return [documents.report_of(row) for row in rows]

    async def document(self, name):
        return documents.report_of((await self.site.records.read(documents.by_ids, [name]))[0])

    async def mailbox(self, key="abcd"):
        return [written.data.decode() for written in await self.site.records.read(outbound.in_mailbox, key)]

    async def becomes(self, name, **states):
        """Waits until a document has these states, and gives it."""

        async def probe():
            found = await self.document(name)
            return all(getattr(found, state) == value for state, value in states.items()) and found

        return await eventually(probe)

    async def alerts(self, after=timedelta(0)):
        return await self.site.records.read(conditions.current, await self.site.config(), now() + after)

    async def command(self, name, *arguments, **options):
        return await asyncio.to_thread(crossdock, name, *arguments, "--site", self.root, **options)


class Running(Inspected):
    """A site with its worker and edge, the carrier that posts to it, and the audit system behind it."""

    def __init__(self, site, settings, temporal, http, audit):
        self.site, self.settings, self.temporal, self.http, self.audit = site, settings, temporal, http, audit
        self.root = site.root
        self.gateway = Gateway(site, temporal)
        self.url = f"http://{settings['listen']['http']}"
        self._events = count(1)

    def carrier(self, key="abcd", secret=SECRET):
        return WebhookCarrier(self.http, f"{self.url}/webhooks/{key}", secret)

    async def post(self, data, key="abcd"):
        """Posts a new event, and gives the delivery's id. Like a partner, it tries again when it is told to."""
        event = f"event-{next(self._events)}"
        for _ in range(3):  # a stalled machine can keep Temporal from answering in time
            reply = await self.carrier(key).post(event, data)
            if reply.status != 503:
                break
        assert reply.status == 202, reply
        return reply.body["delivery"]

    async def finished(self, delivery, seconds=60):
        async def probe():
            found = await self.site.records.read(deliveries.get, delivery)
            return found.finished and found

        return await eventually(probe, seconds)

    async def deliver(self, data, key="abcd"):
        """Posts, waits for the delivery to finish, and gives its documents."""
        return await self.documents(delivery=(await self.finished(await self.post(data, key))).id)

    async def operate(self, verb, *ids, **request):
        """Gives the lines of the act's result."""
        asked = ActRequest(verb=verb, ids=ids, **{"actor": "ap"} | request)
        return (await operating.perform(self.site, self.temporal, asked)).lines


@asynccontextmanager
async def running(root, temporal, **sections):
    """A section may be a function, which is given the audit system's URL."""
    async with audit_system() as audit, ClientSession() as http:
        settings = base_config(audit.url)
        settings["temporal"] = {"address": temporal.service_client.config.target_host, "namespace": temporal.namespace}
        settings |= {name: section(audit.url) if callable(section) else section for name, section in sections.items()}
        write_config(root, settings)
        with closing(Site(root)) as site:
            stack = Running(site, settings, temporal, http, audit)
            async with working(site, temporal), receiving(stack.gateway):
                yield stack


class SameCore:
    async def run(self, work, *arguments):
        return work(*arguments)


class _WithoutTemporal(ExitStack):
    """Deliveries overlap. Patches of their own would be undone out of turn, and leave a mock for later tests."""

    users = 0

    @contextmanager
    def __call__(self):
        if not self.users:
            self.enter_context(patch("activities.intake.nudge_review"))
            self.enter_context(patch("temporalio.activity.client"))
        self.users += 1
        try:
            yield
        finally:
            self.users -= 1
            if not self.users:
                self.close()


without_temporal = _WithoutTemporal()


class Unattended(Inspected):
    """A site's records and decisions with no Temporal and no sockets, for tests that make many of them."""

    def __init__(self, root, **sections):
        self.root, self.settings, self._count = root, base_config() | sections, count(1)
        write_config(root, self.settings)
        self.site = Site(root)

    async def admit(self, data, key="abcd"):
        """Stores a delivery, and gives its id."""
        name, moment = f"d{next(self._count)}", now()
        with Payload.of(data) as payload:
            self.site.raw.put(payload)
        columns = {"workflow_id": name, "transport": "test", "partner": key, "key": name, "size": len(data)}
        row = Delivery(id=name, sha256=payload.sha256, received_at=moment, progressed_at=moment, **columns)
        await self.site.records.write(deliveries.admit, row)
        return name

    async def deliver(self, data, key="abcd"):
        """Records and acknowledges, and gives the documents."""
        name = await self.admit(data, key)
        await self.read_again(Job(name, name))
        await Answers(self.site).acknowledge(Job(name, name))
        await self.site.records.write(deliveries.finish, name)
        return await self.documents(delivery=name)

    async def operate(self, verb, *named, ids=(), **request):
        """Gives the lines of the act's result. What it releases waits for `attempt_sends`."""
        records = self.site.records
        act = await records.write(open_act, ActRequest(verb=verb, ids=[*named, *ids], **{"actor": "ap"} | request))
        await ActHandler(self.site, await self.site.settings(), act, self).run()
        await records.write(acts.finish, act.id)
        return (await records.read(result_of, act.id)).lines

    async def act(self, verb, document, *more, **request):
        """On these documents or, with `all`, on their delivery. Gives the first line."""
        ids = [document.delivery] if request.get("all") else [one.id for one in (document, *more)]
        return (await self.operate(verb, *ids, **request))[0]

    async def on_another_core(self, work):
        return work()

    async def read_again(self, job):
        with without_temporal():
            await Intake(self.site, SameCore()).record(job)

    async def attempt_sends(self, error_for=lambda send, ids: None, *, refused=True):
        """Packs all that is released, and makes a last attempt at every pending send. Gives each with its documents."""
        records, config, tried = self.site.records, await self.site.config(), []
        unpacked = select(releases.c.driver, releases.c.destination).where(releases.c.send.is_(None)).distinct()
        for driver, destination in await records.read(lambda connection: connection.execute(unpacked).all()):
            lane = sends.Lane(driver, "dispatch", destination)
            for ids in packing.batches(await records.read(packing.waiting, lane)):
                await records.write(packing.pack, lane, ids, config, self.site.raw)
        for send in await records.read(sends.where, sends.PENDING):
            body = await records.read(sends.body_of, send.id)
            carried = (
                json.loads(body)["documents"] if send.purpose == "dispatch" and not send.memo.get("keyless") else []
            )
            error = error_for(send, [document["id"] for document in carried])
            await records.write(outcomes.record_attempts, [Attempt(send, now(), error, refused=refused)])
            tried.append((send, carried, error))
        return tried

    async def released(self):
        """The ids of the documents that have been let go to a destination, once for each time."""
        return await self.site.records.read(lambda connection: list(connection.scalars(select(releases.c.document))))
