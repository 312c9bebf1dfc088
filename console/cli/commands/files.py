"""`parse`, `check`, `ack` and `audit`: files looked at offline. They store nothing and send nothing."""

import os
import sys
from collections.abc import Iterator
from io import BufferedReader, FileIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.json import encode

from console.cli import output, progress
from console.cli.options import HERE, AsJson, PartnerKey, SiteFolder, configured
from crossdock.files.site_folder import CONFIG_FILE, SPECS
from crossdock.syntax.as_json import interchange_json
from crossdock.syntax.envelope import ReadOptions, Received, UnreadableError
from crossdock.syntax.issues import errors
from crossdock.syntax.reader import read

if TYPE_CHECKING:
    from crossdock.config.site import Config
    from crossdock.intake.offline import Examiner

app = typer.Typer()
PANEL = "Look at a file, offline"

File = Annotated[Path, typer.Argument(help="The file, or - for standard input.", allow_dash=True)]


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock parse invoices.edi > invoices.json")
def parse(file: File, partner: PartnerKey = None, as_json: AsJson = False, site: SiteFolder = HERE) -> None:
    """Print the whole file as JSON, segment by segment."""
    clean, failures, lead = True, [], b""
    config = _config(site, partner)
    found = _read(file, config.read_options(partner) if config else ReadOptions())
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
    site: SiteFolder = HERE,
) -> None:
    """Say what is wrong with each document, and with --json what it maps to."""
    from console.cli.checking import report

    examiner = _examiner(site, partner)
    contents = ((output.plain(file), _read(file, examiner.read_options)) for file in files)
    raise typer.Exit(0 if report(contents, examiner, as_json) else 1)


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock ack invoices.edi")
def ack(
    file: File,
    conformance: Annotated[bool, typer.Option(help="Judge the content too, and not the envelope alone.")] = True,
    partner: PartnerKey = None,
    site: SiteFolder = HERE,
) -> None:
    """Print the acknowledgement that the file would get. No real control number is used."""
    examiner, clean, said = _examiner(site, partner), True, False
    for received in _read(file, examiner.read_options):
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
    from console.cli.auditing import report

    if as_csv and as_json:
        raise typer.BadParameter("choose --csv or --json")
    examiner = _examiner(site, partner)
    contents = ((output.plain(file), _read(file, examiner.read_options)) for file in _files_in(files))
    raise typer.Exit(0 if report(contents, examiner, "csv" if as_csv else "json" if as_json else "table") else 1)


def _files_in(paths: list[Path]) -> list[Path]:
    """Each once, and of a folder all that are not hidden, at any depth."""
    found: dict[Path, Path] = {}
    for path in paths:
        within = sorted(one for one in path.rglob("*") if not one.is_dir()) if path.is_dir() else [path]
        for file in within:
            if not any(part.startswith(".") for part in file.parts[len(path.parts) :]):
                found.setdefault(file.absolute(), file)
    return list(found.values())


def _config(site: Path, partner: str | None) -> "Config | None":
    """None is needed, unless a site or a partner is named. A folder with only specs will do for a site."""
    if not partner and not (site / CONFIG_FILE).exists() and (site == HERE or (site / SPECS).is_dir()):
        return None
    return configured(site, partner)


def _examiner(site: Path, partner: str | None) -> "Examiner":
    from crossdock.intake.offline import Examiner
    from crossdock.mapping.catalog import Catalog

    config = _config(site, partner)
    return Examiner(Catalog.of_site(site / SPECS) if config or site != HERE else Catalog(), config, partner)


class _Watched(BufferedReader):
    """A file, or standard input, that notes how much of it has been read."""

    def __init__(self, file: Path) -> None:
        super().__init__(FileIO(sys.stdin.fileno(), closefd=False) if str(file) == "-" else FileIO(file))
        self._what, self._done, self._size = f"Reading {output.plain(file.name)}", 0, os.fstat(self.fileno()).st_size

    def read(self, size: int | None = -1, /) -> bytes:
        progress.note(self._what, self._done, self._size)
        data = super().read(size)
        self._done += len(data)
        return data


def _read(file: Path, options: ReadOptions) -> Iterator[Received | UnreadableError]:
    try:
        stream = _Watched(file)
    except OSError as error:
        yield UnreadableError(f"cannot be opened: {error.strerror}")
        return
    with stream:
        yield from read(stream, options)
