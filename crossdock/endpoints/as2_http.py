"""The POST that carries an AS2 message or MDN to a partner."""

import ssl
from base64 import b64encode
from functools import lru_cache
from io import BytesIO
from pathlib import Path

from aiohttp import ClientError, ClientResponse, ClientSession, ClientTimeout
from pydantic import HttpUrl

from crossdock.as2 import mdn
from crossdock.as2.mime import Entity
from crossdock.config.as2 import As2Server
from crossdock.endpoints.transmission import FinalSendError, SendError

# These say that the request itself is wrong, so sending it again would not help.
FINAL_STATUSES = (400, 401, 403, 404)


async def post(http: ClientSession, server: As2Server, url: HttpUrl, message: Entity) -> Entity:
    """The answer, if its status is 2xx."""
    headers, seconds = dict(message.headers), server.timeout.total_seconds()
    if server.username:
        login = f"{server.username}:{server.password.reveal() if server.password else ''}"
        headers["Authorization"] = f"Basic {b64encode(login.encode()).decode()}"
    host = f"{url.host}:{url.port}"
    try:
        async with http.post(
            str(url),
            data=BytesIO(message.body),
            headers=headers,
            timeout=ClientTimeout(total=seconds),
            allow_redirects=False,
            ssl=_trusting(server.ca_file, server.ca_file.stat().st_ctime_ns) if server.ca_file else True,
        ) as response:
            if not 200 <= response.status < 300:
                failure = FinalSendError if response.status in FINAL_STATUSES else SendError
                raise failure(f"{host} answered HTTP {response.status}")
            return Entity(dict(response.headers), await _body(response, host))
    except TimeoutError:
        raise SendError(f"{host} did not answer within {seconds:g} s") from None
    except (ClientError, OSError, ValueError) as error:
        reason = error if isinstance(error, OSError) else type(error).__name__
        raise SendError(f"{host} could not be reached: {reason}") from None


async def _body(response: ClientResponse, host: str) -> bytes:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > mdn.MOST_BYTES:
            raise SendError(f"{host} answered with more than the {mdn.MOST_BYTES:,} bytes that an MDN may have")
    return bytes(body)


@lru_cache
def _trusting(ca_file: Path, _version: int) -> ssl.SSLContext:
    return ssl.create_default_context(cafile=ca_file)
