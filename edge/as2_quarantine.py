"""Trying quarantined messages again, on the configuration and certificates as they stand now."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass

from crossdock.as2.errors import As2Error
from crossdock.as2.mime import Entity
from crossdock.files.payload import Payload
from crossdock.records import quarantine
from crossdock.records.events import Event
from crossdock.records.quarantine import Quarantined
from crossdock.records.schema import now
from edge.as2_intake import TRANSPORT, Intake, ReusedIdError, Taken
from edge.gateway import Gateway


@dataclass(frozen=True)
class Reprocessed:
    id: str
    accepted: bool
    detail: str
    delivery: str | None = None


async def reprocess(gateway: Gateway, records: Iterable[str], by: str, note: str | None = None) -> list[Reprocessed]:
    """Each message is verified in full, as if it had just arrived. One that fails again goes on waiting.

    An outage raises `UnavailableError`. Running the batch again is safe: a message is accepted once.
    """
    intake = Intake(gateway)
    return [await _reprocess(gateway, intake, record, by, note) for record in records]


def advice(refused: Quarantined) -> str:
    if refused.can_reprocess:
        return f"put the cause right and run `crossdock quarantine reprocess {refused.id}`, or dismiss it"
    if not refused.is_authentic:
        return "have it sent again with that header put right; then dismiss this"
    again = "under a new id" if refused.transport in (TRANSPORT, "webhook") else "in full"
    save = f"`crossdock show {refused.id} --raw`"
    return f"have it sent again {again}, or save it with {save} and `submit` that; then dismiss this"


async def _reprocess(gateway: Gateway, intake: Intake, record: str, by: str, note: str | None) -> Reprocessed:
    records = gateway.site.records
    refused = await records.read(quarantine.find, record)
    if refused is None:
        return Reprocessed(record, False, "there is no such quarantine record")
    if refused.resolved_at:
        return Reprocessed(record, refused.state == "accepted", f"it was {refused.state} before", refused.delivery)
    if not refused.can_reprocess:
        return Reprocessed(record, False, f"{refused.reason}: {advice(refused)}")
    try:
        taken = await _take(gateway, intake, refused)
    except As2Error as error:
        if isinstance(error, ReusedIdError) and error.record != record:
            await records.write(quarantine.dismiss, record, by, f"verified, and its payload is now {error.record}")
        await records.write(quarantine.restate, record, str(error))
        return Reprocessed(record, False, str(error))
    detail = f"{record} is verified and out of quarantine: {taken.detail}"
    act = Event(delivery=taken.delivery, actor=by, action="reprocess", detail=detail, note=note)
    await records.write(quarantine.resolve, record, act)
    return Reprocessed(record, True, taken.detail, taken.delivery)


async def _take(gateway: Gateway, intake: Intake, refused: Quarantined) -> Taken:
    theirs = {name: value for name, value in refused.headers.items() if name != quarantine.BAD_SIGNATURE}
    config, head = await gateway.site.config(), Entity(theirs, b"")
    with Payload(refused.size) as body:
        await asyncio.to_thread(gateway.site.raw.copy_to, refused.sha256, body)
        # A certificate counts if it was valid when the message came, or is now: its owner may have switched early.
        try:
            return await intake.take(config, head, body, refused.received_at)
        except ReusedIdError:
            raise
        except As2Error:
            return await intake.take(config, head, body, now())
