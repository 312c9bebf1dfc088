"""What the records say of a batch's rivals, read before its first transition and written back after its last."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from sqlalchemy import Connection

from crossdock.assessment.stages import Assessment
from crossdock.intake.agreements import read_matches
from crossdock.lifecycle.copies import Copy, Scope, scope_of
from crossdock.lifecycle.ledger import Claim, Ledger
from crossdock.lifecycle.matches import policy_of
from crossdock.lifecycle.positions import Positions, states_of, subject_of
from crossdock.lifecycle.verdict import claims_of
from crossdock.records import bill_keys, changes, claims, copies, positions
from crossdock.site import identities
from crossdock.site.spec_history import SpecHistory


class OpenLedger:
    """Within one transaction. `recorded` are those of the batch's documents that have rows already."""

    def __init__(
        self, connection: Connection, assessments: Collection[Assessment], recorded: Collection[Copy] = ()
    ) -> None:
        identities.require_current(connection, {one.plan.partner for one in assessments if one.plan.partner})
        self._connection, self._specs = connection, SpecHistory(connection, assessments)
        self._specs.add_earlier_keys()
        keys: defaultdict[Scope, list[str]] = defaultdict(list)
        for assessment in assessments:
            keys[scope_of(assessment)] += claims_of(assessment)
        held = copies.giving_way(connection, [key for some in keys.values() for key in some])
        made = claims.on(connection, _with_those_of([*recorded, *held], keys))  # whose own claims may be freed
        giving_way = {copy.id for copy in held}
        bills = self._bills(assessments, recorded, [claim for claim in made if claim.document not in giving_way])
        matches = None
        if any(policy_of(one) for one in assessments):
            bills, matches = read_matches(connection, assessments, bills)
        own = {copy.id for copy in recorded}
        replaceable = [bill for bill in bills if not (bill.is_released or bill.id in own)]
        made += claims.on(connection, _with_those_of(replaceable, defaultdict(list)))
        history = copies.in_history(connection, held)
        self.ledger = Ledger(made, held, bills, self._positions(assessments, made), matches, history)

    def save(self, act: str | None = None) -> set[str]:
        """Gives the deliveries in which a held copy has been superseded."""
        freed, made = self.ledger.changes()
        claims.save(self._connection, freed, made)
        self._specs.keep({claim.key for claim in made})
        bill_keys.save(self._connection, *self.ledger.bills.refiled())
        relinked = self.ledger.bills.finish()
        changes.relink(self._connection, relinked)
        if act is None and relinked:  # what an act does to the rest of its own documents must not stop it
            changes.revise(self._connection, (bill.id for bill in relinked if not bill.is_released), act)
        return changes.supersede(self._connection, self.ledger.superseded.values(), act)

    def _bills(self, assessments: Iterable[Assessment], recorded: Collection[Copy], claimed: list[Claim]) -> list[Copy]:
        """One that arrives as a duplicate is compared with none."""
        holders = defaultdict(list)
        for claim in claimed:
            holders[(claim.partner, claim.test), claim.key].append(claim.document)
        sought = []
        names: set[str] = set()
        for one in assessments:
            scope = scope_of(one)
            if one.mapped.bill and (recorded or (scope, one.fingerprint) not in holders):
                sought.append((scope, one.mapped.bill))
                for key in claims_of(one) if holders else ():
                    names.update(holders.get((scope, key), ()))
        if not recorded:  # an act is written alone
            bill_keys.lock(self._connection, [bill for _, bill in sought])
        if sought:
            names |= bill_keys.candidates(self._connection, sought)
        return copies.with_their_chains(self._connection, names, recorded)

    def _positions(self, assessments: Iterable[Assessment], made: list[Claim]) -> Positions | None:
        stating = {one.fingerprint: one for one in assessments if states_of(one)} if made else {}
        twins = [claim for claim in made if claim.key in stating]
        repeated = (stating[claim.key] for claim in twins)
        subjects = {subject_of(one) for one in repeated if states_of(one) != "event"}
        return positions.of(self._connection, {claim.document for claim in twins}, subjects) if twins else None


def _with_those_of(documents: Iterable[Copy], keys: defaultdict[Scope, list[str]]) -> dict[Scope, list[str]]:
    for copy in documents:
        keys[copy.scope] += copy.all_keys
    return keys
