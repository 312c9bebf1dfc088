"""Turnarounds: a document that has reached its destinations, answered with one of ours."""

from collections.abc import Sequence

from msgspec.json import decode
from sqlalchemy import Connection, bindparam, select, text

from crossdock.composing import compose, spec_to_write
from crossdock.decision.verdict import RELEASED
from crossdock.errors import CrossdockError
from crossdock.mapping.turnaround import turn_around
from crossdock.records import events, outbound
from crossdock.records.documents import Stored, by_ids, group_from
from crossdock.records.events import Event
from crossdock.records.outbound import Errand
from crossdock.records.pause import PausedError
from crossdock.records.recording import Job
from crossdock.records.schema import documents
from crossdock.records.sends import Purpose
from crossdock.site import Settings
from crossdock.syntax.outgoing import Parcel, reply_to

# The first term is spelt out so that the database can see that its partial index applies.
READY = (
    text("documents.reply IN ('due', 'owed')"),
    documents.c.status.in_(RELEASED),
    documents.c.dispatch.in_(("dispatched", "none")),
)
_DUE = select(documents.c.id).where(documents.c.delivery == bindparam("of"), documents.c.reply == "due", *READY)
_MARK = documents.update().where(documents.c.id == bindparam("document"))


def due(connection: Connection, delivery: str) -> list[str]:
    return list(connection.scalars(_DUE.order_by(documents.c.serial), {"of": delivery}))


def reply_to_all(connection: Connection, ids: Sequence[str], settings: Settings, job: Job) -> None:
    """One that cannot be written is left owing, with the reason on its record, for a person to put right."""
    for row in by_ids(connection, ids):
        try:
            if row.reply == "due":
                reply(connection, row, settings, job)
        except PausedError:
            raise
        except CrossdockError as error:
            connection.execute(_MARK, {"document": row.id, "reply": "owed"})
            failure = Event(delivery=row.delivery, document=row.id, action="turnaround", detail=str(error), done=False)
            events.add(connection, [failure])


def reply(connection: Connection, row: Stored, settings: Settings, job: Job) -> None:
    parcel = _parcel(row, settings)  # before a number is taken, since this is what can fail
    name = outbound.turnaround_id(row.id)
    errand = Errand(id=name, partner=row.partner, purpose=Purpose.TURNAROUND, driver=job.driver, delivery=row.delivery)
    outbound.issue(connection, settings.config, errand, parcel)
    connection.execute(_MARK, {"document": row.id, "reply": "written"})


def _parcel(row: Stored, settings: Settings) -> Parcel:
    addressing = reply_to(group_from(row.headers))
    if addressing is None:
        raise CrossdockError("it came in no X12 or EDIFACT envelope that a reply could mirror")

    spec = spec_to_write(settings.specs, row.turnaround, row.standard)
    return compose(spec, turn_around(decode(row.data), spec), addressing)
