"""The files that a UBL or CII document holds as base64, such as its own PDF."""

from base64 import b64decode
from contextlib import suppress
from typing import NamedTuple

from crossdock.syntax.envelope import Document
lazy from crossdock.syntax.xml_documents import tree_of

_HOLDERS = {"ubl": "EmbeddedDocumentBinaryObject", "cii": "AttachmentBinaryObject"}


class Embedded(NamedTuple):
    name: str
    media_type: str | None  # as its sender says
    content: bytes


def embedded_in(document: Document) -> list[Embedded]:
    holder = _HOLDERS.get(document.standard)
    if not (holder and holder in document.text):
        return []
    found: list[Embedded] = []
    for element in tree_of(document.text).iter(f"{{*}}{holder}"):
        with suppress(ValueError):  # what is not base64 can be seen in the document's source
            if content := b64decode((element.text or "") + "=="):
                name = element.get("filename", "")[:200] or f"attachment-{len(found) + 1}"
                found.append(Embedded(name, element.get("mimeCode", "")[:100] or None, content))
    return found
