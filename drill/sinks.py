"""What the site sends to: two destinations, and carriers' servers for 997s and tenders. All of them fail."""

import asyncio
from random import Random

from aiohttp import web

from crossdock.as2.mime import Entity
from crossdock.simulation.as2_carrier import As2Carrier
from drill.evidence import Call, Evidence

TIMEOUT_SECONDS = 5
# `drop` and `stall` act on the request, and the site cannot know it.
MOODS = {"well": 88, "refuse": 7, "drop": 4, "stall": 1}


class Sinks:
    def __init__(self, evidence: Evidence, as2: As2Carrier, seed: int) -> None:
        self._evidence, self._as2, self._random = evidence, as2, Random(seed)
        self.flaky = self.down = False
        self.failures = 0

    async def take(self, request: web.Request) -> web.Response:
        try:
            body = await request.read()
        except ConnectionError:  # its sender was killed
            return web.Response(status=400)
        [mood] = self._random.choices(list(MOODS), list(MOODS.values())) if self.flaky else ["well"]
        self.failures += self.down or mood != "well"
        if self.down or mood == "refuse":
            return web.Response(status=self._random.choice((429, 500, 503)))
        response = self._act_on(request, body)
        if mood == "stall":
            await asyncio.sleep(TIMEOUT_SECONDS + 1)
        if mood == "drop" and request.transport:
            request.transport.abort()
        return response

    def _act_on(self, request: web.Request, body: bytes) -> web.Response:
        kind, name = request.path.strip("/").split("/")
        if kind == "as2":
            receipt = self._as2.answer(Entity(dict(request.headers), body))
            self._evidence.answers.append((name, bytes(self._as2.received.pop().payload)))
            return web.Response(headers=receipt.headers, body=receipt.body)
        if kind == "webhook":
            self._evidence.answers.append((name, body))
        elif kind == "replies":
            self._evidence.replies.append(body)
        elif kind == "tenders":
            self._evidence.tenders.append(body)
        else:
            self._evidence.calls.append(Call(name, request.headers["Idempotency-Key"], body))
        return web.Response()
