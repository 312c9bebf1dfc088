"""What each delivery's containers held."""

from collections.abc import Sequence

from msgspec.structs import asdict
from sqlalchemy import Connection, select

from crossdock.records.bulk import insert_all
from crossdock.records.schema import documents, members
from crossdock.syntax.members import POSITIONS_IN_A_MEMBER, Member

MOST_DUPLICATES = 10


class StoredMember(Member, kw_only=True):
    delivery: str
    sha256: str | None  # of an attachment, until its delivery is pruned


def keep(connection: Connection, delivery: str, found: Sequence[StoredMember]) -> None:
    """In the place of what an earlier reading found."""
    connection.execute(members.delete().where(members.c.delivery == delivery))
    insert_all(connection, members, list(map(asdict, found)))


def note(connection: Connection, delivery: str, numbers: Sequence[int], error: str) -> None:
    if numbers:
        connection.execute(
            members.update().where(members.c.delivery == delivery, members.c.number.in_(numbers)).values(error=error)
        )


def of_delivery(connection: Connection, delivery: str) -> list[StoredMember]:
    rows = connection.execute(select(members).where(members.c.delivery == delivery).order_by(members.c.number))
    return [StoredMember(**row._mapping) for row in rows]


def attachment(connection: Connection, delivery: str, number: int) -> StoredMember | None:
    which = (members.c.delivery == delivery, members.c.number == number, members.c.kind == "attachment")
    row = connection.execute(select(members).where(*which)).first()
    return StoredMember(**row._mapping) if row else None


def numbers_in(connection: Connection, delivery: str) -> list[tuple[int, str]]:
    """Each document's member, and its own number."""
    query = select(documents.c.interchange, documents.c.number).where(documents.c.delivery == delivery)
    return [(position // POSITIONS_IN_A_MEMBER, number or "") for position, number in connection.execute(query)]


def places_of_duplicates(connection: Connection, document: str) -> list[tuple[str, int, str]]:
    """The delivery, member and number of the first few duplicates of a document that came in containers."""
    query = select(*documents.c["delivery", "interchange", "number"]).where(
        documents.c.duplicate_of == document, documents.c.interchange > POSITIONS_IN_A_MEMBER
    )
    rows = connection.execute(query.limit(MOST_DUPLICATES))
    return [(delivery, position // POSITIONS_IN_A_MEMBER, number or "") for delivery, position, number in rows]


def prune(connection: Connection, deliveries: Sequence[str]) -> list[str]:
    """Gives the hashes of the attachments that they no longer refer to."""
    stored = (members.c.delivery.in_(deliveries), members.c.sha256.is_not(None))
    hashes = list(connection.scalars(select(members.c.sha256).where(*stored).distinct()))
    connection.execute(members.update().where(*stored).values(sha256=None))
    return hashes
