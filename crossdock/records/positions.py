"""What the records say of documents that state a position, where their content has come before."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import Connection, select

from crossdock.lifecycle.copies import Scope
from crossdock.lifecycle.positions import Envelope, Positions, Subject
from crossdock.records.bulk import among
from crossdock.records.documents import IN_ENVELOPE, group_from, search_form
from crossdock.records.schema import documents, envelopes, identifiers

_ENVELOPES = (
    select(documents.c.id, documents.c.control, envelopes.c.headers)
    .join(envelopes, IN_ENVELOPE)
    .where(among(documents.c.id, "ids"))
)
_NUMBERED = documents.c.id.in_(select(identifiers.c.document).where(among(identifiers.c.value, "numbers")))


def of(connection: Connection, twins: Collection[str], subjects: Collection[Subject]) -> Positions:
    rows = connection.execute(_ENVELOPES, {"ids": list(twins)})
    their_envelopes = {name: Envelope.of(group_from(headers), control) for name, control, headers in rows}
    numbers: defaultdict[tuple[Scope, str], set[str | None]] = defaultdict(set)
    for scope, kind, number in subjects:
        numbers[scope, kind].add(number)
    latest: dict[Subject, str] = {}
    for (scope, kind), some in numbers.items():
        partner, test = scope
        said = select(documents.c.number, documents.c.fingerprint).where(
            documents.c.type == kind, documents.c.test == test, documents.c.has_claims
        )
        if None in some:
            newest = said.where(documents.c.partner == partner).order_by(
                documents.c.received_at.desc(), documents.c.serial.desc()
            )
            if last := connection.execute(newest.limit(1)).first():
                latest[scope, kind, None] = last.fingerprint
        if numbered := [search_form(number) for number in some if number]:
            # Or the database would go through all that the partner has sent.
            about = said.where(_NUMBERED, documents.c.partner.concat("") == partner).order_by(documents.c.serial)
            found = connection.execute(about, {"numbers": numbered})
            latest |= {(scope, kind, number): fingerprint for number, fingerprint in found if number}
    return Positions(their_envelopes, latest)
