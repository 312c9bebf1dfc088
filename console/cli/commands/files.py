"""`parse`, `check` and `ack`: a file looked at offline. They store nothing and send nothing."""

import gc
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.json import encode

from console.cli import output
from console.cli.options import HERE, AsJson, PartnerKey, SiteFolder
from crossdock.errors import CrossdockError
from crossdock.issues import errors
from crossdock.site_files import CONFIG_FILE, SPECS
from crossdock.syntax.as_json import interchange_json
from crossdock.syntax.envelope import Received, TruncatedError, UnreadableError
from crossdock.syntax.reader import read

if TYPE_CHECKING:
    from crossdock.decision.assessment import Assessment
    from crossdock.decision.offline import Examiner

app = typer.Typer()
PANEL = "Look at a file, offline"

File = Annotated[Path, typer.Argument(help="The file, or - for standard input.", allow_dash=True)]


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock parse invoices.edi > invoices.json")
def parse(file: File, partner: PartnerKey = None, as_json: AsJson = False, site: SiteFolder = HERE) -> None:
    """Print the whole file as JSON, segment by segment."""
    clean, failures, lead = True, [], b""
    found = _read(file, _examiner(site, partner))
    output.write(b'{"interchanges":[')
    for received in found:
        if isinstance(received, UnreadableError):
            failures.append(str(received))
            continue
        output.write(lead)
        sys.stdout.buffer.writelines(interchange_json(received, b"" if as_json else b"\n"))
        faults = (errors(document.envelope_issues) for document in received.documents)
        clean, lead = clean and not errors(received.interchange.issues) and not any(faults), b","
    output.write(b'],"errors":%s}\n' % encode(failures))
    for failure in failures:
        output.complain(f"error: {file}: {failure}")
    raise typer.Exit(0 if clean and not failures else 1)


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock check inbox/*.edi --json")
def check(
    files: Annotated[list[Path], typer.Argument(help="The files, or - for standard input.", allow_dash=True)],
    partner: PartnerKey = None,
    as_json: AsJson = False,
    site: SiteFolder = HERE,
) -> None:
    """Say what is wrong with each document, and with --json what it maps to."""
    from crossdock.decision.assessment import assess
    from crossdock.decision.plan import with_plans
    from crossdock.reports import checked

    examiner, clean = _examiner(site, partner), True
    for file in files:
        for received in _read(file, examiner):
            if isinstance(received, UnreadableError):
                clean = False
                if as_json:
                    output.json_lines([{"file": output.plain(file), "error": str(received)}])
                else:
                    output.say(f"{file}: error: {received}")
                continue
            name = output.plain(file)
            for plan, document in with_plans(received.documents, examiner.plan):
                assessment = assess(plan, document)
                clean = clean and not errors(assessment.issues)
                if as_json:
                    output.write(encode(checked(name, assessment)) + b"\n")
                else:
                    _describe(name, assessment)
            if not received.documents:
                output.complain(f"{file}: interchange {received.interchange.control} holds no document")
                clean = clean and not errors(received.interchange.issues)
    raise typer.Exit(0 if clean else 1)


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock ack invoices.edi")
def ack(
    file: File,
    conformance: Annotated[bool, typer.Option(help="Judge the content too, and not the envelope alone.")] = True,
    partner: PartnerKey = None,
    site: SiteFolder = HERE,
) -> None:
    """Print the acknowledgement that the file would get. No real control number is used."""
    examiner, clean, written = _examiner(site, partner), True, False
    for received in _read(file, examiner):
        if isinstance(received, UnreadableError):
            output.complain(f"error: {file}: {received}")
            clean = False
            answers = (
                examiner.interchange_answer(received.interchange) if isinstance(received, TruncatedError) else iter(())
            )
        else:
            answers = examiner.acknowledgements(received, conformance=conformance)
        for data, accepting in answers:
            output.write(data + b"\n" if data and not data.endswith(b"\n") else data)
            clean, written = clean and accepting, written or bool(data)
    if not written:
        output.complain(f"{file}: nothing here can be acknowledged")
    raise typer.Exit(0 if clean else 1)


def _examiner(site: Path, partner: str | None) -> "Examiner":
    from crossdock.decision.offline import Examiner
    from crossdock.mapping.catalog import Catalog

    if site == HERE and not partner and not (site / CONFIG_FILE).exists():
        return Examiner(Catalog())
    if not partner and not (site / CONFIG_FILE).exists() and (site / SPECS).is_dir():
        return Examiner(Catalog.of_site(site / SPECS))
    from crossdock.config.loading import load_config

    config = load_config(site)
    if partner and partner not in config.partners:
        raise CrossdockError(f"there is no partner {partner!r} in {site / CONFIG_FILE}")
    return Examiner(Catalog.of_site(site / SPECS), config, partner)


def _read(file: Path, examiner: "Examiner") -> Iterator[Received | UnreadableError]:
    gc.set_threshold(100_000)  # millions of short-lived lists, and hardly a cycle among them
    try:
        stream = sys.stdin.buffer if str(file) == "-" else file.open("rb")
    except OSError as error:
        yield UnreadableError(f"cannot be opened: {error.strerror}")
        return
    with stream:
        yield from read(stream, examiner.read_options)


def _describe(file: str, assessment: "Assessment") -> None:
    from console.cli.findings import explain

    document, mapped, plan = assessment.document, assessment.mapped, assessment.plan
    verdict = ["valid" if assessment.valid else "bad envelope"]
    if assessment.findings is None:
        verdict.append("conformance not checked")
    else:
        verdict.append("conformant" if assessment.conformant else "not conformant")
    if mapped.data is None:
        verdict.append("not mapped")
    about = " ".join(filter(None, (mapped.kind, mapped.number, mapped.total, mapped.currency)))
    name = " ".join(filter(None, (document.type, document.control, about and f"({about})")))
    output.say(f"{file}: {name}: {', '.join(verdict)}")
    explain(document, assessment.issues)
    if plan.hold:
        output.say(f"  this site would hold it: {plan.hold.note}")
