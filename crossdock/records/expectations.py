"""Which documents have had the answer that is expected of them, and when."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, Table, func, literal_column, select, type_coerce

from crossdock.assessment.plan import Cause
from crossdock.config.expectations import Expectation
from crossdock.lifecycle.states import Answer, SendState, Status
from crossdock.records.bulk import insert_all
from crossdock.records.schema import Moment, attempts, documents, expectations, now, outbound, sends, ties

Result = Literal["on_time", "late", "missed", "waiting"]

# Spelt as its index has it.
NO_ACKNOWLEDGEMENT = outbound.c.purpose != literal_column("'acknowledgement'")
# These are changes by their nature. A change of any other type starts no clock of its own.
_CHANGES = ("860", "865", "876", "ORDCHG")
_CANCELLATION = "cancellation"


class Asked(NamedTuple):
    """A document that is to be answered."""

    id: str
    number: str | None
    at: datetime  # when it was received, or delivered
    answered_at: datetime | None
    cancelled_at: datetime | None

    def result(self, expected: Expectation, moment: datetime) -> Result | None:
        """None: it was cancelled in time, and never answered."""
        due = self.at + expected.within
        if self.answered_at:
            return "on_time" if self.answered_at <= due else "late"
        if self.cancelled_at and self.cancelled_at <= due:
            return None
        return "missed" if due < moment else "waiting"


def adopt(connection: Connection, configured: Mapping[str, Iterable[Expectation]]) -> None:
    wanted = {(partner, one.key) for partner, its in configured.items() for one in its}
    known = adopted(connection)
    for partner, key in known.keys() - wanted:
        connection.execute(expectations.delete().where(expectations.c.partner == partner, expectations.c.key == key))
    rows = [{"partner": partner, "key": key, "since": now()} for partner, key in wanted - known.keys()]
    insert_all(connection, expectations, rows)


def adopted(connection: Connection) -> dict[tuple[str, str], datetime]:
    """By partner and key, since when each has been configured."""
    return {(row.partner, row.key): row.since for row in connection.execute(select(expectations))}


def overdue(
    connection: Connection,
    partner: str,
    expected: Expectation,
    since: datetime,
    moment: datetime,
    subjects: Collection[str] | None = None,
) -> list[Asked]:
    found = asked(connection, partner, expected, since, subjects, unanswered=True)
    return [one for one in found if not one.cancelled_at and one.result(expected, moment) == "missed"]


def asked(
    connection: Connection,
    partner: str,
    expected: Expectation,
    since: datetime,
    subjects: Collection[str] | None = None,
    *,
    unanswered: bool = False,
) -> list[Asked]:
    """Those that were received or written since then, but for test traffic."""
    table, written = (outbound, outbound.c.created_at) if expected.sent else (documents, documents.c.received_at)
    theirs = [table.c.partner == partner, written >= since, ~table.c.test, table.c.subject.is_not(None)]
    theirs += [NO_ACKNOWLEDGEMENT] if expected.sent else []
    theirs += [] if subjects is None else [table.c.subject.in_(subjects)]
    silent = (_CANCELLATION, "other", *(() if expected.type in _CHANGES else ("change",)))
    answered = _first_answer(table, written, expected).scalar_subquery()
    query = select(*table.c["id", "number", "subject"], written, _arrived(table), answered).where(
        *theirs,
        table.c.type == expected.type,
        func.coalesce(table.c.kind, "").not_in(silent),
        *_asks(table),
        *[answered.is_(None)] * unanswered,
    )
    rows: Sequence[Any] = connection.execute(query).all()
    cancellations = defaultdict(list)
    if any(row[-1] is None for row in rows):
        cancelling = select(table.c.subject, written).where(*theirs, table.c.kind == _CANCELLATION)
        for subject, at in connection.execute(cancelling.where(*([] if expected.sent else [table.c.has_claims]))):
            cancellations[subject].append(at)
    return [
        Asked(name, number, at, answer, min((one for one in cancellations.get(its, ()) if one >= made), default=None))
        for name, number, its, made, at, answer in rows
    ]


def _asks(table: Table) -> list[ColumnElement[bool]]:
    """Nobody answers what never reached them, was refused for its syntax, or only repeats."""
    if table is outbound:
        return [table.c.state == SendState.SENT, func.coalesce(table.c.verdict, "") != "rejected"]
    return [table.c.has_claims, func.coalesce(table.c.cause, "").not_in((Cause.SENT_AGAIN, Cause.REPEATS_EARLIER))]


def _first_answer(table: Table, written: ColumnElement[Any], expected: Expectation) -> Select[datetime]:
    own, other = ties.alias("own"), ties.alias("other")
    if expected.sent:
        answers, made = documents, documents.c.received_at
        counts = [documents.c.status != Status.REJECTED, documents.c.answer != Answer.REJECT]
    else:
        answers, made, counts = outbound, outbound.c.created_at, _asks(outbound)
    # So that the way is by the ties, and not through all of the partner's documents of that type.
    its_arrival = select(_arrived(answers)).where(
        answers.c.id == other.c.document, answers.c.type == expected.answer, made >= written, *counts
    )
    return (
        select(func.min(its_arrival.correlate(other, table).scalar_subquery(), type_=Moment))
        .select_from(own)
        .join(other, (other.c.number == own.c.number) & (other.c.partner == own.c.partner))
        .where(own.c.document == table.c.id, own.c.kind + ":" + own.c.number == table.c.subject)
        .where(other.c.test == own.c.test, other.c.kind == own.c.kind, other.c.document != own.c.document)
        .correlate(table)
    )


def _arrived(table: Table) -> ColumnElement[datetime]:
    """One that went straight to a mailbox had no attempt."""
    if table is documents:
        return documents.c.received_at
    delivered = (
        select(func.min(attempts.c.at))
        .join_from(sends, attempts, attempts.c.send == sends.c.id)
        .where(sends.c.outbound == func.coalesce(outbound.c.interchange, outbound.c.id), attempts.c.error.is_(None))
        .correlate(outbound)
    )
    return type_coerce(func.coalesce(delivered.scalar_subquery(), outbound.c.created_at), Moment)
