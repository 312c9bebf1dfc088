"""A partner's /outbound. A send comes here only if the partner was moved to a mailbox while it waited."""

from crossdock.config.endpoint import Mailbox
from crossdock.endpoints.transmission import FinalSendError, Transmission
from crossdock.records import outbound


async def deliver(endpoint: Mailbox, transmission: Transmission) -> None:
    send = transmission.send
    if send.outbound is None:
        raise FinalSendError("only documents for a partner can go to its mailbox")
    await transmission.site.records.write(outbound.put_in_mailbox, send.outbound, send.endpoint)
