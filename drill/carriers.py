"""Senders that behave as real ones do: the same file under the same id, again and again, until it is receipted."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random

import asyncssh
from aiohttp import ClientError

from crossdock.as2 import mdn
from crossdock.as2.errors import As2Error
from crossdock.simulation.as2_carrier import As2Carrier
from crossdock.simulation.carrier import WebhookCarrier
from crossdock.simulation.sftp_carrier import SftpCarrier
from drill.evidence import Evidence, File
from drill.settings import PASSWORD, SECRET, Door
from drill.traffic import CARRIERS

PATIENCE_SECONDS = 60
AT_ONCE = 4  # for each carrier
MISSED_RECEIPTS = 0.05  # a carrier's own faults make it send a file that was receipted
PASSING = (ClientError, OSError, asyncssh.Error)


class RefusedError(Exception):
    """For good: a carrier would not try again."""


class Carriers:
    """Each attempt goes to any of the doors, as it would through a load balancer."""

    def __init__(self, evidence: Evidence, doors: Sequence[Door], as2: As2Carrier, seed: int) -> None:
        self._evidence, self._doors, self._as2, self._random = evidence, doors, as2, Random(seed)
        self._lines = {carrier: asyncio.Semaphore(AT_ONCE) for carrier in CARRIERS}
        self.retries = 0

    async def send(self, file: File) -> None:
        async with self._lines[file.carrier]:
            self._evidence.sent.append(file)
            try:
                await self._insist(file)
                self._evidence.receipted.append(file)
                if self._random.random() < MISSED_RECEIPTS:
                    await self._insist(file)
            except RefusedError as error:
                self._evidence.refused.append((file, str(error)))

    async def collect(self, carrier: str) -> None:
        """Without end. A 997 is kept before it is removed."""
        while True:
            with suppress(*PASSING):
                async with asyncio.timeout(PATIENCE_SECONDS), self._sftp(carrier).session() as sftp:
                    for name in await sftp.listdir("/outbound"):
                        async with sftp.open(f"/outbound/{name}", "rb") as file:
                            self._evidence.answers.append((carrier, await file.read()))
                        await sftp.remove(f"/outbound/{name}")
            await asyncio.sleep(1)

    async def attempt(self, file: File) -> None:
        """Returns on a receipt. Raises one of `PASSING` if it is worth trying again."""
        url, name = f"http://{self._random.choice(self._doors).http}", f"{file.carrier}-{file.control}"
        match CARRIERS[file.carrier]:
            case "sftp":
                await self._sftp(file.carrier).drop(f"{name}.edi", file.data)
            case "webhook":
                carrier = WebhookCarrier(self._as2.http, f"{url}/webhooks/{file.carrier}", SECRET)
                _require(202, (await carrier.post(name, file.data)).status)
            case _:
                message, mics = await asyncio.to_thread(self._as2.prepare, file.data, f"<{name}@carrier.example>")
                reply = await replace(self._as2, url=f"{url}/as2").post(message)
                _require(200, reply.status)
                try:
                    receipt = self._as2.read(reply.entity)
                    mdn.check(receipt, message.get("Message-ID"), mics, signed=True, needs_mic=True)
                except As2Error as error:
                    raise RefusedError(error) from None

    async def _insist(self, file: File) -> None:
        while True:
            with suppress(*PASSING):
                return await asyncio.wait_for(self.attempt(file), PATIENCE_SECONDS)
            self.retries += 1
            await asyncio.sleep(self._random.uniform(0.2, 1.5))

    def _sftp(self, carrier: str) -> SftpCarrier:
        door = self._random.choice(self._doors)
        return SftpCarrier(door.sftp, carrier, PASSWORD, door.site)


def _require(receipt: int, status: int) -> None:
    if status != receipt:
        raise (ConnectionError if status >= 500 else RefusedError)(f"HTTP {status}")
