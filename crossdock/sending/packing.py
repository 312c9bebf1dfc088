"""Released documents packed into sends, whose bodies are then fixed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from itertools import groupby
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from msgspec import msgpack
from msgspec.json import encode
from sqlalchemy import Connection, bindparam, select

from crossdock.config import placeholders
from crossdock.config.endpoint import Endpoint
from crossdock.config.site import Config
from crossdock.raw import RawStore
from crossdock.records import deliveries, places, sends
from crossdock.records.bulk import among, update_all
from crossdock.records.database import in_batches
from crossdock.records.deliveries import Delivery
from crossdock.records.documents import REPORTED, Stored, document_of, group_from, report_of
from crossdock.records.schema import contents, documents, releases
from crossdock.records.sends import Lane, Send
from crossdock.sending import turns
from crossdock.syntax.original import as_text, can_go_as_received, rewrap
from crossdock.transforms.formats import CONTENT_TYPES, Format, Frame, Part

MOST_DOCUMENTS = 1000
DEFAULT_ATTEMPTS = 4
DELIVERY_FIELDS = ("id", "workflow_id", "transport", "partner", "filename", "sha256", "size", "received_at")

_OURS = (releases.c.driver == bindparam("by")) & (releases.c.destination == bindparam("to"))
_WAITING = (
    select(releases.c.document, documents.c.delivery)
    .join_from(releases, documents, documents.c.id == releases.c.document)
    .where(releases.c.send.is_(None), _OURS)
    .order_by(documents.c.serial)
)
_RELEASES = select(*releases.c["document", "driver", "destination", "send"]).where(among(releases.c.document, "ids"))
_PARTS = select(*releases.c["document", "part"]).where(among(releases.c.document, "ids"), _OURS)
_TO_PACK = REPORTED.add_columns(*documents.c["version", "serial"]).where(among(documents.c.id, "ids"))
_TO_PACK = _TO_PACK.order_by(documents.c.serial)
_WITH_TEXT = _TO_PACK.add_columns(contents.c.text)
_PART = msgpack.Decoder(Part)


class _Label(NamedTuple):
    path: str
    content_type: str
    headers: dict[str, str]


def waiting(connection: Connection, lane: Lane) -> turns.Files:
    files: dict[str, list[str]] = {}
    for name, delivery in connection.execute(_WAITING, {"by": lane.driver, "to": lane.endpoint}):
        files.setdefault(delivery, []).append(name)
    return files


def batches(files: turns.Files) -> list[list[str]]:
    """Each is for one call of `pack`. Only a file that is too long for one is cut."""
    made: list[list[str]] = [[]]
    for part in (part for ids in files.values() for part in in_batches(ids, MOST_DOCUMENTS)):
        if len(made[-1]) + len(part) > MOST_DOCUMENTS:
            made.append([])
        made[-1] += part
    return made


def pack(connection: Connection, lane: Lane, ids: Sequence[str], config: Config, raw: RawStore) -> None:
    """As the destination's `per` says."""
    found = connection.execute(_RELEASES, {"ids": ids})
    unpacked = [document for document, *rest in found if rest == [lane.driver, lane.endpoint, None]]
    endpoint = _endpoint(config, lane)
    files: dict[str, list[Stored]] = {}
    for row in to_pack(connection, unpacked, with_text=endpoint.content != "json"):
        files.setdefault(row.delivery, []).append(row)
    # Ranks hold within one file. They do not matter to a file of one document, so those are packed together.
    for _, run in groupby(files.values(), lambda rows: len(rows) == 1 or rows[0].delivery):
        bundles = [bundle for rows in run for bundle in _bundles(rows, endpoint)]
        pack_bundles(connection, lane, bundles, config, raw, endpoint.attempts or DEFAULT_ATTEMPTS)


def to_pack(connection: Connection, ids: Sequence[str], *, with_text: bool = True) -> Sequence[Stored]:
    return connection.execute(_WITH_TEXT if with_text else _TO_PACK, {"ids": ids}).all()


def pack_bundles(
    connection: Connection, lane: Lane, bundles: Sequence[list[Stored]], config: Config, raw: RawStore, attempts: int
) -> dict[str, str]:
    """A send for each bundle. Gives each document's send."""
    endpoint, delivery_of = _endpoint(config, lane), cache(partial(deliveries.get, connection))
    made = []
    packed: dict[str, str] = {}
    parts = _parts(connection, lane, [row.id for bundle in bundles for row in bundle])
    carried: dict[str, list[Stored]] = {}
    for frame, together in _by_frame(connection, lane, bundles, parts):
        delivery = delivery_of(together[0].delivery)
        key = sha256(encode([Lane(lane.driver, lane.purpose, lane.endpoint), together[0].id])).hexdigest()[:32]
        label = _label(key, delivery, together, endpoint, config, frame.format if frame else "json")
        send = Send(
            id=key,
            delivery=delivery.id,
            driver=lane.driver,
            purpose=lane.purpose,
            endpoint=lane.endpoint,
            content_type=label.content_type,
            path=label.path,
            memo={name: value for name, value in (("keyless", bool(frame)), ("headers", label.headers)) if value},
            allowed_attempts=attempts,
        )
        if frame:
            made.append((send, frame.around([parts[row.id].content for row in together])))
        else:
            made.append((send, _body(key, delivery, together, endpoint, raw)))
        packed |= {row.id: key for row in together}
        carried[key] = together
    sends.add(connection, made)
    places.pack(connection, lane.endpoint, lane.driver, carried)
    ours = {"driver": lane.driver, "destination": lane.endpoint}
    rows = [{"document": name, "send": key, **ours} for name, key in packed.items()]
    update_all(connection, releases, rows, "document", "destination", "driver")
    return packed


