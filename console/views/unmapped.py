"""A stored document's unmapped values, and what maps of one that failed. Both are worked out when its page is shown."""

from typing import NamedTuple

from crossdock.assessment.plan import Plan
from crossdock.assessment.stages import map_document
from crossdock.mapping.spec import Spec
from crossdock.mapping.unmapped import Unmapped, is_long, unmapped_in
from crossdock.records import documents
from crossdock.site import Settings
from crossdock.syntax.envelope import Document

MOST_BYTES = 20_000_000  # a page may be made in the edge's own process


class UnmappedValues(NamedTuple):
    values: list[Unmapped] | None
    too_long: bool = False


def unmapped_of(row: documents.Stored, settings: Settings) -> UnmappedValues:
    spec, document = _opened(row, settings)
    if not (spec and document):
        return UnmappedValues(None, too_long=spec is not None)
    return UnmappedValues(unmapped_in(document, spec, settings.config.limits.nesting))


def salvaged_of(row: documents.Stored, settings: Settings) -> bytes | None:
    spec, document = _opened(row, settings)
    if not (spec and document and spec.fits(document)):
        return None
    partner = settings.config.partners.get(row.partner or "")
    spec = spec.with_formats(partner.date_format, partner.decimal_mark) if partner else spec
    return map_document(Plan(spec=spec), document).salvaged


def _opened(row: documents.Stored, settings: Settings) -> tuple[Spec | None, Document | None]:
    """Its spec as that is now, so that an edit shows at once, and the document unless it is too long to examine."""
    spec = settings.specs.get(row.spec or "") if row.text else None
    if spec is None or len(row.text) > MOST_BYTES or is_long(document := documents.document_of(row)):
        return spec, None
    return spec, document
