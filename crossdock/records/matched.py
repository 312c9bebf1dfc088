"""The documents that a bill is matched against."""

from collections.abc import Sequence

from msgspec import convert
from sqlalchemy import Connection, select

from crossdock.lifecycle.states import SendState
from crossdock.records.bulk import among
from crossdock.records.documents import Stored
from crossdock.records.outbound import Verdict
from crossdock.records.schema import contents, documents, outbound
from crossdock.records.ties import NumberedOutgoing

_RECEIVED = (
    select(*documents.c["id", "number", "kind", "total", "currency"], contents.c.data)
    .join_from(documents, contents, contents.c.document == documents.c.id)
    .where(among(documents.c.id, "ids"))
)
_SENT = select(*outbound.c["id", "type", "number", "kind", "data"]).where(among(outbound.c.id, "ids"))
_FAILED_OR_REJECTED = select(outbound).where(
    among(outbound.c.id, "ids"),
    (outbound.c.state == SendState.FAILED)
    | (outbound.c.state == SendState.ABANDONED)
    | (outbound.c.verdict == Verdict.REJECTED),
)


def received(connection: Connection, ids: Sequence[str]) -> Sequence[Stored]:
    """Each with its mapped object, unless that has been pruned."""
    return connection.execute(_RECEIVED, {"ids": ids}).all() if ids else []


def sent(connection: Connection, ids: Sequence[str]) -> Sequence[Stored]:
    """Each with its bytes, which are empty once they have been pruned."""
    return connection.execute(_SENT, {"ids": ids}).all() if ids else []


def failed_or_rejected(connection: Connection, ids: Sequence[str]) -> list[NumberedOutgoing]:
    rows = connection.execute(_FAILED_OR_REJECTED, {"ids": ids}).all() if ids else []
    return convert(rows, list[NumberedOutgoing], from_attributes=True)
