"""What we have written for partners, with its control numbers, and the mailboxes that some of it lies in."""

from datetime import datetime, timedelta

from msgspec import Struct, convert
from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Connection, bindparam, select

from crossdock.config import placeholders
from crossdock.config.endpoint import Mailbox
from crossdock.config.site import Config
from crossdock.records import counters, sends
from crossdock.records.bulk import insert_all
from crossdock.records.schema import now, outbound
from crossdock.records.sends import Purpose, Send
from crossdock.syntax.outgoing import DOCUMENT_CONTROL, OutboundDocument, seal

KEEP_TRYING = timedelta(hours=24)
MEDIA_TYPES = {"x12": "application/edi-x12", "edifact": "application/edifact"}

UNCOLLECTED = outbound.c.mailbox.is_not(None) & outbound.c.collected_at.is_(None)
_BY_ID = select(outbound).where(outbound.c.id == bindparam("written"))
_COLLECT = outbound.update().where(outbound.c.id == bindparam("written"), UNCOLLECTED)


class Outgoing(Struct, kw_only=True):
    serial: int = 0
    id: str
    partner: str
    delivery: str | None
    purpose: str
    standard: str
    type: str
    test: bool
    interchange_control: int
    group_control: int | None
    group_type: str
    request: str | None
    filename: str
    data: bytes
    state: str = "pending"
    created_at: datetime
    mailbox: str | None = None
    collected_at: datetime | None = None
    verdict: str | None = None
    verdict_due_at: datetime | None = None
    verdict_at: datetime | None = None
    verdict_reason: str | None = None
    verdict_in: str | None = None


class SendRequest(Struct, frozen=True, kw_only=True):
    """Why something is written, and which workflow sees that it goes out."""

    id: str
    partner: str
    purpose: Purpose
    driver: str
    delivery: str | None = None
    request: str | None = None


def turnaround_id(document: str) -> str:
    return f"{document}-reply"


def issue(connection: Connection, config: Config, send_request: SendRequest, unsealed: OutboundDocument) -> str:
    """Number a document, store its finished bytes and queue them, in the caller's transaction. Gives its state.

    A number is used only if the bytes are stored, so the sequence has no gaps.
    """
    numbers = counters.reserve(
        connection, send_request.partner, counters.KINDS if unsealed.group_type else ["interchange"]
    )
    number, group_number, moment = numbers["interchange"], numbers.get("group"), now()
    written = Outgoing(
        id=send_request.id,
        partner=send_request.partner,
        delivery=send_request.delivery,
        purpose=send_request.purpose,
        standard=unsealed.addressing.standard,
        type=unsealed.type,
        test=unsealed.addressing.test,
        interchange_control=number,
        group_control=group_number,
        group_type=unsealed.group_type,
        request=send_request.request,
        filename=f"{send_request.partner}-{unsealed.type}-{number:09}.edi",
        data=seal(unsealed, number, group_number or 0, moment),
        created_at=moment,
    )
    route = _queue(connection, config, written, written.id, send_request.driver) | _awaiting(config, written)
    row = {name: value for name, value in asdict(written).items() if name != "serial"}
    insert_all(connection, outbound, [row | route])
    return str(route["state"])


def send_again(connection: Connection, config: Config, written: Outgoing, occasion: str, driver: str) -> None:
    """The same bytes, under the same control numbers."""
    route = _queue(connection, config, written, f"{written.id}.{occasion}", driver) | _awaiting(config, written)
    connection.execute(outbound.update().where(outbound.c.id == written.id).values(route))


def _awaiting(config: Config, written: Outgoing) -> dict[str, object]:
    """The columns that say by when the partner should acknowledge it."""
    partner = config.partners.get(written.partner)
    within = partner.acknowledges_within if partner and written.purpose != Purpose.ACKNOWLEDGEMENT else None
    unanswered: dict[str, object] = dict.fromkeys(
        ("verdict", "verdict_due_at", "verdict_at", "verdict_reason", "verdict_in")
    )
    return unanswered | ({"verdict": "awaited", "verdict_due_at": now() + within} if within else {})


def _queue(connection: Connection, config: Config, written: Outgoing, key: str, driver: str) -> dict[str, object]:
    """Gives the columns that say where it is. To lie in a mailbox is to be sent."""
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


def where(connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Outgoing]:
    """Oldest first."""
    rows = connection.execute(select(outbound).where(*conditions).order_by(outbound.c.serial).limit(limit))
    return convert(rows.all(), list[Outgoing], from_attributes=True)


def find(connection: Connection, name: str) -> Outgoing | None:
    row = connection.execute(_BY_ID, {"written": name}).first()
    return convert(row, Outgoing, from_attributes=True) if row else None


def in_mailbox(connection: Connection, partner: str) -> list[Outgoing]:
    return where(connection, UNCOLLECTED, outbound.c.mailbox == partner)


def put_in_mailbox(connection: Connection, name: str, partner: str) -> None:
    connection.execute(outbound.update().where(outbound.c.id == name).values(mailbox=partner, collected_at=None))


def mark_collected(connection: Connection, name: str) -> None:
    connection.execute(_COLLECT, {"written": name, "collected_at": now()})
