"""What the release of a held bill would do, found by trying each act on it and writing nothing."""

from contextlib import suppress

from msgspec import Struct
from sqlalchemy import Connection

from crossdock.acts.on_documents import records_of, transition
from crossdock.assessment.stages import Assessment
from crossdock.intake.rivals import OpenLedger
from crossdock.lifecycle.states import Authority, RefusedError
from crossdock.records import copies, limited_acts
from crossdock.records.documents import Stored


class Choice(Struct):
    act: str
    force: bool  # whether it takes that
    effect: str | None
    net_change: str | None


def for_bill(connection: Connection, row: Stored, assessment: Assessment) -> list[Choice]:
    """`replace` is left out where it would do just what `approve` does."""
    if limited_acts.is_shared(connection, row.id):
        return []
    record, before = records_of(connection, {row.id: row})[row.id], copies.copy_of(row)
    ledger = OpenLedger(connection, [assessment], [before]).ledger
    found: dict[tuple[str | None, str | None], Choice] = {}
    for verb in ("approve", "replace"):
        for force in (False, True):
            with suppress(RefusedError):
                change = transition(
                    verb, Authority(force=force, named=True, alone=True), record, before, assessment, ledger
                )
                outcome = change.state.effect, change.state.net_change
                if change.done:
                    found.setdefault(outcome, Choice(verb, force, *outcome))
                break
    return list(found.values())
