"""The POST that carries an AS2 message or MDN to a partner."""

from io import BytesIO

from aiohttp import ClientSession
from pydantic import HttpUrl

from crossdock.as2 import mdn
from crossdock.as2.mime import Entity
from crossdock.clients.http import StatusError, basic, body_of, request
from crossdock.config.as2 import As2Server
from crossdock.endpoints.transmission import FinalSendError

# These say that the request itself is wrong, so sending it again would not help.
FINAL_STATUSES = (400, 401, 403, 404)


async def post(http: ClientSession, server: As2Server, url: HttpUrl, message: Entity) -> Entity:
    """The answer, if its status is 2xx."""
    headers, body = dict(message.headers), BytesIO(message.body)
    if server.username:
        headers["Authorization"] = basic(server.username, server.password.reveal() if server.password else "")
    try:
        async with request(
            http, "POST", str(url), within=server.timeout, ca_file=server.ca_file, data=body, headers=headers
        ) as response:
            return Entity(dict(response.headers), await body_of(response, mdn.MOST_BYTES))
    except StatusError as error:
        if error.status in FINAL_STATUSES:
            raise FinalSendError(str(error), refused=error.refused) from None
        raise
