"""Which documents, received or sent, name an order, a load or an invoice."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from msgspec import convert
from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Select,
    bindparam,
    literal,
    literal_column,
    select,
    tuple_,
    union_all,
)

from crossdock.records.bulk import among, each_of, insert_all, update_all
from crossdock.records.documents import search_form
from crossdock.records.outbound import Outgoing
from crossdock.records.schema import counters, documents, identifiers, outbound, ties
from crossdock.ties import Kind, Numbers, Tie

NO_PARTNER = ""  # of a document from an unknown sender
SENT_PREFIX = "sent "
_LONGEST_CONTROL = 14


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


class NumberedOutgoing(Outgoing, kw_only=True):
    number: str | None = None  # its own, such as a tender's shipment id
    kind: str | None = None


class Scope(NamedTuple):
    partner: str
    test: bool
    kind: Kind


_SCOPE = ties.c["partner", "test", "kind"]
_IN_SCOPE = [column == bindparam(column.name) for column in _SCOPE]


def _tied(direction: str, table: Any, at: Any, state: Any) -> Select[*tuple[Any, ...]]:
    own = (table.c.id, literal(direction), table.c.type, at.label("at"), table.c.serial, state, table.c.subject)
    return (
        select(*own, *ties.c["number", "main", "several"])
        .join_from(ties, table, table.c.id == ties.c.document)
        .where(among(ties.c.number, "numbers"), *_IN_SCOPE)
    )


_TIED = union_all(
    _tied("received", documents, documents.c.received_at, documents.c.status),
    _tied("sent", outbound, outbound.c.created_at, outbound.c.state),
)
_GIVEN = each_of("numbers")
_ONE_MORE = (
    select(ties.c.document).where(ties.c.number == _GIVEN.c.value, *_IN_SCOPE).offset(bindparam("most")).limit(1)
)
_CROWDED = select(_GIVEN.c.value).where(_ONE_MORE.scalar_subquery().is_not(None))
_FIRST_SCOPE = select(*_SCOPE).where(ties.c.number == bindparam("number")).order_by(*_SCOPE).limit(1)
_NEXT_SCOPE = _FIRST_SCOPE.where(tuple_(*_SCOPE) > tuple_(*(bindparam(one.name, type_=one.type) for one in _SCOPE)))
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
            terms += [{"value": value, "document": written.id} for value in {*map(_sent_form, numbers.identifiers)}]
            tied += rows_for(written.id, written.partner, written.test, numbers.ties)
    update_all(connection, outbound, columns, "id")
    insert_all(connection, identifiers, terms, unless_there=True)
    insert_all(connection, ties, tied, unless_there=True)


def latest_tied_to(
    connection: Connection, partner: str, kind: Kind, number: str, most: int, *, test: bool
) -> list[Tied]:
    """As `tied_to`, for a number that very many documents name."""
    latest = _TIED.order_by(literal_column("at").desc()).limit(most)
    rows = connection.execute(latest, {"numbers": [number], "partner": partner, "test": test, "kind": kind})
    return [*map(Tied._make, rows)][::-1]


def crowded(
    connection: Connection, partner: str, kind: Kind, numbers: Collection[str], most: int, *, test: bool
) -> set[str]:
    """Those of the numbers that more than `most` of the partner's documents name. It counts no further."""
    asked = {"numbers": list(numbers), "partner": partner, "test": test, "kind": kind, "most": most}
    return set(connection.scalars(_CROWDED, asked))


def scopes_of(connection: Connection, number: str) -> list[Scope]:
    """Who has this number, and as what. It steps through the index, past the documents of each."""
    found: list[Scope] = []
    while row := connection.execute(_NEXT_SCOPE if found else _FIRST_SCOPE, _after(number, found)).first():
        found.append(Scope._make(row))
    return found


def _after(number: str, found: list[Scope]) -> dict[str, Any]:
    return {"number": number} | (found[-1]._asdict() if found else {})


def rows_of(connection: Connection, document: str) -> Sequence[Row[*tuple[Any, ...]]]:
    return connection.execute(select(ties).where(ties.c.document == document).order_by(ties.c.number)).all()


def subject_of_document(connection: Connection, name: str) -> str | None:
    either = union_all(*(select(table.c.subject).where(table.c.id == name) for table in (documents, outbound)))
    subject: str | None = connection.scalar(either)
    return subject


def sent_by_ids(connection: Connection, ids: Sequence[str]) -> list[NumberedOutgoing]:
    query = select(outbound).where(among(outbound.c.id, "ids")).order_by(outbound.c.serial)
    return convert(connection.execute(query, {"ids": ids}).all(), list[NumberedOutgoing], from_attributes=True)


def sent_with(search: str) -> ColumnElement[bool]:
    """The outbound documents that have this among their identifiers, or as a control number."""
    found = [select(identifiers.c.document).where(identifiers.c.value == _sent_form(search))]
    if (digits := search_form(search)).isascii() and digits.isdigit() and len(digits) <= _LONGEST_CONTROL:
        ours = outbound.alias()
        theirs = select(ours.c.id).where(ours.c.partner.in_(select(counters.c.partner)))
        found += [theirs.where(control == int(digits)) for control in ours.c["interchange_control", "group_control"]]
    return outbound.c.id.in_(union_all(*found))


def _sent_form(value: str) -> str:
    """Apart from what was received, among which a control number such as 0001 is everywhere."""
    return SENT_PREFIX + search_form(value)
