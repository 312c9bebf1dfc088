"""What stored documents have been found by so far. Of a pruned document, nothing else is left."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection, Index, MetaData, select

from crossdock.records.bulk import among
from crossdock.records.schema import identifiers

_OF = select(identifiers).where(among(identifiers.c.document, "ids"))


@contextmanager
def indexed_by_document(connection: Connection) -> Iterator[None]:
    """Only an upgrade reads them that way. If it fails, its rollback takes the index away."""
    index = Index("identifiers_while_upgrading", identifiers.to_metadata(MetaData()).c.document)
    index.create(connection)
    yield
    index.drop(connection)


def identifiers_of(connection: Connection, ids: Sequence[str]) -> defaultdict[str, list[str]]:
    found: defaultdict[str, list[str]] = defaultdict(list)
    for value, name in connection.execute(_OF, {"ids": ids}):
        found[name].append(value)
    return found
