"""A recorded document as it was received, from the stored bytes of its delivery."""

from msgspec.structs import replace

from crossdock.errors import CrossdockError
from crossdock.intake.recording import document_id
from crossdock.records import documents
from crossdock.records.deliveries import Delivery
from crossdock.site import Site
from crossdock.syntax.envelope import Document, Received
from crossdock.syntax.excerpts import excerpt
from crossdock.syntax.interchanges import DIALECTS
from crossdock.syntax.reader import read


class NoOriginalError(CrossdockError):
    pass


def as_received(site: Site, delivery: Delivery, row: documents.Stored, *, masked: bool) -> bytes:
    """Reads the delivery again, up to the end of the document's interchange."""
    if delivery.pruned_at:
        raise NoOriginalError(f"the content of {row.id} has been pruned")
    options = replace(site.loaded.read_options(delivery.partner), keep_sources=True)
    try:
        file = site.raw.open(delivery.sha256)
    except FileNotFoundError:
        raise NoOriginalError(f"the stored bytes are gone: restore {delivery.sha256} to the raw store") from None
    with file:
        for found in read(file, options):
            if isinstance(found, Received) and found.interchange.position == row.interchange:
                for index, document in enumerate(found.documents):
                    if found.source and document_id(delivery.id, document, index + 1) == row.id and _is(document, row):
                        return excerpt(found, index, masked=masked)
                break
    if row.standard in DIALECTS:
        raise NoOriginalError(f"today's settings do not find {row.id} in its delivery: download {delivery.id}")
    return bytes(row.text)  # such as the rows of a workbook


def _is(document: Document, row: documents.Stored) -> bool:
    """A table's rows may be grouped otherwise by today's specs."""
    return document.standard != "csv" or document.text == row.text.decode()
