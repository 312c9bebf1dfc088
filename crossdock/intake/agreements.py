"""What the records say of the loads and orders that a batch's bills name: all that they are matched against."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from msgspec.json import decode
from sqlalchemy import Connection

from crossdock.assessment.stages import Assessment
from crossdock.bills.facts import Purpose
from crossdock.lifecycle.copies import Copy, Scope, scope_of
from crossdock.lifecycle.matches import Book, Matches, policy_of
from crossdock.lifecycle.states import RELEASED, SendState, Status
from crossdock.mapping.spec import Circumstances, Spec
from crossdock.matching.agreements import Agreements, Paper
from crossdock.matching.policy import TIED_BY, Against
from crossdock.matching.terms import OURS, THEIRS, Role, Terms, terms_of, unread_terms
from crossdock.records import copies, matched, schema, sends, ties
from crossdock.records.ties import Tied
from crossdock.sending.sent_numbers import CANCELLATION, Earlier
from crossdock.syntax.envelope import Received
from crossdock.syntax.reader import read
from crossdock.ties import LOAD, Tie

# From a PRO to a status report, from that to the tender, and from the tender's other numbers to their bills.
STEPS = 3
# A reference that more loads have than this is an account's number, or a placeholder.
MOST_LOADS = 25
_VOID = (Status.REJECTED, Status.SUPERSEDED, Status.DUPLICATE)


def read_matches(
    connection: Connection, assessments: Iterable[Assessment], bills: list[Copy]
) -> tuple[list[Copy], Matches]:
    """Gives `bills` with all others that are under the same loads and orders."""
    matched_alike: defaultdict[tuple[Scope, Against], list[Assessment]] = defaultdict(list)
    for one in assessments:
        if policy := policy_of(one):
            matched_alike[scope_of(one), policy.against].append(one)
    readers = {key: _Reader(connection, *key, some[0]) for key, some in matched_alike.items()}
    neighbours = {name for key, reader in readers.items() for name in reader.bills_beside(matched_alike[key], bills)}
    known = {bill.id: bill for bill in bills}
    bills = [*({bill.id: bill for bill in copies.with_their_chains(connection, neighbours)} | known).values()]
    return bills, Matches({key: reader.book(bills) for key, reader in readers.items()})


class _Reader:
    """For one partner's tenders, or its orders."""

    def __init__(self, connection: Connection, scope: Scope, against: Against, first: Assessment) -> None:
        self._connection, self._scope, self._against, self._kind = connection, scope, against, TIED_BY[against]
        self._specs = {spec.file.document: spec for spec in first.plan.our_specs}
        self._currency = first.plan.circumstances.currency
        self._sought: set[str] = set()
        self._crowded: set[str] = set()
        self._found: dict[str, Tied] = {}
        self._ties: dict[str, list[Tie]] = {}

    def bills_beside(self, assessments: Collection[Assessment], bills: Collection[Copy]) -> list[str]:
        numbers = {tie.number for one in assessments for tie in one.mapped.ties if tie.kind == self._kind}
        # An adjustment may name only its original.
        adjusts = any(one.mapped.bill and one.mapped.bill.purpose is not Purpose.NEW for one in assessments)
        self._follow(numbers | self._numbers_of([bill.id for bill in bills if adjusts or bill.state.chain]))
        # How a consolidated bill is divided depends on what else is billed for its other loads.
        self._follow(self._numbers_of(self._released()))
        return self._released()

    def book(self, bills: Collection[Copy]) -> Book:
        ours = [bill.id for bill in bills if bill.scope == self._scope]
        self._follow(self._numbers_of([name for name in ours if name in self._found]))
        self._find_cancelled_notices()
        papers = [(one, role) for one in self._found.values() if (role := self._role_of(one))]
        papers.sort(key=lambda pair: (pair[0].at, pair[0].serial))
        received = [one.id for one, role in papers if one.direction == "received" and role is not Role.STATUS]
        terms = self._received([*received, *(bill.id for bill in bills)])
        terms |= self._sent([one.id for one, _ in papers if one.direction == "sent"])
        lost = self._lost()
        entered = (
            Paper(one.id, role, terms.get(one.id) or self._terms(one.id, {}), lost.get(one.id)) for one, role in papers
        )
        book = Book(Agreements(self._against, entered, self._currency), self._crowded)
        for bill in bills:
            book.file(bill.id, terms[bill.id], is_own=bill.scope == self._scope)
        return book

    def _lost(self) -> dict[str, str]:
        """Ours that the partner plainly does not have, and why. A cancellation stands until it is given up."""
        ours = [one.id for one in self._found.values() if one.direction == "sent"]
        lost = {}
        for one in matched.failed_or_rejected(self._connection, ours):
            tries = sends.where(self._connection, schema.sends.c.outbound == one.carrier)
            is_given_up = {send.state for send in tries} == {SendState.ABANDONED}
            if (is_given_up or one.kind != CANCELLATION) and not Earlier(one, tries).holds_number:
                lost[one.id] = "rejected by the partner's acknowledgement" if one.is_rejected else "never delivered"
        return lost

    def _released(self) -> list[str]:
        return [one.id for one in self._found.values() if one.state in RELEASED and not self._role_of(one)]

    def _follow(self, numbers: set[str]) -> None:
        partner, test = self._scope
        for _ in range(STEPS):
            if not (numbers := numbers - self._sought):
                return
            self._sought |= numbers
            rows = ties.tied_to(self._connection, partner, self._kind, numbers, test=test)
            self._note_crowded(rows)
            fresh = {one.id: one for one in rows if one.number not in self._crowded}
            self._found |= fresh
            if self._against == "order":  # which has only the one number
                return
            numbers = self._numbers_of([name for name, one in fresh.items() if self._role_of(one)])

    def _note_crowded(self, rows: list[Tied]) -> None:
        subjects: defaultdict[str, set[str | None]] = defaultdict(set)
        papers = [one for one in rows if self._against == "tender" and self._role_of(one)]
        for one in papers:
            subjects[one.number].add(one.subject)
        own = {one.number for one in papers if one.main and one.direction == "sent"}
        self._crowded |= {number for number, its in subjects.items() if len(its) > MOST_LOADS} - own

    def _find_cancelled_notices(self) -> None:
        """A ship notice's cancellation may give nothing but its number."""
        notices = [one for one in self._found.values() if self._role_of(one) is Role.SHIP_NOTICE]
        if numbers := {one.subject.partition(":")[2] for one in notices if one.subject}:
            rows = ties.tied_to(self._connection, self._scope[0], LOAD, numbers, test=self._scope[1])
            self._found |= {one.id: one for one in rows if one.main and self._role_of(one) is Role.SHIP_NOTICE}

    def _role_of(self, one: Tied) -> Role | None:
        """A partner's refusal counts while it is held. Its ship notice does not."""
        if one.direction == "sent":
            return OURS[self._against].get(one.type)
        role = THEIRS[self._against].get(one.type)
        counts = one.state in RELEASED if role is Role.SHIP_NOTICE else one.state not in _VOID
        return role if counts else None

    def _numbers_of(self, ids: Collection[str]) -> set[str]:
        if unread := [name for name in ids if name not in self._ties]:
            found = ties.of(self._connection, unread)
            self._ties |= {name: [tie for tie in found[name] if tie.kind == self._kind] for name in unread}
        return {tie.number for name in ids for tie in self._ties[name]}

    def _received(self, ids: list[str]) -> dict[str, Terms]:
        self._numbers_of(ids)
        return {
            row.id: self._terms(row.id, decode(row.data)) if row.data else self._unread(row)
            for row in matched.received(self._connection, ids)
        }

    def _sent(self, ids: list[str]) -> dict[str, Terms]:
        self._numbers_of(ids)
        found = {}
        for row in matched.sent(self._connection, ids):
            data = _as_mapped(self._specs.get(row.type), row.data)
            found[row.id] = self._terms(row.id, data) if data else self._unread(row)
        return found

    def _terms(self, name: str, data: dict[str, Any]) -> Terms:
        self._numbers_of([name])
        return terms_of(data, [tie for tie in self._ties[name] if tie.number not in self._crowded])

    def _unread(self, row: Any) -> Terms:
        return unread_terms(dict(row._mapping) | {"shipmentId": row.number}, self._ties[row.id])


def _as_mapped(spec: Spec | None, interchange: bytes) -> dict[str, Any] | None:
    """As its partner reads it."""
    found = next(read(interchange), None) if interchange else None
    if not (spec and isinstance(found, Received) and found.documents):
        return None
    mapped = spec.map(spec.open(found.documents[0], Circumstances()), Circumstances())
    return decode(mapped.data, type=dict[str, Any]) if mapped.data else None
