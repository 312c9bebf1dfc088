"""Making a site and running it."""

from pathlib import Path
from typing import Annotated

import typer

from console.cli import output
from console.cli.options import HERE, SiteFolder, opened
lazy from console import roles
lazy from console.cli.first_operator import announce, announce_on_a_terminal
lazy from console.demo.running import played
lazy from console.new_site import create

app = typer.Typer()
PANEL = "Run a site"


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock init --site my-site --name 'My Company' --id ZZ/MYCO")
def init(
    folder: Annotated[Path | None, typer.Argument(hidden=True)] = None,
    name: Annotated[str, typer.Option(help="Your organization's.")] = "Example Shipper",
    identity: Annotated[str, typer.Option("--id", help="The id that partners address you by.")] = "ZZ/SHIPPER",
    site: SiteFolder = HERE,
) -> None:
    """Make a site: a configuration to edit, with one example partner."""
    root = folder or site
    create(root, name, identity)
    where = "" if root == HERE else f" --site {root}"
    output.say(f"Made a site in {root.resolve()}. Edit crossdock.yaml, then run: crossdock up{where}")
    with opened(root) as made:
        announce(made)


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock up --site my-site")
def up(site: SiteFolder = HERE) -> None:
    """Run everything in one go, with a Temporal server of its own."""
    with opened(site) as running:
        announce_on_a_terminal(running)
        roles.serve(roles.everything(running))


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock edge --site /srv/edi")
def edge(site: SiteFolder = HERE) -> None:
    """Run only the listeners that partners reach."""
    with opened(site) as running:
        roles.serve(roles.edge(running))


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock worker --site /srv/edi")
def worker(site: SiteFolder = HERE) -> None:
    """Run only a worker."""
    with opened(site) as running:
        roles.serve(roles.worker(running))


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock demo --exit")
def demo(
    leave: Annotated[bool, typer.Option("--exit", help="Check the outcomes and end, instead of staying up.")] = False,
    site: Annotated[Path | None, typer.Option(help="Keep the site in this new folder.", metavar="DIR")] = None,
) -> None:
    """Play trading partners and an audit system against a throwaway site."""
    roles.serve(played(site, stay=not leave), until_stopped=not leave)
