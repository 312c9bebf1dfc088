"""A stored document's spec, and a document that we wrote, mapped from its bytes as its reader would map it."""

from contextlib import suppress

from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.spec import Circumstances, Mapped, Spec
from crossdock.records.outbound import Outgoing
from crossdock.syntax.envelope import Document, Received
from crossdock.syntax.reader import read


def spec_of_received(specs: Catalog, name: str | None, standard: str, document_type: str) -> Spec | None:
    """Where its own is gone, the usual one for its type stands in."""
    for one in (name or "", specs.default_name(standard, document_type)):
        with suppress(CrossdockError):  # a broken spec is reported where it is used
            if spec := specs.get(one):
                return spec
    return None


def spec_of_sent(config: Config, specs: Catalog, written: Outgoing) -> Spec | None:
    partner = config.partners.get(written.partner)
    own = partner.envelope.documents.get(written.type) if partner else None
    with suppress(CrossdockError):  # a broken spec is reported where it is used
        return specs.find((own and own.spec) or written.type, written.standard)
    return None


def mapped_again(spec: Spec, interchange: bytes) -> Mapped | None:
    """Of its first document. None once it is pruned."""
    document = first_document(interchange)
    return spec.map(spec.open(document, Circumstances()), Circumstances()) if document else None


def first_document(interchange: bytes) -> Document | None:
    found = next(read(interchange), None) if interchange else None
    return found.documents[0] if isinstance(found, Received) and found.documents else None
