"""The headers around each group of documents, and whether it has been acknowledged."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec.json import encode
from sqlalchemy import ColumnElement, Connection, bindparam, exists, select

from crossdock.acknowledgements import unit_of
from crossdock.lifecycle.states import RELEASED, Answer
from crossdock.records.bulk import insert_all, update_all
from crossdock.records.documents import Stored, group_from
from crossdock.records.schema import contents, documents, envelopes
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS, Group

INTERCHANGE = 0  # the group number of the row that stands for a TA1

# The groups that one acknowledgement speaks of.
Unit = list[Group]

_UNANSWERED = (
    select(envelopes.c.headers)
    .where(envelopes.c.delivery == bindparam("of"), envelopes.c.answered_by.is_(None))
    .order_by(envelopes.c.interchange, envelopes.c.group)
)
_ENVELOPE = (envelopes.c.delivery == bindparam("of")) & (envelopes.c.interchange == bindparam("i"))
_ENVELOPE &= envelopes.c.group == bindparam("g")
_ANSWERED_BY = select(envelopes.c.answered_by).where(_ENVELOPE)
_ANSWER = envelopes.update().where(_ENVELOPE).values(partner=None)
_IN_GROUP = (documents.c.delivery == bindparam("of")) & (documents.c.interchange == bindparam("i"))
_IN_GROUP &= documents.c.group == bindparam("g")
_VERDICTS = (
    select(
        *documents.c["type", "control", "version", "answer", "wants_answer", "acknowledgement", "partner"],
        contents.c.issues,
    )
    .outerjoin_from(
        documents, contents, (documents.c.answer == Answer.REJECT) & (contents.c.document == documents.c.id)
    )
    .where(_IN_GROUP)
    .order_by(documents.c.serial)
)
_MARK = documents.update().where(_IN_GROUP, documents.c.answer != Answer.NEVER)


def keep(connection: Connection, delivery: str, groups: Iterable[Group]) -> None:
    rows = [
        {
            "delivery": delivery,
            "interchange": group.interchange.position,
            "group": group.position,
            "headers": encode(group),
        }
        for group in groups
    ]
    insert_all(connection, envelopes, rows, unless_there=True)


def unanswered(connection: Connection, delivery: str) -> list[Unit]:
    units: dict[tuple[int, int], Unit] = {}
    for group in map(group_from, connection.scalars(_UNANSWERED, {"of": delivery})):
        units.setdefault(unit_of(group), []).append(group)
    return list(units.values())


def is_answered(connection: Connection, delivery: str, interchange: int, group: int) -> bool:
    return connection.scalar(_ANSWERED_BY, {"of": delivery, "i": interchange, "g": group}) is not None


def mark_answered(connection: Connection, delivery: str, unit: Unit, by: str) -> None:
    connection.execute(_ANSWER, [_bound(delivery, group) | {"answered_by": by} for group in unit])


def verdicts_in(connection: Connection, delivery: str, group: Group) -> Iterator[Stored]:
    return iter(connection.execute(_VERDICTS, _bound(delivery, group)))


def mark_documents(connection: Connection, delivery: str, unit: Unit, columns: Mapping[str, object]) -> None:
    """Those that the unit's acknowledgement speaks of."""
    connection.execute(_MARK, [_bound(delivery, group) | dict(columns) for group in unit])


def owe_ta1s(connection: Connection, delivery: str, partners: Mapping[int, str | None]) -> None:
    """By interchange: the partner that is owed its TA1, if any is."""
    rows = [
        {"delivery": delivery, "interchange": interchange, "group": INTERCHANGE, "partner": partner}
        for interchange, partner in partners.items()
    ]
    update_all(connection, envelopes, rows, "delivery", "interchange", "group")


def has_released_in_spite_of_it(connection: Connection, delivery: str, unit: Unit) -> bool:
    """Whether a document was approved in spite of a fault in these groups or their interchange."""
    taken = documents.c.status.in_(RELEASED) & ~documents.c.valid & (documents.c.answer == Answer.NEVER)
    return bool(connection.scalar(select(exists().where(_within(delivery, unit), taken))))


def unattributed(connection: Connection, delivery: str, unit: Unit) -> list[Stored]:
    """The `id`, `status` and `valid` of the unit's documents whose sender is not known."""
    unknown = documents.c.partner.is_(None) & documents.c.type.not_in(ACKNOWLEDGEMENTS)
    return list(
        connection.execute(select(*documents.c["id", "status", "valid"]).where(_within(delivery, unit), unknown))
    )


def set_answers(connection: Connection, answers: Mapping[str, Answer]) -> None:
    update_all(connection, documents, [{"id": name, "answer": answer} for name, answer in answers.items()], "id")


def _within(delivery: str, unit: Unit) -> ColumnElement[bool]:
    inside = (documents.c.delivery == delivery) & (documents.c.interchange == unit[0].interchange.position)
    if unit[0].position == INTERCHANGE:
        return inside
    return inside & documents.c.group.in_([group.position for group in unit])


def _bound(delivery: str, group: Group) -> dict[str, object]:
    return {"of": delivery, "i": group.interchange.position, "g": group.position}
