"""An HTTP POST."""

from io import BytesIO

from aiohttp import ClientError, ClientTimeout

from crossdock.config.webhooks import Webhook
from crossdock.endpoints.transmission import SendError, Transmission


async def deliver(endpoint: Webhook, transmission: Transmission) -> None:
    send, seconds = transmission.send, endpoint.timeout.total_seconds()
    headers = {"Content-Type": send.content_type, "Idempotency-Key": send.id}
    # Errors name the host alone: a URL's path or query often holds a token.
    host = f"{endpoint.url.host}:{endpoint.url.port}"
    try:
        async with transmission.http.post(
            str(endpoint.url),
            data=BytesIO(transmission.body),
            headers=headers,
            timeout=ClientTimeout(total=seconds),
            allow_redirects=False,
        ) as response:
            if not 200 <= response.status < 300:
                raise SendError(f"{host} answered HTTP {response.status}")
    except TimeoutError:
        raise SendError(f"{host} did not answer within {seconds:g} s") from None
    except ClientError as error:
        reason = error if isinstance(error, OSError) else type(error).__name__
        raise SendError(f"{host} could not be reached: {reason}") from None
