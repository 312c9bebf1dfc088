"""The versions of specs under which each partner's claims were made."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from crossdock.records.bulk import among, insert_all
from crossdock.records.schema import claim_specs, spec_versions


class ClaimSpec(NamedTuple):
    partner: str
    standard: str
    type: str
    spec: str
    signature: str
    receiver: str


_ALL = select(*claim_specs.c[ClaimSpec._fields])
_OF_PARTNERS = _ALL.where(among(claim_specs.c.partner, "partners"))
_SOURCE = select(spec_versions.c.source).where(spec_versions.c.signature == bindparam("of"))


def of_partners(connection: Connection, partners: Collection[str]) -> set[ClaimSpec]:
    return {ClaimSpec(*row) for row in connection.execute(_OF_PARTNERS, {"partners": list(partners)})}


def unsigned(connection: Connection) -> list[ClaimSpec]:
    """Those that a site of format 1 knew only by name."""
    return [ClaimSpec(*row) for row in connection.execute(_ALL.where(claim_specs.c.signature == ""))]


def source(connection: Connection, signature: str) -> bytes:
    found: bytes = connection.execute(_SOURCE, {"of": signature}).scalar_one()
    return found


def add(connection: Connection, used: ClaimSpec, text: bytes) -> None:
    insert_all(connection, spec_versions, [{"signature": used.signature, "source": text}], unless_there=True)
    insert_all(connection, claim_specs, [used._asdict()], unless_there=True)


def remove(connection: Connection, used: ClaimSpec) -> None:
    connection.execute(claim_specs.delete().filter_by(**used._asdict()))
