"""A destination that is another partner: what a transform makes of a received document is sent as one of ours.

It is checked when the document is released, so that a refusal holds it. The dispatch then gives it its control numbers.
"""

from typing import Any

from msgspec import DecodeError, Struct
from msgspec.json import Decoder
from sqlalchemy import Connection

from crossdock.config.forwarding import ToPartner
from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.records import events, outbound, sends
from crossdock.records.events import SYSTEM, Event
from crossdock.runtime import workflow_ids
from crossdock.sending import dry_runs, originating
from crossdock.sending.addressing import with_partner_settings
from crossdock.sending.orders import order_of
from crossdock.sending.originating import Draft, Order, Queued
from crossdock.site import Settings


class Forward(Struct):
    """The body of the dispatch."""

    document: str
    delivery: str
    orders: list[dict[str, Any]]


WRITTEN = "written"  # in the send's memo
_BODY = Decoder(Forward, float_hook=str)


def checked(settings: Settings, destination: ToPartner, document: dict[str, Any], result: Any) -> Forward:
    """Raises if any of the transform's results would be refused. Test traffic stays test traffic."""
    values = result if isinstance(result, list) else [result]
    orders = [order_of(one, destination.partner, destination.spec, test=document["test"]) for one in values]
    for order in orders:
        drafted = originating.draft(settings, order)
        with_partner_settings(settings.config, order.partner, drafted.unsealed)
    # A partner that is in test mode now was not meant to get it for real.
    orders = [one._replace(test=one.test or settings.config.partners[one.partner].test_mode) for one in orders]
    return Forward(document["id"], document["delivery"], [order._asdict() for order in orders])


def as_edi(settings: Settings, body: bytes) -> bytes:
    """What would be written for a body, in UTF-8, with control numbers of 1 and passwords masked."""
    return b"\n".join(
        dry_runs.text_of(with_partner_settings(settings.config, one.request.order.partner, one.unsealed)).encode()
        for one in drafts_of(settings, "", decoded(body))
    )


def decoded(body: bytes) -> Forward:
    try:
        return _BODY.decode(body)
    except DecodeError:
        raise CrossdockError(
            "this destination was no partner when the send was made: use `replay --redispatch`"
        ) from None


def drafts_of(settings: Settings, send: str, forward: Forward) -> list[Draft]:
    """Each has a key, so that two attempts at one send write it once."""
    orders = (Order(**order) for order in forward.orders)
    return [
        originating.draft(
            settings, one._replace(partner=settings.config.current_key(one.partner), key=one.key or f"{send}/{index}")
        )
        for index, one in enumerate(orders)
    ]


def written_by(connection: Connection, send: str) -> list[Queued]:
    """An earlier attempt at this send, whatever the settings have come to say since."""
    found = sends.find(connection, send)
    written = filter(None, (outbound.find(connection, name) for name in (found.memo.get(WRITTEN, ()) if found else ())))
    return [Queued(one, workflow_ids.send_workflow(one.id, "first"), new=False) for one in written]


def write(connection: Connection, config: Config, send: str, forward: Forward, drafts: list[Draft]) -> list[Queued]:
    """All or none. No other write may run beside it."""
    queued = []
    for drafted in drafts:
        while drafted.number.series and originating.file_earlier_numbers(connection, drafted):
            pass
        queued.append(one := originating.originate(connection, config, drafted, SYSTEM))
        if one.new:
            name, what = one.written.id, f"{one.written.type} {one.written.id} for {one.written.partner}"
            there = Event(
                delivery=forward.delivery, document=forward.document, action="forward", detail=f"as the {what}"
            )
            events.add(connection, [there, Event(delivery=name, action="forward", detail=f"from {forward.document}")])
    sends.remember(connection, send, {WRITTEN: [one.written.id for one in queued]})
    return queued
