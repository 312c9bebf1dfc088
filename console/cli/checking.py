"""`check`: files to a report on each document, a batch at a time and on every core."""

from collections.abc import Iterable, Iterator
from functools import partial

from msgspec import Struct
from msgspec.json import encode
from msgspec.structs import astuple, replace

from console.cli import output, progress
from console.cli.findings import explanation
from console.cli.unmapped import Sample, described
from crossdock.assessment.batches import batched
from crossdock.assessment.plan import Cause, Plan, with_plans
from crossdock.assessment.reports import checked
from crossdock.assessment.stages import Assessment, assess
from crossdock.intake.offline import Examiner
from crossdock.lifecycle.states import Rivals
from crossdock.lifecycle.verdict import hold_for
from crossdock.mapping.unmapped import unmapped_in
from crossdock.runtime.processes import on_every_core
from crossdock.syntax.envelope import Document, Received, UnreadableError
from crossdock.syntax.issues import errors

MANY_DOCUMENTS = 1000  # with fewer in an interchange, the reading of the file is the measure of progress


Files = Iterable[tuple[str, Iterable[Received | UnreadableError]]]


class Item(Struct):
    file: str
    found: tuple[Plan, Document] | str  # or why the file gave none here
    examined: bool = False  # for unmapped values


def report(files: Files, examiner: Examiner, as_json: bool, all_unmapped: bool = False) -> bool:
    """Print it, and say whether all was clean."""
    shortfalls: list[str] = []
    batches = batched(
        _items(files, examiner, all_unmapped, shortfalls),
        lambda item: 0 if isinstance(item.found, str) else len(item.found[1].text),
    )
    clean = True
    for text, faultless in on_every_core(partial(_render, as_json=as_json, has_site=bool(examiner.config)), batches):
        output.write(text)
        clean = clean and faultless
    if not as_json:  # there, `unmapped` is null
        output.say(*shortfalls)
    return clean


def _items(files: Files, examiner: Examiner, all_unmapped: bool, shortfalls: list[str]) -> Iterator[Item]:
    for file, contents in files:
        sample = Sample(all_unmapped)
        for found in contents:
            if isinstance(found, UnreadableError):
                yield Item(file, str(found))
            elif found.documents:
                many = len(found.documents) > MANY_DOCUMENTS
                documents = progress.through(found.documents, "Checking") if many else found.documents
                for planned in with_plans(documents, partial(_plan, examiner)):
                    yield Item(file, planned, sample.takes(planned[1]))
            else:
                output.complain(f"{file}: interchange {found.interchange.control} holds no document")
        if shortfall := sample.shortfall():
            shortfalls.append(f"{file}: {shortfall}")


def _plan(examiner: Examiner, document: Document) -> Plan:
    """No bill is compared with another."""
    plan = examiner.plan(document)
    return replace(plan, circumstances=replace(plan.circumstances, tuning=None, is_recorded=False))


def _render(batch: list[Item], as_json: bool, has_site: bool) -> tuple[bytes, bool]:
    lines, clean = [], True
    for file, found, examined in map(astuple, batch):
        if isinstance(found, str):
            lines.append(encode({"file": file, "error": found}) if as_json else _text([f"{file}: error: {found}"]))
            clean = False
        else:
            assessment, (plan, document) = assess(*found), found
            unmapped = unmapped_in(document, plan.spec, plan.circumstances.nesting) if examined else None
            if as_json:
                lines.append(encode(checked(file, assessment, hold_for(assessment, Rivals()), unmapped)))
            else:
                lines.append(_text([*_describe(file, assessment, has_site), *described(unmapped)]))
            clean = clean and not errors(assessment.issues)
    return b"\n".join([*lines, b""]), clean


def _text(lines: Iterable[str]) -> bytes:
    return "\n".join(map(output.plain, lines)).encode()


def _describe(file: str, assessment: Assessment, has_site: bool) -> Iterator[str]:
    document, mapped = assessment.document, assessment.mapped
    verdict = ["valid" if assessment.valid else "bad envelope"]
    if assessment.findings is None:
        verdict.append("conformance not checked")
    else:
        verdict.append("conformant" if assessment.conformant else "not conformant")
    if mapped.data is None:
        verdict.append("not mapped")
    about = " ".join(filter(None, (mapped.kind, mapped.number, mapped.total, mapped.currency)))
    name = " ".join(filter(None, (document.type, document.control, about and f"({about})")))
    place = "/".join(filter(None, (file, document.group.interchange.member)))
    yield f"{place}: {name}: {', '.join(verdict)}"
    yield from explanation(document, assessment.issues)
    hold = hold_for(assessment, Rivals())
    if hold and (has_site or hold.cause in (Cause.UNBALANCED, Cause.NOT_PAYABLE)):
        yield f"  {'this' if has_site else 'a'} site would hold it: {hold.note}"
