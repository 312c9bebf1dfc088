"""A customer that keeps changing a few orders. It sends a file only once the one before has its receipt."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from random import Random

from aiohttp import ClientSession

from crossdock.simulation.carrier import WebhookCarrier
from crossdock.simulation.documents import interchange
from drill.carriers import PASSING, PATIENCE_SECONDS
from drill.evidence import Evidence
from drill.settings import CUSTOMER, SECRET, Door

OPEN_ORDERS = 3
FILES_TO_AN_ORDER = 4  # after which the oldest is left alone, and a new one is placed


class Customer:
    def __init__(self, evidence: Evidence, http: ClientSession, doors: Sequence[Door], seed: int) -> None:
        self._evidence, self._http, self._doors, self._random = evidence, http, doors, Random(seed)
        self._versions, self._files, self._one_at_a_time = Counter[str](), count(1), asyncio.Lock()

    async def send(self) -> None:
        async with self._one_at_a_time:
            control, versions = next(self._files), []
            for _ in range(self._random.randint(1, 3)):
                order = f"PO-{control // FILES_TO_AN_ORDER + self._random.randint(1, OPEN_ORDERS)}"
                self._versions[order] += 1
                versions.append((order, self._versions[order]))
            data = interchange([_order(*one) for one in versions], kind="850", sender=f"ZZ/{CUSTOMER}", control=control)
            while not await self._is_receipted(f"orders-{control}", data):  # noqa: ASYNC110 (it is a retry)
                await asyncio.sleep(self._random.uniform(0.2, 1.5))
            self._evidence.ordered += versions

    async def _is_receipted(self, name: str, data: bytes) -> bool:
        url = f"http://{self._random.choice(self._doors).http}/webhooks/{CUSTOMER}"
        with suppress(*PASSING):
            reply = await asyncio.wait_for(WebhookCarrier(self._http, url, SECRET).post(name, data), PATIENCE_SECONDS)
            return reply.status == 202
        return False


def _order(number: str, version: int) -> list[str]:
    """Its quantity is its version."""
    return [f"BEG*{'00' if version == 1 else '05'}*SA*{number}**20260914", f"PO1*1*{version}*CA*10**VP*KR-1", "CTT*1"]
