"""`check --destination`: files to the bodies that a destination would get. All else goes to standard error."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.json import encode

from console.cli import output
from console.cli.checking import Files
from crossdock.assessment.plan import Hold, with_plans
from crossdock.errors import CrossdockError
from crossdock.files.site_folder import SPECS
from crossdock.intake.offline import Examiner
from crossdock.intake.previews import Preview, Previewer, bodies
from crossdock.mapping.catalog import Catalog
from crossdock.syntax.envelope import Received, UnreadableError
from crossdock.syntax.issues import errors
from crossdock.transforms.catalog import Transforms
from crossdock.transforms.formats import Part


def report(files: Files, examiner: Examiner, site: Path, destination: str, as_json: bool) -> bool:
    """Print them, and say whether every document was clean and could be shaped."""
    if examiner.config is None:
        raise CrossdockError("--destination needs a site: run this in its folder, or name it with --site")
    specs = Catalog.of_site(site / SPECS)  # with --spec, the examiner knows only that one
    transforms, clean = Transforms.of_site(site, specs.lookups), True
    for file, contents in files:
        previewer, parts = Previewer(examiner.config, specs, transforms, destination), []
        for found in _previews(file, contents, examiner, previewer):
            if isinstance(found, str):
                clean = False
                output.write(encode({"file": file, "error": found}) + b"\n" if as_json else b"")
                output.complain(f"error: {file}: {found}")
                continue
            clean = clean and isinstance(found.part, Part) and not errors(found.assessment.issues)
            if as_json:
                output.write(_as_json(found))
            else:
                _explain(file, found)
                parts += [found.part] if isinstance(found.part, Part) else []
        for body in bodies(parts, one_each=previewer.destination.per == "document"):
            _print(body)
        if not (previewer.destination.transform or as_json):
            output.complain(f"{destination} has no transform: these are the `documents` of Crossdock's own body")
    return clean


def _previews(
    file: str, contents: Iterable[Received | UnreadableError], examiner: Examiner, previewer: Previewer
) -> Iterator[Preview | str]:
    for found in contents:
        if isinstance(found, UnreadableError):
            yield str(found)
        else:
            yield from (previewer.of(Path(file).name, *pair) for pair in with_plans(found.documents, examiner.plan))


def _as_json(preview: Preview) -> bytes:
    part = preview.part
    outcome = {"body": None, "cause": None, "note": None}
    if isinstance(part, Hold):
        made = outcome | part._asdict()
    else:
        made = outcome | {"body": part.frame.around([part.content]).decode()}
    return encode({"document": preview.document, **made, "caveat": preview.caveat}) + b"\n"


def _explain(file: str, preview: Preview) -> None:
    document, number = preview.assessment.document, preview.assessment.mapped.number
    name = f"{file}: {document.type} {number or document.control}"
    if isinstance(preview.part, Hold):
        output.complain(f"{name}: it would be held: {preview.part.note}")
    if preview.caveat:
        output.complain(f"{name}: {preview.caveat}")


def _print(body: bytes) -> None:
    """A terminal would obey a partner's control characters. A file or a pipe gets the bytes as they are."""
    if sys.stdout.isatty():
        output.say(*body.decode().splitlines())
    else:
        output.write(body if body.endswith(b"\n") else body + b"\n")
