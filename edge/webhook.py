"""POST /webhooks/<partner>, signed as Standard Webhooks says or by the partner's own scheme."""

import asyncio
import time

import structlog
from aiohttp import web

from edge.bodies import body_of
from edge.gateway import Arrival, ConflictError, Gateway
from edge.signatures import Signed, id_in

log = structlog.get_logger()

# One answer for every stranger, so that it tells nothing of which partners there are or how they sign.
UNSIGNED = "the signature is missing, or does not match"


class Webhooks:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway

    async def receive(self, request: web.Request) -> web.Response:
        began = time.time()  # a large body may take longer to arrive than the tolerance
        config, name = await self._gateway.site.config(), request.match_info["partner"]
        settings = config.partners[name].inbound.webhook if name in config.partners else None
        if settings is None:
            return _refuse(name, "no such partner has a webhook")
        scheme = settings.scheme
        signed = Signed(request, scheme, [secret.reveal() for secret in settings.secrets])
        if not signed.is_complete:
            headers = dict.fromkeys(filter(None, (scheme.id_header, scheme.timestamp_header, scheme.header)))
            return _refuse(name, f"one of these headers is missing, or lacks its prefix: {', '.join(headers)}")

        async with body_of(request, config.limits, signed.macs) as payload:
            if not signed.matches():
                return _refuse(name, "the signature does not match")
            if not signed.is_recent(began, settings.tolerance.total_seconds()):
                stale = f"the timestamp is more than {settings.tolerance} from our clock"
                return _refuse(name, stale, answer=stale)
            event = signed.event or payload.sha256
            if field := scheme.id_field:
                event = await asyncio.to_thread(lambda: id_in(payload.rewound().read(), field) or "")
            if not event:
                missing = f"the body is not JSON with an event id at {field}"
                return _refuse(name, missing, answer=missing, status=400)
            arrival = Arrival(
                transport="webhook",
                partner=name,
                key=event,
                payload=payload,
                content_type=request.headers.get("Content-Type"),
                headers={scheme.timestamp_header: signed.timestamp} if scheme.timestamp_header else {},
            )
            try:
                delivery = await self._gateway.emit(arrival)
            except ConflictError as error:
                return web.json_response({"error": f"this event is refused: {error}"}, status=409)
        return web.json_response({"delivery": delivery.id}, status=202)


def _refuse(partner: str, reason: str, answer: str = UNSIGNED, status: int = 401) -> web.Response:
    log.warning("webhook refused", partner=partner[:64], reason=reason)
    return web.json_response({"error": answer}, status=status)
