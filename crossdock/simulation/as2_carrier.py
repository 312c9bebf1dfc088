"""A carrier that speaks AS2: it posts messages to us, and can run a server that takes ours."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from io import BytesIO
from secrets import token_hex
from typing import Any, NamedTuple

from aiohttp import ClientSession, web

from crossdock.as2 import mdn
from crossdock.as2.credentials import Certificate, Key
from crossdock.as2.errors import As2Error
from crossdock.as2.headers import Addressing, MdnRequest
from crossdock.as2.mime import Entity
from crossdock.as2.unwrapping import Opened, Policy, unwrap
from crossdock.as2.wrapping import Wrapped, Wrapping, wrap
from crossdock.simulation.loopback import loopback_server

SIGNED_MDN = MdnRequest(wanted=True, signed=True, micalgs=("sha-256",))


class Reply(NamedTuple):
    status: int
    entity: Entity


@dataclass
class As2Carrier:
    http: ClientSession
    url: str  # the gateway's /as2
    key: Key
    gateway_certificate: Certificate
    name: str = "ABCD"
    gateway_name: str = "SHIPPER"
    messages: list[Entity] = field(default_factory=list)  # what its server was sent, as often as it came
    received: list[Opened] = field(default_factory=list)
    mdns: list[Entity] = field(default_factory=list)

    def prepare(self, data: bytes, message_id: str = "", **wrapping: Any) -> Wrapped:
        """Signed, encrypted and asking for a signed MDN, unless fields of `Wrapping` say otherwise."""
        how = replace(Wrapping(signer=self.key, recipient=self.gateway_certificate, mdn=SIGNED_MDN), **wrapping)
        to = Addressing(self.name, self.gateway_name, message_id or f"<{token_hex(12)}@carrier.example>")
        return wrap(data, "application/edi-x12", "invoice.edi", to, how, datetime.now(UTC))

    async def post(self, message: Entity, headers: Mapping[str, str] | None = None) -> Reply:
        headers = {**message.headers, **(headers or {})}
        async with self.http.post(self.url, data=BytesIO(message.body), headers=headers) as response:
            return Reply(response.status, Entity(dict(response.headers), await response.read()))

    def read(self, answer: Entity) -> mdn.Mdn:
        return mdn.read(answer, [self.gateway_certificate], datetime.now(UTC))

    async def send(self, data: bytes, message_id: str = "") -> mdn.Mdn:
        """Raises `As2Error` unless a signed MDN with the right MIC comes back."""
        message, mics = self.prepare(data, message_id)
        receipt = self.read((await self.post(message)).entity)
        mdn.check(receipt, message.get("Message-ID"), mics, signed=True, needs_mic=True)
        return receipt

    def answer(self, message: Entity) -> Entity:
        """Open a message from the gateway, and write its MDN."""
        at, policy = datetime.now(UTC), Policy(keys=[self.key], certificates=[self.gateway_certificate])
        try:
            self.received.append(unwrap(message, policy, at))
        except As2Error as error:
            return mdn.write(message, error, self.key, at)
        return mdn.write(message, self.received[-1].mic, self.key, at)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[str]:
        """Gives the server's URL. It leaves an asynchronous MDN to the caller: `post(answer(message))`."""
        async with loopback_server(self._take) as url:
            yield f"{url}/as2"

    async def _take(self, request: web.Request) -> web.Response:
        message = Entity(dict(request.headers), await request.read())
        (self.mdns if mdn.is_mdn(message) else self.messages).append(message)
        if mdn.is_mdn(message) or MdnRequest.of(message).url:
            return web.Response()
        answer = self.answer(message)
        return web.Response(headers=answer.headers, body=answer.body)
