"""Whether a document in an outbox has gone before, and if so whether it is meant to go again."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from enum import Enum, auto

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
        found = outboxes.alike(connection, [one.content for one in entries], [one.origin for one in entries])
        specs = {one.request.spec.file.document: one.request.spec for one in entries if one.request}
        runs: defaultdict[tuple[str, str], list[Taken]] = defaultdict(list)
        for one in found:
            runs[one.partner, one.type].append(one)
        for (partner, kind), run in runs.items():
            numbers = None if kind in specs and _is_position(specs[kind]) else [one.number for one in run]
            found += outboxes.since(connection, partner, kind, min(one.serial for one in run), numbers)
        for one in sorted({one.outbound: one for one in found}.values(), key=lambda one: one.serial):
            self.add(one)

    def add(self, taken: Taken) -> None:
        for key in (taken.content, taken.origin):
            self._by_hash[key].append(taken)
        for number in (taken.number, None):
            self._by_subject[taken.partner, taken.type, taken.test, number].append(taken)

    def last_copy_of(self, entry: Entry) -> Taken | None:
        """By its content, unless it has a key of its own, or else by what it was made from."""
        assert entry.request
        order, content = entry.request.order, entry.content
        copies = [one for one in self._by_hash[content] if one.partner == order.partner and not order.key]
        # After a rejection, the same file may go again by a transform that has been put right.
        copies += [one for one in self._by_hash[entry.origin] if one.verdict != "rejected" or one.content == content]
        return max((one for one in copies if one.test == entry.request.test), key=lambda one: one.serial, default=None)

    def judge(self, entry: Entry, copy: Taken, outbox: Outbox, file: str, in_file: Collection[str]) -> Repeat:
        """`in_file` has the hashes of all the file's documents, since a list that comes again overtakes none of it."""
        assert entry.request
        spec = entry.request.spec
        if copy.last_file == file or copy.last_file_failed or entry.request.order.key or goes_once(spec):
            return Repeat.SECOND_DROP
        if outbox.repeats == "send":
            return Repeat.MEANT
        later = (one for one in self._after(copy, spec) if one.content not in in_file and one.origin not in in_file)
        if spec.file.states == "event" or not any(later):
            return Repeat.SECOND_DROP
        return Repeat.MEANT if spec.file.states else Repeat.UNCLEAR

    def _after(self, copy: Taken, spec: Spec) -> Iterable[Taken]:
        if not (copy.number or _is_position(spec)):
            return ()
        same = self._by_subject[copy.partner, copy.type, copy.test, None if _is_position(spec) else copy.number]
        return (one for one in reversed(same) if one.serial > copy.serial)


def _is_position(spec: Spec) -> bool:
    return spec.file.states == "position"
