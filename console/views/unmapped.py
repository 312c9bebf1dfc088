"""A stored document's unmapped values, and what maps of one that failed. Both are worked out when its page is shown."""

from typing import NamedTuple

from crossdock.assessment.plan import Plan
from crossdock.assessment.stages import map_document
from crossdock.mapping.unmapped import Unmapped, is_long, unmapped_in
from crossdock.records import documents
from crossdock.site import Settings

MOST_BYTES = 20_000_000  # a page may be made in the edge's own process


class UnmappedValues(NamedTuple):
    values: list[Unmapped] | None
    too_long: bool = False


def unmapped_of(row: documents.Stored, settings: Settings) -> UnmappedValues:
    """By its spec as that is now, so that an edit shows at once."""
    spec = settings.specs.get(row.spec or "")
    if not (spec and row.text):
        return UnmappedValues(None)
    if len(row.text) > MOST_BYTES or is_long(document := documents.document_of(row)):
        return UnmappedValues(None, too_long=True)
    return UnmappedValues(unmapped_in(document, spec, settings.config.limits.nesting))


def salvaged_of(row: documents.Stored, settings: Settings) -> bytes | None:
    spec, partner = settings.specs.get(row.spec or ""), settings.config.partners.get(row.partner or "")
    if not (spec and row.text):
        return None
    document = documents.document_of(row)
    if is_long(document) or not spec.fits(document):
        return None
    spec = spec.with_formats(partner.date_format, partner.decimal_mark) if partner else spec
    return map_document(Plan(spec=spec), document).salvaged
