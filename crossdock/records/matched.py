"""The documents that a bill is matched against."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from crossdock.records.bulk import among
from crossdock.records.documents import Stored
from crossdock.records.schema import contents, documents, outbound

_RECEIVED = (
    select(*documents.c["id", "number", "kind", "total", "currency"], contents.c.data)
    .join_from(documents, contents, contents.c.document == documents.c.id)
    .where(among(documents.c.id, "ids"))
)
_SENT = select(*outbound.c["id", "type", "number", "kind", "data"]).where(among(outbound.c.id, "ids"))


def received(connection: Connection, ids: Sequence[str]) -> Sequence[Stored]:
    """Each with its mapped object, unless that has been pruned."""
    return connection.execute(_RECEIVED, {"ids": ids}).all() if ids else []


def sent(connection: Connection, ids: Sequence[str]) -> Sequence[Stored]:
    """Each with its bytes, which are empty once they have been pruned."""
    return connection.execute(_SENT, {"ids": ids}).all() if ids else []
