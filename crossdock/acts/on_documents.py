"""Approve, replace, reject and replay, on a batch of documents in one transaction: read, decide, write."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cache, partial

from msgspec import convert
from msgspec.structs import replace
from sqlalchemy import Connection

from crossdock.acts import overtaken
from crossdock.acts.approving import SecondPerson
from crossdock.assessment.plan import Hold
from crossdock.assessment.stages import Assessment
from crossdock.config.approvals import Approvals
from crossdock.intake.recording import reconciled
from crossdock.intake.rivals import OpenLedger
from crossdock.intake.shaping import Origin, Shaper
from crossdock.lifecycle import second_person, transitions
from crossdock.lifecycle.copies import Copy
from crossdock.lifecycle.ledger import Ledger
from crossdock.lifecycle.states import (
    POSTING,
    RELEASED,
    Answer,
    Authority,
    Change,
    OvertakenError,
    Record,
    RefusedError,
    Release,
    SendState,
    State,
)
from crossdock.records import (
    changes,
    copies,
    deliveries,
    documents,
    envelopes,
    events,
    later_documents,
    releases,
    waits_to_send,
)
from crossdock.records.acts import Act, Line
from crossdock.records.changes import ActedOn
from crossdock.records.documents import Stored, group_from
from crossdock.records.envelopes import INTERCHANGE
from crossdock.records.shared_drivers import Drivers
from crossdock.records.totals import AMOUNT
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS
from crossdock.syntax.issues import errors

PRUNED = "the content of its delivery has been pruned"


def decide(
    connection: Connection,
    act: Act,
    drivers: Drivers,
    lines: Sequence[Line],
    assessments: Mapping[str, Assessment],
    shaper: Shaper,
    policy: Approvals,
) -> set[str]:
    """Gives each line its result. `assessments` are by the configuration as it stands now, and `reject` needs none.

    Returns the deliveries in which a held copy has been superseded.
    """
    rows = {row.id: row for row in documents.by_ids(connection, [line.target for line in lines])}
    records, recorded = records_of(connection, rows), {name: copies.copy_of(row) for name, row in rows.items()}
    if act.verb == "reject":
        records = _with_blocked_as_failed(connection, records)
    rivals = OpenLedger(connection, assessments.values(), recorded.values())
    pruned = deliveries.pruned_among(connection, {line.subject for line in lines})

    second = SecondPerson(connection, act, lines)

    acted_on, late = [], []
    for line in lines:
        row, assessment = rows[line.target], assessments.get(line.target)
        try:
            if line.subject in pruned:
                raise RefusedError(PRUNED)
            if line.seen != row.revision or row.id in rivals.ledger.superseded:
                raise OvertakenError(overtaken.CHANGED)
            before = rivals.ledger.bills.relinked.get(row.id, recorded[row.id])
            authority = Authority(
                force=act.force, redispatch=act.redispatch and line.named, named=line.named, alone=act.lines == 1
            )
            record = replace(records[row.id], state=before.state)
            change = transition(act.verb, authority, record, before, assessment, rivals.ledger)
            if assessment:
                shaped = shaper.shaped(Origin(row.id, row.delivery, row.filename, row.received_at), assessment, change)
                if isinstance(shaped, Hold):
                    its_rivals = rivals.ledger.rivals(row.id, assessment, before)
                    shaped = transitions.keep_unshaped(record, assessment, its_rivals, shaped)
                change = shaped
            why = second_person.why_two(before.state, assessment, change, authority, for_overrides=policy.overrides)
            if assessment and change.revises and (smaller := _read_as_smaller(row, assessment, policy)):
                why = f"{why}; and {smaller}" if why else smaller
            if why and act.force:
                why += _overridden(act.verb, replace(authority, force=False), record, before, assessment, rivals.ledger)
            if why and not second.has_approved([line], why, _would(change), _effects(assessment, change)):
                line.override = change.override
                continue
        except RefusedError as refusal:
            line.end(False, str(refusal), refusal.detail).override = None
            late += [line] if isinstance(refusal, OvertakenError) else []
        else:
            rivals.ledger.enter(row.id, row.delivery, assessment, change, before)
            line.end(change.done, change.summary, change.detail).override = change.override
            acted_on.append(ActedOn(row, assessment, change, drivers.of(row.delivery)))

    shaper.require_all()
    for line in lines:  # one that was still held at its turn may have given way to a later one
        if copy := rivals.ledger.superseded.get(line.target):
            line.end(act.verb == "replay", f"superseded by {copy.state.related_to}")
    second.save()
    changes.update_documents(connection, act.id, [_with_reconciliation(connection, one) for one in acted_on])
    superseded_in = rivals.save(act.id)
    _explain(connection, act, [line for line in late if line.target not in rivals.ledger.superseded])
    return superseded_in


def transition(
    verb: str, authority: Authority, record: Record, before: Copy, assessment: Assessment | None, ledger: Ledger
) -> Change:
    if verb == "reject":
        return transitions.reject(record, authority, ledger.bills.dependent_on(before.id))
    assert assessment, "only what is pruned has none"
    rivals = ledger.rivals(before.id, assessment, before)
    if verb == "replay":
        return transitions.replay(record, assessment, rivals, authority)
    if verb == "replace":
        transitions.require(verb, record.state, rivals, authority)
        rivals = ledger.rivals(before.id, assessment, before, replacing=True)
    return transitions.approve(record, assessment, rivals, authority)


def records_of(connection: Connection, rows: Mapping[str, Stored]) -> dict[str, Record]:
    released = releases.of_documents(connection, list(rows))
    versions = releases.versions_of(connection, list(released))
    later = later_documents.of(connection, rows.values(), released)
    is_answered = cache(partial(envelopes.is_answered, connection))

    def told_rejected(row: Stored) -> bool:
        if row.answer == Answer.REJECT and row.acknowledgement != "none":
            return True
        faulty = errors(group_from(row.headers).interchange.issues)
        return bool(faulty and is_answered(row.delivery, row.interchange, INTERCHANGE))

    rejected = {name: row for name, row in rows.items() if told_rejected(row)}
    corrections = documents.later_namesakes(connection, list(rejected.values())) if rejected else {}
    return {
        name: Record(
            state=convert(row._mapping, State),
            fingerprint=row.fingerprint,
            business_key=row.business_key,
            data=row.data,
            was_sound=row.valid and (row.conformant or not row.conformance_checked),
            told_rejected=name in rejected,
            correction=corrections.get(name),
            releases=tuple(released.get(name, ())),
            later=later.get(name, ()),
            version=row.data_version,
            versions={version.number: version.data for version in versions.get(name, ())},
        )
        for name, row in rows.items()
    }


def _read_as_smaller(row: Stored, assessment: Assessment, policy: Approvals) -> str | None:
    action = assessment.plan.action
    if not ((row.effect or (action and action.limits)) and AMOUNT.fullmatch(row.total or "")):
        return None  # it is no bill, or had no amount
    return second_person.read_as_smaller(policy.above, second_person.Total(row.currency, row.total), assessment)


def _overridden(
    verb: str, unforced: Authority, record: Record, before: Copy, assessment: Assessment | None, ledger: Ledger
) -> str:
    """The safeguard that `force` passes, which the second person must hear of as the first did."""
    try:
        transition(verb, unforced, record, before, assessment, ledger)
    except RefusedError as refusal:
        return f". Without `force` it is refused: {str(refusal).partition(': ')[0]}"
    return ""


def _would(change: Change) -> str:
    state, would = change.state, f"it would be {'held' if change.state.cause else change.state.status}"
    if change.releases:
        would += f", and go to {', '.join(release.destination for release in change.releases)}"
    if state.status in RELEASED and state.net_change:
        would += f", with a net change of {Decimal(state.net_change):+,f}"
    return would


def _effects(assessment: Assessment | None, change: Change) -> object:
    posting = [getattr(change.state, name) for name in POSTING]
    withdrawn = [release.destination for release in change.withdraws]
    return assessment and assessment.mapped.data, change.state.cause, posting, change.version, withdrawn


def _with_blocked_as_failed(connection: Connection, records: dict[str, Record]) -> dict[str, Record]:
    """What waits behind a failed send can be withdrawn as that can. An adjustment must be, before its bill is."""
    blocked = waits_to_send.behind_failures(connection, list(records))

    def its(name: str, release: Release) -> Release:
        is_blocked = (name, release.destination, release.send) in blocked
        return replace(release, state=SendState.FAILED) if is_blocked else release

    return {
        name: replace(record, releases=tuple(its(name, release) for release in record.releases))
        for name, record in records.items()
    }


def _with_reconciliation(connection: Connection, one: ActedOn) -> ActedOn:
    if one.assessment and one.row.type in ACKNOWLEDGEMENTS and one.change.state.status in RELEASED:
        return one._replace(change=reconciled(connection, one.row.id, one.assessment, one.change))
    return one


def _explain(connection: Connection, act: Act, late: list[Line]) -> None:
    """A copy that an earlier batch of this very act has superseded was overtaken by nobody."""
    latest = events.last_changes(connection, [line.target for line in late]) if late else {}
    by_others = []
    for line in late:
        if (event := latest.get(line.target)) and event.command == act.id:
            line.end(act.verb == "replay", event.detail.partition(";")[0])
        else:
            by_others.append(line)
    overtaken.say_by_whom(connection, act.verb, by_others)
