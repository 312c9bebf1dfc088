"""How a partner has done: answers on time, rejections and held bills, by day or by week."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from statistics import median
from typing import Any, Literal, get_args

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, case, exists, func, select

from crossdock.config.expectations import Expectation
from crossdock.lifecycle.states import Answer, Status
from crossdock.records import days, expectations
from crossdock.records.expectations import NO_ACKNOWLEDGEMENT, Result
from crossdock.records.schema import documents, outbound, releases
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS

Span = Literal["week", "month", "quarter"]

MOST_OVERDUE = 20
_STEPS: dict[Span, tuple[int, int]] = {"week": (7, 1), "month": (30, 1), "quarter": (13, 7)}  # how many, of what days

# In which bucket, what came of them, and how many.
type _Count = tuple[int, str, int]


class Bucket(Struct):
    since: date
    counts: dict[str, int]


class Measure(Struct, kw_only=True):
    """The first of its `counts` is the good result."""

    name: Literal["answers", "received", "sent", "bills"]
    title: str
    counts: dict[str, int]
    percent: float | None  # of those that are not `waiting`: answers on time, or documents rejected, or bills held
    median_seconds: int | None = None  # until the answer
    buckets: list[Bucket]


class Overdue(Struct):
    id: str
    type: str
    number: str | None
    answer: str
    due_at: datetime


class Scorecard(Struct):
    partner: str
    since: date
    until: date
    days_in_bucket: int
    measures: list[Measure]
    overdue: list[Overdue]  # the latest that still have no answer


def of_partner(
    connection: Connection, partner: str, expected: Sequence[Expectation], span: Span, moment: datetime
) -> Scorecard:
    """Whole days up to `moment`, in its zone. A document counts on the day that it came or went. Tests do not count."""
    steps, length = _STEPS[span]
    card = Scorecard(partner, moment.date() - timedelta(steps * length - 1), moment.date(), length, [], [])
    starts = days.starts(card.since, steps, moment.tzinfo, length)
    for one in expected:
        _add_answers(card, one, expectations.asked(connection, partner, one, starts[0]), moment, starts)
    card.overdue = sorted(card.overdue, key=lambda one: one.due_at, reverse=True)[:MOST_OVERDUE]
    received = _received(connection, partner, starts)
    theirs = [(at, "rejected" if rejected else "not_rejected", count) for at, rejected, _, count in received]
    bills = [(at, fate, count) for at, _, fate, count in received if fate]
    verdicts = ("not_rejected", "rejected")
    card.measures += [
        _measure(card, "received", "Its documents that we rejected", verdicts, theirs),
        _measure(card, "sent", "Our documents that it rejected", verdicts, _sent(connection, partner, starts)),
        _measure(card, "bills", "Its bills that were held", ("passed", "held_and_decided", "still_held"), bills),
    ]
    return card


def _add_answers(
    card: Scorecard, expected: Expectation, found: list[expectations.Asked], moment: datetime, starts: list[datetime]
) -> None:
    results = [(one, one.result(expected, moment)) for one in found]
    whose, other = ("Its", "our") if expected.sent else ("Our", "its")
    title = f"{whose} {expected.answer} within {_in_words(expected.within)} of {other} {expected.type}"
    counts = ((bisect_right(starts, one.at) - 1, result, 1) for one, result in results if result)
    measure = _measure(card, "answers", title, get_args(Result), counts)
    if waits := [(one.answered_at - one.at).total_seconds() for one in found if one.answered_at]:
        measure.median_seconds = max(0, round(median(waits)))
    card.measures.append(measure)
    card.overdue += [
        Overdue(one.id, expected.type, one.number, expected.answer, one.at + expected.within)
        for one, result in results
        if result == "missed" and not one.cancelled_at
    ]


def _measure(card: Scorecard, name: Any, title: str, results: Sequence[str], counts: Iterable[_Count]) -> Measure:
    last = (card.until - card.since).days // card.days_in_bucket
    by_bucket: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for at, result, count in counts:
        by_bucket[max(0, at)][result] += count
    buckets = [
        Bucket(card.since + timedelta(at * card.days_in_bucket), {result: by_bucket[at][result] for result in results})
        for at in range(last + 1)
    ]
    totals = {result: sum(bucket.counts[result] for bucket in buckets) for result in results}
    whole, good = sum(totals.values()) - totals.get("waiting", 0), totals[results[0]]
    percent = round(100 * (good if name == "answers" else whole - good) / whole, 1) if whole else None
    return Measure(name=name, title=title, counts=totals, percent=percent, buckets=buckets)


def _received(connection: Connection, partner: str, starts: list[datetime]) -> Sequence[Any]:
    """By bucket, whether it was rejected and, for a bill that is no duplicate, what came of it."""
    row = documents.c
    # To reject one that was released is to give up its dispatch, which says nothing of the partner.
    by_operator = case((row.status == Status.REJECTED, ~exists().where(releases.c.document == row.id)), else_=False)
    rejected = (row.answer == Answer.REJECT) & (row.status != Status.APPROVED) | by_operator
    fate = case(
        (row.effect.is_(None) | (row.status == Status.DUPLICATE), None),
        (row.status == Status.REVIEW, "still_held"),
        (row.status == Status.ACCEPTED, "passed"),
        else_="held_and_decided",
    )
    theirs = (row.partner == partner, row.received_at >= starts[0], ~row.test, row.type.not_in(ACKNOWLEDGEMENTS))
    return _counted(connection, (_bucket(row.received_at, starts), rejected, fate), theirs)


def _sent(connection: Connection, partner: str, starts: list[datetime]) -> Sequence[Any]:
    row = outbound.c
    verdict = case((row.verdict == "rejected", "rejected"), else_="not_rejected")
    ours = (row.partner == partner, row.created_at >= starts[0], NO_ACKNOWLEDGEMENT, ~row.test)
    return _counted(connection, (_bucket(row.created_at, starts), verdict), ours)


def _counted(
    connection: Connection, by: Sequence[ColumnElement[Any]], conditions: Sequence[ColumnElement[bool]]
) -> Sequence[Any]:
    rows = select(*(one.label(f"by{at}") for at, one in enumerate(by))).where(*conditions).subquery()
    return connection.execute(select(*rows.c, func.count()).group_by(*rows.c)).all()


def _bucket(moment: ColumnElement[Any], starts: list[datetime], first: int = 0) -> Any:
    """By halves, since SQLite knows no time zones."""
    if not (half := len(starts) // 2):
        return first
    earlier, later = _bucket(moment, starts[:half], first), _bucket(moment, starts[half:], first + half)
    return case((moment < starts[half], earlier), else_=later)


def _in_words(length: timedelta) -> str:
    seconds = round(length.total_seconds())
    units = (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))
    unit, count = next((unit, seconds // size) for unit, size in units if seconds % size == 0)
    return f"{count:,} {unit}{'s' * (count != 1)}"
