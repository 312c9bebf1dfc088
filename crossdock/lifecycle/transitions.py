"""Every transition of a document, and of the sends and answers that follow from it.

A transition takes a state, an event and what the records say of the document's rivals. It gives a `Change`, which is
the new state with its effects, or raises `RefusedError`. It reads nothing and writes nothing: callers read first, and
`records` writes the result as it is.

Two things keep a bill from being paid twice. A document is released only while no other holds its claims or looks
like it, and a destination gets it only once. Whatever passes either guard is an override, which an operator must ask
for.
"""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from crossdock.assessment.plan import CAUSES, Action, Cause, Hold
from crossdock.assessment.stages import Assessment
from crossdock.bills import rules
from crossdock.lifecycle import releases
from crossdock.lifecycle.copies import UNMAPPED
from crossdock.lifecycle.overruling import overruling
from crossdock.lifecycle.states import (
    NOTHING_OWED,
    POSTING,
    RELEASED,
    Answer,
    Authority,
    Change,
    Comparison,
    OvertakenError,
    Record,
    RefusedError,
    Reply,
    Rivals,
    SendState,
    State,
    Status,
    Takes,
)
from crossdock.lifecycle.verdict import (
    answer_for,
    claims_of,
    hold_for,
    hold_for_codes,
    hold_for_mismatch,
    turnaround_for,
    why_never_payable,
    why_no_turnaround,
)
from crossdock.syntax.issues import errors


class Acts(NamedTuple):
    approve: Takes
    replace: Takes
    reject: Takes
    replay: Takes


ACTS: Mapping[Status, Acts] = {
    Status.REVIEW: Acts(approve=Takes.NOTHING, replace=Takes.NOTHING, reject=Takes.NOTHING, replay=Takes.NOTHING),
    Status.ACCEPTED: Acts(approve=Takes.REDISPATCH, replace=Takes.NEVER, reject=Takes.FORCE, replay=Takes.NOTHING),
    Status.APPROVED: Acts(approve=Takes.REDISPATCH, replace=Takes.NEVER, reject=Takes.FORCE, replay=Takes.NOTHING),
    Status.DUPLICATE: Acts(approve=Takes.FORCE, replace=Takes.NEVER, reject=Takes.NEVER, replay=Takes.ITS_ID_ALONE),
    Status.REJECTED: Acts(approve=Takes.FORCE, replace=Takes.FORCE, reject=Takes.NEVER, replay=Takes.FORCE),
    Status.SUPERSEDED: Acts(approve=Takes.FORCE, replace=Takes.FORCE, reject=Takes.NEVER, replay=Takes.FORCE),
}


_ONLY_FOR_REVIEW = (Cause.ROUTED_TO_REVIEW, Cause.TEST_TRAFFIC, Cause.ABOVE_LIMIT)


class SendEvent(Enum):
    """Each with the states that it applies in, and the one that it leads to. In any other it changes nothing."""

    # The other side's word may come late, as an asynchronous MDN does. A success is final.
    DELIVERED = (SendState.PENDING, SendState.FAILED, SendState.ABANDONED), SendState.SENT
    ATTEMPT_FAILED = (SendState.PENDING,), SendState.PENDING
    LAST_ATTEMPT_FAILED = (SendState.PENDING,), SendState.FAILED
    REJECTED_LATER = (SendState.PENDING, SendState.FAILED), SendState.FAILED
    RETRIED = (SendState.FAILED,), SendState.PENDING
    GIVEN_UP = (SendState.FAILED,), SendState.ABANDONED
    WITHDRAWN = (SendState.PENDING, SendState.FAILED), SendState.ABANDONED  # it has no document left

    def __init__(self, applies_in: tuple[SendState, ...], leads_to: SendState) -> None:
        self.applies_in, self.leads_to = applies_in, leads_to


