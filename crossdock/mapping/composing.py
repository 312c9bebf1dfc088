"""Writing a document so that it can be trusted: the data is checked before, and the result after."""

from crossdock.mapping import hierarchy, invoice
from crossdock.mapping.definition import field_at
from crossdock.mapping.encoding import tidied
from crossdock.mapping.fields import Data, MappingError
from crossdock.mapping.read_back import difference
from crossdock.mapping.segment_form import Outline, SegmentForm
from crossdock.mapping.spec import Spec
from crossdock.mapping.writing import Writer
from crossdock.syntax.issues import Fault, summary
from crossdock.syntax.writer import UnwritableError, segment

USUAL_RELEASE = "004010"


def write_body(spec: Spec, data: Data, release: str = "") -> list[str]:
    """The canonical segments between header and trailer. They conform, and read back as the data."""
    if not isinstance(form := spec.form, SegmentForm):
        raise UnwritableError(f"spec {spec.name} cannot write: only one for an X12 or EDIFACT document type can")

    def signed_by_kind(path: str) -> bool:
        kind = field_at(spec.fields, path + ".kind")
        return bool(kind and kind.sources)

    release = release or USUAL_RELEASE
    given, failures = tidied(spec.fields, data), []
    for stated in invoice.as_sent(given, signed_by_kind) if spec.file.shape else [given]:
        try:
            rows = Writer(spec.file, form, release).rows(spec.fields, stated)
            _verify(spec, form.outline(rows, hierarchy.DEEPEST, release), given)
        except UnwritableError as error:
            failures.append(error)
        else:
            return [segment(*row) for row in rows]
    raise failures[-1]


def _verify(spec: Spec, outline: Outline, given: Data) -> None:
    try:
        read, _ = spec.read(outline)
    except MappingError as error:
        raise UnwritableError(str(error)) from None
    found = spec.check(outline) or []
    if faults := [issue for issue in found if issue.severity == "error" or issue.code is Fault.SEGMENT_REPEATED]:
        raise UnwritableError(f"the {spec.file.document} would not conform: {summary(faults)}")
    if lost := difference(given, read):
        raise UnwritableError(lost)
