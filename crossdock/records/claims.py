"""Who holds a fingerprint or a business key, and the held copies that a sound one supersedes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, literal_column, or_, select

from crossdock.assessment.stages import Assessment
from crossdock.lifecycle.verdict import Earlier, Status, claims_of
from crossdock.records import events
from crossdock.records.bulk import among, insert_all, update_all
from crossdock.records.events import Event
from crossdock.records.schema import claims, documents

Claim = tuple[str, bool, str]

# Spelt out, not bound, so that the database can see that its partial indexes apply.
HELD = documents.c.status == literal_column("'review'")

_KEYS = (claims.c.partner == bindparam("partner"), claims.c.test == bindparam("test"), among(claims.c.key, "keys"))
_HOLDERS = select(claims.c.key, claims.c.rank, claims.c.document).where(*_KEYS)
_FREE = claims.delete().where(*_KEYS, among(claims.c.key + claims.c.document, "pairs"))
_UNCLAIMED = select(
    *documents.c["serial", "id", "delivery", "partner", "sender", "test", "fingerprint", "business_key", "note"]
).where(
    or_(HELD & among(documents.c.fingerprint, "keys"), HELD & among(documents.c.business_key, "keys")),
    ~documents.c.has_claims,
)
_SERIAL = select(documents.c.serial).where(documents.c.id == bindparam("of"))


class Ledger:
    """The claims that bear on some documents, within one transaction. `save` writes the changes."""

    def __init__(self, connection: Connection, assessments: Iterable[Assessment]) -> None:
        self._connection = connection
        self._holders: dict[Claim, dict[str, int]] = {}  # each holder's rank
        self._made: list[tuple[str, Assessment, Sequence[str]]] = []
        self._freed: defaultdict[tuple[str, bool], list[tuple[str, str]]] = defaultdict(list)
        wanted: defaultdict[tuple[str, bool], list[str]] = defaultdict(list)
        for assessment in assessments:
            wanted[_scope(assessment)] += claims_of(assessment)
        for (partner, test), keys in wanted.items():
            found = connection.execute(_HOLDERS, {"partner": partner, "test": test, "keys": keys})
            for key, rank, holder in sorted(found):
                self._holders.setdefault((partner, test, key), {})[holder] = rank

    def earlier(self, document: str, assessment: Assessment, *, twins_waived: bool = False) -> Earlier:
        """A document never finds itself, so a retry or a replay is no duplicate."""
        scope = _scope(assessment)
        holders = [self._holders.get((*scope, key), ()) for key in claims_of(assessment)]
        ignored = (document, *holders[0]) if twins_waived else (document,)
        return Earlier(*[next((one for one in some if one not in ignored), None) if some else None for some in holders])

    def holds_all(self, document: str, assessment: Assessment) -> bool:
        scope = _scope(assessment)
        return all(document in self._holders.get((*scope, key), ()) for key in claims_of(assessment))

    def claim(self, document: str, assessment: Assessment, keys: Sequence[str], *, shared: bool = False) -> None:
        """Take those of the keys that are free, and with `shared` the others too.

        A document that is released by an override shares the claims, so they outlast the first holder's.
        """
        scope, taken = _scope(assessment), []
        for key in keys:
            holders = self._holders.setdefault((*scope, key), {})
            if not holders or (shared and document not in holders):
                holders[document] = max(holders.values()) + 1 if holders else 0
                taken.append(key)
        if taken:
            self._made.append((document, assessment, taken))

    def free(self, document: str, partner: str | None, test: bool, keys: Iterable[str | None]) -> None:
        for key in filter(None, keys):
            self._holders.get((partner or "", test, key), {}).pop(document, None)
            self._freed[partner or "", test].append((key, document))

    def save(self) -> set[str]:
        """Gives the deliveries in which a held copy has been superseded."""
        for (partner, test), freed in self._freed.items():
            keys, pairs = [key for key, _ in freed], [key + holder for key, holder in freed]
            self._connection.execute(_FREE, {"partner": partner, "test": test, "keys": keys, "pairs": pairs})
        rows = [
            {
                "partner": partner,
                "test": test,
                "key": key,
                "document": document,
                "rank": self._holders[partner, test, key][document],
            }
            for document, assessment, keys in self._made
            for partner, test in [_scope(assessment)]
            for key in keys
        ]
        insert_all(self._connection, claims, rows)
        return self._supersede() if rows else set()

    def _supersede(self) -> set[str]:
        """A copy that we rejected, or could not attribute, gives way to its twin or to a later correction."""
        takers = defaultdict(list)
        for document, assessment, keys in self._made:
            for key in keys:
                takers[key].append((document, assessment))
        changes, happened = [], []
        for held in self._connection.execute(_UNCLAIMED, {"keys": list(takers)}).all():
            candidates = takers.get(held.fingerprint, []) + takers.get(held.business_key, [])
            taker = next((name for name, its in candidates if self._takes_place_of(name, its, held)), None)
            if taker:
                note = f"superseded by {taker}; it was held for: {held.note}"
                changes.append(
                    {"id": held.id, "status": Status.SUPERSEDED, "cause": None, "related_to": taker, "note": note}
                )
                happened.append(Event(delivery=held.delivery, document=held.id, action="supersede", detail=note))
        update_all(self._connection, documents, changes, "id")
        events.add(self._connection, happened)
        return {event.delivery for event in happened if event.delivery}

    def _takes_place_of(self, document: str, assessment: Assessment, held: Row[*tuple[Any, ...]]) -> bool:
        interchange = assessment.document.group.interchange
        theirs = held.partner == assessment.plan.partner if held.partner else held.sender == str(interchange.sender)
        if not theirs or held.test != interchange.test or held.id == document:
            return False
        return bool(
            held.fingerprint == assessment.fingerprint
            or held.serial < self._connection.scalar(_SERIAL, {"of": document})
        )


def _scope(assessment: Assessment) -> tuple[str, bool]:
    return assessment.plan.partner or "", assessment.document.group.interchange.test
