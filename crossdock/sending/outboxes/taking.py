"""The one transaction in which files are taken: each document is queued, found to have gone, or refused."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import batched, count
from typing import Literal, NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection

from crossdock.config.outboxes import Outbox
from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.records import events, outbound, outboxes, sends
from crossdock.records.events import Event
from crossdock.records.outboxes import Taken, TakenFile
from crossdock.runtime import workflow_ids
from crossdock.sending import issuing, originating, sent_numbers
from crossdock.sending.originating import Draft, Request
from crossdock.sending.outboxes.drafting import Entry
from crossdock.sending.outboxes.repeats import History, Judge, Repeat
from crossdock.site import identities
from crossdock.syntax.issues import quoted


class File(NamedTuple):
    name: str
    id: str  # the same for the same content and time of writing, whatever its name
    run: str  # that moved it out of the outbox
    entries: list[Entry]


class Fate(NamedTuple):
    entry: Entry
    kind: Literal["queued", "repeat", "refused", "passed over"]
    outbound: str = ""
    reasons: Sequence[str] = ()


class Result(NamedTuple):
    fates: list[list[Fate]]  # by file
    drivers: list[str]  # the workflows that have something to send for these files
    closed: list[str]  # the records whose failed sends have been given up


def take(connection: Connection, config: Config, name: str, outbox: Outbox, files: Sequence[File]) -> Result:
    """No other write may run beside it. To take a file again is harmless, and that is how a crash is made good."""
    taking = _Taking(connection, config, name, outbox, files)
    fates = [taking.decide(file) for file in files]
    taking.store()
    ids = [fate.outbound for some in fates for fate in some if fate.outbound]
    return Result(fates, sends.pending_drivers(connection, ids), taking.closed)


class _Taking:
    def __init__(
        self, connection: Connection, config: Config, name: str, outbox: Outbox, files: Sequence[File]
    ) -> None:
        self._connection, self._config, self._actor = connection, config, f"outbox {name}"
        self._outbox = outbox
        entries = [entry for file in files for entry in file.entries]
        requests = [entry.request for entry in entries if entry.request]
        identities.require_current(connection, {request.order.partner for request in requests})
        self._history, self._serials = History(connection, entries), count(outboxes.next_serial(connection))
        self._used = outbound.existing(connection, [one for each in requests for one in self._names(each)])
        self._queued: dict[str, Draft] = {}
        self._numbers: dict[tuple[object, ...], str] = {}
        self._taken: list[Taken] = []
        self._last_file_failed: dict[str, bool] = {}  # by outbound id
        self._earlier = outboxes.takings_of(connection, [file.id for file in files])
        self._files: list[TakenFile] = []
        self._events: list[Event] = []
        self.closed: list[str] = []

    def decide(self, file: File) -> list[Fate]:
        # Two files that one run has found are two, even with the same content and time.
        same = (one for one in self._earlier.get(file.id, ()) if one.run != file.run or one.name == file.name)
        taken_before = {mark for one in same for mark in one.marks.split()}
        judge, fates = Judge(self._history, self._outbox, file.entries, taken_before), []
        for at, entry in enumerate(file.entries):
            try:
                fates.append(fate := self._fate(at, entry, file, judge))
            except CrossdockError as error:
                fates.append(Fate(entry, "refused", reasons=[str(error)]))
            else:
                judge.queued.update([fate.outbound] if fate.kind == "queued" else [])
        names, has_failed = {fate.outbound for fate in fates} - {""}, any(fate.kind == "refused" for fate in fates)
        self._last_file_failed |= dict.fromkeys(names, has_failed)
        flagged = self._history.last_in_a_failed_file
        (flagged.update if has_failed else flagged.difference_update)(names)
        if marks := {fate.entry.mark for fate in fates if fate.outbound} - taken_before:
            self._files.append(TakenFile(file.id, file.run, file.name, " ".join(sorted(marks))))
        return fates

    def store(self) -> None:
        """Each partner's documents get one workflow, and keep their order among those of their type."""
        by_partner: defaultdict[str, list[str]] = defaultdict(list)
        for name, draft in self._queued.items():
            by_partner[draft.request.order.partner].append(name)
        for names in by_partner.values():
            driver = workflow_ids.send_workflow(names[0], "first")
            alike = defaultdict(list)
            for name in names:
                draft = self._queued[name]
                envelope = (draft.unsealed.type, draft.unsealed.addressing) if self._outbox.batch > 1 else None
                alike[envelope].append((originating.send_request(draft, name, driver), draft.unsealed))
            bundles = [bundle for run in alike.values() for bundle in batched(run, self._outbox.batch, strict=False)]
            issuing.issue_all(self._connection, self._config, bundles)
        events.add(self._connection, self._events)
        for one in self._taken:
            one.last_file_failed = self._last_file_failed[one.outbound]
        outboxes.add(self._connection, self._taken, self._files)
        outboxes.note_failures(
            self._connection, {name: has for name, has in self._last_file_failed.items() if name not in self._queued}
        )

    def _fate(self, at: int, entry: Entry, file: File, judge: Judge) -> Fate:
        if entry.passed_over:
            return Fate(entry, "passed over")
        request, copy = entry.request, self._history.last_copy_of(entry)
        if request and (earlier := copy or judge.displaced_by(entry)):
            repeat = judge.judge(at, entry, earlier)
            if repeat is not Repeat.MEANT:
                return self._not_again(entry, earlier, repeat) if copy else _refuse_as_changed(entry, earlier)
            key = f"{earlier.outbound} again, as {entry.origin} {entry.content}"
            request = request._replace(order=request.order._replace(key=key))
        elif request and (sent := self._by_key(entry, request)):
            if sent.outbound not in self._queued:  # `send` has sent it, and no outbox knows its source yet
                self._add_source(entry, self._as_taken(entry, request, sent.outbound, serial=0))
            return sent
        if entry.findings or not (request and entry.draft):
            reasons = [one.message + (f" [{one.rule}]" if one.rule else "") for one in entry.findings]
            return Fate(entry, "refused", reasons=reasons)
        return self._queue(entry, entry.draft._replace(request=request), file)

    def _not_again(self, entry: Entry, copy: Taken, repeat: Repeat) -> Fate:
        if repeat is Repeat.UNCLEAR:
            raise _gone_before(copy.outbound, f"and another has gone {'under its number ' if copy.number else ''}since")
        fate = _repeat(entry, copy.outbound, copy.state, copy.verdict)
        self._add_source(entry, copy)
        return fate

    def _add_source(self, entry: Entry, copy: Taken) -> None:
        """So that this source too is known after an edit to the transform."""
        if all(one.outbound != copy.outbound for one in self._history.with_hash(entry.origin)):
            self._taken.append(taken := replace(copy, source=entry.source, origin=entry.origin))
            self._history.add_source(taken)

    def _by_key(self, entry: Entry, request: Request) -> Fate | None:
        """As `send` knows a repeat, so that a document goes once by both ways."""
        for name in self._used.intersection(self._names(request)):
            if (queued := self._queued.get(name)) and queued.request.digest != request.digest:
                raise CrossdockError(f"the key {request.order.key!r} was used before, by {name}, for other content")
            if queued:
                return Fate(entry, "repeat", name)
            if first := originating.first_for_key(self._connection, self._config, request):
                return _repeat(entry, first.written.id, first.written.state, first.written.verdict)
        return None

    def _queue(self, entry: Entry, draft: Draft, file: File) -> Fate:
        request = draft.request
        name = next(name for name in self._names(request) if name not in self._used)
        self._claim_number(draft, name)
        self._used.add(name)
        self._queued[name] = draft
        self._taken.append(taken := self._as_taken(entry, request, name, next(self._serials)))
        self._history.add(taken)
        detail = f"written by {request.spec.name}, from {entry.place} of {quoted(file.name)}"
        self._events.append(Event(delivery=name, actor=self._actor, action="send", detail=detail))
        return Fate(entry, "queued", name)

    def _as_taken(self, entry: Entry, request: Request, name: str, serial: int) -> Taken:
        return Taken(
            outbound=name,
            content=entry.content,
            source=entry.source,
            origin=entry.origin,
            number=entry.number,
            serial=serial,
            partner=request.order.partner,
            type=request.spec.file.document,
            test=request.test,
        )

    def _claim_number(self, draft: Draft, name: str) -> None:
        partner = draft.request.order.partner
        claim = (partner, draft.request.test, draft.number.key)
        if draft.number.once and claim in self._numbers:
            raise CrossdockError(f"its number goes to {partner} in {self._numbers[claim]}, with other content")
        while draft.number.series and originating.file_earlier_numbers(self._connection, draft):
            pass
        others = originating.with_same_number(self._connection, draft)
        if problem := originating.objection(draft, others):
            raise CrossdockError(problem)
        self.closed += sent_numbers.give_up_failed(self._connection, others, name, self._actor)
        self._numbers[claim] = name

    def _names(self, request: Request) -> list[str]:
        return originating.names_for(self._config, request)


def _repeat(entry: Entry, name: str, state: str, verdict: str | None) -> Fate:
    """A file in sent/ must not stand for a document that did not get through."""
    if verdict == "rejected":
        raise _gone_before(name, "which the partner rejected")
    if state in ("failed", "abandoned"):
        raise CrossdockError(f"it was written before as {name}, whose send has failed: see `crossdock show {name}`")
    return Fate(entry, "repeat", name)


def _refuse_as_changed(entry: Entry, earlier: Taken) -> Fate:
    reason = (
        f"the same JSON or rows have gone before as {earlier.outbound}, the {earlier.type} {quoted(earlier.number)} "
        f"for {earlier.partner}, and now give another document. If both are meant to go, send it with `crossdock send`"
    )
    return Fate(entry, "refused", reasons=[reason])


def _gone_before(name: str, remark: str) -> CrossdockError:
    return CrossdockError(
        f"it has gone before as {name}, {remark}. Change it, give it a `key`, or use `crossdock send --again {name}`"
    )
