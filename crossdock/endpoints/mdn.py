"""An asynchronous MDN that we owe. The send's body is the finished MDN, headers and all."""

from pydantic import HttpUrl

from crossdock.as2 import mime
from crossdock.config.as2 import AsyncMdns
from crossdock.endpoints.as2_http import post
from crossdock.endpoints.transmission import FinalSendError, Transmission


async def deliver(endpoint: AsyncMdns, transmission: Transmission) -> None:
    url = transmission.send.memo["url"]
    if not endpoint.allows(url):
        raise FinalSendError("the URL that this MDN was asked for at is no longer in inbound.as2.receipts.urls")
    await post(transmission.http, endpoint, HttpUrl(url), mime.parse(transmission.body))
