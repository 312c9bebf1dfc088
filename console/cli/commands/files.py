"""`parse`, `check`, `ack` and `audit`: files looked at offline. They store nothing and send nothing."""

from pathlib import Path
from typing import Annotated

import typer
from msgspec.json import encode

from console.cli import output, progress
from console.cli.options import HERE, AsJson, PartnerKey, SiteFolder
from console.cli.reading import examiner_at, read_file, read_options_at
from crossdock.syntax.as_json import interchange_json
from crossdock.syntax.envelope import UnreadableError
from crossdock.syntax.issues import errors
lazy from console.cli import auditing, checking, outbox_preview, previewing
lazy from console.cli.named_spec import NamedSpecExaminer

app = typer.Typer()

PANEL = "Look at a file, offline"

File = Annotated[Path, typer.Argument(help="The file, or - for standard input.", allow_dash=True)]
SpecName = Annotated[
    str | None, typer.Option("--spec", help="Check by this spec.", metavar="NAME", show_default="that of its route")
]


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock parse invoices.edi > invoices.json")
def parse(file: File, partner: PartnerKey = None, as_json: AsJson = False, site: SiteFolder = HERE) -> None:
    """Print the whole file as JSON, segment by segment."""
    clean, failures, lead = True, [], b""
    found = read_file(file, read_options_at(site, partner))
    output.write(b'{"interchanges":[')
    for received in found:
        if isinstance(received, UnreadableError):
            failures.append(str(received))
            continue
        output.write(lead)
        progress.note("Writing JSON")
        output.stream(interchange_json(received, b"" if as_json else b"\n"))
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
    spec: SpecName = None,
    destination: Annotated[
        str | None, typer.Option(help="Print the body that this destination would get.", metavar="NAME")
    ] = None,
    outbox: Annotated[
        str | None, typer.Option(help="Print the EDI that this outbox would send.", metavar="NAME")
    ] = None,
    all_unmapped: Annotated[
        bool, typer.Option("--all-unmapped", help="List the unmapped values of every document of a large file.")
    ] = False,
    site: SiteFolder = HERE,
) -> None:
    """Say what is wrong with each document, and with --json what it maps to."""
    if outbox and (destination or partner or spec):
        raise typer.BadParameter("it goes with no --destination, --partner or --spec", param_hint="--outbox")
    if outbox:
        raise typer.Exit(0 if outbox_preview.report(files, site, outbox, as_json) else 1)
    examiner = NamedSpecExaminer(site, partner, spec) if spec else examiner_at(site, partner)
    contents = ((output.plain(file), read_file(file, examiner.read_options)) for file in files)
    if destination:
        raise typer.Exit(0 if previewing.report(contents, examiner, site, destination, as_json) else 1)
    raise typer.Exit(0 if checking.report(contents, examiner, as_json, all_unmapped) else 1)


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock ack invoices.edi")
def ack(
    file: File,
    conformance: Annotated[bool, typer.Option(help="Judge the content too, and not the envelope alone.")] = True,
    partner: PartnerKey = None,
    spec: SpecName = None,
    site: SiteFolder = HERE,
) -> None:
    """Print the acknowledgement that the file would get. No real control number is used."""
    examiner = NamedSpecExaminer(site, partner, spec) if spec else examiner_at(site, partner)
    clean, said = True, False
    for received in read_file(file, examiner.read_options):
        if isinstance(received, UnreadableError):
            output.complain(f"error: {file}: {received}")
        else:
            progress.note(f"Checking {len(received.documents):,} documents")
        for data, accepts_all, why_not in examiner.answers(received, conformance=conformance):
            output.write(data + b"\n" if data and not data.endswith(b"\n") else data)
            if why_not:
                output.complain(f"{file}: this site would not acknowledge a group: {why_not}")
            clean, said = clean and accepts_all, said or bool(data or why_not)
    if not said:
        output.complain(f"{file}: nothing here can be acknowledged")
    raise typer.Exit(0 if clean else 1)


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock audit archive/2026 --csv > paid-twice.csv")
def audit(
    files: Annotated[list[Path], typer.Argument(help="Files or folders, or - for standard input.", allow_dash=True)],
    partner: PartnerKey = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: AsJson = False,
    site: SiteFolder = HERE,
) -> None:
    """List the old bills that were probably paid twice, and for how much."""
    if as_csv and as_json:
        raise typer.BadParameter("choose --csv or --json")
    raise typer.Exit(
        0 if auditing.report(files, site, partner, "csv" if as_csv else "json" if as_json else "table") else 1
    )
