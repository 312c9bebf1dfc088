"""What we have written for partners, with its control numbers, and the mailboxes that some of it lies in."""

from datetime import datetime, timedelta

from msgspec import Struct, convert
from sqlalchemy import ColumnElement, Connection, case, select

from crossdock import placeholders
from crossdock.config.endpoint import Mailbox
from crossdock.config.site import Config
from crossdock.records import sends
from crossdock.records.database import equalities, paged, upsert
from crossdock.records.schema import counters, now, outbound
from crossdock.records.sends import Purpose, Send
from crossdock.syntax.outgoing import DOCUMENT_CONTROL, Parcel, seal

GREATEST_CONTROL_NUMBER = 999_999_999
KEEP_TRYING = timedelta(hours=24)
MEDIA_TYPES = {"x12": "application/edi-x12", "edifact": "application/edifact"}

UNCOLLECTED = outbound.c.mailbox.is_not(None) & outbound.c.collected_at.is_(None)


class Outgoing(Struct, kw_only=True):
    serial: int
    id: str
    partner: str
    delivery: str | None
    purpose: str
    standard: str
    type: str
    test: bool
    interchange_control: int
    group_control: int | None
    filename: str
    data: bytes
    state: str
    created_at: datetime
    mailbox: str | None
    collected_at: datetime | None


class Errand(Struct, frozen=True, kw_only=True):
    """Why something is written, and which workflow sees that it goes out."""

    id: str
    partner: str
    purpose: Purpose
    driver: str
    delivery: str | None = None


def turnaround_id(document: str) -> str:
    return f"{document}-reply"


def issue(connection: Connection, config: Config, errand: Errand, parcel: Parcel) -> str:
    """Number a document, store its finished bytes and queue them, in the caller's transaction. Gives its state.

    A number is used only if the bytes are stored, so the sequence has no gaps.
    """
    number = _reserve(connection, errand.partner, "interchange")
    group_number = _reserve(connection, errand.partner, "group") if parcel.group_type else None
    moment, to = now(), parcel.addressing
    data = seal(parcel, number, group_number or 0, moment)
    filename = f"{errand.partner}-{parcel.type}-{number:09}.edi"
    holder, endpoint = config.way_out(errand.partner) or (errand.partner, None)
    in_mailbox = isinstance(endpoint, Mailbox)
    state = "sent" if in_mailbox else "pending"
    row = {
        "id": errand.id,
        "partner": errand.partner,
        "delivery": errand.delivery,
        "purpose": errand.purpose,
        "standard": to.standard,
        "type": parcel.type,
        "test": to.test,
        "interchange_control": number,
        "group_control": group_number,
        "filename": filename,
        "data": data,
        "state": state,
        "created_at": moment,
        "mailbox": holder if in_mailbox else None,
    }
    connection.execute(outbound.insert(), row)
    if in_mailbox:
        return state
    values = placeholders.values_for(
        controls=[DOCUMENT_CONTROL],
        types=[parcel.type],
        group_types=[parcel.group_type],
        moment=moment,
        partner=(errand.partner, config.partners.get(errand.partner), to.receiver),
        tenant=(config.organization, to.sender),
    )
    template = getattr(endpoint, "path", None)
    send = Send(
        id=errand.id,
        delivery=errand.delivery,
        driver=errand.driver,
        purpose=errand.purpose,
        endpoint=holder,
        outbound=errand.id,
        content_type=MEDIA_TYPES[to.standard],
        path=filename if template is None else f"{placeholders.fill(template, values).rstrip('/')}/{filename}",
        allowed_attempts=(endpoint.attempts or KEEP_TRYING // endpoint.retry_every + 1) if endpoint else 1,
    )
    sends.add(connection, [(send, data)])
    return state


def _reserve(connection: Connection, partner: str, name: str) -> int:
    following = case((counters.c.last >= GREATEST_CONTROL_NUMBER, 1), else_=counters.c.last + 1)
    step = upsert(connection, counters).on_conflict_do_update(["partner", "name"], set_={"last": following})
    first = {"partner": partner, "name": name, "last": 1}
    return int(connection.execute(step.returning(counters.c.last), first).scalar_one())


def where(connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Outgoing]:
    """Oldest first."""
    rows = connection.execute(select(outbound).where(*conditions).order_by(outbound.c.serial).limit(limit))
    return convert(rows.all(), list[Outgoing], from_attributes=True)


def listed(
    connection: Connection,
    *,
    partner: str | None = None,
    after: int | None = None,
    limit: int,
    newest_first: bool = False,
) -> list[Outgoing]:
    query = select(outbound).where(*equalities(outbound, partner=partner))
    rows = connection.execute(paged(query, [outbound.c.serial], [after] if after else None, limit, newest_first))
    return convert(rows.all(), list[Outgoing], from_attributes=True)


def find(connection: Connection, name: str) -> Outgoing | None:
    return next(iter(where(connection, outbound.c.id == name)), None)


def in_mailbox(connection: Connection, partner: str) -> list[Outgoing]:
    return where(connection, UNCOLLECTED, outbound.c.mailbox == partner)


def put_in_mailbox(connection: Connection, name: str, partner: str) -> None:
    connection.execute(outbound.update().where(outbound.c.id == name).values(mailbox=partner, collected_at=None))


def mark_collected(connection: Connection, name: str) -> None:
    connection.execute(outbound.update().where(outbound.c.id == name, UNCOLLECTED).values(collected_at=now()))