# A document's `dispatch` is the worst of its sends. From best to worst:
DISPATCH = {SendState.SENT: "dispatched", SendState.PENDING: "pending", SendState.FAILED: "failed"}


class AnswerEvent(Enum):
    """Each with what it sets on the documents concerned. Once written, an acknowledgement has its send's state."""

    ACKNOWLEDGEMENT_DEFERRED = {"acknowledgement": "none"}  # until the rest of its group has been replayed
    ACKNOWLEDGEMENT_DROPPED = {"acknowledgement": "none", "wants_answer": False}  # no true one can be written
    TURNAROUND_DEFERRED = {"reply": Reply.OWED}
    TURNAROUND_WRITTEN = {"reply": Reply.WRITTEN}


class FailedSend(Protocol):
    @property
    def in_doubt(self) -> bool: ...

    @property
    def may_have_acted(self) -> bool: ...


def arrive(
    assessment: Assessment, rivals: Rivals, *, by_operator: bool = False, unshaped: Hold | None = None
) -> Change:
    """The first verdict. When an operator has a file read again, its sender is sent nothing until `answer`.

    `unshaped` is why a destination's transform could not make its body, once a release has been tried.
    """
    change = _decide(assessment, rivals, unshaped)
    state = change.state
    if state.turnaround:
        state = replace(state, reply=Reply.OWED if by_operator else Reply.DUE)
    if state.wants_answer and not by_operator:
        state = replace(state, acknowledgement="pending")
    return replace(change, state=state)


def approve(record: Record, assessment: Assessment, rivals: Rivals, authority: Authority) -> Change:
    """To `replace` is to approve, with rivals that take the bill for a replacement."""
    state, plan = record.state, assessment.plan
    require("approve", state, rivals, authority)
    if plan.action is None:
        why = CAUSES[plan.hold.cause] if plan.hold else "it needs none"
        raise RefusedError(f"there is no route to release it by: {why}")
    if assessment.mapped.data is None:
        raise RefusedError("it has no mapped object to release: put its spec right, then replay it")
    if assessment.mapped.data != record.data or (record.was_sound and not assessment.sound):
        raise RefusedError("its spec or route has changed since it was held: replay it, then look at it again")
    if rivals.first and not authority.may_pay_twice:
        if rivals.same_content and state.status is Status.REVIEW:
            summary = f"{rivals.same_content} has the same content, so this is now its duplicate"
            return replace(_keep_back(record, _decide(assessment, rivals)), summary=summary, done=False)
        match = None if rivals.same_content else rivals.look_alike
        raise RefusedError(
            f"{rivals.first} has {(match.rule if match else rules.BUSINESS_KEY).says}: reject one of them, "
            f"{'use `replace`, ' if match else ''}or release both by this one's id, with `force`"
        )
    _require_for_chain(rivals, plan.action, authority)
    if (never := why_never_payable(assessment)) and state.status not in RELEASED and not authority.may_pay_twice:
        raise _takes_force(never)
    if _must_wait_for_correction(record, assessment, authority):
        if record.correction:
            raise _takes_force(
                f"the partner was told that it is rejected, and {record.correction} may be its correction"
            )
        raise _takes_force("the partner has been told that it is rejected, and may send it again", assessment.sound)
    mismatch = hold_for_mismatch(rivals)
    if mismatch and mismatch.note not in (state.note or "") and not authority.may_pay_twice:
        return _held_for_news(record, assessment, rivals, mismatch)
    return _release(record, assessment, rivals, Status.APPROVED, authority)


def reject(record: Record, authority: Authority, adjusted_by: str | None = None) -> Change:
    """`adjusted_by` is a released bill whose `net_change` counts on this one's."""
    state = record.state
    require("reject", state, Rivals(), authority)
    if adjusted_by:
        raise RefusedError(f"{adjusted_by} has been released as a change to it: reject that one first")
    if any(release.state is SendState.PENDING for release in releases.standing(record)):
        raise RefusedError("it is being sent now")
    note = f"rejected; it was held for: {state.note}" if state.status is Status.REVIEW else "rejected after its release"
    return Change(
        state=_closed(state, Status.REJECTED, note),
        summary="rejected",
        takes_mapping=False,
        version=record.version,
        frees_claims=True,
        withdraws=releases.failed(record),
    )


