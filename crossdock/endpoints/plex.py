"""A document handed to Plex: create a log, add the document to it, and have it received."""

import msgspec

from crossdock.clients import UncertainError
from crossdock.clients.http import StatusError
from crossdock.clients.plex import PlexApi
from crossdock.config.plex import Plex
from crossdock.endpoints.once import at_most_once
from crossdock.endpoints.transmission import FinalSendError, Transmission
from crossdock.syntax.envelope import Document, Received
from crossdock.syntax.reader import read

STANDARDS = {"x12": "X12", "edifact": "EDIFACT"}


async def deliver(endpoint: Plex, transmission: Transmission) -> None:
    """Each step that succeeds is remembered, and a later attempt goes on from there."""
    plex, memo = PlexApi(transmission.http, endpoint, endpoint.timeout), transmission.send.memo
    data, document = _original(transmission)
    if "log" not in memo:
        async with at_most_once(transmission) as owed:
            if owed:
                await transmission.remember(log=await _create_log(plex, document, endpoint.status))
    if not memo.get("added"):
        await plex.add_document(memo["log"], data, STANDARDS[document.standard])
        await transmission.remember(added=True, intent=None)  # from here on, the intent is to have it received
    async with at_most_once(transmission) as owed:
        if owed:
            await plex.receive(memo["log"])


async def _create_log(plex: PlexApi, document: Document, status: str) -> str | int:
    interchange = document.group.interchange.control
    try:
        return await plex.create_log(
            name=document.type, number=document.control, interchange=interchange, status=status
        )
    except StatusError as error:
        # A server that breaks, or a proxy that gives up on it, does not say whether the log was made.
        if error.status in (500, 502, 504):
            raise UncertainError(str(error)) from None
        raise


def _original(transmission: Transmission) -> tuple[bytes, Document]:
    """The interchange in the character set that it declares, and the document in it."""
    text: str = msgspec.json.decode(transmission.body).get("original", "")
    found = next(read(text.encode(), transmission.config.read_options(None)), None)
    if not (isinstance(found, Received) and found.documents and found.interchange.standard in STANDARDS):
        raise FinalSendError("Plex takes X12 and EDIFACT documents, and this send holds none")
    try:
        return text.encode(found.interchange.charset), found.documents[0]
    except UnicodeEncodeError:
        return text.encode(), found.documents[0]
