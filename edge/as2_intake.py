"""Verifying an AS2 message and taking it in. One from the wire and one from quarantine go the same way."""

import asyncio
from contextlib import nullcontext, suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from activities.starting import nudge
from crossdock.as2 import mdn, mime
from crossdock.as2.compression import InflationError
from crossdock.as2.errors import As2Error, Disposition, shown
from crossdock.as2.headers import Addressing, MdnRequest, bare, unquoted
from crossdock.as2.mime import Entity
from crossdock.as2.unwrapping import Opened, Policy, unwrap
from crossdock.config.as2 import InboundAs2
from crossdock.config.site import Config
from crossdock.credentials import certificates
from crossdock.files.payload import Payload
from crossdock.records import quarantine
from crossdock.records.evidence import KeptMessage
from crossdock.records.schema import now
from edge import as2_receipts
from edge.gateway import Arrival, ConflictError, Gateway

TRANSPORT = "as2"
# Messages are opened in memory. Those that are larger than this, or inflate past it, take turns.
SMALL_BYTES = 4_000_000


class Taken(NamedTuple):
    delivery: str  # for an MDN, the delivery or else the outbound document that our message was about
    detail: str
    answer: Entity | None = None  # the MDN, if it is to go back on the same connection


class ReusedIdError(As2Error):
    """The message is authentic, and its payload is in quarantine, because another had its Message-ID."""

    def __init__(self, reason: str, record: str) -> None:
        super().__init__(reason, public="its Message-ID was used before, for other content")
        self.record = record


def sender_of(config: Config, head: Entity) -> str | None:
    """The partner that a message claims to be from."""
    return config.as2_senders.get(unquoted(head.get("AS2-From")))


class Intake:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._large = asyncio.Lock()

    async def take(self, config: Config, head: Entity, body: Payload, at: datetime) -> Taken:
        """Certificates must be valid `at` that moment. Raises `As2Error` if the message is refused."""
        if body.size <= mdn.MOST_BYTES and mdn.is_mdn(message := _whole(head, body)):
            send = await as2_receipts.take_mdn(self._gateway.site, config, message, at)
            await nudge(self._gateway.temporal, send.driver)
            return Taken(send.delivery or send.id, f"it is the MDN for the send {send.id}")
        partner, settings = _admit(config, head)
        if body.size <= SMALL_BYTES:
            with suppress(InflationError):
                most = min(SMALL_BYTES, config.limits.delivery_bytes)
                return await self._open_and_emit(config, partner, settings, head, body, at, most)
        async with self._large:
            return await self._open_and_emit(config, partner, settings, head, body, at, config.limits.delivery_bytes)

    async def _open_and_emit(
        self, config: Config, partner: str, settings: InboundAs2, head: Entity, body: Payload, at: datetime, most: int
    ) -> Taken:
        request, key = MdnRequest.of(head), bare(head.get("Message-ID"))

        def answer_to(opened: Opened, *, repeat: bool = False) -> Entity:
            signer = certificates.signing_key(config, now()) if request.signed else None
            return mdn.write(head, opened.mic, signer, now(), repeat=repeat)

        def open_up() -> tuple[Opened, Payload, Payload | None, Entity | None]:
            opened = unwrap(_whole(head, body), _policy(config, settings, most), at)
            answer = answer_to(opened) if request.wanted else None
            signed_body = None if opened.evidence.body is None else Payload.of(opened.evidence.body)
            emptied = replace(opened, content=b"", evidence=opened.evidence._replace(body=None))
            return emptied, Payload.of(opened.content), signed_body, answer

        opened, payload, signed_body, answer = await asyncio.to_thread(open_up)
        with payload, signed_body or nullcontext():
            message = KeptMessage.of(head, opened.layers, opened.mic, opened.evidence)
            message.body = signed_body.sha256 if signed_body else None
            arrival = Arrival(
                transport=TRANSPORT,
                partner=partner,
                key=key,
                payload=payload,
                content_type=opened.content_type,
                filename=opened.filename,
                receipt=bytes(answer) if answer else None,
                headers={**head.headers, quarantine.VERIFIED: ", ".join(opened.layers) or "plain"},
                message=message,
                signed_body=signed_body,
            )
            try:
                delivery = await self._gateway.emit(arrival)
            except ConflictError as error:
                raise ReusedIdError(str(error), quarantine.id_for(TRANSPORT, partner, key, payload.sha256)) from None
        if answer and delivery.repeats and settings.duplicate_warning:
            answer = await asyncio.to_thread(answer_to, opened, repeat=True)
        elif answer and delivery.repeats and delivery.receipt:
            answer = mime.parse(delivery.receipt)
        if answer and request.url:
            await as2_receipts.owe(
                self._gateway, config, partner, request.url, answer, delivery.id, delivery.repeats, delivery.id
            )
        detail = f"it {'repeats' if delivery.repeats else 'is'} delivery {delivery.id}"
        return Taken(delivery.id, detail, None if request.url else answer)


def _whole(head: Entity, body: Payload) -> Entity:
    return Entity(head.headers, body.rewound().read())


def _admit(config: Config, head: Entity) -> tuple[str, InboundAs2]:
    """All that can be refused on the headers alone."""
    to, ours, partner = Addressing.of(head), config.organization.as2, sender_of(config, head)
    settings = config.partners[partner].inbound.as2 if partner else None
    if not (partner and settings):
        raise As2Error(f"no partner has the AS2 id {shown(to.sender)}", Disposition.AUTHENTICATION_FAILED)
    if not ours or to.receiver != ours.id:
        raise As2Error(f"it is for {shown(to.receiver)}, which is not our AS2 id", Disposition.AUTHENTICATION_FAILED)
    request = MdnRequest.of(head)
    if settings.require_mdn and not request.wanted:
        raise As2Error("it asks for no MDN, and this partner's must (inbound.as2.require_mdn)")
    if (url := request.url) and not as2_receipts.may_post(config, partner, url):
        raise As2Error(f"it asks for its MDN at {shown(url)}, which is not in inbound.as2.receipts.urls")
    return partner, settings


def _policy(config: Config, settings: InboundAs2, most_bytes: int) -> Policy:
    return Policy(
        keys=certificates.our_keys(config),
        certificates=certificates.certificates_in(*settings.certificates),
        require_signature=settings.require_signature,
        require_encryption=settings.require_encryption,
        mic_as_requested=settings.mic_digest == "requested",
        most_bytes=most_bytes,
        nesting=config.limits.nesting,
    )
