"""Who holds a fingerprint or a business key, and the held copies that a sound one supersedes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, Text, bindparam, literal_column, or_, select

from crossdock.decision.assessment import Assessment
from crossdock.decision.verdict import Earlier, Status, claims_of
from crossdock.records import events
from crossdock.records.database import in_batches, insert_all
from crossdock.records.events import Event
from crossdock.records.schema import claims, documents

Claim = tuple[str, bool, str]

# Spelt out, not bound, so that the database can see that its partial indexes apply.
HELD = documents.c.status == literal_column("'review'")

_KEYS = bindparam("keys", expanding=True, type_=Text)
_HOLDERS = select(claims.c.key, claims.c.document).where(
    claims.c.partner == bindparam("partner"), claims.c.test == bindparam("test"), claims.c.key.in_(_KEYS)
)
_UNCLAIMED = select(
    *documents.c["id", "delivery", "partner", "sender", "test", "fingerprint", "business_key", "note"]
).where(
    or_(HELD & documents.c.fingerprint.in_(_KEYS), HELD & documents.c.business_key.in_(_KEYS)), ~documents.c.has_claims
)
_SUPERSEDE = documents.update().where(documents.c.id == bindparam("held")).values(status=Status.SUPERSEDED, cause=None)


class Ledger:
    """The claims that bear on some documents, within one transaction. `save` writes the new ones."""

    def __init__(self, connection: Connection, assessments: Iterable[Assessment]) -> None:
        self._connection = connection
        self._holders: dict[Claim, str] = {}
        self._made: list[tuple[str, Assessment, Sequence[str]]] = []
        wanted: defaultdict[tuple[str, bool], list[str]] = defaultdict(list)
        for assessment in assessments:
            wanted[_scope(assessment)] += claims_of(assessment)
        for (partner, test), all_keys in wanted.items():
            for keys in in_batches(all_keys):
                found = connection.execute(_HOLDERS, {"partner": partner, "test": test, "keys": keys})
                self._holders.update(((partner, test, key), holder) for key, holder in found)

    def earlier(self, document: str, assessment: Assessment) -> Earlier:
        """A document never finds itself, so a retry or a replay is no duplicate."""
        scope = _scope(assessment)
        holders = [self._holders.get((*scope, key)) for key in claims_of(assessment)]
        return Earlier(*(holder if holder != document else None for holder in holders))

    def claim(self, document: str, assessment: Assessment, keys: Sequence[str]) -> None:
        """Take those of the keys that are free."""
        scope = _scope(assessment)
        free = [key for key in keys if (*scope, key) not in self._holders]
        self._holders.update(((*scope, key), document) for key in free)
        if free:
            self._made.append((document, assessment, free))

    def save(self) -> None:
        rows = [
            {"partner": partner, "test": test, "key": key, "document": document}
            for document, assessment, keys in self._made
            for partner, test in [_scope(assessment)]
            for key in keys
        ]
        insert_all(self._connection, claims, rows)
        self._supersede()
        self._made = []

    def _supersede(self) -> None:
        """A copy that we rejected, or could not attribute, gives way to the one that now has its claims."""
        takers = defaultdict(list)
        for document, assessment, keys in self._made:
            for key in keys:
                takers[key].append((document, assessment))
        changes, happened = {}, []
        for keys in in_batches(list(takers)):
            for held in self._connection.execute(_UNCLAIMED, {"keys": keys}).all():
                for document, assessment in takers.get(held.fingerprint, []) + takers.get(held.business_key, []):
                    interchange = assessment.document.group.interchange
                    theirs = held.partner == assessment.plan.partner
                    theirs |= held.partner is None and held.sender == str(interchange.sender)
                    if theirs and held.test == interchange.test and held.id != document and held.id not in changes:
                        note = f"superseded by {document}; it was held for: {held.note}"
                        changes[held.id] = {"held": held.id, "related_to": document, "note": note}
                        happened.append(
                            Event(delivery=held.delivery, document=held.id, action="supersede", detail=note)
                        )
        if changes:
            self._connection.execute(_SUPERSEDE, list(changes.values()))
            events.add(self._connection, happened)


def _scope(assessment: Assessment) -> tuple[str, bool]:
    return assessment.plan.partner or "", assessment.document.group.interchange.test
