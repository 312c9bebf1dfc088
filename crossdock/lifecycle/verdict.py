"""What is done with a document, and what its sender is told. The two are decided together, so they agree."""

from enum import StrEnum

from msgspec import Struct

from crossdock.assessment.plan import Cause, Hold
from crossdock.assessment.stages import Assessment
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS
from crossdock.syntax.issues import errors, summary


class Status(StrEnum):
    ACCEPTED = "accepted"
    REVIEW = "review"
    DUPLICATE = "duplicate"
    APPROVED = "approved"
    REJECTED = "rejected"
    SUPERSEDED = "superseded"


RELEASED = (Status.ACCEPTED, Status.APPROVED)


class Answer(StrEnum):
    """What a 997, 999 or CONTRL says of the document, if its group gets one."""

    NEVER = "never"
    REJECT = "reject"
    ACCEPT = "accept"


class Earlier(Struct, frozen=True):
    """The documents that hold the claims which this one would make."""

    same_content: str | None = None
    same_business_key: str | None = None


class Verdict(Struct, frozen=True, kw_only=True):
    status: Status
    cause: Cause | None = None
    note: str | None = None
    duplicate_of: str | None = None
    related_to: str | None = None
    answer: Answer
    wants_answer: bool  # whether its group is answered for its sake
    claims: tuple[str, ...] = ()
    destinations: tuple[str, ...] = ()
    turnaround: str | None = None


def claims_of(assessment: Assessment) -> tuple[str, ...]:
    """With no route, the spec that gave the business key is only a guess, so that is not claimed."""
    key = assessment.mapped.business_key
    return (assessment.fingerprint, key) if key and assessment.plan.action else (assessment.fingerprint,)


def answer_for(assessment: Assessment) -> Answer:
    document = assessment.document
    if document.standard not in ("x12", "edifact") or document.type in ACKNOWLEDGEMENTS or not assessment.plan.partner:
        return Answer.NEVER
    return Answer.ACCEPT if assessment.sound else Answer.REJECT


def decide(assessment: Assessment, earlier: Earlier) -> Verdict:
    plan, answer = assessment.plan, answer_for(assessment)
    action = plan.action
    asked = action is not None and action.acknowledge and answer is not Answer.NEVER
    if earlier.same_content and plan.partner:
        return Verdict(
            status=Status.DUPLICATE,
            note=f"the same content as {earlier.same_content}",
            duplicate_of=earlier.same_content,
            answer=answer,
            wants_answer=asked and (answer is Answer.REJECT or bool(action and action.acknowledge_duplicates)),
        )
    claims = claims_of(assessment) if plan.partner and assessment.sound else ()
    if hold := _hold(assessment, earlier):
        return Verdict(
            status=Status.REVIEW,
            cause=hold.cause,
            note=hold.note,
            related_to=earlier.same_business_key,
            answer=answer,
            wants_answer=asked,
            claims=claims[:1] if earlier.same_business_key else claims,
        )
    return Verdict(
        status=Status.ACCEPTED,
        answer=answer,
        wants_answer=asked,
        claims=claims,
        destinations=action.destinations if action else (),
        turnaround=turnaround_for(assessment),
    )


def turnaround_for(assessment: Assessment) -> str | None:
    action = assessment.plan.action
    return action.turnaround if action and assessment.mapped.kind != "cancellation" else None


def _hold(assessment: Assessment, earlier: Earlier) -> Hold | None:
    """The first stage that fails, except that a fault of the partner's goes before one of our own."""
    plan, document = assessment.plan, assessment.document
    if plan.partner is None:
        return plan.hold
    if faults := errors(document.envelope_issues):
        return Hold(Cause.BAD_ENVELOPE, f"bad envelope: {summary(faults)}")
    if plan.hold or plan.action is None:
        return plan.hold
    if not assessment.sound:
        return Hold(Cause.NOT_CONFORMANT, f"not conformant: {summary(errors(assessment.findings or ()))}")
    if faults := errors(assessment.mapped.issues + (assessment.findings or [])):
        return Hold(Cause.MAPPING_FAILED, f"mapping failed: {summary(faults)}")
    if first := earlier.same_business_key:
        what = "re-bill" if plan.spec and plan.spec.file.shape == "invoice" else "re-send"
        return Hold(Cause.SENT_AGAIN, f"a {what} of {first}: the same business key, with other content")
    if plan.action.review and document.group.interchange.test:
        return Hold(Cause.TEST_TRAFFIC, "test traffic, and the route's test_action is review")
    return Hold(Cause.ROUTED_TO_REVIEW, "the route's action is review") if plan.action.review else None
