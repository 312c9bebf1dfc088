"""What people know a record by, for lists that hold only its id: a number, a partner and an amount."""

from collections.abc import Iterable

from msgspec import Struct
from sqlalchemy import Connection, func, select

from crossdock.records import sends
from crossdock.records.bulk import among
from crossdock.records.schema import deliveries, documents, outbound, quarantine, releases


class Label(Struct, frozen=True):
    record: str  # the id of the one that has a page. A send has none of its own
    name: str
    partner: str | None
    total: str | None = None
    currency: str | None = None
    others: int = 0  # documents, where it stands for several


def of(connection: Connection, ids: Iterable[str | None]) -> dict[str, Label]:
    """By id. A delivery or a dispatch goes by its first document. An id that is no record's is left out."""
    wanted = {name for name in ids if name}
    found = _of_documents(connection, wanted)
    for labels_of in (_of_deliveries, _of_outbound, _of_sends, _of_quarantine):
        if rest := wanted - found.keys():
            found |= labels_of(connection, rest)
    return found


def _of_documents(connection: Connection, ids: Iterable[str]) -> dict[str, Label]:
    query = select(*documents.c["id", "number", "type", "control", "partner", "total", "currency"])
    return {
        row.id: Label(row.id, row.number or f"{row.type} {row.control or ''}", row.partner, row.total, row.currency)
        for row in connection.execute(query.where(among(documents.c.id, "ids")), {"ids": list(ids)})
    }


def _of_deliveries(connection: Connection, ids: Iterable[str]) -> dict[str, Label]:
    first = select(documents.c.id).where(documents.c.delivery == deliveries.c.id).order_by(documents.c.serial).limit(1)
    query = select(*deliveries.c["id", "partner", "filename", "documents"], first.scalar_subquery().label("first"))
    rows = connection.execute(query.where(among(deliveries.c.id, "ids")), {"ids": list(ids)}).all()
    within = _of_documents(connection, [row.first for row in rows if row.first])
    return {
        row.id: _standing_for(row.id, within[row.first], row.documents or 1)
        if row.first in within
        else Label(row.id, row.filename or "A delivery", row.partner)
        for row in rows
    }


def _of_outbound(connection: Connection, ids: Iterable[str]) -> dict[str, Label]:
    query = select(*outbound.c["id", "type", "number", "interchange_control", "partner"])
    return {
        row.id: Label(row.id, f"Our {row.type} {row.number or f'number {row.interchange_control}'}", row.partner)
        for row in connection.execute(query.where(among(outbound.c.id, "ids")), {"ids": list(ids)})
    }


def _of_sends(connection: Connection, ids: Iterable[str]) -> dict[str, Label]:
    its = sends.by_ids(connection, ids).values()
    ours = _of_outbound(connection, [send.outbound for send in its if send.outbound])
    ours |= _of_deliveries(connection, [send.delivery for send in its if send.delivery and not send.outbound])
    found = {send.id: label for send in its if (label := ours.get(send.outbound or send.delivery or ""))}
    query = select(releases.c.send, func.min(releases.c.document), func.count()).where(among(releases.c.send, "ids"))
    carried = connection.execute(query.group_by(releases.c.send), {"ids": [send.id for send in its]}).all()
    within, origins = _of_documents(connection, [row[1] for row in carried]), {one.id: one.delivery for one in its}
    for name, first, count in carried:
        if first in within:
            found[name] = _standing_for(first if count == 1 else origins[name] or first, within[first], count)
    return found


def _of_quarantine(connection: Connection, ids: Iterable[str]) -> dict[str, Label]:
    query = select(*quarantine.c["id", "partner"]).where(among(quarantine.c.id, "ids"))
    rows = connection.execute(query, {"ids": list(ids)})
    return {row.id: Label(row.id, "A refused message", row.partner) for row in rows}


def _standing_for(record: str, first: Label, count: int) -> Label:
    amount = (first.total, first.currency) if count == 1 else (None, None)
    return Label(record, first.name, first.partner, *amount, others=count - 1)
