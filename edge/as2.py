"""POST /as2: messages, and asynchronous MDNs for the messages that we sent."""

import asyncio

import structlog
from aiohttp import web
from cachetools import TTLCache

from crossdock.as2 import mdn
from crossdock.as2.errors import As2Error, SignatureError
from crossdock.as2.headers import Addressing, MdnRequest, bare
from crossdock.as2.mime import MOST_HEADER_BYTES, Entity
from crossdock.config.site import Config
from crossdock.credentials import certificates
from crossdock.files.payload import Payload
from crossdock.records import quarantine
from crossdock.records.schema import now
from edge import as2_receipts
from edge.as2_intake import TRANSPORT, Intake, ReusedIdError, sender_of
from edge.bodies import QuotaError, body_of
from edge.gateway import Gateway
from edge.proxies import caller_address

log = structlog.get_logger()

SECRET_HEADERS = ("authorization", "proxy-authorization", "cookie")
# A refused message that keeps coming has its asynchronous MDN sent this many times at most.
MOST_LATE_REFUSALS = 10


class As2:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway, self._intake = gateway, Intake(gateway)
        self._refusals: TTLCache[tuple[str | None, str | None], list[int]] = TTLCache(10_000, ttl=60)
        self._quarantining = asyncio.Lock()

    async def receive(self, request: web.Request) -> web.Response:
        config = await self._gateway.site.config()
        if config.organization.as2 is None:
            return web.json_response({"error": "AS2 is not set up here"}, status=404)
        if sum(len(name) + len(value) for name, value in request.raw_headers) > MOST_HEADER_BYTES:
            return web.json_response({"error": f"the headers are over {MOST_HEADER_BYTES:,} bytes"}, status=431)
        head = _head(request)
        caller = (caller_address(request, config.listen.trusted_proxies), sender_of(config, head))
        if self._refusals.get(caller, [0])[0] >= config.limits.refusals_per_minute:
            raise QuotaError("too many messages from this address were refused (limits.refusals_per_minute)")
        async with body_of(request, config.limits) as body:
            try:
                taken = await self._intake.take(config, head, body, now())
            except As2Error as error:
                self._refusals.setdefault(caller, [0])[0] += 1  # in place, so that the minute does not start anew
                return await self._refuse(config, head, body, error)
        return _response(taken.answer)

    async def _refuse(self, config: Config, head: Entity, body: Payload, error: As2Error) -> web.Response:
        partner, request = sender_of(config, head), MdnRequest.of(head)
        without_mdn = web.json_response({"error": f"the message is refused: {error.public}"}, status=400)
        if not head.get("AS2-From"):
            log.warning("not an AS2 message", reason=str(error))
            return without_mdn
        if isinstance(error, ReusedIdError):
            record, repeats = error.record, 0
        else:
            record, repeats = await self._quarantine(config, partner, head, body, error)
        try:
            Addressing.of(head)
        except As2Error:
            return without_mdn
        if not request.wanted:
            return without_mdn  # the status is the only answer that its sender reads
        key = await asyncio.to_thread(certificates.signing_key, config, now()) if partner and request.signed else None
        answer = await asyncio.to_thread(mdn.write, head, error, key, now())
        if not request.url:
            return _response(answer)
        if not (partner and as2_receipts.may_post(config, partner, request.url)):
            return _response(answer, status=403)
        occasion = min(repeats, MOST_LATE_REFUSALS - 1)
        await as2_receipts.owe(self._gateway, config, partner, request.url, answer, record, occasion)
        return _response(None)

    async def _quarantine(
        self, config: Config, partner: str | None, head: Entity, body: Payload, error: As2Error
    ) -> tuple[str, int]:
        """Each name has its own quota, so a flood under one leaves room for the others."""
        records, limits, key = self._gateway.site.records, config.limits, bare(head.get("Message-ID")) or None
        headers = (
            {**head.headers, quarantine.BAD_SIGNATURE: "yes"} if isinstance(error, SignatureError) else head.headers
        )
        async with self._quarantining:
            known = await records.read(quarantine.find, quarantine.id_for(TRANSPORT, partner, key, body.sha256))
            count, size = await records.read(quarantine.usage, partner)
            if not known and (count >= limits.quarantine_messages or size + body.size > limits.quarantine_bytes):
                raise QuotaError("the quarantine is full (limits.quarantine_messages, limits.quarantine_bytes)")
            record = await self._gateway.quarantine(TRANSPORT, partner, key, body, str(error), headers)
        return record, known.repeats + 1 if known else 0


def _head(request: web.Request) -> Entity:
    """The headers as text that can be stored, less any credentials."""
    pairs = ((name.decode(errors="replace"), value.decode(errors="replace")) for name, value in request.raw_headers)
    return Entity({name: value for name, value in pairs if name.lower() not in SECRET_HEADERS}, b"")


def _response(answer: Entity | None, status: int = 200) -> web.Response:
    return web.Response(status=status, headers=answer.headers, body=answer.body) if answer else web.Response(text="")
