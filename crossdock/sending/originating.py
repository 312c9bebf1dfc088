"""Documents that are ours from the start, such as a shipper's 204."""

from codecs import BOM_UTF8
from hashlib import sha256
from typing import Any, NamedTuple

from msgspec import DecodeError
from msgspec.json import Decoder, encode
from sqlalchemy import Connection

from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.mapping.fields import Data
from crossdock.records import events, outbound, sends
from crossdock.records.events import Event
from crossdock.records.outbound import Outgoing
from crossdock.records.schema import sends as send_rows
from crossdock.records.sends import Purpose
from crossdock.runtime import workflow_ids
from crossdock.sending import issuing
from crossdock.sending.composing import addressing_for, compose, spec_to_write
from crossdock.sending.issuing import SendRequest
from crossdock.site import Settings
from crossdock.syntax.outgoing import OutboundDocument


class Order(NamedTuple):
    partner: str
    spec: str
    data: Data
    key: str | None  # by default, the content
    test: bool


class Draft(NamedTuple):
    order: Order
    spec: str
    request: str  # a hash, by which a repeat is told from other content under the same key
    unsealed: OutboundDocument


class Queued(NamedTuple):
    written: Outgoing
    driver: str
    new: bool


def decoded(json: bytes) -> Data:
    """Numbers stay exactly as they were written."""
    try:
        return Decoder(dict[str, Any], float_hook=str).decode(json.removeprefix(BOM_UTF8))
    except DecodeError as error:
        raise CrossdockError(f"this is not a JSON object: {error}") from None


def draft(settings: Settings, order: Order) -> Draft:
    """Slow for a large document, so it is done before the transaction in which it is numbered."""
    _require_way_out(settings.config, order.partner)
    spec = spec_to_write(settings.specs, order.spec)
    addressing = addressing_for(settings.config, order.partner, spec.file.standard, test=order.test)
    request = sha256(encode([spec.name, order.test, order.data], order="sorted")).hexdigest()
    return Draft(order, spec.name, request, compose(spec, order.data, addressing))


def originate(connection: Connection, config: Config, drafted: Draft, actor: str) -> Queued:
    """Once for each key: a repeat gives the first one back."""
    order, spec, request, unsealed = drafted
    keys = (order.partner, *config.partners[order.partner].renamed_from)
    names = ["o" + sha256(encode([key, order.key or request])).hexdigest()[:19] for key in keys]
    first = next(filter(None, (outbound.find(connection, name) for name in names)), None)
    name = first.id if first else names[0]
    driver = workflow_ids.send_workflow(name, "first")
    if first:
        if first.request != request:
            raise CrossdockError(f"the key {order.key!r} was used before, by {name}, for other content")
        return Queued(first, driver, new=False)
    send_request = SendRequest(id=name, partner=order.partner, purpose=Purpose.DOCUMENT, driver=driver, request=request)
    issuing.issue(connection, config, send_request, unsealed)
    events.add(connection, [Event(delivery=name, actor=actor, action="send", detail=f"written by {spec}")])
    return Queued(_stored(connection, name), driver, new=True)


def send_again(connection: Connection, config: Config, name: str, occasion: str) -> Queued:
    written = _stored(connection, name)
    _require_way_out(config, written.partner)
    if not written.data:
        raise CrossdockError(f"the content of {name} has been pruned")
    if written.state == "pending":
        raise CrossdockError(f"{name} is being sent now")
    if sends.where(connection, sends.FAILED, send_rows.c.outbound == name):
        raise CrossdockError(f"{name} has not been sent yet: use `crossdock retry {name}`")
    driver = workflow_ids.send_workflow(written.delivery or name, occasion)
    issuing.send_again(connection, config, written, occasion, driver)
    return Queued(_stored(connection, name), driver, new=True)


def _stored(connection: Connection, name: str) -> Outgoing:
    found = outbound.find(connection, name)
    if found is None:
        raise CrossdockError(f"no outbound document has the id {name!r}: `crossdock outbound` lists them")
    return found


def _require_way_out(config: Config, partner: str) -> None:
    if partner not in config.partners:
        raise CrossdockError(f"there is no partner {partner!r} in crossdock.yaml")
    if not config.way_out(partner):
        raise CrossdockError(f"partner {partner} has no `outbound` in crossdock.yaml")