def replay(record: Record, assessment: Assessment, rivals: Rivals, authority: Authority) -> Change:
    """As if it arrived now, except that what has been sent or said stands."""
    state = record.state
    require("replay", state, rivals, authority)
    unopposed = Rivals(bill=rivals.bill and replace(rivals.bill, look_alike=None))
    fresh = _decide(assessment, unopposed if authority.may_pay_twice else rivals)
    is_as_approved = (
        fresh.state.cause in (Cause.UNBALANCED, Cause.NOT_PAYABLE) and assessment.mapped.data == record.data
    )
    if state.status is Status.APPROVED and (is_as_approved or fresh.state.cause in _ONLY_FOR_REVIEW):
        return _release(record, assessment, rivals, Status.APPROVED, authority)
    if fresh.state.status is Status.ACCEPTED:
        if not _must_wait_for_correction(record, assessment, authority):
            return _release(
                record, assessment, rivals, state.status if state.status in RELEASED else Status.ACCEPTED, authority
            )
        note = f"{CAUSES[Cause.REJECTION_SENT]}: wait for its correction, or use `force`"
        held = replace(fresh.state, status=Status.REVIEW, cause=Cause.REJECTION_SENT, note=note, turnaround=None)
        fresh = Change(state=held)
    if state.status in RELEASED or record.releases:
        raise RefusedError(f"it is left as it was, since it has been released and would now be {_label(fresh.state)}")
    return _not_released(record, assessment, fresh)


def keep_unshaped(record: Record, assessment: Assessment, rivals: Rivals, unshaped: Hold) -> Change:
    """An act would have released it, but a destination's transform could not make its body.

    It is held for that only where nothing else holds it, so that the bulk act which follows the cure overrides nothing.
    """
    fresh = _decide(assessment, rivals, unshaped)
    is_all = record.state.status is Status.REVIEW and not (record.releases or record.told_rejected)
    if is_all and fresh.state.cause is unshaped.cause:
        return replace(_not_released(record, assessment, fresh), done=False)
    raise RefusedError(f"it is left as it was, since {CAUSES[unshaped.cause]}", unshaped.note)


def supersede(state: State, by: str) -> State:
    return replace(
        _closed(state, Status.SUPERSEDED, f"superseded by {by}; it was held for: {state.note}"), related_to=by
    )


def after_attempt(*, delivered: bool, another_is_due: bool) -> SendEvent:
    if delivered:
        return SendEvent.DELIVERED
    return SendEvent.ATTEMPT_FAILED if another_is_due else SendEvent.LAST_ATTEMPT_FAILED


def retry(send: FailedSend, authority: Authority, *, has_withdrawn: bool) -> SendEvent:
    """The same body under the same key, which is safe unless the other side would act on it twice."""
    if has_withdrawn:
        raise RefusedError(
            "its send holds documents that were since withdrawn, by `reject` or `redispatch`: `split` it"
        )
    if send.may_have_acted and not authority.may_pay_twice:
        raise _takes_force("its send may have been delivered, so check the other side first")
    return SendEvent.RETRIED


def split(send: FailedSend, *, force: bool, documents: int, has_withdrawn: bool, has_new_versions: bool) -> None:
    """The parts have keys of their own, so a destination that took the whole would take them too."""
    if documents == 1 and not has_withdrawn:
        raise RefusedError("it is alone in its send already: use `retry`")
    if has_new_versions:
        raise RefusedError("some of its documents have a new version: `redispatch` those, then split the rest")
    if (send.in_doubt or send.may_have_acted) and not force:
        raise RefusedError(
            "not every attempt was plainly refused, so the destination may have the batch: check that it has not, "
            "then split it with `force`"
        )


