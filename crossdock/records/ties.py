"""Which documents, received or sent, name an order, a load or an invoice."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Select, bindparam, literal, select, union_all

from crossdock.records.bulk import among, insert_all, update_all
from crossdock.records.documents import search_form
from crossdock.records.outbound import Outgoing
from crossdock.records.schema import documents, identifiers, outbound, ties
from crossdock.ties import Kind, Numbers, Tie

NO_PARTNER = ""  # of a document from an unknown sender


class Tied(NamedTuple):
    """A document, by one of its ties."""

    id: str
    direction: Literal["received", "sent"]
    type: str
    at: datetime  # when it was received, or written
    serial: int
    state: str  # the `status` of one that was received, and the `state` of one that was sent
    subject: str | None
    number: str
    main: bool
    several: bool


def _tied(direction: str, table: Any, at: Any, state: Any) -> Select[*tuple[Any, ...]]:
    own = (table.c.id, literal(direction), table.c.type, at, table.c.serial, state, table.c.subject)
    return (
        select(*own, *ties.c["number", "main", "several"])
        .join_from(ties, table, table.c.id == ties.c.document)
        .where(among(ties.c.number, "numbers"))
        .where(*(ties.c[name] == bindparam(name) for name in ("partner", "test", "kind")))
    )


_TIED = union_all(
    _tied("received", documents, documents.c.received_at, documents.c.status),
    _tied("sent", outbound, outbound.c.created_at, outbound.c.state),
)
_OF = select(*ties.c["document", "kind", "number", "text", "main", "several"]).where(among(ties.c.document, "ids"))
_REMOVE = ties.delete().where(among(ties.c.document, "ids"))


def tied_to(connection: Connection, partner: str, kind: Kind, numbers: Collection[str], *, test: bool) -> list[Tied]:
    """The partner's documents, sent or received, that name any of these numbers. Oldest first."""
    rows = connection.execute(_TIED, {"numbers": list(numbers), "partner": partner, "test": test, "kind": kind})
    return sorted(map(Tied._make, rows), key=lambda one: (one.at, one.serial))


def of(connection: Connection, ids: Collection[str]) -> dict[str, list[Tie]]:
    """By document. One that has no ties has an empty list."""
    found: defaultdict[str, list[Tie]] = defaultdict(list)
    for name, *tie in connection.execute(_OF, {"ids": list(ids)}):
        found[name].append(Tie(*tie))
    return found


def rows_for(document: str, partner: str | None, test: bool, its_ties: Iterable[Tie]) -> list[dict[str, Any]]:
    return [
        {
            "number": tie.number,
            "partner": partner or NO_PARTNER,
            "test": test,
            "kind": tie.kind,
            "document": document,
            "text": tie.text,
            "main": tie.main,
            "several": tie.several,
        }
        for tie in its_ties
    ]


def remove(connection: Connection, ids: Sequence[str]) -> None:
    if ids:
        connection.execute(_REMOVE, {"ids": ids})


def add_sent(connection: Connection, sent: Sequence[tuple[Outgoing, Numbers]]) -> None:
    """For documents that have their rows in `outbound`. One with no numbers, such as a 997, is not filed."""
    columns, terms, tied = [], [], []
    for written, numbers in sent:
        if numbers.identifiers or numbers.subject or numbers.ties:
            columns.append(
                {"id": written.id, "number": numbers.number, "subject": numbers.subject, "kind": numbers.kind}
            )
            terms += [{"value": value, "document": written.id} for value in {*map(search_form, numbers.identifiers)}]
            tied += rows_for(written.id, written.partner, written.test, numbers.ties)
    update_all(connection, outbound, columns, "id")
    insert_all(connection, identifiers, terms, unless_there=True)
    insert_all(connection, ties, tied, unless_there=True)
