"""Documents that are ours from the start, such as a shipper's 204."""

from codecs import BOM_UTF8
from collections.abc import Sequence
from hashlib import sha256
from typing import Any, NamedTuple

from msgspec import DecodeError
from msgspec.json import Decoder, encode
from sqlalchemy import Connection

from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.lifecycle.overruling import overruling_type
from crossdock.lifecycle.states import Later, SendState
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.fields import Data
from crossdock.mapping.spec import Spec
from crossdock.records import events, later_documents, outbound, sends
from crossdock.records.events import Event
from crossdock.records.outbound import Outgoing
from crossdock.records.schema import sends as send_rows
from crossdock.records.sends import Purpose
from crossdock.runtime import workflow_ids
from crossdock.sending import issuing, sent_numbers
from crossdock.sending.addressing import addressing_for
from crossdock.sending.composing import compose, partners_spec, spec_to_write
from crossdock.sending.issuing import SendRequest
from crossdock.sending.sent_numbers import Earlier, Number
from crossdock.site import Settings
from crossdock.syntax.issues import quoted
from crossdock.syntax.outgoing import Addressing, OutboundDocument

AT_A_TIME = 200
FORCE = "force"


class Order(NamedTuple):
    partner: str
    spec: str
    data: Data
    key: str | None  # by default, the content
    test: bool
    force: bool = False  # send it even under a number that was sent before


class Request(NamedTuple):
    """An order as the site's settings take it."""

    order: Order
    spec: Spec
    test: bool  # as ordered, or since the partner is in test mode
    digest: str  # by which a repeat is told from other content under the same key


class Draft(NamedTuple):
    request: Request
    specs: Catalog
    unsealed: OutboundDocument
    number: Number


class Queued(NamedTuple):
    written: Outgoing
    driver: str
    new: bool
    closed: Sequence[str] = ()  # the records whose failed sends it takes the place of


def decoded(json: bytes) -> Data:
    """Numbers stay exactly as they were written."""
    try:
        return Decoder(dict[str, Any], float_hook=str).decode(json.removeprefix(BOM_UTF8))
    except DecodeError as error:
        raise CrossdockError(f"this is not a JSON object: {error}") from None


def requested(settings: Settings, order: Order) -> Request:
    if order.partner not in settings.config.partners:
        raise _unknown(order.partner)
    named = spec_to_write(settings.specs, order.spec)
    spec = partners_spec(settings.config, settings.specs, order.partner, named)
    test = order.test or settings.config.partners[order.partner].test_mode
    return Request(order, spec, test, sha256(encode([named.name, test, order.data], order="sorted")).hexdigest())


def addressing_of(config: Config, request: Request) -> Addressing:
    file = request.spec.file
    return addressing_for(config, request.order.partner, file.standard, file.document, test=request.test)


def draft(settings: Settings, order: Order) -> Draft:
    """Slow for a large document, so it is done before the transaction in which it is numbered."""
    require_way_out(settings.config, order.partner)
    request = requested(settings, order)
    unsealed = compose(request.spec, order.data, addressing_of(settings.config, request))
    return Draft(request, settings.specs, unsealed, sent_numbers.number_of(request.spec, unsealed))


def repeat_of(connection: Connection, config: Config, request: Request) -> Queued | None:
    """What was written for this key before, unless the partner has rejected it."""
    return first_for_key(connection, config, _past_rejections(connection, config, request))


def _past_rejections(connection: Connection, config: Config, request: Request) -> Request:
    """What was rejected goes as a new document, under a key that a repeat of the request will find too."""
    order = request.order
    while (first := first_for_key(connection, config, request)) and first.written.is_rejected:
        request = request._replace(order=order._replace(key=f"{first.written.id} rejected"))
        if order.key and not order.force and not first_for_key(connection, config, request):
            raise CrossdockError(
                f"the key {order.key!r} was used by {first.written.id}, which {order.partner} rejected: "
                "to send it as a new document, give it another key or force it"
            )
    return request


def first_for_key(connection: Connection, config: Config, request: Request) -> Queued | None:
    found = (outbound.find(connection, name) for name in names_for(config, request))
    first = next((one for one in found if one and one.test == request.test), None)
    if first and first.request != request.digest:
        raise CrossdockError(f"the key {request.order.key!r} was used before, by {first.id}, for other content")
    return Queued(first, workflow_ids.send_workflow(first.id, "first"), new=False) if first else None


def file_earlier_numbers(connection: Connection, drafted: Draft) -> bool:
    """A few at a time, so that other writers get their turn. Gives whether more may be left."""
    request = drafted.request
    keys = sent_numbers.keys_from_bytes(connection, drafted.specs, request.spec, request.order.partner, AT_A_TIME)
    outbound.file_numbers(connection, keys)
    return len(keys) == AT_A_TIME


def with_same_number(connection: Connection, drafted: Draft) -> list[Earlier]:
    """Those that could stop it, or that it corrects or cancels. It only reads."""
    request, partner = drafted.request, drafted.request.order.partner
    if not drafted.number.series:
        return []
    unread = sent_numbers.keys_from_bytes(connection, drafted.specs, request.spec, partner, None)
    return sent_numbers.earlier(connection, partner, drafted.number.series, unread, test=request.test)


def objection(drafted: Draft, others: list[Earlier]) -> str | None:
    """Why its number cannot be sent without force."""
    first = next((other for other in others if drafted.number.once and other.holds_number), None)
    return first and (
        f"the number {quoted(drafted.number.text)} has gone to {first.written.partner} before, in {first}. "
        "Give this one a number of its own, send it as a correction, or force it"
    )


