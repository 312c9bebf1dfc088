"""A partner's key is its identity: claims and control numbers hang on it, so it cannot change unnoticed."""

from collections.abc import Collection

from sqlalchemy import Connection, exists, select

from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.records import accounts
from crossdock.records.bulk import among, insert_all, update_all
from crossdock.records.schema import (
    claims,
    counters,
    documents,
    former_keys,
    metadata,
    now,
    outbound,
    own_id,
    partner_ids,
    partner_keys,
    sends,
)
from crossdock.syntax.envelope import Identity

_FORMER = select(former_keys.c.key).where(among(former_keys.c.key, "keys"))


class RenamedError(Exception):
    """Work was planned under a key that its partner has since given up. It must be planned again."""


def require_current(connection: Connection, keys: Collection[str]) -> None:
    if keys and (key := connection.scalar(_FORMER, {"keys": list(keys)})):
        raise RenamedError(f"partner {key} has been renamed")


def adopt(connection: Connection, config: Config) -> None:
    """Take note of a configuration's partners, or refuse it."""
    _adopt_own_id(connection, [one.id for one in config.organization.ids])
    known = {Identity(row.qualifier, row.id): row.partner for row in connection.execute(select(partner_ids))}
    renamed = {old: key for key, partner in config.partners.items() for old in partner.renamed_from}
    for identity, key in config.owners.items():
        before = known.get(identity, key)
        if renamed.get(before, before) != key and _has_history(connection, before):
            raise CrossdockError(
                f"crossdock.yaml, partners.{key}.ids: {identity} has been {before}'s, and under another key its old "
                f"bills could be paid again. If this is the same partner, add `renamed_from: {before}`"
            )
    _adopt_keys(connection, set(config.partners), accounted_for={*known.values(), *renamed})
    for old, key in renamed.items():
        accounts.rename_partner(connection, old, key)
        if old in known.values() or _has_history(connection, old):
            _rename(connection, old, key)
    connection.execute(former_keys.delete())
    insert_all(connection, former_keys, [{"key": old} for old in renamed])
    fresh = [
        {"qualifier": identity.qualifier, "id": identity.id, "partner": key, "since": now()}
        for identity, key in config.owners.items()
        if known.get(identity) != key
    ]
    update_all(connection, partner_ids, fresh, "qualifier", "id")
    insert_all(connection, partner_ids, fresh, unless_there=True)


def _adopt_keys(connection: Connection, keys: set[str], accounted_for: set[str]) -> None:
    """A partner that sends only XML or JSON may have no id, so a rename shows only as one key going as one comes."""
    before = set(connection.scalars(select(partner_keys.c.key)))
    if keys == before:
        return
    gone = [key for key in sorted(before - keys - accounted_for) if _has_history(connection, key)]
    if gone and (new := keys - before):
        raise CrossdockError(
            f"crossdock.yaml, partners.{min(new)}: if this is {gone[0]} under a new key, its old bills could be paid "
            f"again, so add `renamed_from: {gone[0]}`. If it is not, remove {gone[0]} in an edit of its own"
        )
    connection.execute(partner_keys.delete())
    insert_all(connection, partner_keys, [{"key": key} for key in keys])


def _adopt_own_id(connection: Connection, ours: list[str]) -> None:
    before = connection.scalar(select(own_id.c.id))
    if before == ours[0]:
        return
    if before in ours and connection.scalar(select(claims.c.key).limit(1)):
        raise CrossdockError(
            f"crossdock.yaml, organization.ids: keep {before} first. Bills in XML or JSON that name no receiver are "
            "known by it, and under another id they could be paid again. To send as another, use `envelope.sender`"
        )
    connection.execute(own_id.delete())
    connection.execute(own_id.insert(), {"id": ours[0]})


def _has_history(connection: Connection, partner: str) -> bool:
    claimed = exists().where(documents.c.partner == partner, documents.c.has_claims)
    return bool(connection.scalar(select(claimed | exists().where(counters.c.partner == partner))))


def _rename(connection: Connection, old: str, new: str) -> None:
    if _has_history(connection, old) and _has_history(connection, new):
        raise CrossdockError(f"crossdock.yaml, partners.{new}.renamed_from: {new} has a history of its own already")
    for table in metadata.sorted_tables:
        if "partner" in table.c:
            connection.execute(table.update().where(table.c.partner == old).values(partner=new))
    connection.execute(outbound.update().where(outbound.c.mailbox == old).values(mailbox=new))
    theirs = (sends.c.endpoint == old) & (sends.c.purpose != "dispatch")
    connection.execute(sends.update().where(theirs).values(endpoint=new))
