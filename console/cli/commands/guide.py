"""`guide`: a standard's schema made into a spec, and a spec's guide as a page for a partner."""

from pathlib import Path
from typing import Annotated

import typer

from console.cli import output
from console.cli.options import HERE, SiteFolder
lazy from console.cli.named_spec import spec_at
lazy from console.cli.reading import config_at
lazy from console.guides.importing import import_schema
lazy from console.guides.page import page_of

app = typer.Typer()
guide = typer.Typer(
    help="Import a standard's schema as a spec, or print a spec's guide for a partner.",
    epilog="Example: crossdock guide print x12/850 > order-guide.html",
    no_args_is_help=True,
)
app.add_typer(guide, name="guide", rich_help_panel="Look at a file, offline")


@guide.command("import", epilog="Example: crossdock guide import EFACT_D96A_DESADV.xsd --as acme/DESADV")
def import_(
    file: Annotated[Path, typer.Argument(help="An X12 or EDIFACT schema of BizTalk or Logic Apps.")],
    name: Annotated[str, typer.Option("--as", help="The new spec's name.", metavar="NAME")],
    force: Annotated[bool, typer.Option("--force", help="Replace the site's spec of that name.")] = False,
    site: SiteFolder = HERE,
) -> None:
    """Write a spec that enforces a schema: its loops, lengths, codes and syntax notes."""
    output.say(*import_schema(file, name, site, replace=force))


@guide.command("print", epilog="Example: crossdock guide print x12/850 > order-guide.html")
def print_(
    name: Annotated[str, typer.Argument(help="A spec's name, such as x12/850.")],
    file: Annotated[
        Path | None, typer.Option("--output", "-o", help="The file to write.", show_default="standard output")
    ] = None,
    partner: Annotated[
        str | None, typer.Option(help="Show this partner's release and envelope.", metavar="NAME")
    ] = None,
    site: SiteFolder = HERE,
) -> None:
    """Write a spec's guide as one HTML page, to hand to a partner."""
    page = page_of(spec_at(site, name), config_at(site, partner), partner).encode()
    if file:
        file.write_bytes(page)
    else:
        output.write(page)