def originate(connection: Connection, config: Config, drafted: Draft, actor: str) -> Queued:
    """Once for each key: a repeat gives the first one back. No other write may run beside it."""
    request, order = _past_rejections(connection, config, drafted.request), drafted.request.order
    if repeat := first_for_key(connection, config, request):
        return repeat
    others = with_same_number(connection, drafted)
    if (problem := objection(drafted, others)) and not order.force:
        raise CrossdockError(problem)
    name = next(name for name in names_for(config, request) if outbound.find(connection, name) is None)
    driver = workflow_ids.send_workflow(name, "first")
    issuing.issue(connection, config, send_request(drafted, name, driver), drafted.unsealed)
    detail = f"written by {request.spec.name}"
    if problem:
        detail += f", under the number of {', '.join(other.written.id for other in others if other.holds_number)}"
    override = FORCE if problem else None
    events.add(connection, [Event(delivery=name, actor=actor, action="send", detail=detail, override=override)])
    closed = sent_numbers.give_up_failed(connection, others, name, actor)
    return Queued(stored(connection, name), driver, new=True, closed=closed)


def send_request(drafted: Draft, name: str, driver: str) -> SendRequest:
    return SendRequest(
        id=name,
        partner=drafted.request.order.partner,
        purpose=Purpose.DOCUMENT,
        driver=driver,
        request=drafted.request.digest,
        number_key=drafted.number.key,
    )


def carrier_to_send_again(connection: Connection, config: Config, name: str) -> Outgoing:
    """The document that holds its interchange. It raises what no force overrides."""
    written = stored(connection, stored(connection, name).carrier)
    require_way_out(config, written.partner)
    if not written.data:
        raise CrossdockError(f"the content of {name} has been pruned")
    if written.state == "pending":
        raise CrossdockError(f"{name} is being sent now")
    if sends.where(connection, sends.FAILED, send_rows.c.outbound == written.id):
        raise CrossdockError(f"{name} has not been sent yet: use `crossdock retry {name}`")
    return written


def send_again(connection: Connection, settings: Settings, name: str, occasion: str, actor: str) -> Queued:
    """With any others that share its interchange. If it takes its number back, the others' failed sends end."""
    config = settings.config
    written = carrier_to_send_again(connection, config, name)
    driver = workflow_ids.send_workflow(written.delivery or written.id, occasion)
    alike = sent_numbers.under_its_number(connection, settings.specs, written)
    others = [one for one in alike if one.written.id != written.id]
    is_undelivered = written.is_rejected or written.state != SendState.SENT
    closed = sent_numbers.give_up_failed(connection, others, written.id, actor) if is_undelivered else []
    issuing.send_again(connection, config, written, occasion, driver)
    return Queued(stored(connection, name), driver, new=True, closed=closed)


def objection_to_retry(connection: Connection, specs: Catalog, name: str) -> str | None:
    """Its send may have failed only after a later document took its number, or may hold other documents too."""
    for one in outbound.in_interchange(connection, stored(connection, name)):
        if later := sent_numbers.later_holder(sent_numbers.under_its_number(connection, specs, one), one):
            return f"the number of {one.id} has gone since in {later}"
    return None


def objection_to_again(connection: Connection, settings: Settings, name: str) -> str | None:
    """Why a stored document cannot be sent again without force."""
    written = stored(connection, name)
    partner = settings.config.partners.get(written.partner)
    if partner and partner.test_mode and not written.test:
        return f"{written.partner} is in test mode, and {name} is not marked as test"
    together = outbound.in_interchange(connection, written)
    for one in together:
        if successor := sent_numbers.successor_of(sent_numbers.under_its_number(connection, settings.specs, one), one):
            return f"{one.id} is not known to have got through, and its number has gone since in {successor}"
        if later := _overruling(connection, settings.specs, one):
            has = "has" if later.has_arrived else "may have"
            return f"{later.id} was written later, overrules {one.id} and {has} gone to {later.destination}"
    if len(together) > 1 and (accepted := next((one for one in together if one.accepted_at), None)):
        return f"its whole interchange would go again, in which {accepted.id} has been accepted"
    return None


def _overruling(connection: Connection, specs: Catalog, written: Outgoing) -> Later | None:
    spec = specs.get(f"{written.standard}/{written.type}")
    if spec and spec.file.shape:
        return None
    states = spec.file.states if spec else None
    return overruling_type(written.type, states, later_documents.of_ours(connection, written.id))


def names_for(config: Config, request: Request) -> list[str]:
    """The ids that it may have, the one for a new document first.

    A test has ids of its own. Before format 4 it took production's, which then has another.
    """
    order = request.order
    marks = [["test"], []] if request.test else [[], ["production"]]
    return [
        "o" + sha256(encode([partner, order.key or request.digest, *mark])).hexdigest()[:19]
        for partner in (order.partner, *config.partners[order.partner].renamed_from)
        for mark in marks
    ]


def stored(connection: Connection, name: str) -> Outgoing:
    found = outbound.find(connection, name)
    if found is None:
        raise CrossdockError(f"no outbound document has the id {name!r}: `crossdock outbound` lists them")
    return found


def require_way_out(config: Config, partner: str) -> None:
    if partner not in config.partners:
        raise _unknown(partner)
    if not config.way_out(partner):
        raise CrossdockError(f"partner {partner} has no `outbound` in crossdock.yaml")


def _unknown(partner: str) -> CrossdockError:
    return CrossdockError(f"there is no partner {partner!r} in crossdock.yaml")
