"""One row for each delivery, which backs its dedup key for good."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import Connection, Row, bindparam, case, literal_column, select

from crossdock.records.bulk import among
from crossdock.records.database import for_each_dialect
from crossdock.records.schema import deliveries, now

# Spelt out, not bound, so that the database can see that its partial index applies.
NOT_DONE = deliveries.c.status != literal_column("'done'")

_BY_ID = select(deliveries).where(deliveries.c.id == bindparam("delivery"))
_UPDATE = deliveries.update().where(deliveries.c.id == bindparam("delivery"))
_FINISH = _UPDATE.values(status=case((deliveries.c.error.is_(None), "done"), else_="failed")).returning(deliveries)
_ADMIT = for_each_dialect(
    lambda insert: insert.on_conflict_do_update(
        index_elements=["id"],
        set_={"repeats": deliveries.c.repeats + 1},
        where=deliveries.c.sha256 == insert.excluded.sha256,
    ).returning(deliveries),
    deliveries,
)


# The transport of a file that another system has dealt with already. Nothing is ever sent for it.
HISTORY = "history"


class Delivery(Struct, kw_only=True):
    id: str
    workflow_id: str
    transport: str
    partner: str
    key: str
    sha256: str
    size: int
    content_type: str | None = None
    filename: str | None = None
    receipt: bytes | None = None
    repeats: int = 0
    status: str = "received"
    error: str | None = None
    documents: int | None = None
    received_at: datetime
    progressed_at: datetime
    pruned_at: datetime | None = None

    @property
    def record_only(self) -> bool:
        return self.transport == HISTORY

    @property
    def finished(self) -> bool:
        return self.status != "received"


class Job(Struct, frozen=True):
    """Work on a delivery. Whatever it leaves to be sent is for the workflow named as `driver` to see through."""

    delivery: str
    driver: str
    by_operator: bool = False  # a replay, which sends the partner nothing until it is told to


def admit(connection: Connection, arrival: Delivery) -> Delivery:
    """The row that holds the arrival's key: its own, or the first one's. A true repeat is counted on it."""
    row = connection.execute(_ADMIT(connection), asdict(arrival)).first()
    return from_row(row or connection.execute(_BY_ID, {"delivery": arrival.id}).one())


def find(connection: Connection, delivery: str) -> Delivery | None:
    row = connection.execute(_BY_ID, {"delivery": delivery}).first()
    return from_row(row) if row else None


def get(connection: Connection, delivery: str) -> Delivery:
    return from_row(connection.execute(_BY_ID, {"delivery": delivery}).one())


def pruned_among(connection: Connection, ids: Iterable[str]) -> set[str]:
    query = select(deliveries.c.id).where(among(deliveries.c.id, "ids"), deliveries.c.pruned_at.is_not(None))
    return set(connection.scalars(query, {"ids": list(ids)}))


def in_order_of_receipt(connection: Connection, ids: Iterable[str]) -> list[str]:
    """An id that is no delivery's is left out."""
    query = select(deliveries.c.id).where(among(deliveries.c.id, "ids")).order_by(*deliveries.c["received_at", "id"])
    return list(connection.scalars(query, {"ids": list(ids)}))


def note_progress(connection: Connection, /, delivery: str, **columns: object) -> None:
    connection.execute(_UPDATE, {"delivery": delivery, "progressed_at": now(), **columns})


def finish(connection: Connection, delivery: str) -> Delivery:
    return from_row(connection.execute(_FINISH, {"delivery": delivery, "progressed_at": now()}).one())


def dismiss(connection: Connection, delivery: str) -> bool:
    """Let a failed delivery rest. Its bytes stay."""
    failed = deliveries.update().where(deliveries.c.id == delivery, deliveries.c.status == "failed")
    return bool(connection.execute(failed.values(status="dismissed")).rowcount)


def from_row(row: Row[*tuple[Any, ...]]) -> Delivery:
    return Delivery(**row._mapping)
