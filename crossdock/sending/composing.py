"""JSON to a document for a partner, by a spec. What comes out is checked as if a partner had sent it."""

from datetime import UTC, datetime

from crossdock.config.site import Config
from crossdock.errors import CrossdockError
from crossdock.mapping.catalog import Catalog
from crossdock.mapping.composing import write_body
from crossdock.mapping.fields import Data
from crossdock.mapping.nesting import Flattened, flattened
from crossdock.mapping.spec import Circumstances, Spec
from crossdock.syntax.envelope import UnreadableError
from crossdock.syntax.issues import errors, summary
from crossdock.syntax.outgoing import Addressing, OutboundDocument, seal
from crossdock.syntax.reader import read
from crossdock.syntax.writer import UnwritableError


def spec_to_write(specs: Catalog, name: str, standard: str = "x12") -> Spec:
    """`name` is a spec's, or a document type in the given standard."""
    spec = specs.get(name if "/" in name or name in specs.names else f"{standard}/{name}")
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
    unsealed, findings = attempt(spec, data, addressing)
    if findings:
        raise UnwritableError("; ".join(findings))
    assert unsealed
    return unsealed


def attempt(spec: Spec, data: Data, addressing: Addressing) -> tuple[OutboundDocument | None, list[str]]:
    """The document if it can be written at all, and every reason not to send it."""
    if spec.file.standard != addressing.standard:
        raise CrossdockError(f"spec {spec.name} does not write {addressing.standard}")
    flat = Flattened(data)
    try:
        flat = flattened(spec, data)
        unsealed = OutboundDocument(
            addressing=addressing,
            type=spec.file.document,
            group_type=spec.file.group if addressing.standard == "x12" else "",
            version=spec.file.version,
            body=write_body(spec, flat.data, addressing.release),
        )
        found = next(read(seal(unsealed, 1, 1, datetime.now(UTC))))
    except UnwritableError as error:
        return None, [flat.as_given(str(error))]
    if isinstance(found, UnreadableError):
        return None, [f"the {unsealed.type} would be unreadable: {found}"]
    [document] = found.documents
    if faults := errors(document.envelope_issues + (spec.check(spec.open(document, Circumstances())) or [])):
        return unsealed, [f"the {unsealed.type} would not be conformant: {summary(faults)}"]
    return unsealed, []
