"""Schedules and load statuses, and a destination that refuses some of them."""

import asyncio
from contextlib import asynccontextmanager

from aiohttp import web

from crossdock.simulation.loopback import loopback_server
from tests.harness import partner


def supplier(**route):
    routes = [{"document": kind, "action": "audit"} | route for kind in ("DELJIT", "IFTSTA", "ORDERS")]
    return {"oem": partner("ZZ/OEM", routes=routes)}


def edifact(control, *messages):
    body = ""
    for index, (kind, segments) in enumerate(messages, 1):
        body += f"UNH+{index}+{kind}:D:96A:UN'{segments}UNT+{segments.count("'") + 2}+{index}'"
    return f"UNB+UNOC:3+OEM:ZZ+SHIPPER:ZZ+270104:0800+{control}'{body}UNZ+{len(messages)}+{control}'".encode()


def schedule(number):
    lines = f"SEQ+6'LIN+1++P1:IN'QTY+1:{number}'DTM+2:20270105:102'"
    return edifact(number, ("DELJIT", f"BGM+242+JIT{number}+5'DTM+137:202701040801:203'NAD+SU+123::92'{lines}"))


def order(name, function=9):
    """`name` is the order's letter, and a digit that tells its versions apart."""
    head = f"BGM+220+PO{name[0]}+{function}'DTM+137:20270104:102'FTX+AAI+++{name}'NAD+BY+123::92'"
    return "ORDERS", f"{head}LIN+1++P1:IN'QTY+21:{name[1]}'UNS+S'"


def numbers_at(site):
    return [document["number"] for document in site.audit.documents()]


class Erp:
    def __init__(self):
        self.refused, self.taken = set(), []
        self.answers = asyncio.Event()
        self.answers.set()

    async def take(self, request):
        documents = (await request.json())["documents"]
        names = [f"{one['number'][2:]}{one['data']['lines'][0]['quantity']}" for one in documents]
        if self.refused.intersection(names):
            return web.Response(status=422)
        self.taken.append(names)
        await self.answers.wait()
        return web.Response()


@asynccontextmanager
async def erp_system():
    erp = Erp()
    async with loopback_server(erp.take) as erp.url:
        yield erp
