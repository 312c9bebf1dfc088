"""Writing a document so that it can be trusted: the data is checked before, and the result after."""

from typing import NamedTuple

from msgspec.structs import replace

from crossdock.mapping import hierarchy, invoice, translations
from crossdock.mapping.definition import field_at
from crossdock.mapping.echoes import is_echo
from crossdock.mapping.encoding import tidied
from crossdock.mapping.fields import Data, MappingError
from crossdock.mapping.guide.guides import cut_off
from crossdock.mapping.invoice_shape import UNCOUNTED
from crossdock.mapping.origins import Origins
from crossdock.mapping.read_back import difference
from crossdock.mapping.segment_form import Outline, SegmentForm
from crossdock.mapping.spec import Spec
from crossdock.mapping.writing import Writer
from crossdock.syntax.issues import ABSENT, Issue, count, errors
from crossdock.syntax.writer import UnwritableError, segment

USUAL_RELEASE = "004010"
MOST_IN_A_REFUSAL = 20


class Written(NamedTuple):
    body: list[str]  # the canonical segments between header and trailer
    findings: list[Issue]  # an error refuses the document. A warning is in a value that a turnaround only echoes


def write_document(spec: Spec, data: Data, release: str = "", *, turnaround: bool = False) -> Written:
    """Unless it has errors, it conforms and reads back as the data. Raises only where there is nothing to show."""
    if not isinstance(form := spec.form, SegmentForm):
        raise UnwritableError(f"spec {spec.name} cannot write: only one for an X12 or EDIFACT document type can")

    def signed_by_kind(path: str) -> bool:
        kind = field_at(spec.fields, path + ".kind")
        return bool(kind and kind.sources)

    release = release or (USUAL_RELEASE if spec.file.standard == "x12" else spec.file.version)
    if spec.file.shape and isinstance(data, dict) and UNCOUNTED in data:  # it is no part of the bill
        data = data | {UNCOUNTED: []}
    given, failures = tidied(spec.fields, data), []
    # A turnaround echoes the codes that the partner wrote.
    if not turnaround and (unknown := translations.outbound(given, spec.translations, spec.lookups)):
        raise UnwritableError("\n".join(unknown[:MOST_IN_A_REFUSAL]))
    for stated in invoice.as_sent(given, signed_by_kind) if spec.file.shape else [given]:
        writer = Writer(spec.file, form, release)
        try:
            rows = writer.rows(spec.fields, stated)
            outline = form.outline(rows, hierarchy.DEEPEST, release)
            read, issues = _read_back(spec, outline)
            findings = [replace(issue, field="total") for issue in issues] + _findings(spec, outline, writer.origins)
            findings = [_judged(issue, spec, turnaround) for issue in findings]
            written = Written([segment(*row) for row in rows], cut_off(findings))
            if lost := difference(given, read):  # a finding, such as a segment that may not repeat, may be the cause
                raise UnwritableError(f"{lost}\n{refusal(spec, written.findings)}" if errors(findings) else lost)
        except UnwritableError as error:
            failures.append(error)
        else:
            return written
    raise failures[-1]


def refusal(spec: Spec, findings: list[Issue]) -> str:
    """For findings that include an error."""
    faults, lead = errors(findings), f"the {spec.file.document} would not conform:"
    lines = [issue.message + (f" [{issue.rule}]" if issue.rule else "") for issue in faults[:MOST_IN_A_REFUSAL]]
    lines += [f"and {count(faults) - len(lines):,} more"] * (len(faults) > len(lines))
    return f"{lead} {lines[0]}" if len(lines) == 1 else "\n  ".join([lead, *lines])


def _read_back(spec: Spec, outline: Outline) -> tuple[Data, list[Issue]]:
    """With a finding if it is a bill that does not add up."""
    try:
        return spec.read(outline, as_written=True)
    except MappingError as error:
        raise UnwritableError(str(error)) from None


def _findings(spec: Spec, outline: Outline, origins: Origins) -> list[Issue]:
    assert spec.guide
    issues, lacks = spec.guide.check_outbound(outline)
    return [
        replace(issue, field=origins.field_of(issue, outline.rows, lacks.get(issue), missing=issue.code in ABSENT))
        for issue in issues
    ]


def _judged(issue: Issue, spec: Spec, turnaround: bool) -> Issue:
    echoed = turnaround and is_echo(issue, spec.file.turnaround_defaults)
    message = f"{issue.field}: {issue.message}" if issue.field else issue.message
    return replace(issue, severity="warning" if echoed else "error", message=message)
