"""Acknowledgements, each written once from the recorded verdicts, in the transaction that takes its number."""

from collections.abc import Sequence
from sys import intern

from sqlalchemy import Connection

from crossdock.acknowledgements import Judged, unit_of
from crossdock.config.site import Config
from crossdock.lifecycle.answers import Acknowledgement, ta1_for
from crossdock.lifecycle.states import Answer
from crossdock.lifecycle.transitions import AnswerEvent
from crossdock.records import envelopes
from crossdock.records.deliveries import Delivery, Job
from crossdock.records.documents import issues_of
from crossdock.records.envelopes import INTERCHANGE, Unit
from crossdock.records.sends import Purpose
from crossdock.sending import issuing
from crossdock.sending.issuing import SendRequest
from crossdock.syntax.outgoing import OutboundDocument


def answer(connection: Connection, delivery: Delivery, units: Sequence[Unit], config: Config, job: Job) -> list[str]:
    """Write what these units are owed. Gives the state of each acknowledgement that is written."""
    written = []
    for unit in units:
        first = unit[0]
        if envelopes.is_answered(connection, delivery.id, first.interchange.position, first.position):
            continue
        if first.position == INTERCHANGE:
            found = ta1_for(config, delivery.partner, first.interchange)
        else:
            found = _of_groups(connection, delivery, unit, config, job)
        if found:
            written.append(_issue(connection, config, job, unit, *found))
    return written


def _of_groups(
    connection: Connection, delivery: Delivery, unit: Unit, config: Config, job: Job
) -> tuple[str, OutboundDocument] | None:
    said = Acknowledgement()
    for group in unit:
        for kind, control, version, verdict, wanted, state, partner, issues in envelopes.verdicts_in(
            connection, delivery.id, group
        ):
            # What a replay has left owing waits for an operator's word, even if the delivery's workflow runs again.
            asks = wanted and (job.by_operator or state == "pending")
            judged = Judged(intern(kind), control, version, verdict == Answer.ACCEPT, issues_of(issues))
            said.add(group, judged, verdict, partner, asks)
    if said.partner is None:
        return None
    if said.complete and (unsealed := said.written(config)):
        return said.partner, unsealed
    # It is incomplete if the configuration changed while the group was being recorded.
    event = AnswerEvent.ACKNOWLEDGEMENT_DROPPED if said.complete else AnswerEvent.ACKNOWLEDGEMENT_DEFERRED
    envelopes.mark_documents(connection, delivery.id, unit, event.value)
    return None


def _issue(
    connection: Connection, config: Config, job: Job, unit: Unit, partner: str, unsealed: OutboundDocument
) -> str:
    name = "{}-ack-{}-{}".format(job.delivery, *unit_of(unit[0]))
    request = SendRequest(
        id=name, partner=partner, purpose=Purpose.ACKNOWLEDGEMENT, driver=job.driver, delivery=job.delivery
    )
    state = issuing.issue(connection, config, request, unsealed)
    envelopes.mark_answered(connection, job.delivery, unit, name)
    if unit[0].position != INTERCHANGE:
        envelopes.mark_documents(connection, job.delivery, unit, {"acknowledgement": state})
    return state
