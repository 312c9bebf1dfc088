"""What an act is on: a line for each document, send or delivery that its ids or its filter stand for."""

from collections.abc import Iterable, Iterator, Sequence

from sqlalchemy import ColumnElement, Connection, or_, select

from crossdock.acts import overtaken
from crossdock.acts.approving import NOT_ASKED
from crossdock.acts.requests import ActRequest
from crossdock.errors import CrossdockError
from crossdock.records import (
    approvals,
    deliveries,
    documents,
    failures,
    outbound,
    releases,
    schema,
    sends,
    stalls,
    waiting,
)
from crossdock.records.acts import Line
from crossdock.records.documents import Filter, Stored
from crossdock.records.schema import now
from crossdock.records.sends import Purpose, Send

_ANSWERABLE = or_(waiting.OWED_ACKNOWLEDGEMENT, waiting.OWED_REPLY, waiting.BLOCKED_REPLY)
_ON_SENDS = ("retry", "split")


def lines_for(connection: Connection, request: ActRequest) -> list[Line]:
    """Documents go oldest first, so that of two twins the older is released."""
    if request.verb == "decline":
        lines = _to_decline(connection, request)
    elif request.to:
        lines = [_on_send(send, send.outbound or send.id) for send in failures.at(connection, request.to)]
    elif request.which is not None:
        lines = _matching(connection, request, request.which)
    elif request.ids:
        lines = _named(connection, request)
    else:
        lines = _in_subject(connection, request, str(request.within))
    if request.verb == "split":
        lines = _whole_batches(connection, lines)
    return list({(line.target, line.send): line for line in sorted(lines, key=_is_no_subject)}.values())


def _is_no_subject(line: Line) -> bool:
    return line.target != line.subject


def _to_decline(connection: Connection, request: ActRequest) -> list[Line]:
    """The id of a delivery or a send stands for every request in it."""
    standing = [one for one in approvals.standing(connection) if request.within in (None, one.subject)]
    lines = [
        Line(subject=one.subject, target=one.target, send=one.send or None, seen=one.seen, named=True)
        for one in standing
    ]
    if request.which == Filter():
        return lines
    if request.which is not None:
        asked = schema.documents.c.id.in_(select(schema.approval_requests.c.target))
        matching = {row.id for row in documents.places_where(connection, *request.which.conditions(), asked)}
        return [line for line in lines if line.target in matching]
    names = dict.fromkeys(request.ids or [str(request.within)])
    lines = [line for line in lines if names.keys() & {line.target, line.subject, line.send}]
    for line in (line for line in lines if not line.send):
        line.seen = request.seen.get(line.target, line.seen) if line.target != line.subject else None
    covered = {name for line in lines for name in (line.target, line.subject, line.send)}
    rest = [name for name in names if name not in covered]
    subjects = {row.id: row.delivery for row in documents.places(connection, rest)}
    unasked = []
    for name in rest:
        if not (subject := request.within or subjects.get(name) or _subject_of(connection, name)):
            raise CrossdockError(f"no document, delivery or send has the id {name!r}")
        unasked.append(Line(subject=subject, target=name).end(False, NOT_ASKED))
    return [*lines, *overtaken.say_by_whom(connection, request.verb, unasked)]


def _named(connection: Connection, request: ActRequest) -> list[Line]:
    rows = [row for row in documents.places(connection, request.ids) if request.within in (None, row.delivery)]
    lines = _on_documents(connection, request, rows, named=request.named)
    known = {row.id for row in rows}
    for name in dict.fromkeys(request.ids):
        if name not in known:
            lines += _on_other(connection, request, name)
    return lines


def _matching(connection: Connection, request: ActRequest, which: Filter) -> list[Line]:
    rows = documents.places_where(connection, *which.conditions(), _waiting_for(request.verb))
    lines = _on_documents(connection, request, rows, named=False)
    if which != Filter(partner=which.partner, delivery=which.delivery):
        return lines
    # What no document stands for can be matched only by its partner or delivery.
    if request.verb == "answer":
        lines += [
            Line(subject=name, target=name) for name in waiting.owing_ta1(connection, which.partner, which.delivery)
        ]
    if request.verb == "retry":
        covered = {line.send for line in lines}
        others = failures.to_partner(connection, which.partner, which.delivery)
        lines += [_on_send(send, send.outbound or send.id) for send in others if send.id not in covered]
    return lines


def _waiting_for(verb: str) -> ColumnElement[bool]:
    return {"retry": failures.HAS_FAILED_SEND, "answer": _ANSWERABLE}.get(verb, waiting.HELD)


