"""`partner add`: a partner and its routes, drafted from a file that it has sent."""

from pathlib import Path
from typing import Annotated

import typer

from console.cli import output
from console.cli.options import HERE, SiteFolder

app = typer.Typer()
partner = typer.Typer(help="Take on a trading partner.", no_args_is_help=True)
app.add_typer(partner, name="partner", rich_help_panel="Run a site")


@partner.command(epilog="Example: crossdock partner add wxyz --sample their-invoice.edi --action audit")
def add(
    key: Annotated[str, typer.Argument(help="Its name in crossdock.yaml and in its webhook's URL.")],
    sample: Annotated[Path, typer.Option(exists=True, dir_okay=False, help="A file that it has sent.")],
    action: Annotated[str, typer.Option(help="A destination for its documents, or review.")] = "review",
    site: SiteFolder = HERE,
) -> None:
    """Add a partner to crossdock.yaml, with its ids, routes, webhook secret and SFTP account."""
    from console.new_partner import add_partner

    draft, remarks = add_partner(site, key, sample, action)
    output.say("Added to crossdock.yaml:", "", *draft.splitlines(), "", *remarks)
