"""Recorded documents, as the lifecycle's ledgers take them."""

from collections.abc import Collection

from msgspec import convert
from msgspec.json import Decoder
from sqlalchemy import Connection, Executable, or_, select

from crossdock.bills.facts import Bill
from crossdock.lifecycle.copies import UNMAPPED, Copy
from crossdock.lifecycle.states import State
from crossdock.records.bulk import among
from crossdock.records.deliveries import HISTORY
from crossdock.records.documents import Stored
from crossdock.records.schema import contents, deliveries, documents
from crossdock.records.waiting import HELD

_BILL = Decoder(Bill)
_PLAIN = tuple(name for name in Copy.__struct_fields__ if name in documents.c)
_COPIES = select(*documents.c[_PLAIN + State.__struct_fields__], contents.c.bill).join_from(
    documents, contents, contents.c.document == documents.c.id
)
_BY_IDS = _COPIES.where(among(documents.c.id, "ids"))
_IN_CHAINS = _COPIES.where(among(documents.c.chain, "ids"), documents.c.chain.is_not(None), documents.c.has_claims)
_GIVING_WAY = _COPIES.where(
    or_(HELD & among(documents.c.fingerprint, "keys"), HELD & among(documents.c.business_key, "keys")),
    or_(~documents.c.has_claims, *(documents.c.cause == cause for cause in UNMAPPED)),
)
_HISTORY = select(deliveries.c.id).where(among(deliveries.c.id, "ids"), deliveries.c.transport == HISTORY)


def giving_way(connection: Connection, keys: Collection[str]) -> list[Copy]:
    """Of any partner or none, since a document from an unknown sender has none yet."""
    return list(map(copy_of, connection.execute(_GIVING_WAY, {"keys": list(keys)}))) if keys else []


def in_history(connection: Connection, some: Collection[Copy]) -> set[str]:
    """Those of their deliveries that were loaded as paid."""
    return set(connection.scalars(_HISTORY, {"ids": list({copy.delivery for copy in some})})) if some else set()


def with_their_chains(connection: Connection, ids: Collection[str], known: Collection[Copy] = ()) -> list[Copy]:
    """The bills that stand among those with these ids and those that are `known`, and in any of their chains."""
    found = {copy.id: copy for copy in known}

    def add(names: Collection[str], query: Executable) -> None:
        if names:
            found.update((row.id, copy_of(row)) for row in connection.execute(query, {"ids": list(names)}))

    add({name for name in ids if name not in found}, _BY_IDS)
    chains = {copy.chain for copy in found.values() if copy.bill}
    add(chains - found.keys(), _BY_IDS)
    add(chains, _IN_CHAINS)
    return [copy for copy in found.values() if copy.stands]


def copy_of(row: Stored) -> Copy:
    values = row._mapping
    bill = _BILL.decode(values["bill"]) if values["bill"] else None
    return Copy(**{name: values[name] for name in _PLAIN}, state=convert(values, State), bill=bill)
