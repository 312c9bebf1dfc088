"""The failed sends that a document, an id or a partner stands for."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection, or_, select, union

from crossdock.records import outbound, sends
from crossdock.records.bulk import among
from crossdock.records.database import equalities
from crossdock.records.documents import IN_ENVELOPE
from crossdock.records.outbound import TURNAROUND_SUFFIX
from crossdock.records.recipients import Recipient
from crossdock.records.schema import documents, envelopes, releases
from crossdock.records.schema import sends as table
from crossdock.records.sends import FAILED, Purpose, Send

HAS_FAILED_SEND = or_(documents.c.dispatch == "failed", documents.c.acknowledgement == "failed")

_ASKED = among(documents.c.id, "ids")
_OF_DOCUMENTS = union(
    select(releases.c.document, table.c.id)
    .join_from(releases, table, table.c.id == releases.c.send)
    .where(among(releases.c.document, "ids"), ~releases.c.withdrawn, table.c.state == "failed"),
    select(documents.c.id, table.c.id)
    .join_from(documents, envelopes, IN_ENVELOPE)
    .join(table, table.c.outbound == envelopes.c.answered_by)
    .where(_ASKED, table.c.state == "failed"),
    select(documents.c.id, table.c.id)
    .join_from(documents, table, table.c.outbound == documents.c.id + TURNAROUND_SUFFIX)
    .where(_ASKED, table.c.state == "failed"),
)


def of_documents(connection: Connection, ids: Sequence[str]) -> defaultdict[str, list[Send]]:
    """By document: those of its dispatches, its acknowledgement and its turnaround."""
    pairs = sorted(connection.execute(_OF_DOCUMENTS, {"ids": ids}))
    failed = sends.by_ids(connection, {send for _, send in pairs})
    found: defaultdict[str, list[Send]] = defaultdict(list)
    for document, send in pairs:
        found[document].append(failed[send])
    return found


def with_id(connection: Connection, name: str) -> list[Send]:
    """By a send's own id, or by that of the outbound document in it."""
    written = outbound.find(connection, name)
    return sends.where(
        connection, FAILED, (table.c.id == name) | (table.c.outbound == (written.carrier if written else name))
    )


def to_partner(connection: Connection, partner: str | None, delivery: str | None) -> list[Send]:
    narrowed = equalities(table, endpoint=partner, delivery=delivery)
    return sends.where(connection, FAILED, table.c.purpose != Purpose.DISPATCH, *narrowed)


def at(connection: Connection, recipient: Recipient) -> list[Send]:
    is_dispatch = table.c.purpose == Purpose.DISPATCH
    which = is_dispatch if recipient.destination else ~is_dispatch
    return sends.where(connection, FAILED, which, table.c.endpoint == recipient.name)


def in_delivery(connection: Connection, delivery: str) -> list[Send]:
    return sends.where(connection, FAILED, table.c.delivery == delivery)
