"""Turnarounds: a document that has reached its destinations, answered with one of ours."""

from collections.abc import Sequence

from msgspec.json import decode
from sqlalchemy import Connection, bindparam, func, select, tuple_

from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.lifecycle.states import Reply
from crossdock.lifecycle.transitions import AnswerEvent
from crossdock.mapping.fields import Data
from crossdock.mapping.spec import Circumstances
from crossdock.mapping.turnaround import turn_around
from crossdock.records import events, outbound, waiting
from crossdock.records.deliveries import Job
from crossdock.records.documents import Stored, document_of, group_from, mark
from crossdock.records.events import Event
from crossdock.records.schema import deliveries, documents
from crossdock.records.sends import Purpose
from crossdock.sending import issuing
from crossdock.sending.addressing import addressing_of_reply
from crossdock.sending.composing import compose, partners_spec, spec_to_write
from crossdock.sending.issuing import SendRequest
from crossdock.site import Settings
from crossdock.syntax.outgoing import OutboundDocument, reply_to

# By document: its reply, or why that cannot be written.
Drafts = dict[str, OutboundDocument | str]

_DUE_NOW = (waiting.READY_REPLY, documents.c.reply == Reply.DUE)
_DUE = select(documents.c.id).where(documents.c.delivery == bindparam("of"), *_DUE_NOW).order_by(documents.c.serial)
_own = documents.alias("own")
_FOLLOWED = select(*_own.c["partner", "subject"]).where(_own.c.delivery == bindparam("of"), _own.c.reply == Reply.DUE)
_RECEIVED = select(deliveries.c.received_at).where(deliveries.c.id == bindparam("of")).scalar_subquery()
_EARLIER = tuple_(documents.c.partner.concat(""), documents.c.subject).in_(_FOLLOWED)
_AT = func.coalesce(documents.c.received_at, documents.c.received_at)  # which no index has, so that of replies is used
_DUE_BEFORE = select(documents.c.id).where(*_DUE_NOW, _EARLIER, _AT < _RECEIVED).order_by(_AT, documents.c.serial)


def due(connection: Connection, delivery: str) -> list[str]:
    """Its own, after any on their subjects that earlier deliveries' workflows have yet to come to."""
    own = list(connection.scalars(_DUE, {"of": delivery}))
    return [*connection.scalars(_DUE_BEFORE, {"of": delivery}), *own] if own else []


def drafts(rows: Sequence[Stored], settings: Settings) -> Drafts:
    """Slow for a large order, so it is done before the transaction in which they are numbered."""
    found: Drafts = {}
    for row in rows:
        try:
            if row.reply in (Reply.DUE, Reply.OWED):
                found[row.id] = _compose_reply(row, settings)
        except CrossdockError as error:
            found[row.id] = str(error)
    return found


def reply_to_all(connection: Connection, drafted: Drafts, config: Config, job: Job) -> None:
    """One that cannot be written is left owing, with the reason on its record, for a person to put right."""
    for row in connection.execute(
        select(documents).where(documents.c.id.in_(drafted), *_DUE_NOW).order_by(_AT, documents.c.serial)
    ).all():
        draft = drafted[row.id]
        if isinstance(draft, OutboundDocument):
            reply(connection, row, draft, config, job)
        else:
            mark(connection, row.id, AnswerEvent.TURNAROUND_DEFERRED)
            events.add(
                connection,
                [Event(delivery=row.delivery, document=row.id, action="turnaround", detail=draft, done=False)],
            )


def reply(connection: Connection, row: Stored, unsealed: OutboundDocument, config: Config, job: Job) -> str:
    """Gives its state."""
    name = outbound.turnaround_id(row.id)
    request = SendRequest(
        id=name, partner=row.partner, purpose=Purpose.TURNAROUND, driver=job.driver, delivery=row.delivery
    )
    mark(connection, row.id, AnswerEvent.TURNAROUND_WRITTEN)
    return issuing.issue(connection, config, request, unsealed)


def _compose_reply(row: Stored, settings: Settings) -> OutboundDocument:
    addressing = reply_to(group_from(row.headers))
    if addressing is None:
        raise CrossdockError("it came in no X12 or EDIFACT envelope that a reply could mirror")

    config, specs, _ = settings
    spec = partners_spec(config, specs, row.partner, spec_to_write(specs, row.turnaround, row.standard))
    addressing = addressing_of_reply(config, row.partner, addressing, spec.file.document)
    return compose(spec, turn_around(_as_the_partner_wrote(row, settings), spec), addressing, turnaround=True)


def _as_the_partner_wrote(row: Stored, settings: Settings) -> Data:
    """Its mapped object, but with the partner's own codes where its spec looks ours up."""
    spec = settings.specs.get(row.spec)
    if not (spec and spec.translations):
        return decode(row.data, type=Data)
    opened = spec.open(document_of(row), Circumstances(nesting=settings.config.limits.nesting))
    return spec.read(opened, row.currency)[0]
