"""POST /webhooks/<partner>, signed as the Standard Webhooks specification says."""

import hmac
import time
from base64 import b64decode, b64encode
from contextlib import suppress

import structlog
from aiohttp import web

from crossdock.config.webhooks import InboundWebhook
from edge.bodies import body_of
from edge.gateway import Arrival, ConflictError, Gateway

log = structlog.get_logger()

HEADERS = ("webhook-id", "webhook-timestamp", "webhook-signature")


class Webhooks:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway

    async def receive(self, request: web.Request) -> web.Response:
        began = time.time()  # a large body may take longer to arrive than the tolerance
        config, name = await self._gateway.site.config(), request.match_info["partner"]
        event, timestamp, signatures = (request.headers.get(header, "") for header in HEADERS)
        if not (event and timestamp and signatures):
            return _refuse(name, f"the headers {', '.join(HEADERS)} are needed")
        settings = config.partners[name].inbound.webhook if name in config.partners else None
        if settings is None:
            # The same answer as for a wrong secret, so that partners' names cannot be probed.
            return _refuse(name, "the signature does not match", cause="no such partner has a webhook")

        signed = _bytes(f"{event}.{timestamp}.")
        macs = [hmac.new(key, signed, "sha256") for key in _keys(settings)]
        async with body_of(request, config.limits.delivery_bytes, macs) as payload:
            expected = [b"v1," + b64encode(mac.digest()) for mac in macs]
            if not any(hmac.compare_digest(ours, theirs) for ours in expected for theirs in _bytes(signatures).split()):
                return _refuse(name, "the signature does not match")
            if not _is_recent(timestamp, began, settings):
                return _refuse(name, f"the timestamp is more than {settings.tolerance} from our clock")
            arrival = Arrival(
                transport="webhook",
                partner=name,
                key=event,
                payload=payload,
                content_type=request.headers.get("Content-Type"),
                headers={"webhook-timestamp": timestamp},
            )
            try:
                delivery = await self._gateway.emit(arrival)
            except ConflictError as error:
                return web.json_response({"error": f"this event is refused: {error}"}, status=409)
        return web.json_response({"delivery": delivery.id}, status=202)


def _keys(settings: InboundWebhook) -> list[bytes]:
    """`whsec_` marks base64. Senders differ on whether a secret without it is, so both readings count."""
    keys = []
    for secret in (secret.reveal() for secret in settings.secrets):
        encoded = secret.removeprefix("whsec_")
        with suppress(ValueError):
            keys.append(b64decode(encoded + "=" * (-len(encoded) % 4), validate=True))
        if not secret.startswith("whsec_"):
            keys.append(secret.encode())
    return [key for key in keys if key]


def _is_recent(timestamp: str, began: float, settings: InboundWebhook) -> bool:
    return (
        timestamp.isdecimal()
        and len(timestamp) < 15
        and abs(began - int(timestamp)) <= settings.tolerance.total_seconds()
    )


def _bytes(header: str) -> bytes:
    return header.encode(errors="surrogateescape")


def _refuse(partner: str, reason: str, cause: str = "") -> web.Response:
    log.warning("webhook refused", partner=partner[:64], reason=cause or reason)
    return web.json_response({"error": reason}, status=401)
