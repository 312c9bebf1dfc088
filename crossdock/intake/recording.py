"""A batch of a delivery's documents gets its first verdicts: read, decide, write."""

from msgspec.structs import replace
from sqlalchemy import Connection

from crossdock.assessment.plan import Hold
from crossdock.assessment.stages import Assessment
from crossdock.intake.rivals import OpenLedger
from crossdock.intake.shaping import Origin, Shaper
from crossdock.lifecycle import transitions
from crossdock.lifecycle.ledger import Ledger
from crossdock.lifecycle.states import Change, Status
from crossdock.records import changes, documents
from crossdock.records.changes import Arrived
from crossdock.records.deliveries import Delivery, Job
from crossdock.sending import reconciling
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS, Document


def document_id(delivery: str, document: Document, position: int) -> str:
    """By its place in its own interchange, which stays the same when a neighbour becomes readable."""
    return f"{delivery}-{document.group.interchange.position}-{position}"


def expect(shaper: Shaper, delivery: Delivery, job: Job, batch: dict[str, Assessment]) -> None:
    """Tells the shaper which parts the batch will want if none of its documents has a rival, as most have not."""
    ledger = Ledger()
    for name, assessment in batch.items():
        verdict = transitions.arrive(assessment, ledger.rivals(name, assessment), by_operator=job.by_operator)
        shaper.shaped(_origin(name, delivery), assessment, verdict)


def _origin(name: str, delivery: Delivery) -> Origin:
    return Origin(name, delivery.id, delivery.filename, delivery.received_at)


def record(
    connection: Connection, delivery: Delivery, job: Job, batch: dict[str, Assessment], shaper: Shaper
) -> set[str]:
    """The first verdict committed wins: a document that has its row already is left as it is.

    Gives the deliveries in which a held copy has been superseded.
    """
    existing = documents.existing(connection, list(batch))
    fresh = {name: assessment for name, assessment in batch.items() if name not in existing}
    rivals = OpenLedger(connection, fresh.values())

    arrived = []
    for name, assessment in fresh.items():
        its_rivals = rivals.ledger.rivals(name, assessment)
        verdict = transitions.arrive(assessment, its_rivals, by_operator=job.by_operator)
        change = shaper.shaped(_origin(name, delivery), assessment, verdict)
        if isinstance(change, Hold):
            change = transitions.arrive(assessment, its_rivals, by_operator=job.by_operator, unshaped=change)
        rivals.ledger.enter(name, delivery.id, assessment, change)
        arrived.append(Arrived(name, assessment, change))
    shaper.require_all()

    arrived = [
        one._replace(change=reconciled(connection, *one)) if one.assessment.document.type in ACKNOWLEDGEMENTS else one
        for one in arrived
    ]
    changes.add_documents(connection, delivery, job.driver, arrived)
    return rivals.save()


def reconciled(connection: Connection, name: str, assessment: Assessment, change: Change) -> Change:
    """A partner's acknowledgement marks what it names, even while it is held, and its note says what that was."""
    if not (assessment.plan.partner and assessment.sound):
        return change
    note = reconciling.reconcile(connection, name, assessment, repeated=change.state.status is Status.DUPLICATE)
    return replace(change, state=replace(change.state, note=change.state.note or note))
