"""A document for a partner gets its control numbers, and is queued or put in a mailbox."""

from datetime import timedelta

from msgspec import Struct
from sqlalchemy import Connection

from crossdock.config import placeholders
from crossdock.config.endpoint import Mailbox
from crossdock.config.site import Config
from crossdock.records import counters, outbound, sends
from crossdock.records.outbound import Outgoing
from crossdock.records.schema import now
from crossdock.records.sends import Purpose, Send
from crossdock.sending.addressing import as_agreed
from crossdock.syntax.outgoing import DOCUMENT_CONTROL, OutboundDocument, seal

KEEP_TRYING = timedelta(hours=24)
MEDIA_TYPES = {"x12": "application/edi-x12", "edifact": "application/edifact"}


class SendRequest(Struct, frozen=True, kw_only=True):
    """Why something is written, and which workflow sees that it goes out."""

    id: str
    partner: str
    purpose: Purpose
    driver: str
    delivery: str | None = None
    request: str | None = None
    number_key: str | None = None  # None: it is read from the stored bytes when it is needed


def issue(connection: Connection, config: Config, request: SendRequest, unsealed: OutboundDocument) -> str:
    """Number a document, store its finished bytes and queue them, in the caller's transaction. Gives its state.

    A number is used only if the bytes are stored, so the sequence has no gaps.
    """
    unsealed = as_agreed(config, request.partner, unsealed)
    numbers = counters.reserve(connection, request.partner, counters.KINDS if unsealed.group_type else ["interchange"])
    number, group_number, moment = numbers["interchange"], numbers.get("group"), now()
    written = Outgoing(
        id=request.id,
        partner=request.partner,
        delivery=request.delivery,
        purpose=request.purpose,
        standard=unsealed.addressing.standard,
        type=unsealed.type,
        test=unsealed.addressing.test,
        interchange_control=number,
        group_control=group_number,
        group_type=unsealed.group_type,
        request=request.request,
        filename=f"{request.partner}-{unsealed.type}-{number:09}.edi",
        data=seal(unsealed, number, group_number or 0, moment),
        created_at=moment,
    )
    route = _queue(connection, config, written, written.id, request.driver) | _awaiting(config, written)
    number_key = "" if request.purpose == Purpose.ACKNOWLEDGEMENT else request.number_key
    outbound.add(connection, written, route | {"number_key": number_key})
    return str(route["state"])


def send_again(connection: Connection, config: Config, written: Outgoing, occasion: str, driver: str) -> None:
    """The same bytes, under the same control numbers."""
    route = _queue(connection, config, written, f"{written.id}.{occasion}", driver) | _awaiting(config, written)
    outbound.reroute(connection, written.id, route)


def _awaiting(config: Config, written: Outgoing) -> dict[str, object]:
    """The columns that say by when the partner should acknowledge it."""
    partner = config.partners.get(written.partner)
    within = partner.acknowledges_within if partner and written.purpose != Purpose.ACKNOWLEDGEMENT else None
    unanswered: dict[str, object] = dict.fromkeys(
        ("verdict", "verdict_due_at", "verdict_at", "verdict_reason", "verdict_in")
    )
    return unanswered | ({"verdict": "awaited", "verdict_due_at": now() + within} if within else {})


def _queue(connection: Connection, config: Config, written: Outgoing, key: str, driver: str) -> dict[str, object]:
    """Gives the columns that say where it is. It counts as sent once it is in a mailbox."""
    holder, endpoint = config.way_out(written.partner) or (written.partner, None)
    if isinstance(endpoint, Mailbox):
        return {"state": "sent", "mailbox": holder, "collected_at": None}
    send = Send(
        id=key,
        delivery=written.delivery,
        driver=driver,
        purpose=written.purpose,
        endpoint=holder,
        outbound=written.id,
        content_type=MEDIA_TYPES[written.standard],
        path=_path(config, written, getattr(endpoint, "path", None)),
        allowed_attempts=(endpoint.attempts or KEEP_TRYING // endpoint.retry_every + 1) if endpoint else 1,
    )
    sends.add(connection, [(send, written.data)])
    return {"state": "pending", "mailbox": None, "collected_at": None}


def _path(config: Config, written: Outgoing, template: str | None) -> str:
    if template is None:
        return written.filename
    partner = config.partners.get(written.partner)
    values = placeholders.values_for(
        controls=[DOCUMENT_CONTROL],
        types=[written.type],
        group_types=[written.group_type],
        moment=written.created_at,
        partner=(written.partner, partner, partner.ids[0].identity if partner and partner.ids else None),
        tenant=(config.organization, None),
    )
    return f"{placeholders.fill(template, values).rstrip('/')}/{written.filename}"
