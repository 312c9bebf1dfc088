"""Everything that needs a person now, found afresh from the records. Each is about a delivery, not a document."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from enum import StrEnum

from msgspec import Struct
from sqlalchemy import Connection, func, select

from crossdock.assessment.plan import CAUSES
from crossdock.config.outboxes import OUTBOXES
from crossdock.config.site import Config
from crossdock.credentials import certificates
from crossdock.lifecycle.waits import Wait
from crossdock.records import approvals, backlogs, expectations, labels, outboxes, pause, polls, stalls, uploads
from crossdock.records.backlogs import Backlog, Blocker
from crossdock.records.outbound import UNCOLLECTED
from crossdock.records.recipients import Recipient
from crossdock.records.schema import deliveries, documents, envelopes, members, outbound, partner_ids, quarantine, sends
from crossdock.records.sends import FAILED, Purpose
from crossdock.records.waiting import BLOCKED_REPLY, HELD, OWED_ACKNOWLEDGEMENT, OWED_REPLY, OWED_TA1, UNREADABLE
from crossdock.sending.reconciling import UNMATCHED
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS
from crossdock.syntax.issues import quoted

# Nothing here ends a partner's rejection or silence about a document, so those are shown for this long.
NEWS_FOR = timedelta(days=7)
OUTAGE = "outage"  # an occasion
ABANDONED_AFTER = timedelta(hours=1)

_BLOCKED_REPLIES = select(func.count()).select_from(documents).where(BLOCKED_REPLY)


class Kind(StrEnum):
    CONFIGURATION = "configuration not applied"
    UNWRITABLE = "deliveries cannot be stored"
    WRITABLE = "stores working again"  # only ever told
    DISK = "disk nearly full"
    PAUSED = "sends paused"
    STUCK = "delivery stuck"
    STOPPED = "work stopped"
    UNREADABLE = "delivery failed"
    UNREAD_BILL = "attachment may be a bill"
    DISPATCH_FAILED = "dispatch failed"
    SEND_FAILED = "send to partner failed"
    SEND_DELAYED = "send to partner delayed"
    DISPATCH_DELAYED = "dispatch delayed"
    RECOVERED = "outage over"  # only ever told, since it needs nobody
    GIVEN_UP = "failed sends given up"  # likewise
    REVIEW = "review needed"
    APPROVAL = "second approval needed"
    OWED = "answer owed"
    REJECTED = "rejected by the partner"
    ACCEPTED_WITH_ERRORS = "accepted with errors"
    OVERDUE = "acknowledgement overdue"
    UNANSWERED = "expected document overdue"
    UNMATCHED = "acknowledgement unmatched"
    UNCOLLECTED = "not collected"
    QUARANTINE = "quarantined"
    POLL = "poll failing"
    OUTBOX = "outbox failing"
    OUTBOX_FILE = "outbox file refused"
    ABANDONED = "upload left unfinished"
    SILENT = "partner silent"
    CERTIFICATE = "certificate needs replacing"


# The alerts that an act can end.
WAITS = {
    Kind.STOPPED: Wait.STOPPED,
    Kind.DISPATCH_FAILED: Wait.SEND_FAILED,
    Kind.SEND_FAILED: Wait.SEND_FAILED,
    Kind.STUCK: Wait.STUCK,
    Kind.UNREADABLE: Wait.UNREADABLE,
    Kind.OWED: Wait.ANSWER_OWED,
    Kind.REVIEW: Wait.HELD,
}


class Alert(Struct, frozen=True):
    kind: Kind
    partner: str | None
    subject: str | None  # the id of the record that it is about
    text: str
    occasion: str = ""  # when this changes, the same trouble is news again
    recipient: str | None = None  # such as `destination erp`, where it is about all that goes there

    @property
    def key(self) -> str:
        if self.recipient:
            return f"{self.recipient}/{self.occasion}"
        return f"{self.kind.name}/{self.partner}/{self.subject}/{self.occasion}"


def current(
    connection: Connection, config: Config, moment: datetime, stalled: dict[str, str] | None = None
) -> list[Alert]:
    """A caller that has just read the stalled drivers may give them."""
    if stalled is None:
        stalled = stalls.stalled_drivers(connection, moment - config.alerts.stuck_after)
    others = (alert for condition in _CONDITIONS for alert in condition(connection, config, moment))
    return [*_paused(connection), *_deliveries(connection, config, stalled), *others]


def by_record(connection: Connection, alerts: list[Alert]) -> list[Alert]:
    """With the failed sends of each delivery in the place of those of each recipient. An act is on one of these."""
    failures = (Kind.DISPATCH_FAILED, Kind.SEND_FAILED)
    others = [alert for alert in alerts if alert.kind not in failures]
    return [*_failed_sends(connection), *others] if len(others) < len(alerts) else others


def _paused(connection: Connection) -> Iterator[Alert]:
    if reason := pause.reason(connection):
        yield Alert(Kind.PAUSED, None, None, f"{reason}; `crossdock resume` lets them go on")


def _held(connection: Connection, config: Config, moment: datetime) -> Iterator[Alert]:
    partner = func.coalesce(documents.c.partner, deliveries.c.partner)
    query = (
        select(documents.c.delivery, partner, documents.c.cause, func.count())
        .join_from(documents, deliveries, deliveries.c.id == documents.c.delivery)
        .where(HELD, deliveries.c.documents.is_not(None))
        .group_by(documents.c.delivery, partner, documents.c.cause)
    )
    for delivery, key, cause, count in connection.execute(query):
        yield Alert(Kind.REVIEW, key, delivery, f"{count:,} held: {CAUSES[cause]}", cause)


def _approvals(connection: Connection, config: Config, moment: datetime) -> Iterator[Alert]:
    """One for each act and partner. That a document is held was told before anybody asked, if it is held at all."""
    standing = approvals.standing(connection)
    known = labels.of(connection, [one.target for one in standing])
    found: dict[tuple[str, str | None], list[approvals.Standing]] = {}
    for one in standing:
        found.setdefault((one.act, known[one.target].partner if one.target in known else None), []).append(one)
    for (act, partner), its in found.items():
        text = f"{its[0].actor} asked to {its[0].verb} {len(its):,}; Review and `crossdock approvals` list them"
        yield Alert(Kind.APPROVAL, partner, None if its[1:] else its[0].target, text, act)


def _owed(connection: Connection, config: Config, moment: datetime) -> Iterator[Alert]:
    query = select(documents.c.delivery, documents.c.partner, func.count()).group_by(
        *documents.c["delivery", "partner"]
    )
    for what, owed in (("an acknowledgement", OWED_ACKNOWLEDGEMENT), ("a turnaround", OWED_REPLY)):
        for delivery, partner, count in connection.execute(query.where(owed)):
            yield Alert(Kind.OWED, partner, delivery, f"{count:,} owed {what}, which `crossdock answer` sends", what)
    for delivery, partner in connection.execute(select(*envelopes.c["delivery", "partner"]).where(OWED_TA1).distinct()):
        yield Alert(Kind.OWED, partner, delivery, "a TA1 is owed, which `crossdock answer` sends", "a TA1")


def _failed_sends(connection: Connection) -> Iterator[Alert]:
    subject = func.coalesce(sends.c.delivery, sends.c.outbound, sends.c.id)
    together = (subject, deliveries.c.partner, sends.c.purpose, sends.c.endpoint)
    query = (
        select(*together, func.count(), func.max(sends.c.attempts), func.max(sends.c.last_error))
        .outerjoin_from(sends, deliveries, deliveries.c.id == sends.c.delivery)
        .where(FAILED)
        .group_by(*together)
    )
    waiting = select(documents.c.delivery, func.count()).where(BLOCKED_REPLY).group_by(documents.c.delivery)
    turnarounds = dict(connection.execute(waiting).all())
    for name, partner, purpose, endpoint, count, attempts, error in connection.execute(query):
        kind, key = (Kind.DISPATCH_FAILED, partner) if purpose == Purpose.DISPATCH else (Kind.SEND_FAILED, endpoint)
        text = f"{count:,} {purpose} send{'s' if count > 1 else ''} to {endpoint} failed: {error}"
        if purpose == Purpose.DISPATCH and name in turnarounds:
            text += f"; turnarounds that wait for a dispatch: {turnarounds[name]:,}"
        yield Alert(kind, key, name, text, f"{purpose}/{endpoint}/{attempts}")


def _recipients(connection: Connection, config: Config, moment: datetime) -> Iterator[Alert]:
    """One alert for all that fails at a destination or partner, however many sends that is."""
    found = backlogs.by_recipient(connection)
    blockers = backlogs.blockers(connection) if any(backlog.failed for backlog in found.values()) else []
    for recipient, backlog in found.items():
        about, state = f"{recipient.kind} {recipient.name}", backlog.state
        if state.paused_at:
            text = (
                f"{state.paused_by} paused {recipient.name} at {state.paused_at:%Y-%m-%d %H:%M}Z, and "
                f"{backlog.waiting + backlog.retrying:,} wait; `crossdock resume {recipient.name}` lets them go on"
            )
            yield Alert(Kind.PAUSED, recipient.partner or None, None, text, "paused", about)
        # What goes to a partner fails only after a day of attempts, and by then the partner has stopped waiting.
        is_late = bool(backlog.retrying_since and backlog.retrying_since < moment - config.alerts.stuck_after)
        is_out = is_late or bool(state.down_since and backlog.retrying + backlog.failed)
        if not (is_out or backlog.failed):
            continue
        subject, error = backlogs.failure(connection, backlog.newest_failed or backlog.newest_failing)
        its = [one for one in blockers if one.recipient == recipient]
        text = _trouble(connection, recipient, backlog, its, error)
        partner = recipient.partner or (min(backlog.senders) if len(backlog.senders) == 1 else None)
        kinds = (
            (Kind.DISPATCH_DELAYED, Kind.DISPATCH_FAILED)
            if recipient.destination
            else (Kind.SEND_DELAYED, Kind.SEND_FAILED)
        )
        occasion = OUTAGE if is_out else f"failed/{backlog.newest_failed}"
        yield Alert(kinds[bool(backlog.failed)], partner, subject if backlog.failed else None, text, occasion, about)


def _trouble(
    connection: Connection, recipient: Recipient, backlog: Backlog, blockers: list[Blocker], error: str
) -> str:
    name, parts = recipient.name, []
    if count := backlog.failed:
        parts.append(f"{count:,} send{'s' if count > 1 else ''} to {name} failed")
    if since := backlog.retrying_since:
        parts.append(f"{backlog.retrying:,} still being tried at {name}, the oldest since {since:%Y-%m-%d %H:%M}Z")
    parts[0] += f": {error}"
    if behind := sum(one.behind for one in blockers):
        parts.append(f"later documents that wait behind them: {behind:,} (see `crossdock queues`)")
    if backlog.failed and recipient.destination and (replies := connection.scalar(_BLOCKED_REPLIES)):
        parts.append(f"turnarounds that wait for a dispatch: {replies:,}")
    return "; ".join(parts) + (f"; `crossdock retry --to {name}` tries all that failed" if backlog.failed else "")


def _deliveries(connection: Connection, config: Config, stalled: dict[str, str]) -> Iterator[Alert]:
    for name, partner, error in connection.execute(select(*deliveries.c["id", "partner", "error"]).where(UNREADABLE)):
        yield Alert(Kind.UNREADABLE, partner, name, error)

    def partner_of(subject: str) -> str | None:
        return connection.scalars(select(deliveries.c.partner).where(deliveries.c.id == subject)).first()

    stopped = {stoppage.subject: stoppage for stoppage in stalls.stopped(connection)}
    for subject, stoppage in stopped.items():
        yield Alert(Kind.STOPPED, partner_of(subject), subject, f"{stoppage.reason}; then `crossdock retry` resumes it")
    for subject in stalls.stalled_subjects(connection, stalled) - stopped.keys():
        advice = "after an outage it goes on by itself, and if its workflow was ended, `crossdock retry` resumes it"
        yield Alert(Kind.STUCK, partner_of(subject), subject, f"no progress for {config.alerts.stuck_after}: {advice}")


def _unread_bills(connection: Connection, config: Config, moment: datetime) -> Iterator[Alert]:
    query = (
        select(members.c.delivery, deliveries.c.partner, func.count(), func.min(members.c.name))
        .join_from(deliveries, members, members.c.delivery == deliveries.c.id)
        .where(deliveries.c.received_at > moment - NEWS_FOR, members.c.kind == "attachment", members.c.error != "")
        .group_by(members.c.delivery, deliveries.c.partner)
    )
    for delivery, partner, count, name in connection.execute(query):
        named = quoted(name) + (f" and {count - 1:,} more" if count > 1 else "")
        text = f"not read, and named after no document that came with it: {named}; a bill in it has not been paid"
        yield Alert(Kind.UNREAD_BILL, partner, delivery, text)


def _verdicts(connection: Connection, config: Config, moment: datetime) -> Iterator[Alert]:
    columns = outbound.c["id", "partner", "type", "interchange_control", "verdict", "verdict_reason"]
    recent = select(*columns).where(
        outbound.c.verdict.in_(("rejected", "overdue", "accepted_with_errors")),
        outbound.c.verdict_at > moment - NEWS_FOR,
    )
    for name, partner, kind, number, verdict, reason in connection.execute(recent):
        text = f"our {kind} number {number}" + (f": {reason}" if reason else "")
        yield Alert(Kind[verdict.upper()], partner, name, text)


def _expectations(connection: Connection, config: Config, moment: datetime) -> Iterator[Alert]:
    adopted = expectations.adopted(connection)
    for key, partner in config.partners.items():
        for one in partner.expects:
            since = max(adopted.get((key, one.key), moment), moment - one.within - NEWS_FOR)
            for missed in expectations.overdue(connection, key, one, since, moment):
                whose, who = ("our", "it has") if one.sent else ("its", "we have")
                text = f"{who} sent no {one.answer} for {whose} {one.type} {quoted(missed.number or missed.id)}"
                text += f", and one was due by {missed.at + one.within:%Y-%m-%d %H:%M}Z"
                yield Alert(Kind.UNANSWERED, key, missed.id, text, one.key)


def _unmatched_acknowledgements(connection: Connection, config: Config, moment: datetime) -> Iterator[Alert]:
    """Another system may be sending under our id, or the partner may have taken our document for another."""
    # Grouped here, since the database would otherwise read every document in the order of its delivery.
    query = select(*documents.c["delivery", "partner", "note"]).where(
        documents.c.received_at > moment - NEWS_FOR,
        documents.c.type.in_(ACKNOWLEDGEMENTS),
        documents.c.note.startswith(UNMATCHED),
    )
    found: dict[tuple[str, str], list[str]] = {}
    for delivery, partner, note in connection.execute(query):
        found.setdefault((delivery, partner), []).append(note)
    for (delivery, partner), notes in found.items():
        yield Alert(Kind.UNMATCHED, partner, delivery, f"{len(notes):,} not matched: {max(notes)}")


def _mailboxes(connection: Connection, config: Config, moment: datetime) -> Iterator[Alert]:
    query = select(outbound.c.mailbox, func.count(), func.min(outbound.c.created_at)).where(UNCOLLECTED)
    for key, count, oldest in connection.execute(query.group_by(outbound.c.mailbox)):
        within = config.partners[key].collects_within if key in config.partners else None
        if within and oldest < moment - within:
            yield Alert(
                Kind.UNCOLLECTED, key, None, f"{count:,} in its mailbox, the oldest since {oldest:%Y-%m-%d %H:%M}Z"
            )


def _quarantine(connection: Connection, config: Config, moment: datetime) -> Iterator[Alert]:
    """Anyone can fill the quarantine, so it is news at most once a day for each partner."""
    together = (quarantine.c.partner, quarantine.c.transport)
    query = select(*together, func.count(), func.max(quarantine.c.received_at)).group_by(*together)
    for partner, transport, count, latest in connection.execute(query.where(quarantine.c.resolved_at.is_(None))):
        text = f"{count:,} refused over {transport}; `crossdock quarantine` says why"
        yield Alert(Kind.QUARANTINE, partner, None, text, f"{transport}/{latest:%Y-%m-%d}")


def _silence(connection: Connection, config: Config, moment: datetime) -> Iterator[Alert]:
    for key, partner in config.partners.items():
        if partner.expect_every is None:
            continue
        last = last_heard(connection, key)
        began = last or connection.scalar(select(func.min(partner_ids.c.since)).where(partner_ids.c.partner == key))
        if began is None or began < moment - partner.expect_every:
            since = f"since {last:%Y-%m-%d %H:%M}Z" if last else "yet"
            text = f"nothing {since}, and something is expected every {partner.expect_every}"
            yield Alert(Kind.SILENT, key, None, text)


def _pick_ups(connection: Connection, config: Config, moment: datetime) -> Iterator[Alert]:
    for poll in polls.failing(connection, config.alerts.poll_failures):
        if poll.partner in config.partners and poll.name in config.partners[poll.partner].inbound.polls:
            text = f"{poll.name} has failed {poll.failures:,} times in a row: {poll.last_error}"
            yield Alert(Kind.POLL, poll.partner, None, text, poll.name)
    for upload in uploads.abandoned(connection, moment - ABANDONED_AFTER):
        text = f"{quoted(upload.name)} was uploaded and never renamed, so it is not a delivery"
        yield Alert(Kind.ABANDONED, upload.partner, None, text, upload.sha256)


def _outboxes(connection: Connection, config: Config, moment: datetime) -> Iterator[Alert]:
    for run in polls.failing(connection, 1):
        # One that runs at set times has no next run soon.
        outbox = config.outboxes.get(run.name) if run.partner == OUTBOXES else None
        if outbox and (outbox.at or run.failures >= config.alerts.poll_failures):
            text = f"{run.name} has failed {run.failures:,} times in a row: {run.last_error}"
            yield Alert(Kind.OUTBOX, outbox.partner, None, text, run.name)
    for name, outbox in config.outboxes.items():
        if failures := outboxes.failures(connection, name):
            last = failures[-1]
            more = f" (and {len(failures) - 1:,} more files)" if failures[1:] else ""
            text = f"{quoted(last.name)} is in failed/ of the outbox {name}{more}: {last.reason}"
            yield Alert(Kind.OUTBOX_FILE, outbox.partner, None, text, f"{name}/{last.at.isoformat()}")


def _certificates(connection: Connection, config: Config, moment: datetime) -> Iterator[Alert]:
    """One that has a successor installed may run out in peace."""
    installed, horizon = certificates.inventory(config), moment + config.alerts.certificate_expiry
    served = {one.partner for one in installed if one.state(horizon) == "valid"}
    for one in installed:
        if one.problem:
            yield Alert(Kind.CERTIFICATE, one.partner, None, one.problem, one.path.name)
        elif one.partner not in served:
            text = f"{one.subject} in {one.path.name} is {one.state(moment)}, and ends on {one.not_after:%Y-%m-%d}"
            yield Alert(Kind.CERTIFICATE, one.partner, None, text, f"{one.fingerprint}/{one.state(moment)}")


def last_heard(connection: Connection, partner: str) -> datetime | None:
    """Over its own connection, or through a VAN."""
    latest = (
        select(func.max(table.c.received_at)).where(table.c.partner == partner) for table in (deliveries, documents)
    )
    return max(filter(None, map(connection.scalar, latest)), default=None)


_CONDITIONS: tuple[Callable[[Connection, Config, datetime], Iterator[Alert]], ...] = (
    _unread_bills,
    _recipients,
    _held,
    _approvals,
    _owed,
    _verdicts,
    _expectations,
    _unmatched_acknowledgements,
    _mailboxes,
    _quarantine,
    _silence,
    _pick_ups,
    _outboxes,
    _certificates,
)
