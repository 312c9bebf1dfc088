"""Recorded documents, read back."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder
from sqlalchemy import ColumnElement, Connection, Row, Select, func, select

from crossdock.issues import Issue
from crossdock.records.database import equalities, in_batches, paged
from crossdock.records.recording import search_form
from crossdock.records.schema import contents, deliveries, documents, envelopes, identifiers
from crossdock.reports import NO_DATA, Recorded
from crossdock.syntax.as_json import envelope_of
from crossdock.syntax.envelope import Document, Group

_ISSUES = Decoder(list[Issue])
group_from = lru_cache(maxsize=256)(Decoder(Group).decode)

IN_ENVELOPE = (
    (envelopes.c.delivery == documents.c.delivery)
    & (envelopes.c.interchange == documents.c.interchange)
    & (envelopes.c.group == documents.c.group)
)
WHOLE = (
    select(documents, *contents.c["text", "data", "issues"], envelopes.c.headers, deliveries.c.filename)
    .join_from(documents, contents, contents.c.document == documents.c.id)
    .join(envelopes, IN_ENVELOPE)
    .join(deliveries, deliveries.c.id == documents.c.delivery)
)

Stored = Row[*tuple[Any, ...]]


class Filter(Struct, frozen=True, kw_only=True):
    """Which documents. Whatever is None does not narrow the choice."""

    search: str | None = None
    partner: str | None = None
    type: str | None = None
    status: str | None = None
    cause: str | None = None
    dispatch: str | None = None
    acknowledgement: str | None = None
    delivery: str | None = None
    since: datetime | None = None
    until: datetime | None = None

    def conditions(self) -> list[ColumnElement[bool]]:
        names = ("partner", "type", "status", "cause", "dispatch", "acknowledgement", "delivery")
        found = equalities(documents, **{name: getattr(self, name) for name in names})
        if self.search:
            matching = select(identifiers.c.document).where(identifiers.c.value == search_form(self.search))
            found.append(documents.c.id.in_(matching))
        if self.since:
            found.append(documents.c.received_at >= self.since)
        if self.until:
            found.append(documents.c.received_at < self.until)
        return found


def page(
    connection: Connection, which: Filter, *, after: int | None = None, limit: int, newest_first: bool = False
) -> Sequence[Stored]:
    """The next documents past the `serial` given as `after`."""
    query = paged(
        WHOLE.where(*which.conditions()), [documents.c.serial], [after] if after else None, limit, newest_first
    )
    return connection.execute(query).all()


def by_ids(connection: Connection, ids: Sequence[str]) -> list[Stored]:
    """Oldest first."""
    found = [row for some in in_batches(ids) for row in connection.execute(WHOLE.where(documents.c.id.in_(some)))]
    return sorted(found, key=lambda row: row.serial)


def count_by_status(connection: Connection, delivery: str) -> dict[str, int]:
    query: Select[str, int] = select(documents.c.status, func.count()).where(documents.c.delivery == delivery)
    return dict(connection.execute(query.group_by(documents.c.status)).all())


def issues_of(stored: bytes | None) -> list[Issue]:
    return _ISSUES.decode(stored) if stored else []


def document_of(row: Stored) -> Document:
    """The document as the reader gave it."""
    own = [issue for issue in issues_of(row.issues) if issue.level == "document"]
    return Document(group_from(row.headers), row.type, row.control, row.version, row.text.decode(), own)


def report_of(row: Stored) -> Recorded:
    values = row._mapping
    return Recorded(
        file=row.filename,
        envelope=envelope_of(group_from(row.headers)),
        issues=issues_of(row.issues),
        data=Raw(row.data) if row.data else NO_DATA,
        **{name: values[name] for name in _PLAIN},
    )


_PLAIN = [name for name in Recorded.__struct_fields__ if name in documents.c]
