"""`proof`: one document's evidence, for a dispute."""

from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated

import typer

from console.cli import output
from console.cli.options import HERE, SiteFolder, opened
from crossdock.errors import CrossdockError
lazy from crossdock.files import durable
lazy from crossdock.proof import bundles

app = typer.Typer()


@app.command(rich_help_panel="Look things up", epilog="Example: crossdock proof o5d41402abc4b2a76b97 --to dispute.zip")
def proof(
    document: Annotated[str, typer.Argument(metavar="ID", help="A document that we received or sent.")],
    to: Annotated[Path | None, typer.Option(metavar="FILE", help="A new file.", show_default="proof-ID.zip")] = None,
    site: SiteFolder = HERE,
) -> None:
    """Save a document's bytes, signatures, MDN, certificates, acknowledgements and timeline as a ZIP file."""
    with opened(site) as running:
        bundle = running.records.read_now(bundles.gather, running, document)
    path = to or Path(f"{bundle.name}.zip")
    with TemporaryFile() as draft:
        bundles.write(bundle, draft)
        draft.seek(0)
        if not durable.create(path, draft, mode=0o600):
            raise CrossdockError(f"{path} is there already: name a new file with --to")
    output.say(f"Saved {path}. Read its README.txt before you pass it on.")
    if bundle.lacks:
        output.say("What is missing:", *(f"  {lack}" for lack in bundle.lacks))
