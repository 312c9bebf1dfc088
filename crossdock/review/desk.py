"""Approve, reject and replay, on a batch of documents in one transaction."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace
from sqlalchemy import Connection, select

from crossdock.assessment.plan import CAUSES, Cause
from crossdock.assessment.stages import Assessment
from crossdock.intake import acknowledging, recording
from crossdock.intake.recording import Values
from crossdock.lifecycle.verdict import RELEASED, Answer, Earlier, Status, Verdict, claims_of, decide, turnaround_for
from crossdock.records import sends
from crossdock.records.bulk import among, insert_all, update_all
from crossdock.records.claims import Ledger
from crossdock.records.documents import Stored, group_from
from crossdock.records.schema import contents, documents, identifiers, now, releases
from crossdock.records.schema import sends as send_rows
from crossdock.review.commands import Command, RefusedError, Result
from crossdock.sending import reconciling
from crossdock.syntax.envelope import ACKNOWLEDGEMENTS
from crossdock.syntax.issues import errors

_RELEASES = (
    select(releases, send_rows.c.state)
    .outerjoin_from(releases, send_rows, send_rows.c.id == releases.c.send)
    .where(among(releases.c.document, "ids"), ~releases.c.withdrawn)
)


class Desk:
    """What `act` decides of each row is written by `close`, for all at once. `driver` is to send what is released.

    `assessments` are by the configuration as it stands now. `reject` needs none.
    """

    def __init__(
        self,
        connection: Connection,
        command: Command,
        driver: str,
        rows: Sequence[Stored],
        assessments: Mapping[str, Assessment],
    ) -> None:
        self._connection, self._command, self._driver = connection, command, driver
        self._request, self._assessments, self._moment = command.request, assessments, now()
        self._ledger = Ledger(connection, assessments.values())
        self._earlier_releases: defaultdict[str, list[Stored]] = defaultdict(list)
        for release in connection.execute(_RELEASES, {"ids": [row.id for row in rows]}):
            self._earlier_releases[release.document].append(release)
        self._changes: defaultdict[tuple[str, ...], list[Values]] = defaultdict(list)  # by the columns that they set
        self._contents: list[Values] = []
        self._terms: list[Values] = []
        self._new_releases: list[Values] = []
        self._dispatch_changed: list[str] = []

    def act(self, row: Stored) -> Result:
        try:
            if self._command.act == "reject":
                return self._reject(row)
            return (self._approve if self._command.act == "approve" else self._replay)(row, self._assessments[row.id])
        except RefusedError as refusal:
            return Result(False, str(refusal))

    def close(self) -> set[str]:
        """Gives the deliveries in which a held copy has been superseded."""
        connection = self._connection
        for changes in self._changes.values():
            update_all(connection, documents, changes, "id")
        update_all(connection, contents, self._contents, "document")
        insert_all(connection, identifiers, self._terms, unless_there=True)
        insert_all(connection, releases, self._new_releases)
        sends.refresh_dispatch(connection, self._dispatch_changed)
        return self._ledger.save()

    def _approve(self, row: Stored, assessment: Assessment) -> Result:
        plan = assessment.plan
        if row.status in RELEASED and not self._request.redispatch:
            raise RefusedError(f"it is {row.status} already; `redispatch` sends it again")
        if row.status not in (Status.REVIEW, *RELEASED):
            self._require_force(self._standing(row, assessment))
        if plan.action is None:
            raise RefusedError(
                f"there is no route to release it by: {CAUSES[plan.hold.cause] if plan.hold else 'it needs none'}"
            )
        if assessment.mapped.data is None:
            raise RefusedError("it has no mapped object to release: put its spec right, then replay it")
        was_sound = row.valid and (row.conformant or not row.conformance_checked)
        if assessment.mapped.data != row.data or (was_sound and not assessment.sound):
            raise RefusedError("its spec or route has changed since it was held: replay it, then look at it again")
        earlier = self._rivals(row, assessment)
        if earlier.same_content and row.status == Status.REVIEW:
            self._store(row, assessment, decide(assessment, earlier))
            raise RefusedError(f"{earlier.same_content} has the same content, so this is now its duplicate")
        if rival := earlier.same_content or earlier.same_business_key:
            raise RefusedError(f"{rival} has the same business key: reject that one, or use `force` to release both")
        if row.status not in RELEASED and self._told_rejected(row):
            self._require_force("the partner has been told that it is rejected, and may send it again")
        return self._release(row, assessment, Status.APPROVED)

    def _reject(self, row: Stored) -> Result:
        if row.status not in (Status.REVIEW, *RELEASED):
            raise RefusedError(f"its status is {row.status}, so there is nothing to reject")
        if row.status in RELEASED:
            self._require_force("it has been released, and once rejected it could be paid again")
            found = self._earlier_releases[row.id]
            if any(release.state in (None, "pending") for release in found):
                raise RefusedError("it is being sent now")
            self._withdraw(row, [release for release in found if release.state == "failed"])
        self._ledger.free(row.id, row.partner, row.test, (row.fingerprint, row.business_key))
        note = f"rejected; it was held for: {row.note}" if row.status == Status.REVIEW else "rejected after its release"
        self._change(row, {"status": Status.REJECTED, "cause": None, "note": note, "has_claims": False})
        return Result(True, "rejected")

    def _replay(self, row: Stored, assessment: Assessment) -> Result:
        if row.status in (Status.REJECTED, Status.SUPERSEDED):
            self._require_force(self._standing(row, assessment))
        if row.status == Status.DUPLICATE and not self._command.explicit:
            raise RefusedError("it is a duplicate: to process it anyway, replay it by its id")
        verdict = decide(assessment, self._rivals(row, assessment))
        if row.status in RELEASED:
            return self._replay_released(row, assessment, verdict)
        if verdict.status is Status.ACCEPTED and self._told_rejected(row) and not self._request.force:
            cause = Cause.REJECTION_SENT
            note = f"{CAUSES[cause]}: wait for its correction, or use `force`"
            verdict = replace(verdict, status=Status.REVIEW, cause=cause, note=note, turnaround=None)
        if verdict.status is Status.ACCEPTED:
            return self._release(row, assessment, Status.ACCEPTED)
        self._store(row, assessment, replace(verdict, claims=()) if self._told_rejected(row) else verdict)
        return Result(False, f"it is {_label(verdict)}", verdict.note or "")

    def _replay_released(self, row: Stored, assessment: Assessment, verdict: Verdict) -> Result:
        approved = row.status == Status.APPROVED and verdict.cause in (Cause.ROUTED_TO_REVIEW, Cause.TEST_TRAFFIC)
        if not (verdict.status is Status.ACCEPTED or approved):
            summary = f"it is left as it was released, since now it would be {_label(verdict)}"
            return Result(False, summary, verdict.note or "")
        mapped = assessment.mapped
        same_money = (row.kind, row.total, row.currency) == (mapped.kind, mapped.total, mapped.currency)
        if not (same_money or row.dispatch == "none" or self._request.redispatch):
            # A send's body is fixed, so the record would show one amount and the destination get another.
            raise RefusedError("its kind, amount or currency would differ from what was sent: that takes `redispatch`")
        return self._release(row, assessment, Status(row.status))

    def _rivals(self, row: Stored, assessment: Assessment) -> Earlier:
        if self._request.force or (row.status in RELEASED and self._ledger.holds_all(row.id, assessment)):
            return Earlier()
        # To replay a duplicate is to say that it should be processed anyway. That stands while it is held.
        return self._ledger.earlier(row.id, assessment, twins_waived=row.duplicate_of is not None)

    def _standing(self, row: Stored, assessment: Assessment) -> str:
        """`force` overrides a claim too, so whoever is asked for it must hear of one."""
        earlier = self._ledger.earlier(row.id, assessment)
        rival = earlier.same_content or earlier.same_business_key
        return f"its status is {row.status}" + (f", and it would be released beside {rival}" if rival else "")

    def _release(self, row: Stored, assessment: Assessment, status: Status) -> Result:
        action = assessment.plan.action
        if action and action.dead_end:
            raise RefusedError("it would go nowhere: give its route an `on_approve`, with a destination or `accept`")
        verdict = replace(_released(assessment), status=status, related_to=row.related_to)
        if assessment.document.type in ACKNOWLEDGEMENTS:
            verdict = replace(verdict, note=reconciling.settle(self._connection, row.id, assessment))
        self._store(row, assessment, verdict)
        return Result(True, f"{status}{self._let_go(row, action.destinations if action else ())}")

    def _let_go(self, row: Stored, destinations: tuple[str, ...]) -> str:
        """To those that do not have it. `redispatch` replaces its failed sends or, if it has none, repeats them all."""
        standing = self._earlier_releases[row.id]
        if self._request.redispatch:
            failed = [release for release in standing if release.state == "failed"]
            self._withdraw(row, failed)
            standing = [release for release in standing if release.state != "failed"] if failed else []
        wanted = [name for name in destinations if all(release.destination != name for release in standing)]
        self._new_releases += recording.let_go(row.id, wanted, self._driver, self._moment)
        self._dispatch_changed.append(row.id)
        if wanted:
            return f", and released to {', '.join(wanted)}"
        if any(release.state == "failed" for release in standing):
            return "; its send has failed, and waits for `retry` or `redispatch`"
        return "; its destinations have it already" if standing else "; its route has no destination for it"

    def _store(self, row: Stored, assessment: Assessment, verdict: Verdict) -> None:
        released = verdict.status in RELEASED
        if row.status not in RELEASED:
            self._ledger.free(row.id, row.partner, row.test, (row.fingerprint, row.business_key))
        self._ledger.claim(row.id, assessment, verdict.claims, shared=released or row.duplicate_of is not None)
        change = recording.decided(assessment, verdict) | {"duplicate_of": verdict.duplicate_of or row.duplicate_of}
        if row.acknowledgement != "none":  # what has been said stays said
            change |= {"answer": row.answer, "wants_answer": row.wants_answer}
        if verdict.turnaround and row.reply == "none":
            change["reply"] = "owed"
        elif not verdict.turnaround and row.reply != "written":
            change["reply"] = "none"
        self._change(row, change)
        found = recording.found(assessment)
        # By the same route and spec, the same content has the same identifiers too.
        if found != {"data": row.data, "issues": row.issues} or row.basis != assessment.plan.basis:
            self._contents.append({"document": row.id, **found})
            self._terms += recording.searchable(row.id, assessment)

    def _change(self, row: Stored, columns: Values) -> None:
        self._changes[tuple(columns)].append({"id": row.id, **columns})

    def _withdraw(self, row: Stored, failed: list[Stored]) -> None:
        """Take a document out of sends that have failed. A send with nothing left in it is given up."""
        for release in failed:
            in_send = releases.c.send == release.send
            self._connection.execute(
                releases.update().where(in_send, releases.c.document == row.id).values(withdrawn=True)
            )
            if not self._connection.scalar(select(releases.c.document).where(in_send, ~releases.c.withdrawn).limit(1)):
                sends.abandon(self._connection, release.send)
            self._dispatch_changed.append(row.id)

    def _told_rejected(self, row: Stored) -> bool:
        """In its 997, 999 or CONTRL, or with its whole interchange in a TA1."""
        if row.answer == Answer.REJECT and row.acknowledgement != "none":
            return True
        interchange = group_from(row.headers).interchange
        return bool(
            errors(interchange.issues) and acknowledging.has_had_ta1(self._connection, row.delivery, interchange)
        )

    def _require_force(self, obstacle: str) -> None:
        if not self._request.force:
            raise RefusedError(f"{obstacle}: this takes `force`, with the document's id")


def _released(assessment: Assessment) -> Verdict:
    """The verdict on a document that goes on, whatever would have held it."""
    verdict = replace(
        decide(assessment, Earlier()),
        cause=None,
        note=None,
        claims=claims_of(assessment),
        turnaround=turnaround_for(assessment) if assessment.sound else None,
    )
    if verdict.answer is not Answer.REJECT:
        return verdict
    group = assessment.document.group
    if errors(group.issues + group.interchange.issues):  # then no answer could say that it is taken
        return replace(verdict, answer=Answer.NEVER, wants_answer=False)
    return replace(verdict, answer=Answer.ACCEPT)


def _label(verdict: Verdict) -> str:
    return "held" if verdict.cause else "a duplicate"
