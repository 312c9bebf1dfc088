"""The claims on some keys, and the held documents that have those keys."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec import convert
from sqlalchemy import Connection, bindparam, or_, select

from crossdock.lifecycle.ledger import Claim, Copy, Scope
from crossdock.lifecycle.states import State
from crossdock.records.bulk import among, insert_all
from crossdock.records.documents import Stored
from crossdock.records.schema import claims, documents
from crossdock.records.waiting import HELD

_KEYS = (claims.c.partner == bindparam("partner"), claims.c.test == bindparam("test"), among(claims.c.key, "keys"))
_HOLDERS = select(*claims.c[Claim._fields]).where(*_KEYS)
_FREE = claims.delete().where(*_KEYS, among(claims.c.key + claims.c.document, "pairs"))
_COPY = tuple(name for name in Copy.__struct_fields__ if name != "state")
_HELD = select(*documents.c[_COPY + State.__struct_fields__]).where(
    or_(HELD & among(documents.c.fingerprint, "keys"), HELD & among(documents.c.business_key, "keys"))
)


def on(connection: Connection, keys: Mapping[Scope, Sequence[str]]) -> list[Claim]:
    return [
        Claim(*row)
        for (partner, test), some in keys.items()
        for row in connection.execute(_HOLDERS, {"partner": partner, "test": test, "keys": some})
    ]


def held_with(connection: Connection, keys: Sequence[str]) -> list[Copy]:
    """Of any partner or none, since a document from an unknown sender has none yet."""
    return list(map(copy_of, connection.execute(_HELD, {"keys": keys})))


def copy_of(row: Stored) -> Copy:
    values = row._mapping
    return Copy(**{name: values[name] for name in _COPY}, state=convert(values, State))


def save(connection: Connection, freed: Iterable[Claim], made: Iterable[Claim]) -> None:
    by_scope: defaultdict[Scope, list[Claim]] = defaultdict(list)
    for claim in freed:
        by_scope[claim.partner, claim.test].append(claim)
    for (partner, test), some in by_scope.items():
        keys, pairs = [claim.key for claim in some], [claim.key + claim.document for claim in some]
        connection.execute(_FREE, {"partner": partner, "test": test, "keys": keys, "pairs": pairs})
    insert_all(connection, claims, [claim._asdict() for claim in made])
