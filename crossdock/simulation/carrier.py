"""A carrier that posts to our webhook, signing with the Standard Webhooks reference library."""

from datetime import UTC, datetime
from io import BytesIO
from typing import Any, NamedTuple

from aiohttp import ClientSession
from standardwebhooks.webhooks import Webhook


class Reply(NamedTuple):
    status: int
    body: dict[str, Any]


class WebhookCarrier:
    def __init__(self, http: ClientSession, url: str, secret: str) -> None:
        self._http, self._url, self._signer = http, url, Webhook(secret)

    async def post(self, event: str, data: bytes, *, at: datetime | None = None) -> Reply:
        at = at or datetime.now(UTC)
        headers = {
            "webhook-id": event,
            "webhook-timestamp": str(int(at.timestamp())),
            "webhook-signature": self._signer.sign(event, at, data),
            "Content-Type": "application/edi-x12",
        }
        async with self._http.post(self._url, data=BytesIO(data), headers=headers) as response:
            return Reply(response.status, await response.json())
