"""A partner's acknowledgements, matched to what we sent."""

from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, func, literal, select

from crossdock.acknowledgements.per_document import reports_on_each
from crossdock.acknowledgements.reading import Report, reports_in
from crossdock.assessment.stages import Assessment
from crossdock.records import outbound_history
from crossdock.records.outbound import ACCEPTING, UNANSWERED, Verdict
from crossdock.records.outbound_history import REPEATED, Happening
from crossdock.records.schema import Moment, outbound

MOST_NAMED = 3
# How the note begins for an acknowledgement that a person should look at. The alert finds it by this.
UNMATCHED = "it names nothing that we sent"
_SENT = outbound.c["id", "type", "verdict", "interchange", "document_control"]


def reconcile(connection: Connection, document: str, assessment: Assessment, *, repeated: bool = False) -> str:
    """Mark what an inbound 997, 999, TA1 or CONTRL names. Gives a note for it.

    One that is `repeated` changes no verdict, but does answer a document that we have sent again.
    """
    reports = reports_in(assessment.document)
    notes = [note for report in reports for note in _apply(connection, document, assessment, report, repeated)]
    notes = sorted(dict.fromkeys(notes), key=lambda note: not note.startswith(UNMATCHED))
    note = "; ".join(notes[:MOST_NAMED]) or "it has no status or control number that can be read, so it settles nothing"
    action = assessment.plan.action
    return f"from history: {note}" if action and action.is_history else note


def mark_overdue(connection: Connection, moment: datetime) -> None:
    late = (outbound.c.verdict == Verdict.AWAITED) & (outbound.c.verdict_due_at < moment)
    marked = outbound.update().where(late).values(verdict=Verdict.OVERDUE, verdict_at=moment)
    ids = connection.scalars(marked.returning(outbound.c.id)).all()
    outbound_history.add(connection, [Happening(outbound=name, at=moment, event=Verdict.OVERDUE) for name in ids])


def _apply(connection: Connection, document: str, assessment: Assessment, report: Report, repeated: bool) -> list[str]:
    interchange = assessment.document.group.interchange
    if report.interchange_control is not None:
        named = outbound.c.interchange_control == report.interchange_control
    else:
        named = (outbound.c.group_control == (report.group_control or 0)) & (outbound.c.group_type == report.group_type)
    theirs = (outbound.c.partner == assessment.plan.partner) & (outbound.c.standard == interchange.standard)
    # Numbers wrap, so it is the latest with that number. Test traffic says nothing of production's.
    query = select(*_SENT).where(theirs, named)
    if interchange.test:
        query = query.where(outbound.c.test)
    sent = connection.execute(query.order_by(outbound.c.serial.desc()).limit(1)).first()
    if sent is None:
        return [UNMATCHED]
    if not sent.interchange:
        return [_settle(connection, document, sent, report, repeated)]
    together = connection.execute(select(*_SENT).where(outbound.c.interchange == sent.interchange)).all()
    each = reports_on_each(assessment.document, report, len(together))
    if report.types is None and _event_of(report) == Verdict.ACCEPTED_WITH_ERRORS:  # any of them may have the errors
        each = dict.fromkeys(each, report)
    notes = {
        _settle(connection, document, one, each[one.document_control], repeated): each[one.document_control].outcome
        for one in together
        if one.document_control in each
    }
    if len(each) < len(together):
        unsettled = (
            f"{len(together) - len(each):,} of the {len(together):,} documents that went with {sent.interchange}"
        )
        return [f"it does not say what became of {unsettled}", *notes]
    return sorted(notes, key=lambda note: notes[note] != "rejected")


def _settle(connection: Connection, document: str, sent: Row[*tuple[Any, ...]], report: Report, repeated: bool) -> str:
    if not report.speaks_of(sent.type):
        return f"{UNMATCHED}: it has the envelope's number of our {sent.type} {sent.id}, but only other documents"
    event = _event_of(report)
    earlier = [one.event for one in outbound_history.of(connection, [sent.id]) if one.acknowledgement == document]
    # A replay of an acknowledgement must not put its verdict over a later one.
    if not (event in earlier or (repeated and earlier)):
        is_news = not repeated or sent.verdict in (None, *UNANSWERED)
        _record(connection, sent.id, event if is_news else REPEATED, report.reason if is_news else event, document)
    return f"our {sent.type} {sent.id} is {event.replace('_', ' ')}"


def _event_of(report: Report) -> str:
    """An acceptance has a reason only where it notes errors."""
    return Verdict.ACCEPTED_WITH_ERRORS if report.outcome == "accepted" and report.reason else report.outcome


def _record(connection: Connection, name: str, event: str, reason: str, document: str) -> None:
    one = Happening(outbound=name, event=event, detail=reason or None, acknowledgement=document)
    outbound_history.add(connection, [one])
    if event in Verdict:
        verdict = {"verdict": event, "verdict_at": one.at, "verdict_reason": one.detail, "verdict_in": document}
        accepted = {"accepted_at": func.coalesce(outbound.c.accepted_at, literal(one.at, Moment))}
        connection.execute(
            outbound.update().where(outbound.c.id == name).values(verdict | (accepted if event in ACCEPTING else {}))
        )
