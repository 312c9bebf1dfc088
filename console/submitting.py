"""A file that an operator hands in, taken the way of any other delivery."""

import asyncio
import shutil
from pathlib import Path

from crossdock.assessment.reading import read_options
from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.files.payload import Payload
from crossdock.mapping.catalog import Catalog
from crossdock.records import deliveries
from crossdock.records.deliveries import HISTORY, Delivery
from crossdock.site import Site
from crossdock.syntax.envelope import UnreadableError
from crossdock.syntax.reader import read
from edge.gateway import Arrival, Gateway
lazy from crossdock.syntax.tables.documents import NoListError

LOOK_EVERY_SECONDS = 0.05
# Once its documents are recorded, a delivery gets this long to finish its sends.
SENDS_SECONDS = 5.0


class UnknownSenderError(CrossdockError):
    pass


async def hand_in(gateway: Gateway, file: Path, partner: str | None, *, record_only: bool) -> Delivery:
    config = await gateway.site.config()
    with Payload(config.limits.delivery_bytes) as payload, file.open("rb") as stream:
        shutil.copyfileobj(stream, payload)
        arrival = Arrival(
            transport=HISTORY if record_only else "submit",
            partner=partner or _sender(config, file, payload),
            key=payload.sha256,
            payload=payload,
            filename=file.name,
        )
        return await gateway.emit(arrival)


async def settled(site: Site, delivery: Delivery) -> Delivery:
    patience = SENDS_SECONDS
    while not delivery.finished and patience > 0:
        await asyncio.sleep(LOOK_EVERY_SECONDS)
        delivery = await site.records.read(deliveries.get, delivery.id)
        if delivery.documents is not None:
            patience -= LOOK_EVERY_SECONDS
    return delivery


def _sender(config: Config, file: Path, payload: Payload) -> str:
    sender, why = None, ""
    for found in read(payload.rewound(), read_options(config, Catalog(), None)):
        if sender := getattr(getattr(found, "interchange", None), "sender", None):
            break
        if isinstance(found, UnreadableError) and not isinstance(found, NoListError):  # its partner's spec may read it
            why = why or f" ({found})"
    if sender is None:
        raise UnknownSenderError(f"{file} does not say who sent it{why}, so name its partner with --partner")
    if partner := config.partner_with(sender):
        return partner
    advice = "take it on with `crossdock partner add`, or name its partner with --partner"
    raise UnknownSenderError(f"{file}: no partner has the id {str(sender)!r}: {advice}")
