"""The API's calls on what waits for each destination and partner."""

from typing import Annotated

from msgspec import Meta, Struct

from console import operating, pausing
from console.views import queues
from console.views.act_results import Done
from console.web.calls import RESULT, Call, ForbiddenError
from console.web.queries import Asked
from crossdock.acts.requests import ActRequest
from crossdock.acts.signals import Note
from crossdock.records.schema import now


class OnQueue(Asked, frozen=True):
    id: Annotated[str, Meta(description="A name, or `destination:NAME` or `partner:NAME`.")]
    note: Note = ""


class Said(Struct):
    outcome: str


async def list_queues(call: Call, _: Asked) -> list[queues.Queue]:
    """What waits for each destination and partner, and the failed documents that hold others up."""
    return await call.records.read(queues.of_site, call.settings.config, now())


async def pause(call: Call, asked: OnQueue) -> Said:
    """Stop sending to a destination or partner. Its sends wait in order, and use no attempts."""
    return Said(await pausing.pause(call.site, asked.id, _pauser(call, asked), asked.note))


async def resume(call: Call, asked: OnQueue) -> Said:
    """Let sends to a destination or partner go on."""
    return Said(await pausing.resume(call.site, call.gateway.temporal, asked.id, _pauser(call, asked), asked.note))


async def retry(call: Call, asked: OnQueue) -> list[Done]:
    """Try once more every send that has failed at a destination or partner."""
    act = await operating.begin(call.site, call.gateway.temporal, retry_request(call, asked))
    call.request[RESULT] = act.id
    return (await operating.follow(call.site, call.gateway.temporal, act)).lines


def retry_request(call: Call, asked: OnQueue) -> ActRequest:
    actor = call.operator
    return ActRequest(
        verb="retry", actor=actor, note=asked.note, to=pausing.recipient_named(call.settings.config, asked.id)
    )


def _pauser(call: Call, asked: OnQueue) -> str:
    """The name for the record."""
    actor, config = call.operator, call.settings.config
    if call.visitor.partners is not None:
        recipient = pausing.recipient_named(config, asked.id)
        if not call.may_pause(recipient.kind, recipient.name):
            raise ForbiddenError(f"{recipient.name} serves other partners too, and you are limited to some")
    return actor
