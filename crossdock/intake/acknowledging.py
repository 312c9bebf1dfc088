"""Acknowledgements, written from the recorded verdicts and from nothing else."""

from collections.abc import Sequence
from sys import intern

from sqlalchemy import ColumnElement, Connection, bindparam, select

from crossdock.acknowledgements import Judged, JudgedGroup, acknowledge, ta1, unit_of
from crossdock.assessment.plan import attribute
from crossdock.config.site import Config
from crossdock.intake.recording import Job
from crossdock.lifecycle.verdict import Answer
from crossdock.records import outbound
from crossdock.records.deliveries import Delivery
from crossdock.records.documents import group_from, issues_of
from crossdock.records.outbound import SendRequest
from crossdock.records.schema import contents, documents, envelopes
from crossdock.records.sends import Purpose
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS, Group, Interchange
from crossdock.syntax.outgoing import OutboundDocument

INTERCHANGE = 0  # the group number of the row that stands for a TA1
UNATTRIBUTED = documents.c.partner.is_(None) & documents.c.type.not_in(ACKNOWLEDGEMENTS)

_UNANSWERED = (
    select(envelopes.c.headers)
    .where(envelopes.c.delivery == bindparam("of"), envelopes.c.answered_by.is_(None))
    .order_by(envelopes.c.interchange, envelopes.c.group)
)
_ENVELOPE = (envelopes.c.delivery == bindparam("of")) & (envelopes.c.interchange == bindparam("i"))
_ENVELOPE &= envelopes.c.group == bindparam("g")
_ANSWERED_BY = select(envelopes.c.answered_by).where(_ENVELOPE)
_ANSWER = envelopes.update().where(_ENVELOPE)
_IN_INTERCHANGE = (documents.c.delivery == bindparam("of")) & (documents.c.interchange == bindparam("i"))
_IN_GROUP = _IN_INTERCHANGE & (documents.c.group == bindparam("g"))
_TA1_SENT = documents.update().where(_IN_INTERCHANGE, documents.c.ta1_owed).values(ta1_owed=False)
_JUDGED = (
    select(
        *documents.c["type", "control", "version", "answer", "wants_answer", "acknowledgement", "partner"],
        contents.c.issues,
    )
    .outerjoin_from(
        documents, contents, (documents.c.answer == Answer.REJECT) & (contents.c.document == documents.c.id)
    )
    .where(_IN_GROUP)
    .order_by(documents.c.serial)
)
_MARK = documents.update().where(_IN_GROUP, documents.c.answer != Answer.NEVER)


def unanswered(connection: Connection, delivery: str) -> list[list[Group]]:
    """The groups that have had no answer, with those that share one together."""
    units: dict[tuple[int, int], list[Group]] = {}
    for group in map(group_from, connection.scalars(_UNANSWERED, {"of": delivery})):
        units.setdefault(unit_of(group), []).append(group)
    return list(units.values())


def has_had_ta1(connection: Connection, delivery: str, interchange: Interchange) -> bool:
    return connection.scalar(_ANSWERED_BY, {"of": delivery, "i": interchange.position, "g": INTERCHANGE}) is not None


def within(delivery: str, unit: list[Group]) -> ColumnElement[bool]:
    """The documents that an acknowledgement of this unit speaks of."""
    inside = (documents.c.delivery == delivery) & (documents.c.interchange == unit[0].interchange.position)
    return inside & documents.c.group.in_([group.position for group in unit])


def ta1_for(delivery: Delivery, interchange: Interchange, config: Config) -> tuple[str, OutboundDocument] | None:
    """The partner and its TA1, if one can be sent."""
    partner, unsealed = attribute(config, delivery.partner, interchange), ta1(interchange)
    return (partner, unsealed) if unsealed and isinstance(partner, str) and config.way_out(partner) else None


def answer(connection: Connection, delivery: Delivery, units: Sequence[list[Group]], config: Config, job: Job) -> int:
    """Write what these units are owed, once. Gives the number of acknowledgements written."""
    written = 0
    for unit in units:
        if connection.scalar(_ANSWERED_BY, _bound(delivery, unit[0])) is None:
            write = _answer_interchange if unit[0].position == INTERCHANGE else _answer_groups
            name = "{}-ack-{}-{}".format(delivery.id, *unit_of(unit[0]))
            if write(connection, delivery, unit, config, name, job):
                connection.execute(_ANSWER, [_bound(delivery, group) | {"answered_by": name} for group in unit])
                written += 1
    return written


def _answer_interchange(
    connection: Connection, delivery: Delivery, unit: list[Group], config: Config, name: str, job: Job
) -> bool:
    found = ta1_for(delivery, unit[0].interchange, config)
    if found is None:
        return False
    partner, unsealed = found
    outbound.issue(connection, config, _send_request(name, partner, job), unsealed)
    connection.execute(_TA1_SENT, {"of": delivery.id, "i": unit[0].interchange.position})
    return True


def _answer_groups(
    connection: Connection, delivery: Delivery, unit: list[Group], config: Config, name: str, job: Job
) -> bool:
    judged, partner, complete = _verdicts(connection, delivery, unit, job)
    if partner is None:
        return False
    if not complete:
        # The configuration changed while the group was being recorded. It is owed until the rest is replayed.
        connection.execute(_MARK, [_bound(delivery, group) | {"acknowledgement": "none"} for group in unit])
        return False
    known = config.partners.get(partner)
    unsealed = acknowledge(judged, known.acknowledge_with if known else "997")
    change: dict[str, object]
    if unsealed:
        change = {"acknowledgement": outbound.issue(connection, config, _send_request(name, partner, job), unsealed)}
    else:
        change = {"acknowledgement": "none", "wants_answer": False}  # its headers are too broken to be named
    connection.execute(_MARK, [_bound(delivery, group) | change for group in unit])
    return unsealed is not None


def _verdicts(
    connection: Connection, delivery: Delivery, unit: list[Group], job: Job
) -> tuple[list[JudgedGroup], str | None, bool]:
    """What there is to say, the partner to say it to if any is owed it, and whether every document has a verdict."""
    judged, partner, complete = [], None, True
    for group in unit:
        said = []
        for row in connection.execute(_JUDGED, _bound(delivery, group)):
            kind, control, version, answer, *_ = row
            if answer != Answer.NEVER:
                said.append(Judged(intern(kind), control, version, answer == Answer.ACCEPT, issues_of(row.issues)))
            elif row.partner is None and kind not in ACKNOWLEDGEMENTS:
                complete = False
            # What a replay has left owing waits for an operator's word, even if the delivery's workflow runs again.
            if partner is None and row.wants_answer and (job.by_operator or row.acknowledgement == "pending"):
                partner = row.partner
        judged += [JudgedGroup(group, said)] if said else []
    return judged, partner, complete


def _send_request(name: str, partner: str, job: Job) -> SendRequest:
    return SendRequest(
        id=name, partner=partner, purpose=Purpose.ACKNOWLEDGEMENT, driver=job.driver, delivery=job.delivery
    )


def _bound(delivery: Delivery, group: Group) -> dict[str, object]:
    return {"of": delivery.id, "i": group.interchange.position, "g": group.position}
