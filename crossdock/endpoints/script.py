"""A program of the site's own, which takes the body on its standard input."""

from crossdock.clients import NotTakenError, UncertainError, scripts
from crossdock.config.scripts import Script
from crossdock.endpoints.once import at_most_once
from crossdock.endpoints.transmission import Transmission


async def deliver(endpoint: Script, transmission: Transmission) -> None:
    send = transmission.send
    facts = {"CROSSDOCK_KEY": send.id, "CROSSDOCK_CONTENT_TYPE": send.content_type, "CROSSDOCK_FILENAME": send.path}
    async with at_most_once(transmission) as owed:
        if owed:
            outcome = await scripts.run(endpoint, transmission.site.root, transmission.body, facts, endpoint.timeout)
            if outcome.problem:
                raise (UncertainError if outcome.cut_short else NotTakenError)(outcome.problem)
