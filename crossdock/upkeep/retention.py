"""Old content removed, while all that catches a duplicate stays: keys, fingerprints, claims and the rows."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, exists, func, select

from crossdock.raw import RawStore
from crossdock.records import events, evidence, members, waiting
from crossdock.records.database import in_batches
from crossdock.records.events import Event
from crossdock.records.outbound import UNCOLLECTED
from crossdock.records.references import raw_references
from crossdock.records.schema import (
    contents,
    deliveries,
    documents,
    now,
    outbound,
    releases,
    send_bodies,
    sends,
    versions,
)

DOCUMENTS_IN_A_TURN = 5000
DELIVERY_OVERHEAD = 10  # its own rows and bytes take about as long as this many documents
# SQLite has no queue of writers. One that waits looks again every tenth of a second.
BETWEEN_TURNS_SECONDS = 0.12


def settled_before(connection: Connection, moment: datetime, among: Sequence[str] | None = None) -> dict[str, int]:
    """Deliveries in which nothing waits for anybody, with their numbers of documents."""
    its = documents.c.delivery == deliveries.c.id
    waits = (
        waiting.anything_about(deliveries.c.id),
        exists().where(its, documents.c.dispatch.in_(("pending", "failed"))),
        exists().where(its, documents.c.reply.in_(("due", "owed")), documents.c.status.in_(("accepted", "approved"))),
        exists().where(sends.c.delivery == deliveries.c.id, sends.c.state == "pending"),
        exists().where(outbound.c.delivery == deliveries.c.id, UNCOLLECTED),
    )
    query = select(deliveries.c.id, func.coalesce(deliveries.c.documents, 0)).where(
        deliveries.c.received_at < moment,
        deliveries.c.status.in_(("done", "dismissed")),
        deliveries.c.pruned_at.is_(None),
        *(~condition for condition in waits),
    )
    return dict(connection.execute(query if among is None else query.where(deliveries.c.id.in_(among))).all())


def in_turns(settled: dict[str, int]) -> list[list[str]]:
    """So few at a time that receipts, which need the records too, are not kept waiting."""
    turns: list[list[str]] = []
    room = 0
    for name, count in settled.items():
        weight = count + DELIVERY_OVERHEAD
        if weight > room:
            turns.append([])
            room = DOCUMENTS_IN_A_TURN
        turns[-1].append(name)
        room -= weight
    return turns


def prune(connection: Connection, moment: datetime, among: Sequence[str], actor: str) -> list[str]:
    """Gives the hashes of the raw bytes that these deliveries no longer need."""
    ids = list(settled_before(connection, moment, among))
    theirs = select(documents.c.id).where(documents.c.delivery.in_(ids))
    connection.execute(
        contents.update().where(contents.c.document.in_(theirs)).values(text=b"", data=None, issues=None)
    )
    connection.execute(versions.update().where(versions.c.document.in_(theirs)).values(data=None))
    connection.execute(releases.update().where(releases.c.document.in_(theirs)).values(part=None))
    connection.execute(
        send_bodies.delete().where(send_bodies.c.send.in_(select(sends.c.id).where(sends.c.delivery.in_(ids))))
    )
    connection.execute(outbound.update().where(outbound.c.delivery.in_(ids)).values(data=b""))
    events.add(
        connection, [Event(delivery=name, actor=actor, action="prune", detail="its content is removed") for name in ids]
    )
    marked = deliveries.update().where(deliveries.c.id.in_(ids)).values(pruned_at=now())
    return [
        *connection.scalars(marked.returning(deliveries.c.sha256)),
        *members.prune(connection, ids),
        *evidence.prune(connection, ids),
    ]


def delete_unneeded(connection: Connection, hashes: Sequence[str], raw: RawStore) -> None:
    """In a write transaction, so that no delivery with the same bytes is admitted between the look and the deed."""
    for some in in_batches(hashes, DOCUMENTS_IN_A_TURN):
        raw.delete(*set(some) - raw_references(connection, some))
