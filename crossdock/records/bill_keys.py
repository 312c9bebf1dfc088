"""The index in which a bill's look-alikes and its original are sought."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any
from zlib import crc32

from sqlalchemy import Connection, Text, bindparam, exists, func, literal_column, select

from crossdock.bills.facts import Bill, Purpose
from crossdock.bills.index_keys import MOST_UNDER_A_KEY, keys_of
from crossdock.lifecycle.bill_index import ANY_PARTNER
from crossdock.lifecycle.copies import Copy, Scope
from crossdock.records import engines
from crossdock.records.bulk import among, each_of, insert_all
from crossdock.records.schema import bill_keys

LOCKS = 64
_IF_RELEASED = 10_000_000  # more than the number of any day

_SOUGHT = each_of("keys")
_UNDER_IT = (
    bill_keys.c.key == _SOUGHT.c.value,
    bill_keys.c.partner == bindparam("partner"),
    bill_keys.c.test == bindparam("test"),
)
_FIRST = (
    select(bill_keys.c.document)
    .where(*_UNDER_IT)
    .order_by(bill_keys.c.precedence.desc())
    .limit(MOST_UNDER_A_KEY)
    .correlate(_SOUGHT)
    .subquery()
)
_SPACE = literal_column("' '", Text)  # a bound one would be written into the statement anew for each call
_CANDIDATES = (
    select(select(func.aggregate_strings(_FIRST.c.document, _SPACE)).scalar_subquery())  # type: ignore[arg-type]
    .select_from(_SOUGHT)
    .where(exists().where(*_UNDER_IT))
)
_REMOVE = bill_keys.delete().where(among(bill_keys.c.key, "keys"), among(bill_keys.c.document + "", "ids"))


def lock(connection: Connection, bills: Collection[Bill]) -> None:
    """A writer has its own partners to itself. It meets others by a bill of lading, or in a chain that spans two."""
    shared = (crc32(key.encode()) % LOCKS for bill in bills for key in keys_of(bill).across_partners)
    adjusts = any(bill.purpose is not Purpose.NEW for bill in bills)
    engines.lock_also(connection, range(LOCKS) if adjusts else shared)


def candidates(connection: Connection, bills: Iterable[tuple[Scope, Bill]]) -> set[str]:
    keys: defaultdict[Scope, set[str]] = defaultdict(set)
    for scope, bill in bills:
        keys[scope].update(keys_of(bill).sought)
        keys[ANY_PARTNER, scope[1]].update(keys_of(bill).across_partners)
    return {
        name
        for (partner, test), some in keys.items()
        if some
        for names in connection.scalars(_CANDIDATES, {"partner": partner, "test": test, "keys": sorted(some)})
        for name in names.split()
    }


def save(connection: Connection, removed: Collection[Copy], added: Iterable[Copy]) -> None:
    if gone := _rows(removed):
        connection.execute(_REMOVE, {"keys": list({row["key"] for row in gone}), "ids": [bill.id for bill in removed]})
    insert_all(connection, bill_keys, _rows(added), unless_there=True)


def _rows(bills: Iterable[Copy]) -> list[dict[str, Any]]:
    rows = []
    for bill in bills:
        keys, name, test = keys_of(bill.facts_for_later_bills), bill.id, bill.test
        precedence = (bill.facts.day or 0) + _IF_RELEASED * bill.is_released
        for partner, some in ((bill.partner, keys.filed), (ANY_PARTNER, keys.across_partners)):
            rows += [
                {"key": key, "partner": partner, "test": test, "precedence": precedence, "document": name}
                for key in some
            ]
    return rows
