"""JSON to a document for a partner, by a spec. What comes out is checked as if a partner had sent it."""

from datetime import UTC, datetime

from msgspec.structs import replace

from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.composing import refusal, write_document
from crossdock.mapping.fields import Data
from crossdock.mapping.nesting import flattened
from crossdock.mapping.spec import Spec
from crossdock.syntax.envelope import UnreadableError
from crossdock.syntax.issues import Issue, errors
from crossdock.syntax.outgoing import Addressing, OutboundDocument, seal
from crossdock.syntax.reader import read
from crossdock.syntax.writer import UnwritableError


def spec_to_write(specs: Catalog, name: str, standard: str = "x12") -> Spec:
    spec = specs.find(name, standard)
    if spec is None:
        raise CrossdockError(f"spec {name!r} not found, or disabled: `crossdock specs` lists them")
    if spec.file.standard not in ("x12", "edifact"):
        raise CrossdockError(f"spec {spec.name} cannot write: only X12 and EDIFACT specs can")
    return spec


def partners_spec(config: Config, specs: Catalog, key: str, named: Spec) -> Spec:
    """Where the plain type is named, the partner's own spec for it stands in, so that its guide is not passed by."""
    file = named.file
    own = config.partners[key].envelope.documents.get(file.document) if key in config.partners else None
    if not (own and own.spec and named.name == f"{file.standard}/{file.document}"):
        return named
    spec = spec_to_write(specs, own.spec, file.standard)
    if (spec.file.standard, spec.file.document) != (file.standard, file.document):
        raise CrossdockError(f"partners.{key}.envelope.documents.{file.document}: {spec.name} is for another type")
    return spec


def compose(spec: Spec, data: Data, addressing: Addressing, *, turnaround: bool = False) -> OutboundDocument:
    unsealed, faults = attempt(spec, data, addressing, turnaround=turnaround)
    if faults:
        raise UnwritableError(refusal(spec, faults))
    return unsealed


def attempt(
    spec: Spec, data: Data, addressing: Addressing, *, turnaround: bool = False
) -> tuple[OutboundDocument, list[Issue]]:
    """The document, and the findings that refuse it. Raises `UnwritableError` where there is nothing to show."""
    if spec.file.standard != addressing.standard:
        raise CrossdockError(f"spec {spec.name} does not write {addressing.standard}")
    flat = flattened(spec, data)
    try:
        release = addressing.release or addressing.message_version
        body, findings = write_document(spec, flat.data, release, turnaround=turnaround)
    except UnwritableError as error:
        raise UnwritableError(flat.as_given(str(error))) from None
    unsealed = OutboundDocument(
        addressing=addressing,
        type=spec.file.document,
        group_type=spec.file.group if addressing.standard == "x12" else "",
        version=spec.file.version,
        body=body,
        numbers=spec.numbers(flat.data),
    )
    found = next(read(seal(unsealed, 1, 1, datetime.now(UTC))))
    if isinstance(found, UnreadableError):
        raise UnwritableError(f"the {unsealed.type} would be unreadable: {found}")
    [document] = found.documents
    return unsealed, [
        replace(issue, message=flat.as_given(issue.message), field=issue.field and flat.as_given(issue.field))
        for issue in errors(document.envelope_issues + findings)
    ]
