"""Who holds each claim, followed through a batch of documents so that each sees what those before it did."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

from msgspec import Struct

from crossdock.assessment.stages import Assessment
from crossdock.lifecycle import transitions
from crossdock.lifecycle.states import RELEASED, Change, Rivals, State
from crossdock.lifecycle.verdict import UNMAPPED, claims_of

# Claims are apart for each partner, and for test traffic.
Scope = tuple[str, bool]

_AFTER_EVERY_ROW = 2**62


class Claim(NamedTuple):
    key: str  # a fingerprint or a business key
    partner: str
    test: bool
    rank: int  # 0, unless it is shared with another holder
    document: str


class Copy(Struct, kw_only=True):
    """A document, as far as it takes to free its claims and to tell whether another takes its place."""

    id: str
    delivery: str
    serial: int  # its place in the order of arrival
    partner: str | None
    sender: str
    test: bool
    fingerprint: str
    business_key: str | None
    other_claims: str | None = None  # keys that it holds beside those two, with spaces between
    state: State

    @property
    def scope(self) -> Scope:
        return self.partner or "", self.test

    @property
    def keys(self) -> tuple[str, ...]:
        return (self.fingerprint, self.business_key) if self.business_key else (self.fingerprint,)

    @property
    def all_keys(self) -> tuple[str, ...]:
        return (*self.keys, *(self.other_claims or "").split())


def scope_of(assessment: Assessment) -> Scope:
    return assessment.plan.partner or "", assessment.document.group.interchange.test


class Ledger:
    """Made from the claims on a batch's keys, and the held documents that have those keys."""

    def __init__(self, claims: Iterable[Claim] = (), held: Iterable[Copy] = ()) -> None:
        self._before = set(claims)
        self._holders: dict[tuple[Scope, str], dict[str, int]] = {}  # each holder's rank, the lowest first
        for key, partner, test, rank, document in sorted(self._before):
            self._holders.setdefault(((partner, test), key), {})[document] = rank
        self._giving_way: dict[str, Copy] = {}
        self._by_key: defaultdict[str, list[str]] = defaultdict(list)
        self._arrivals = count(_AFTER_EVERY_ROW)
        self.superseded: dict[str, Copy] = {}  # each in its new state
        for copy in held:
            self._follow(copy)

    def rivals(self, name: str, assessment: Assessment, state: State | None = None) -> Rivals:
        """`state` is its own, if it has been recorded. A document never finds itself."""
        scope = scope_of(assessment)
        twins, *others = [self._holders.get((scope, key), ()) for key in claims_of(assessment)]
        if not (twins or any(others)):
            return Rivals()
        ignored = {name}
        if assessment.mapped.data is not None:
            ignored |= {one for holders in (twins, *others) for one in holders if one in self._giving_way}
        if state and state.duplicate_of:  # to replay a duplicate is to say that it should be processed anyway
            ignored.update(twins)
        if state and state.status in RELEASED:  # whoever shares one of its claims was let through beside it
            ignored.update(one for holders in (twins, *others) if name in holders for one in holders)
        return Rivals(_first([twins], ignored), _first(others, ignored))

    def enter(
        self, name: str, delivery: str, assessment: Assessment | None, change: Change, before: Copy | None = None
    ) -> None:
        """Take note of a transition. `before` is the document as recorded. Only a rejection has no `assessment`."""
        if before:
            self._giving_way.pop(name, None)
            if change.frees_claims:
                self._free(before)
        if assessment is None:
            return
        scope = scope_of(assessment)
        free = [key for key in change.claims if change.shares_claims or self._is_free(scope, key)]
        if self._giving_way or change.state.cause:
            copy = _copy_of(name, delivery, before.serial if before else next(self._arrivals), assessment, change.state)
            # By its own keys alone: one that only an earlier spec takes for the same bill is for a person to judge.
            self._supersede(copy, [key for key in copy.keys if key in free], is_arriving=before is None)
            self._follow(copy)
        for key in free:
            holders = self._holders.setdefault((scope, key), {})
            holders.setdefault(name, max(holders.values()) + 1 if holders else 0)

    def changes(self) -> tuple[list[Claim], list[Claim]]:
        """The claims that have been freed, and those that have been made."""
        now = [
            Claim(key, partner, test, rank, document)
            for ((partner, test), key), holders in self._holders.items()
            for document, rank in holders.items()
        ]
        if not self._before:
            return [], now
        return list(self._before.difference(now)), [claim for claim in now if claim not in self._before]

    def _is_free(self, scope: Scope, key: str) -> bool:
        holders = self._holders.get((scope, key))
        return not holders or holders.keys() <= self._giving_way.keys()

    def _free(self, copy: Copy) -> None:
        for key in copy.all_keys:
            self._holders.get((copy.scope, key), {}).pop(copy.id, None)

    def _follow(self, copy: Copy) -> None:
        if transitions.gives_way(copy.state):
            self._giving_way[copy.id] = copy
            for key in copy.keys:
                self._by_key[key].append(copy.id)

    def _supersede(self, taker: Copy, keys: Iterable[str], *, is_arriving: bool) -> None:
        for key in keys:
            for name in self._by_key.get(key, ()):
                held = self._giving_way.get(name)
                if held and key in held.keys and _takes_place_of(taker, held, is_arriving):
                    self._free(self._giving_way.pop(name))
                    held.state = transitions.supersede(held.state, taker.id)
                    self.superseded[name] = held


def _takes_place_of(taker: Copy, held: Copy, is_arriving: bool) -> bool:
    """A twin does whenever it came. Other content is a correction only if it came later.

    When an operator releases a bill after mending a spec, an unmapped one beside it may now be sound too, and stays.
    """
    same_sender = held.partner == taker.partner if held.partner else held.sender == taker.sender
    is_copy = held.fingerprint == taker.fingerprint or (
        held.serial < taker.serial and (is_arriving or held.state.cause not in UNMAPPED)
    )
    return same_sender and held.test == taker.test and is_copy


def _first(claims: Iterable[Iterable[str]], ignored: set[str]) -> str | None:
    found: Iterator[str] = (one for holders in claims for one in holders if one not in ignored)
    return next(found, None)


def _copy_of(name: str, delivery: str, serial: int, assessment: Assessment, state: State) -> Copy:
    interchange = assessment.document.group.interchange
    return Copy(
        id=name,
        delivery=delivery,
        serial=serial,
        partner=assessment.plan.partner,
        sender=str(interchange.sender or ""),
        test=interchange.test,
        fingerprint=assessment.fingerprint,
        business_key=assessment.mapped.business_key,
        state=state,
    )