def give_up(*, is_dispatch: bool) -> SendEvent:
    if is_dispatch:
        raise RefusedError("to give a dispatch up, reject its documents by their ids, with `force`")
    return SendEvent.GIVEN_UP


def require(verb: str, state: State, rivals: Rivals, authority: Authority) -> None:
    """What `ACTS` says."""
    takes: Takes = getattr(ACTS[state.status], verb)
    if takes is Takes.NEVER:
        raise OvertakenError(f"its status is {state.status}, so there is nothing to {verb}")
    if takes is Takes.REDISPATCH and not authority.redispatch:
        raise OvertakenError(f"it is {state.status} already")
    if takes is Takes.ITS_ID_ALONE and not (authority.named and (authority.alone or authority.force)):
        raise RefusedError("it is a duplicate, and would be paid twice: replay it by itself, or by its id with `force`")
    if takes is Takes.FORCE and not authority.may_pay_twice:
        if state.status in RELEASED:
            raise _takes_force("it has been released, and once rejected it could be paid again")
        # `force` overrides a claim too, so whoever is asked for it must hear of one.
        rival = rivals.first or state.duplicate_of
        raise _takes_force(
            f"its status is {state.status}" + (f", and it would be released beside {rival}" if rival else "")
        )


def _decide(assessment: Assessment, rivals: Rivals, unshaped: Hold | None = None) -> Change:
    """What is done and what the sender is told are decided together, so they agree."""
    action, bill = assessment.plan.action, rivals.bill
    answer, asked = answer_for(assessment.plan, assessment.document, sound=assessment.sound)
    if (first := rivals.same_content) and assessment.plan.partner:
        asked = asked and (answer is Answer.REJECT or bool(action and action.acknowledge_duplicates))
        state = State(status=Status.DUPLICATE, duplicate_of=first, answer=answer, wants_answer=asked)
        if bill:
            state = replace(posted(state, bill), rule=rules.SAME_CONTENT)
        return Change(state=_closed(state, Status.DUPLICATE, f"the same content as {first}"))
    # A repeat of held history claims nothing, or the history would be taken for its duplicate once it is replayed.
    claims = claims_of(assessment) if assessment.plan.partner and assessment.sound and not rivals.held_history else ()
    if hold := hold_for(assessment, rivals) or unshaped:
        rival, rule = rivals.stopped_by
        state = State(
            status=Status.REVIEW,
            cause=hold.cause,
            note=hold.note,
            related_to=rival,
            has_claims=bool(claims),
            answer=answer,
            wants_answer=asked,
            rule=rule if claims else None,
        )
        claims = claims[:1] if rivals.same_business_key or hold.cause in UNMAPPED else claims
    else:
        turnaround = turnaround_for(assessment)
        state = State(
            status=Status.ACCEPTED,
            note=why_no_turnaround(assessment),
            has_claims=bool(claims),
            answer=answer,
            wants_answer=asked,
            turnaround=turnaround,
        )
    return Change(
        state=posted(state, bill) if bill else state,
        claims=claims,
        shares_claims=rivals.shares_content,
        adopts=bill.adopts if bill else (),
        releases=releases.releases_to(action.destinations, action, state.turnaround) if action and not hold else (),
    )


def posted(state: State, bill: Comparison) -> State:
    """With a bill's place in its chain."""
    return replace(
        state,
        related_to=state.related_to or bill.companion,
        purpose=bill.purpose,
        effect=rules.EFFECTS[bill.purpose],
        adjusts=bill.adjusts,
        chain=bill.chain,
        net_change=bill.net_change,
    )


def _closed(state: State, status: Status, note: str) -> State:
    net_change = state.net_change and NOTHING_OWED
    return replace(state, status=status, cause=None, note=note, has_claims=False, net_change=net_change)


