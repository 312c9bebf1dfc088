"""What the records say of a batch's rivals, read before its first transition and written back after its last."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from sqlalchemy import Connection

from crossdock.assessment.stages import Assessment
from crossdock.lifecycle.ledger import Copy, Ledger, Scope, scope_of
from crossdock.lifecycle.verdict import claims_of
from crossdock.records import changes, claims
from crossdock.site import identities
from crossdock.site.spec_history import SpecHistory


class OpenLedger:
    """Within one transaction. `recorded` are those of the batch's documents that have rows already."""

    def __init__(
        self, connection: Connection, assessments: Collection[Assessment], recorded: Iterable[Copy] = ()
    ) -> None:
        identities.require_current(connection, {one.plan.partner for one in assessments if one.plan.partner})
        self._connection, self._specs = connection, SpecHistory(connection, assessments)
        self._specs.add_earlier_keys()
        keys: defaultdict[Scope, list[str]] = defaultdict(list)
        for assessment in assessments:
            keys[scope_of(assessment)] += claims_of(assessment)
        held = claims.held_with(connection, [key for some in keys.values() for key in some]) if keys else []
        for copy in (*recorded, *held):  # whose own claims may be freed
            keys[copy.scope] += copy.all_keys
        self.ledger = Ledger(claims.on(connection, keys), held)

    def save(self, act: str | None = None) -> set[str]:
        """Gives the deliveries in which a held copy has been superseded."""
        freed, made = self.ledger.changes()
        claims.save(self._connection, freed, made)
        self._specs.keep({claim.key for claim in made})
        return changes.supersede(self._connection, self.ledger.superseded.values(), act)