def _endpoint(config: Config, lane: Lane) -> Endpoint:
    """A destination that has left the configuration still gets its sends, which then fail and say why."""
    return config.destinations.get(lane.endpoint) or Endpoint(type="missing")


def _bundles(rows: list[Stored], endpoint: Endpoint) -> list[list[Stored]]:
    """A VAN's file holds several partners' documents, and a send has one partner."""
    if endpoint.per == "document":
        return [[row] for row in rows]
    by_partner: dict[str, list[Stored]] = {}
    for row in rows:
        by_partner.setdefault(row.partner, []).append(row)
    return list(by_partner.values())


def _parts(connection: Connection, lane: Lane, ids: Sequence[str]) -> dict[str, Part]:
    """What a transform made of each document when it was released."""
    found = connection.execute(_PARTS, {"ids": ids, "by": lane.driver, "to": lane.endpoint})
    return {name: _PART.decode(part) for name, part in found if part}


def _by_frame(
    connection: Connection, lane: Lane, bundles: Sequence[list[Stored]], parts: Mapping[str, Part]
) -> Iterator[tuple[Frame | None, list[Stored]]]:
    """Rows with other columns go in another body. So does each document that was shaped to be a body alone."""
    kinds, rows = {}, {row.id: row for bundle in bundles for row in bundle}
    in_order = sorted(rows.values(), key=lambda row: row.serial)
    follows = turns.ranks_to_follow(connection, lane, in_order) if len(bundles) < len(rows) else {}
    for index, bundle in enumerate(bundles):
        for row in bundle:
            frame = parts[row.id].frame if row.id in parts else None
            kinds[row.id] = index, frame, row.id if frame and frame.holds_one else None, follows.get(row.id)
    can_pass = 1 < len(set(kinds.values())) < len(kinds)
    subjects = places.subjects(connection, list(rows), lane.endpoint, lane.driver) if can_pass else defaultdict(list)
    for ids in turns.bundles({row.id: kinds[row.id] for row in in_order}, subjects):
        yield kinds[ids[0]][1], [rows[name] for name in ids]


def _is_whole(delivery: Delivery, rows: list[Stored]) -> bool:
    return len(rows) == delivery.documents and not delivery.error


def _body(key: str, delivery: Delivery, rows: list[Stored], endpoint: Endpoint, raw: RawStore) -> bytes:
    body: dict[str, Any] = {"key": key, "delivery": {name: getattr(delivery, name) for name in DELIVERY_FIELDS}}
    if endpoint.content != "original":
        body["documents"] = list(map(report_of, rows))
    if endpoint.content != "json":
        body["original"] = as_text(_original(delivery, rows, raw), group_from(rows[0].headers).interchange)
    return encode(body)


def _original(delivery: Delivery, rows: list[Stored], raw: RawStore) -> bytes:
    """Anything less than the whole file is enveloped anew, so that no held invoice slips out inside it."""
    if _is_whole(delivery, rows) and can_go_as_received(map(group_from, {row.headers for row in rows})):
        with suppress(FileNotFoundError):  # the records have every document, and a lost file should not hold them up
            return raw.read(delivery.sha256)
    return rewrap(map(document_of, rows))


def _label(
    key: str, delivery: Delivery, rows: list[Stored], endpoint: Endpoint, config: Config, form: Format
) -> _Label:
    name = placeholders.safe_name(delivery.filename or delivery.id)
    if not _is_whole(delivery, rows):
        name += rows[0].id.removeprefix(delivery.id).replace("-", ".", 1)
    if endpoint.transform:  # its body has no key by which to know a file that is written again
        name += f"-{key}"
    path, content_type, headers = f"{name}.{form}", CONTENT_TYPES[form], {}
    folder, templates = getattr(endpoint, "path", None), getattr(endpoint, "headers", {})
    values = _values(key, delivery, rows, config) if folder or templates or endpoint.filename else {}
    if endpoint.filename:
        path = placeholders.fill_filename(endpoint.filename, values)
    if folder:
        path = f"{placeholders.fill(folder, values).rstrip('/')}/{path}"
    for header, template in templates.items():
        if header.lower() == "content-type":
            content_type = placeholders.fill_header(template, values)
        else:
            headers[header] = placeholders.fill_header(template, values)
    return _Label(path, content_type, headers)


def _values(key: str, delivery: Delivery, rows: list[Stored], config: Config) -> dict[str, str]:
    first, interchange = rows[0], group_from(rows[0].headers).interchange
    values = placeholders.values_for(
        controls=[row.control for row in rows],
        types=[row.type for row in rows],
        group_types=[group_from(row.headers).type for row in rows],
        moment=delivery.received_at,
        partner=(first.partner, config.partners.get(first.partner), interchange.sender),
        tenant=(config.organization, interchange.receiver),
    )
    file = PurePosixPath(delivery.filename).stem if delivery.filename else delivery.id
    return values | {"number": first.number or first.id, "id": first.id, "file": file, "key": key}