def _require_for_chain(rivals: Rivals, action: Action, authority: Authority) -> None:
    concern, gone = (rivals.bill.concern, rivals.bill.replaces_released) if rivals.bill else (None, None)
    if concern and concern.takes is Takes.NEVER:
        raise RefusedError(concern.says)
    if concern and concern.takes is Takes.ITS_ID and not authority.named:
        raise RefusedError(f"{concern.says}, so it may have been paid: approve it by its own id")
    if authority.may_pay_twice:
        return
    if concern and concern.takes is Takes.FORCE:
        raise _takes_force(concern.says)
    if gone and not (action.dispatches_adjustments or action.is_history):
        raise _takes_force(
            f"{gone} has been released, and a destination that does not read `net_change` would pay both"
        )
    cancels = rivals.bill and not rivals.bill.is_settled and rules.EFFECTS[rivals.bill.purpose] == "cancels"
    if cancels and action.destinations and not action.dispatches_adjustments:
        risk = "it is a cancellation, and a destination that posts totals would pay it"
        if action.sends_original_alone:
            raise _takes_force(risk)
        if not (authority.named and authority.alone):
            raise RefusedError(f"{risk}: approve it by itself, or by its id with `force`")


def _takes_force(obstacle: str, in_bulk: bool = False) -> RefusedError:
    return RefusedError(f"{obstacle}: this takes `force`" + ("" if in_bulk else ", with its own id"))


def _must_wait_for_correction(record: Record, assessment: Assessment, authority: Authority) -> bool:
    """To release a sound document makes its claims, which then stop the correction. So that can be forced in bulk."""
    overridden = authority.may_pay_twice or (authority.force and assessment.sound and not record.correction)
    return record.told_rejected and record.state.status not in RELEASED and not overridden


def _label(state: State) -> str:
    return f"held: {CAUSES[state.cause]}" if state.cause else "a duplicate"


def _not_released(record: Record, assessment: Assessment, fresh: Change) -> Change:
    before, label = record.state, _label(fresh.state)
    moved = (fresh.state.status, fresh.state.cause) != (before.status, before.cause)
    is_matched = bool(assessment.plan.action and assessment.plan.action.match)
    return replace(
        _keep_back(record, fresh),
        summary=f"it is {'now' if moved else 'still'} {label}",
        detail=(fresh.state.note or "").removeprefix(label.removeprefix("held: ")).lstrip(": "),
        done=moved,
        revises=moved or assessment.mapped.data != record.data or (is_matched and fresh.state.note != before.note),
    )


def _held_for_news(record: Record, assessment: Assessment, rivals: Rivals, mismatch: Hold) -> Change:
    """An approval covers only the mismatch that the operator was shown. Another bill may have been released since."""
    fresh = _decide(assessment, rivals)
    if mismatch.note not in (note := fresh.state.note or ""):
        fresh = replace(fresh, state=replace(fresh.state, note=f"{note}; and {mismatch.note}"))
    summary = f"it is still held, with a new finding to approve: {CAUSES[mismatch.cause]}"
    return replace(_keep_back(record, fresh), summary=summary, detail=mismatch.note, done=False)


def _keep_back(record: Record, fresh: Change) -> Change:
    """A new verdict that does not release it. One that the partner will correct claims nothing."""
    claims = () if record.told_rejected else fresh.claims
    return Change(
        state=_following(record, replace(fresh.state, has_claims=bool(claims))),
        override="duplicate" if record.state.status is Status.DUPLICATE else None,
        frees_claims=True,
        claims=claims,
        shares_claims=fresh.shares_claims or record.state.duplicate_of is not None,
        adopts=fresh.adopts,
    )


