"""The claims on some keys."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import Connection, bindparam, select

from crossdock.lifecycle.copies import Scope
from crossdock.lifecycle.ledger import Claim
from crossdock.records.bulk import among, insert_all
from crossdock.records.schema import claims

_KEYS = (claims.c.partner == bindparam("partner"), claims.c.test == bindparam("test"), among(claims.c.key, "keys"))
_HOLDERS = select(*claims.c[Claim._fields]).where(*_KEYS)
_FREE = claims.delete().where(*_KEYS, among(claims.c.key + claims.c.document, "pairs"))


def on(connection: Connection, keys: Mapping[Scope, Sequence[str]]) -> list[Claim]:
    return [
        Claim(*row)
        for (partner, test), some in keys.items()
        for row in connection.execute(_HOLDERS, {"partner": partner, "test": test, "keys": some})
    ]


def save(connection: Connection, freed: Iterable[Claim], made: Iterable[Claim]) -> None:
    by_scope: defaultdict[Scope, list[Claim]] = defaultdict(list)
    for claim in freed:
        by_scope[claim.partner, claim.test].append(claim)
    for (partner, test), some in by_scope.items():
        keys, pairs = [claim.key for claim in some], [claim.key + claim.document for claim in some]
        connection.execute(_FREE, {"partner": partner, "test": test, "keys": keys, "pairs": pairs})
    insert_all(connection, claims, [claim._asdict() for claim in made])
