"""Whether a document in an outbox has gone before, and if so whether it is meant to go again.

A document's copy is one that has gone with the same content, or from the same source under the same number. Its subject
is what a later document would overtake it on: its number, or for a position such as stock, its whole type.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from enum import Enum, auto
from itertools import takewhile

from sqlalchemy import Connection

from crossdock.config.outboxes import Outbox
from crossdock.mapping.spec import Spec
from crossdock.records import outboxes
from crossdock.records.outboxes import Taken
from crossdock.sending.outboxes.drafting import Entry
from crossdock.sending.sent_numbers import goes_once


class Repeat(Enum):
    SECOND_DROP = auto()
    MEANT = auto()
    UNCLEAR = auto()  # such as a tender that comes again after its cancellation


class History:
    """What has gone that bears on some entries. Those that go now are added, since they bear on the rest."""

    def __init__(self, connection: Connection, entries: Sequence[Entry]) -> None:
        self._by_hash: defaultdict[str, list[Taken]] = defaultdict(list)
        self._by_subject: defaultdict[tuple[object, ...], list[Taken]] = defaultdict(list)
        found = outboxes.alike(connection, [one.content for one in entries], [one.source for one in entries])
        specs = {one.request.spec.file.document: one.request.spec for one in entries if one.request}
        runs: defaultdict[tuple[str, str], list[Taken]] = defaultdict(list)
        for one in found:
            runs[one.partner, one.type].append(one)
        for (partner, kind), run in runs.items():
            numbers = None if kind in specs and _is_position(specs[kind]) else [one.number for one in run]
            found += outboxes.since(connection, partner, kind, min(one.serial for one in run), numbers)
        self.last_in_a_failed_file = {one.outbound for one in found if one.last_file_failed}
        for one in sorted({(one.outbound, one.origin): one for one in found}.values(), key=lambda one: one.serial):
            self.add(one)

    def add(self, taken: Taken) -> None:
        self.add_source(taken)
        for number in (taken.number, None):
            self._by_subject[taken.partner, taken.type, taken.test, number].append(taken)

    def add_source(self, taken: Taken) -> None:
        """For a document that is here already, and that another source has given too."""
        for key in (taken.content, taken.source, taken.origin):
            self._by_hash[key].append(taken)

    def with_hash(self, key: str) -> list[Taken]:
        return self._by_hash.get(key, [])

    def last_copy_of(self, entry: Entry) -> Taken | None:
        """One that has a key of its own is not known by its content."""
        if not (request := entry.request):
            return None
        by_content = [] if request.order.key else self.with_hash(entry.content)
        # After a rejection, the same file may go again by a transform that has been put right.
        by_origin = [
            one for one in self.with_hash(entry.origin) if one.verdict != "rejected" or one.content == entry.content
        ]
        copies = (one for one in by_content + by_origin if (one.partner, one.test) == entry.recipient)
        return max(copies, key=lambda one: one.serial, default=None)

    def after(self, copy: Taken, spec: Spec) -> Iterator[Taken]:
        """What has gone since on its subject, the newest first."""
        if spec.file.states == "event" or not (copy.number or _is_position(spec)):
            return iter(())
        same = self._by_subject[copy.partner, copy.type, copy.test, None if _is_position(spec) else copy.number]
        return takewhile(lambda one: one.serial > copy.serial, reversed(same))


class Judge:
    """For one file. `taken_before` has the marks of the entries that an earlier run took from this very file."""

    def __init__(
        self, history: History, outbox: Outbox, entries: Sequence[Entry], taken_before: Collection[str]
    ) -> None:
        self._history, self._outbox, self._taken_before = history, outbox, taken_before
        self._last_place = {key: at for at, entry in enumerate(entries) for key in (entry.content, entry.origin)}
        self._results = {(entry.origin, entry.recipient) for entry in entries}
        self._has_a_new_document = any(entry.request and not history.last_copy_of(entry) for entry in entries)
        self.queued: set[str] = set()  # from this file, in this run

    def displaced_by(self, entry: Entry) -> Taken | None:
        """What its source gave before and gives no longer, as when a transform has come to write another number."""
        gone = [one for one in self._history.with_hash(entry.source) if one.test == entry.recipient[1]]
        lost = (one for one in gone if (one.origin, (one.partner, one.test)) not in self._results)
        return max((one for one in lost if one.verdict != "rejected"), key=lambda one: one.serial, default=None)

    def judge(self, at: int, entry: Entry, copy: Taken) -> Repeat:
        """`at` is the entry's place in the file's list."""
        assert entry.request
        spec = entry.request.spec
        if entry.request.order.key or goes_once(spec):
            return Repeat.SECOND_DROP
        told_to_send = self._outbox.repeats == "send"
        overtaker = next((one for one in self._history.after(copy, spec) if not self._comes_again(one, at)), None)

        if overtaker and overtaker.outbound in self.queued:  # the file itself says that this comes after that
            is_meant = told_to_send or spec.file.states or copy.outbound in self.queued
            return Repeat.MEANT if is_meant else Repeat.UNCLEAR
        if entry.mark in self._taken_before:  # after a crash, or moved back as it was
            return Repeat.SECOND_DROP
        if copy.outbound in self._history.last_in_a_failed_file:  # most likely that file, corrected
            return Repeat.UNCLEAR if overtaker and not self._has_a_new_document else Repeat.SECOND_DROP
        if told_to_send:
            return Repeat.MEANT
        if overtaker:
            return Repeat.MEANT if spec.file.states else Repeat.UNCLEAR
        return Repeat.SECOND_DROP

    def _comes_again(self, later: Taken, at: int) -> bool:
        """Further down this file, so that a list which is dropped again overtakes none of itself."""
        last = max(self._last_place.get(later.content, -1), self._last_place.get(later.origin, -1))
        return last > at and later.outbound not in self.queued


def _is_position(spec: Spec) -> bool:
    return spec.file.states == "position"
