"""An outbox for a test, and documents to drop in it."""

import json
import os
from contextlib import suppress
from itertools import count
from types import SimpleNamespace
from unittest.mock import patch

from temporalio.exceptions import ApplicationError

from crossdock.config.outboxes import OUTBOXES
from crossdock.errors import CrossdockError
from crossdock.records import outbound, polls
from edge.outboxes import emptying
from edge.polls.activity import Polling
from workflows.poll import PollName

_clock = count(1_700_000_000)


def tender(number="L-1", purpose="00", **more):
    stops = [{"number": 1, "reason": "LD"}, {"number": 2, "reason": "UL"}]
    return {
        "shipmentId": number,
        "purpose": purpose,
        "carrier": "ABCD",
        "paymentMethod": "prepaid",
        "stops": stops,
    } | more


def stock(quantity):
    line = {
        "productIds": [{"code": "VP", "value": "BOLT"}],
        "quantities": [{"code": "33", "quantity": quantity, "unit": "EA"}],
    }
    return {"reportNumber": "R1", "purpose": "00", "reportType": "MB", "date": "2027-01-04", "lines": [line]}


class Box:
    """The outbox `erp` of a site."""

    def __init__(self, site, **settings):
        self.site, self.folder = site, site.root / "outbox"
        self.folder.mkdir(exist_ok=True)
        self.settings = {"type": "folder", "path": "outbox", "partner": "abcd", "spec": "x12/204", "ready": "renamed"}
        self.configure(**settings)

    def configure(self, **settings):
        self.settings = {name: value for name, value in (self.settings | settings).items() if value is not None}
        self.site.reconfigure(outboxes={"erp": self.settings})

    def write(self, path, text):
        (self.site.root / path).parent.mkdir(exist_ok=True)
        (self.site.root / path).write_text(text)

    def transform(self, source, **settings):
        self.write("transforms/out.jsonata", source)
        self.configure(transform="transforms/out.jsonata", **settings)

    def drop(self, name, content):
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        os.utime(self.folder / name, (moment := next(_clock), moment))

    async def run(self):
        """One run, with no schedule. Gives its record."""
        gateway = getattr(self.site, "gateway", SimpleNamespace(site=self.site.site, temporal=None))
        with suppress(ApplicationError):
            await Polling(gateway, None).pick_up(PollName(OUTBOXES, "erp"))
        assert not self.site.site.problem
        return (await self.site.site.records.read(polls.runs, OUTBOXES, "erp", 1))[0]

    async def killed_run(self):
        """It ends after its commit, before any file has been put away."""
        with patch.object(emptying._Run, "_put_away", side_effect=CrossdockError("killed")):
            await self.run()

    async def take(self, name, content):
        """Gives what the log says of it."""
        self.drop(name, content)
        run = await self.run()
        assert not run.error
        return run.log.removeprefix(f"{name}: ")

    def files(self):
        return sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*") if path.is_file())

    def note(self, path):
        return (self.folder / f"{path}.reason.txt").read_text()

    async def written(self):
        return await self.site.site.records.read(outbound.where, outbound.outbound.c.purpose == "document")

    async def stocks(self):
        return [int(one.data.split(b"QTY*33*")[1].split(b"*")[0]) for one in await self.written()]

    async def loads(self):
        return [one.data.decode().split("~B2*")[1].split("*")[3] for one in await self.written()]