def _on_documents(connection: Connection, request: ActRequest, rows: Sequence[Stored], *, named: bool) -> list[Line]:
    lines = [
        Line(subject=delivery, target=name, named=named, seen=request.seen.get(name, revision))
        for name, delivery, revision in rows
    ]
    if request.verb not in _ON_SENDS:
        return lines
    failed = failures.of_documents(connection, [row.id for row in rows])
    on_sends, refused = [], []
    for line, row in zip(lines, rows, strict=True):
        its = _to_act_on(request.verb, failed[row.id])
        if line.seen != row.revision or not its:
            refused.append(line.end(False, _none_failed(request.verb) if not its else overtaken.CHANGED))
        else:
            on_sends += [_on_send(send, row.id, named=named) for send in its]
    return [*on_sends, *overtaken.say_by_whom(connection, request.verb, refused)]


def _on_other(connection: Connection, request: ActRequest, name: str) -> list[Line]:
    """The id of a delivery, an outbound document or a send."""
    subject = _subject_of(connection, name)
    if request.within and subject != request.within:
        nothing = f"{request.within} has nothing with this id to {request.verb}"
        return [Line(subject=request.within, target=name).end(False, nothing)]
    if subject is None:
        raise CrossdockError(f"no document, delivery or send has the id {name!r}")
    line = Line(subject=subject, target=name)
    if name in request.seen and request.seen[name] != waiting.revision_of(connection, subject):
        return overtaken.say_by_whom(connection, request.verb, [line.end(False, overtaken.CHANGED)])
    if deliveries.find(connection, name):
        return _in_subject(connection, request, name)
    if request.verb not in (*_ON_SENDS, "reject"):
        return [line.end(False, f"`{request.verb}` is for a document that was received, and this was sent")]
    if failed := _to_act_on(request.verb, failures.with_id(connection, name)):
        return [_on_send(send, name, named=request.verb != "split") for send in failed]
    if request.verb == "retry" and _may_need_resuming(connection, subject):
        return [Line(subject=subject, target=subject)]
    return overtaken.say_by_whom(connection, request.verb, [line.end(False, _none_failed(request.verb))])


def _in_subject(connection: Connection, request: ActRequest, subject: str) -> list[Line]:
    """Whatever waits there for this act. Without `all`, an act that decides on documents does not choose among them."""
    verb, whole = request.verb, Line(subject=subject, target=subject)
    if verb in _ON_SENDS:
        failed = sends.by_ids(connection, waiting.failed_sends(connection, subject)).values()
        lines = [_on_send(send, send.outbound or send.id) for send in _to_act_on(verb, failed)]
        lines += [whole] if verb == "retry" and _may_need_resuming(connection, subject) else []
    else:
        rows = documents.places_where(connection, *Filter(delivery=subject).conditions(), _waiting_for(verb))
        lines = _on_documents(connection, request, rows, named=False)
        if verb == "answer":
            lines += [whole] if waiting.owing_ta1(connection, None, subject) else []
        elif (
            verb not in ("approve", "replace") and (delivery := deliveries.find(connection, subject)) and delivery.error
        ):
            if request.ids and not request.all:  # even once it is dismissed, or a repeat would reach its documents
                return [whole]
            lines += [whole] if delivery.status == "failed" else []
    if not lines:
        return overtaken.say_by_whom(connection, verb, [whole.end(False, f"nothing here waits for `{verb}`")])
    is_plain = request.ids and verb in (*_ON_SENDS, "answer")
    if (
        len(lines) == 1
        or request.all
        or is_plain
        or (verb == "answer" and waiting.owes_one_answer(connection, subject))
    ):
        return lines
    return [whole.end(False, f"nothing was done: {len(lines)} wait for `{verb}`, so name them or say `all`")]


def _whole_batches(connection: Connection, lines: list[Line]) -> list[Line]:
    """A line for every document in each send. Those that were named are taken out of it, or else all are."""
    batches = {line.send: line for line in lines if line.send}
    named = {(line.target, line.send) for line in lines if line.named}

    def of_documents() -> Iterator[Line]:
        for send, held in releases.in_sends(connection, batches).items():
            subject, seen = batches[send].subject, batches[send].seen
            for name in (name for name, withdrawn in held.items() if not withdrawn):
                yield Line(subject=subject, target=name, named=(name, send) in named, seen=seen, send=send)

    return [*of_documents(), *(line for line in lines if not line.send)]


def _on_send(send: Send, target: str, *, named: bool = False) -> Line:
    subject = send.delivery or send.outbound or send.id
    return Line(subject=subject, target=target, named=named, seen=send.attempts, send=send.id)


def _to_act_on(verb: str, failed: Iterable[Send]) -> list[Send]:
    return [send for send in failed if verb != "split" or send.purpose == Purpose.DISPATCH]


def _none_failed(verb: str) -> str:
    return f"it has no {'dispatch' if verb == 'split' else 'send'} that has failed"


def _may_need_resuming(connection: Connection, subject: str) -> bool:
    return bool(stalls.stopped(connection, subject) or stalls.stalled_drivers(connection, now(), subject))


def _subject_of(connection: Connection, name: str) -> str | None:
    if deliveries.find(connection, name):
        return name
    if written := outbound.find(connection, name):
        return written.delivery or name
    if send := sends.find(connection, name):
        return send.delivery or send.outbound or name
    return None
