"""A partner's acknowledgements, matched to what we sent."""

from datetime import datetime

from sqlalchemy import Connection, select

from crossdock.acknowledgements.reading import Report, reports_in
from crossdock.assessment.stages import Assessment
from crossdock.records.schema import now, outbound

MOST_NAMED = 3
# How the note begins for an acknowledgement that a person should look at. The alert finds it by this.
UNMATCHED = "it names nothing that we sent"


def reconcile(connection: Connection, document: str, assessment: Assessment, *, repeated: bool = False) -> str:
    """Mark what an inbound 997, 999, TA1 or CONTRL names. Gives a note for it.

    One that is `repeated` changes no verdict, but does answer a document that we have sent again.
    """
    notes = [_apply(connection, document, assessment, report, repeated) for report in reports_in(assessment.document)]
    notes = sorted(dict.fromkeys(notes), key=lambda note: not note.startswith(UNMATCHED))
    note = "; ".join(notes[:MOST_NAMED]) or "it has no status or control number that can be read, so it settles nothing"
    action = assessment.plan.action
    return f"from history: {note}" if action and action.is_history else note


def mark_overdue(connection: Connection, moment: datetime) -> None:
    late = (outbound.c.verdict == "awaited") & (outbound.c.state == "sent") & (outbound.c.verdict_due_at < moment)
    connection.execute(outbound.update().where(late).values(verdict="overdue", verdict_at=moment))


def _apply(connection: Connection, document: str, assessment: Assessment, report: Report, repeated: bool) -> str:
    interchange = assessment.document.group.interchange
    if report.interchange_control is not None:
        named = outbound.c.interchange_control == report.interchange_control
    else:
        named = (outbound.c.group_control == (report.group_control or 0)) & (outbound.c.group_type == report.group_type)
    theirs = (outbound.c.partner == assessment.plan.partner) & (outbound.c.standard == interchange.standard)
    # Numbers wrap, so it is the latest with that number. Test traffic says nothing of production's.
    query = select(outbound.c.id, outbound.c.type, outbound.c.verdict).where(theirs, named)
    if interchange.test:
        query = query.where(outbound.c.test)
    sent = connection.execute(query.order_by(outbound.c.serial.desc()).limit(1)).first()
    if sent is None:
        return UNMATCHED
    if not report.speaks_of(sent.type):
        return f"{UNMATCHED}: it has the envelope's number of our {sent.type} {sent.id}, but only other documents"
    if report.outcome != "received" and (not repeated or sent.verdict in ("awaited", "overdue")):
        verdict = {
            "verdict": report.outcome,
            "verdict_at": now(),
            "verdict_reason": report.reason or None,
            "verdict_in": document,
        }
        connection.execute(outbound.update().where(outbound.c.id == sent.id).values(verdict))
    return f"our {sent.type} {sent.id} is {report.outcome}"
