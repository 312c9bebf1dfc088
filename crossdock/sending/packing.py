"""Released documents packed into sends, whose bodies are then fixed."""

from collections.abc import Sequence
from hashlib import sha256
from itertools import groupby
from typing import Any

from msgspec.json import encode
from sqlalchemy import Connection, bindparam, select

from crossdock.config import placeholders
from crossdock.config.endpoint import Endpoint
from crossdock.config.site import Config
from crossdock.raw import RawStore
from crossdock.records import deliveries, sends
from crossdock.records.bulk import among, update_all
from crossdock.records.deliveries import Delivery
from crossdock.records.documents import REPORTED, Stored, document_of, group_from, report_of
from crossdock.records.schema import contents, documents, releases
from crossdock.records.sends import Lane, Send
from crossdock.syntax.original import as_text, rewrap

MOST_DOCUMENTS = 1000
DEFAULT_ATTEMPTS = 4
DELIVERY_FIELDS = ("id", "workflow_id", "transport", "partner", "filename", "sha256", "size", "received_at")

_OURS = (releases.c.driver == bindparam("by")) & (releases.c.destination == bindparam("to"))
_WAITING = (
    select(releases.c.document)
    .join_from(releases, documents, documents.c.id == releases.c.document)
    .where(releases.c.send.is_(None), _OURS)
    .order_by(documents.c.serial)
)
_RELEASES = select(*releases.c["document", "driver", "destination", "send"]).where(among(releases.c.document, "ids"))
_TO_PACK = REPORTED.add_columns(contents.c.text, documents.c.version).where(among(documents.c.id, "ids"))
_TO_PACK = _TO_PACK.order_by(documents.c.serial)


def waiting(connection: Connection, lane: Lane) -> list[str]:
    return list(connection.scalars(_WAITING, {"by": lane.driver, "to": lane.endpoint}))


def pack(connection: Connection, lane: Lane, ids: Sequence[str], config: Config, raw: RawStore) -> None:
    ours = {"driver": lane.driver, "destination": lane.endpoint}
    found = connection.execute(_RELEASES, {"ids": ids})
    unpacked = [document for document, *rest in found if rest == [lane.driver, lane.endpoint, None]]
    rows = connection.execute(_TO_PACK, {"ids": unpacked}).all()
    # A destination that has left the configuration still gets its sends, which then fail and say why.
    endpoint = config.destinations.get(lane.endpoint) or Endpoint(type="missing")
    made, packed = [], []
    for delivery_id, run in groupby(rows, lambda row: row.delivery):
        delivery = deliveries.get(connection, delivery_id)
        for together in _bundles(list(run), endpoint):
            key = sha256(encode([lane, together[0].id])).hexdigest()[:32]
            send = Send(
                id=key,
                delivery=delivery.id,
                driver=lane.driver,
                purpose=lane.purpose,
                endpoint=lane.endpoint,
                content_type="application/json",
                path=_path(delivery, together, endpoint, config),
                allowed_attempts=endpoint.attempts or DEFAULT_ATTEMPTS,
            )
            made.append((send, _body(key, delivery, together, endpoint, raw)))
            packed += [{"document": row.id, "send": key, **ours} for row in together]
    sends.add(connection, made)
    update_all(connection, releases, packed, "document", "destination", "driver")


def _bundles(rows: list[Stored], endpoint: Endpoint) -> list[list[Stored]]:
    """A VAN's file holds several partners' documents, and a send has one partner."""
    if endpoint.per == "document":
        return [[row] for row in rows]
    by_partner: dict[str, list[Stored]] = {}
    for row in rows:
        by_partner.setdefault(row.partner, []).append(row)
    return list(by_partner.values())


def _is_whole(delivery: Delivery, rows: list[Stored]) -> bool:
    return len(rows) == delivery.documents and not delivery.error


def _body(key: str, delivery: Delivery, rows: list[Stored], endpoint: Endpoint, raw: RawStore) -> bytes:
    body: dict[str, Any] = {"key": key, "delivery": {name: getattr(delivery, name) for name in DELIVERY_FIELDS}}
    if endpoint.content != "original":
        body["documents"] = list(map(report_of, rows))
    if endpoint.content != "json":
        # Anything less than the whole file is enveloped anew, so that no held invoice slips out inside it.
        data = raw.read(delivery.sha256) if _is_whole(delivery, rows) else rewrap(map(document_of, rows))
        body["original"] = as_text(data, group_from(rows[0].headers).interchange)
    return encode(body)


def _path(delivery: Delivery, rows: list[Stored], endpoint: Endpoint, config: Config) -> str:
    name = placeholders.safe_name(delivery.filename or delivery.id)
    if not _is_whole(delivery, rows):
        name += rows[0].id.removeprefix(delivery.id).replace("-", ".", 1)
    template = getattr(endpoint, "path", None)
    if template is None:
        return f"{name}.json"
    interchange = group_from(rows[0].headers).interchange
    values = placeholders.values_for(
        controls=[row.control for row in rows],
        types=[row.type for row in rows],
        group_types=[group_from(row.headers).type for row in rows],
        moment=delivery.received_at,
        partner=(rows[0].partner, config.partners.get(rows[0].partner), interchange.sender),
        tenant=(config.organization, interchange.receiver),
    )
    return f"{placeholders.fill(template, values).rstrip('/')}/{name}.json"
