"""One attempt at a dispatch to a destination that is another partner."""

import asyncio

from temporalio import activity

from activities.starting import nudge_review, start_driver
from crossdock.endpoints.transmission import FinalSendError, Transmission
from crossdock.errors import CrossdockError
from crossdock.records.pause import PausedError
from crossdock.sending import forwarding
from crossdock.sending.originating import Queued


async def forward(transmission: Transmission) -> None:
    """It has succeeded once the partner's document is written, and a workflow of its own is sending it."""
    site, temporal = transmission.site, activity.client()
    try:
        queued = await _written(transmission)
    except PausedError:  # since this attempt began
        raise
    except CrossdockError as error:
        raise FinalSendError(str(error), refused=True) from None
    for one in queued:
        if one.written.state == "pending":
            await start_driver(temporal, site, one.driver)
        for subject in one.closed:
            await nudge_review(temporal, subject)


async def _written(transmission: Transmission) -> list[Queued]:
    site, settings = transmission.site, await transmission.site.settings()
    body = forwarding.decoded(transmission.body)
    if before := await site.records.read(forwarding.written_by, transmission.send.id):
        return before
    drafts = await asyncio.to_thread(forwarding.drafts_of, settings, transmission.send.id, body)
    return await site.records.write(forwarding.write, settings.config, transmission.send.id, body, drafts)
