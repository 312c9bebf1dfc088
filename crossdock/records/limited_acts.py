"""What a limited user may act on. An act is carried out by a worker, which sees every record."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import Protocol

from sqlalchemy import Connection, Executable, select

from crossdock.errors import CrossdockError
from crossdock.records.bulk import each_of
from crossdock.records.reach.connections import lifted, reach_of
from crossdock.records.reach.rules import Condition, Reach, Value
from crossdock.records.schema import acts

type Test = Callable[[Reach, Value], Condition]

SHARED = "it also concerns a partner outside your limit, so it takes a user who has both"

_GIVEN = each_of("names")
_CHANGE_NO_BILL = ("answer", "retry", "send")


class Line(Protocol):
    target: str

    def end(self, done: bool, summary: str) -> object: ...


def confine(connection: Connection, act: str, verb: str, lines: Sequence[Line]) -> None:
    """Before an act is stored: refuses it if it names what is out of reach, and each line that reaches further."""
    if not (reach := reach_of(connection)):
        return
    targets = {line.target for line in lines}
    with lifted(connection):
        if connection.scalar(select(acts.c.id).where(acts.c.id == act)):
            raise CrossdockError(f"{act} is the id of another act")
        if unknown := targets - _those(connection, reach, Reach.has_record, targets):
            raise CrossdockError(f"no record has the id {min(unknown)[:100]!r}")
        shared = _those(connection, reach, Reach.has_shared_delivery, targets)
        if verb not in _CHANGE_NO_BILL:
            shared |= _those(connection, reach, Reach.has_shared_bill, targets)
    for line in lines:
        if line.target in shared:
            line.end(False, SHARED)


def is_shared(connection: Connection, name: str) -> bool:
    """Whether a document or delivery also concerns a partner that this connection's user may not see."""
    reach = reach_of(connection)
    with lifted(connection):
        return bool(reach and _those(connection, reach, Reach.has_shared_record, [name]))


def _those(connection: Connection, reach: Reach, test: Test, names: Collection[str]) -> set[str]:
    return set(connection.scalars(_query(reach, test), {"names": list(names)}))


@lru_cache(maxsize=400)
def _query(reach: Reach, test: Test) -> Executable:
    return select(_GIVEN.c.value).where(test(reach, _GIVEN.c.value))
