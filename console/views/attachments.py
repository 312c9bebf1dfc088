"""Which attachments belong to a document, and what a delivery's containers held."""

import re
from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256

from msgspec import Struct
from sqlalchemy import Connection

from crossdock.containers.detection import PDF
from crossdock.containers.media_types import BOOKKEEPING
from crossdock.containers.names import SHORTEST_NUMBER, label, mentions, stem
from crossdock.records import deliveries, documents, members
from crossdock.records.deliveries import Delivery
from crossdock.records.members import StoredMember
from crossdock.syntax.embedded import embedded_in
from crossdock.syntax.envelope import Document
from crossdock.syntax.members import POSITIONS_IN_A_MEMBER

# A download ends as its kind does, whatever its sender called it. A kind that a browser would run ends in `.txt`.
_ENDINGS = {
    PDF: ("pdf",),
    "image/jpeg": ("jpg", "jpeg"),
    "image/png": ("png",),
    "image/gif": ("gif",),
    "image/tiff": ("tif", "tiff"),
    "image/bmp": ("bmp",),
    "image/webp": ("webp",),
    "image/heic": ("heic",),
    "text/csv": ("csv",),
    "application/rtf": ("rtf",),
    "application/x-ole-storage": ("bin", "xls", "doc", "msg"),
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ("xlsx",),
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ("docx",),
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": ("pptx",),
    "application/vnd.oasis.opendocument": ("bin", "ods", "odt", "odp"),
    "application/vnd.oasis.opendocument.spreadsheet": ("ods",),
    "application/octet-stream": ("bin",),
}


class Attachment(Struct):
    name: str
    media_type: str | None
    size: int
    sha256: str | None
    url: str | None  # none once it is pruned
    restricted: bool  # to operators, since it may hold a password


class MemberReport(Attachment):
    kind: str
    error: str | None


def of_delivery(connection: Connection, name: str) -> list[MemberReport]:
    delivery = deliveries.get(connection, name)
    return [
        MemberReport(
            name_of(one, delivery), one.media_type, one.size, one.sha256, _url(one), one.restricted, one.kind, one.error
        )
        for one in members.of_delivery(connection, name)
    ]


def of_document(connection: Connection, row: documents.Stored, document: Document) -> list[Attachment]:
    """With those of its duplicates, since a bill often comes both as XML and as a PDF that holds the same XML."""
    is_member = document.group.interchange.member is not None
    places = [(row.delivery, row.interchange // POSITIONS_IN_A_MEMBER, row.number or "")] if is_member else []
    found: dict[str, Attachment] = {}
    for name, member, number in [*places, *members.places_of_duplicates(connection, row.id)]:
        delivery = deliveries.get(connection, name)
        for one in _beside(connection, name, member, number):
            attachment = Attachment(
                name_of(one, delivery), one.media_type, one.size, one.sha256, _url(one), one.restricted
            )
            found.setdefault(one.sha256 or one.name, attachment)
    for place, (name, media_type, content) in enumerate(embedded_in(document), 1):
        digest, url = sha256(content).hexdigest(), f"/api/documents/{row.id}/embedded/{place}"
        found.setdefault(digest, Attachment(name, media_type, len(content), digest, url, restricted=False))
    return list(found.values())


def name_of(member: StoredMember, delivery: Delivery) -> str:
    return member.name or delivery.filename or (f"{delivery.id}.pdf" if member.media_type == PDF else delivery.id)


def file_name(name: str, media_type: str | None) -> str:
    own = re.split(r"[/\\]", name)[-1].lstrip(".")[-100:] or "attachment"
    endings = _ENDINGS.get(media_type or "", ("txt",))
    return own if own.lower().endswith(tuple(f".{ending}" for ending in endings)) else f"{own}.{endings[0]}"


def _url(member: StoredMember) -> str | None:
    return member.sha256 and f"/api/deliveries/{member.delivery}/attachments/{member.number}"


def _beside(connection: Connection, delivery: str, member: int, number: str) -> Iterator[StoredMember]:
    """An attachment belongs to the documents nearest to it, and among those to any whose file or number it names."""
    held = members.of_delivery(connection, delivery)
    attachments = [one for one in held if one.kind == "attachment" and one.media_type != BOOKKEEPING]
    if not attachments:
        return
    names = {one.number: one.name for one in held}
    labels: defaultdict[str, set[str]] = defaultdict(set)  # by folder or container: what its documents go by
    for its_member, its_number in members.numbers_in(connection, delivery):
        name = names.get(its_member, "")
        for folder in _folders(name):
            labels[folder].update(_labels(name, its_number))
    own_folders, own_labels = _folders(names.get(member, "")), _labels(names.get(member, ""), number)
    for one in attachments:
        nearest = next((folder for folder in [one.name, *_folders(one.name)] if folder in labels), "")
        named = mentions(one.name) & labels[nearest] if nearest != one.name else set()
        if nearest in own_folders and (not named or max(named, key=len) in own_labels):
            yield one


def _folders(name: str) -> list[str]:
    """Those around a member, the nearest first."""
    steps = name.split("/")
    return ["/".join(steps[:count]) for count in reversed(range(len(steps)))]


def _labels(name: str, number: str) -> set[str]:
    """A document goes by its number, by its file's name, and by the name of the PDF that it is embedded in."""
    files = [step for step in name.split("/")[-2:] if "." in step]
    return {label(text) for text in (*map(stem, files), number * (len(number) >= SHORTEST_NUMBER))} - {""}