def _release(record: Record, assessment: Assessment, rivals: Rivals, status: Status, authority: Authority) -> Change:
    """It goes on, whatever would have held it."""
    action, before = assessment.plan.action, record.state
    if action and action.dead_end:
        raise RefusedError("it would go nowhere: give its route an `on_approve`, with a destination or `accept`")
    if unknown := hold_for_codes(assessment):
        raise RefusedError(f"{CAUSES[unknown.cause]}: add it, then replay the document", unknown.note)
    wanted, replaced = releases.destinations_for(record, action, authority) if action else ([], ())
    # In bulk, `force` passes this and no claim. So whoever is asked for it here has no need to name the document.
    later = overruling(assessment, (one for one in record.later if one.destination in wanted))
    if later and not authority.force:
        has = "has" if later.has_arrived else "may have"
        raise _takes_force(f"{later.id} came later, overrules it and {has} gone to {later.destination}", in_bulk=True)
    version = releases.version_of(record, assessment.mapped.data)
    is_other = version != record.version
    if is_other and wanted and any(release.send is None for release in releases.standing(record)):
        raise RefusedError("it is being sent now")
    # The record goes on showing what was sent, until another version is.
    kept_aside = is_other and not wanted
    turnaround = turnaround_for(assessment) if assessment.sound else None
    answer, asked = _answer_once_taken(assessment)
    state = State(status=status, has_claims=True, answer=answer, wants_answer=asked, turnaround=turnaround)
    state = _following(record, replace(state, related_to=before.related_to, note=why_no_turnaround(assessment)))
    if kept_aside:
        state = replace(state, **{name: getattr(before, name) for name in POSTING})
    elif rivals.bill:
        state = posted(state, rivals.bill)
    claims = claims_of(assessment)[: 1 if rivals.passes_key else None]
    if state.reply is Reply.DUE and replaced and not wanted:  # no send is left whose success would have it written
        state = replace(state, reply=Reply.OWED)
    return Change(
        state=state,
        summary=f"{status}{_whereabouts(record, wanted, bool(replaced), version)}",
        override="duplicate" if before.duplicate_of and before.status not in RELEASED else None,
        takes_mapping=not kept_aside,
        new_version=version if is_other and version not in record.versions else None,
        version=record.version if kept_aside else version,
        frees_claims=before.status not in RELEASED,
        claims=(record.fingerprint, *filter(None, [record.business_key])) if kept_aside else claims,
        shares_claims=True,
        adopts=rivals.bill.adopts if rivals.bill else (),
        releases=releases.releases_to(wanted, action, turnaround, version) if action else (),
        withdraws=replaced,
    )


def _answer_once_taken(assessment: Assessment) -> tuple[Answer, bool]:
    group = assessment.document.group
    if errors(group.issues + group.interchange.issues):  # then no acknowledgement could say that it is taken
        return Answer.NEVER, False
    return answer_for(assessment.plan, assessment.document, sound=True)


def _following(record: Record, state: State) -> State:
    """What has been said stays said, and an act leaves the partner's answers owed: it sends none."""
    before = record.state
    if before.acknowledgement != "none":
        state = replace(
            state, answer=before.answer, wants_answer=before.wants_answer, acknowledgement=before.acknowledgement
        )
    stays = before.reply is Reply.WRITTEN or (state.turnaround and before.reply is not Reply.NONE)
    reply = before.reply if stays else Reply.OWED if state.turnaround else Reply.NONE
    return replace(state, reply=reply, duplicate_of=state.duplicate_of or before.duplicate_of)


def _whereabouts(record: Record, wanted: list[str], has_replaced: bool, version: int) -> str:
    if wanted:
        return f", and released to {', '.join(wanted)}" + (f" as version {version}" if version > 1 else "")
    if version != record.version:
        return f"; it now maps otherwise, which is kept as version {version} and not sent without `redispatch`"
    if releases.failed(record):
        return "; its failed send is given up" if has_replaced else "; its send has failed, and waits for `retry`"
    unsent = any(release.state is SendState.PENDING for release in releases.standing(record))
    if releases.standing(record):
        return "; it is being sent already" if unsent else "; its destinations have it already"
    return "; its route has no destination for it"
