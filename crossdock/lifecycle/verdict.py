"""Why a document is held, what it claims, and what its sender is told. These follow from its assessment and rivals."""

from crossdock.assessment.plan import Action, Cause, Hold, Plan
from crossdock.assessment.stages import Assessment
from crossdock.bills.facts import NEVER_PAYABLE, Purpose
from crossdock.lifecycle.concerns import DOES
from crossdock.lifecycle.second_person import bill_above_limit
from crossdock.lifecycle.states import Answer, Comparison, Rivals
from crossdock.mapping.turnaround import no_reply_reason
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS, Document
from crossdock.syntax.issues import errors, summary


def hold_for(assessment: Assessment, rivals: Rivals) -> Hold | None:
    """The first stage that fails, except that a fault of the partner's goes before one of our own."""
    plan, document = assessment.plan, assessment.document
    if plan.partner is None:
        return plan.hold
    if faults := errors(document.envelope_issues):
        if document.standard == "csv":
            return Hold(Cause.DOUBTFUL_TABLE, f"its table may be misread: {summary(faults)}")
        return Hold(Cause.BAD_ENVELOPE, f"bad envelope: {summary(faults)}")
    if plan.hold or plan.action is None:
        return plan.hold
    if not assessment.sound:
        return Hold(Cause.NOT_CONFORMANT, f"not conformant: {summary(errors(assessment.findings or ()))}")
    unknown_code = hold_for_codes(assessment)
    if faults := errors(([] if unknown_code else assessment.mapped.issues) + (assessment.findings or [])):
        return Hold(Cause.MAPPING_FAILED, f"mapping failed: {summary(faults)}")
    if paid := rivals.held_history:
        return Hold(Cause.SUSPECTED_DUPLICATE, f"it repeats {paid}, which was loaded as paid and is still held")
    of_rivals = _hold_of_bill(rivals.bill, plan.action) if rivals.bill else _hold_of_other(rivals, plan.action)
    its_own = _hold_of_amount(assessment, plan.action)
    if its_own and its_own.cause is Cause.NOT_PAYABLE and assessment.mapped.kind != "copy":
        return its_own
    mismatch = hold_for_mismatch(rivals)
    if of_rivals or its_own or unknown_code or mismatch:  # whoever decides must hear of them all
        holds = [hold for hold in (of_rivals, its_own, unknown_code, mismatch) if hold]
        return Hold(holds[0].cause, "; and ".join(hold.note for hold in holds))
    if plan.action.review and document.group.interchange.test:
        return Hold(Cause.TEST_TRAFFIC, "test traffic, and the route's test_action is review")
    bill = rivals.bill
    if not (bill and bill.is_settled) and (above := bill_above_limit(assessment, bill.net_change if bill else None)):
        return Hold(Cause.ABOVE_LIMIT, above)
    return Hold(Cause.ROUTED_TO_REVIEW, "the route's action is review") if plan.action.review else None


def hold_for_codes(assessment: Assessment) -> Hold | None:
    """A document that has its mapped object, but for codes that a lookup table lacks."""
    mapped = assessment.mapped
    faults = errors(mapped.issues) if mapped.issues and mapped.data is not None else None
    return Hold(Cause.UNKNOWN_CODE, summary(faults)) if faults else None


def hold_for_mismatch(rivals: Rivals) -> Hold | None:
    """One that has been released is not held again."""
    mismatch = rivals.matched and rivals.matched.mismatch
    if mismatch and not (rivals.bill and rivals.bill.is_settled):
        return Hold(Cause(mismatch.fault), mismatch.says)
    return None


def why_never_payable(assessment: Assessment) -> str | None:
    spec, kind = assessment.plan.spec, assessment.mapped.kind
    return (
        f"it is {NEVER_PAYABLE[kind]}, not a bill to pay"
        if kind in NEVER_PAYABLE and spec and spec.file.shape
        else None
    )


def _hold_of_amount(assessment: Assessment, action: Action) -> Hold | None:
    if why := why_never_payable(assessment):
        return None if action.is_history else Hold(Cause.NOT_PAYABLE, why)
    if assessment.mapped.imbalance and not (action.dispatches_unbalanced or action.is_history):
        return Hold(Cause.UNBALANCED, f"it does not add up: {assessment.mapped.imbalance}")
    return None


def _hold_of_bill(bill: Comparison, action: Action) -> Hold | None:
    if action.is_history:  # it has been paid, whatever it looks like
        return None
    if match := bill.look_alike:
        if match.rule.cause == Cause.SENT_AGAIN:
            return Hold(Cause.SENT_AGAIN, f"a re-bill of {match.rival}: {match.rule.says}, with other content")
        return Hold(Cause.SUSPECTED_DUPLICATE, f"it looks like {match.rival}: {match.rule.says}")
    flows = bill.is_settled or bill.purpose in (Purpose.NEW, Purpose.CREDITS) or action.dispatches_adjustments
    if flows and not bill.concern:
        return None
    does = f"it {DOES[bill.purpose]} {bill.adjusts or 'another bill'}" if bill.purpose in DOES else None
    return Hold(Cause.ADJUSTS_EARLIER, ": ".join(filter(None, [does, bill.concern and bill.concern.says])))


def _hold_of_other(rivals: Rivals, action: Action) -> Hold | None:
    if first := rivals.same_business_key:
        return Hold(Cause.SENT_AGAIN, f"a re-send of {first}: the same business key, with other content")
    if rivals.repeats and not action.is_history:
        return Hold(Cause.REPEATS_EARLIER, f"the same content as {rivals.repeats}, but another came between")
    return None


def claims_of(assessment: Assessment) -> tuple[str, ...]:
    """Its fingerprint, then its business key by every version of a spec that its partner has made claims under.

    With no route, the spec that gave the business key is only a guess, so that is not claimed.
    """
    key = assessment.mapped.business_key
    own = (assessment.fingerprint, key) if key and assessment.plan.action else (assessment.fingerprint,)
    return own + assessment.earlier_keys


def answer_for(plan: Plan, document: Document, *, sound: bool) -> tuple[Answer, bool]:
    """What an acknowledgement says of it, and whether its route asks for one. It speaks of syntax alone."""
    if document.standard not in ("x12", "edifact") or document.type in ACKNOWLEDGEMENTS or not plan.partner:
        return Answer.NEVER, False
    return Answer.ACCEPT if sound else Answer.REJECT, plan.action is not None and plan.action.acknowledge


def turnaround_for(assessment: Assessment) -> str | None:
    action = assessment.plan.action
    return action.turnaround if action and action.turnaround and not no_reply_reason(assessment.mapped) else None


def why_no_turnaround(assessment: Assessment) -> str | None:
    """A note for one whose route has a turnaround that it does not get."""
    action = assessment.plan.action
    if action and action.turnaround and (reason := no_reply_reason(assessment.mapped)):
        return f"it gets no {action.turnaround}, since its sender marked it `{reason}`"
    return None
