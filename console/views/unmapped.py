"""A stored document's unmapped values, worked out when its page is shown."""

from typing import NamedTuple

from crossdock.mapping.unmapped import Unmapped, is_long, unmapped_in
from crossdock.records import documents
from crossdock.site import Settings


class UnmappedValues(NamedTuple):
    values: list[Unmapped] | None
    too_long: bool = False


def unmapped_of(row: documents.Stored, settings: Settings) -> UnmappedValues:
    """By its spec as that is now, so that an edit shows at once."""
    spec = settings.specs.get(row.spec or "")
    if not (spec and row.text):
        return UnmappedValues(None)
    document = documents.document_of(row)
    if is_long(document):
        return UnmappedValues(None, too_long=True)
    return UnmappedValues(unmapped_in(document, spec, settings.config.limits.nesting))
