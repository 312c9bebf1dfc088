"""Writing a document so that it can be trusted: the data is checked before, and the result after."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from crossdock.mapping import hierarchy, invoice, translations
from crossdock.mapping.definition import field_at
from crossdock.mapping.echoes import is_echo
from crossdock.mapping.encoding import tidied
from crossdock.mapping.fields import Data, MappingError
from crossdock.mapping.guide.guides import cut_off
from crossdock.mapping.invoice_shape import UNCOUNTED
from crossdock.mapping.line_amounts import wrong_amounts
from crossdock.mapping.origins import Origins
from crossdock.mapping.read_back import difference
from crossdock.mapping.segment_form import Outline, SegmentForm
from crossdock.mapping.spec import Spec
from crossdock.mapping.wrapping import Wrapper
from crossdock.mapping.writing import Writer
from crossdock.syntax.issues import ABSENT, Fault, Issue, count, errors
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
    given, outcomes = _with_kind(spec, tidied(spec.fields, data)), list[Written | UnwritableError]()
    assert spec.guide
    wrapper = Wrapper(form.scope, spec.guide.greatest_lengths(release), spec.file.write.wrap)
    wrapper.continue_values(spec.fields, given)
    # A turnaround echoes the codes that the partner wrote.
    if not turnaround and (unknown := translations.outbound(given, spec.translations, spec.lookups)):
        raise UnwritableError("\n".join(unknown[:MOST_IN_A_REFUSAL]))
    for stated in invoice.as_sent(given, signed_by_kind) if spec.file.shape else [given]:
        writer = Writer(spec.file, form, release, wrapper)
        try:
            rows = writer.rows(spec.fields, stated)
            outline = form.outline(rows, hierarchy.DEEPEST, release)
            read, issues = _read_back(spec, outline)
        except UnwritableError as error:
            outcomes.append(error)
            continue
        findings = [replace(issue, field="total") for issue in issues] + _findings(spec, outline, writer.origins)
        findings += wrong_amounts(given) if spec.file.shape else ()
        findings, lost = [_judged(issue, spec, turnaround) for issue in findings], _lost(given, read)
        outcomes.append(Written([segment(*row) for row in rows], cut_off(lost + findings)))
        if not lost:
            break
    if isinstance(last := outcomes[-1], UnwritableError):
        raise last
    return last


def _with_kind(spec: Spec, given: Data) -> Data:
    """Another name for a kind, such as `correction` for a ship notice's `change`, stands for some fields."""
    meant = spec.file.write.kinds.get(given.get("kind") or "", {})
    return given | {name: value for name, value in meant.items() if name == "kind" or not given.get(name)}


def _lost(given: Data, read: Data) -> list[Issue]:
    """A finding if the document would not be read as its data."""
    if not (message := difference(given, read)):
        return []
    field = message.partition(" ")[0]
    charges = (charge for holder in (given, *(given.get("lines") or ())) for charge in holder.get("charges") or ())
    if re.search(r"charges\[\d+\]\.amount$", field) and any(map(_is_positive_allowance, charges)):
        message += ": an allowance lowers the total, so give it as a negative amount"
    return [Issue("error", "mapping", Fault.VALUE_MISMATCH, message, field=field)]


def _is_positive_allowance(charge: Data) -> bool:
    return charge.get("kind") == "allowance" and not (charge.get("amount") or "-").startswith("-")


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
