"""A document that we wrote, mapped from its stored bytes as its reader would map it."""

from contextlib import suppress

from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.spec import Circumstances, Mapped, Spec
from crossdock.records.outbound import Outgoing
from crossdock.syntax.envelope import Received
from crossdock.syntax.reader import read


def spec_of_sent(config: Config, specs: Catalog, written: Outgoing) -> Spec | None:
    partner = config.partners.get(written.partner)
    own = partner.envelope.documents.get(written.type) if partner else None
    with suppress(CrossdockError):  # a broken spec is reported where it is used
        return specs.find((own and own.spec) or written.type, written.standard)
    return None


def mapped_again(spec: Spec, interchange: bytes) -> Mapped | None:
    """Of its first document. None once it is pruned."""
    found = next(read(interchange), None) if interchange else None
    if not (isinstance(found, Received) and found.documents):
        return None
    return spec.map(spec.open(found.documents[0], Circumstances()), Circumstances())
