"""`console`: the web console as a process of its own."""

import typer

from console.cli.options import HERE, SiteFolder, opened
lazy from console import roles
lazy from console.cli.first_operator import announce_on_a_terminal
lazy from console.web.server import alone

app = typer.Typer()


@app.command(rich_help_panel="Run a site", epilog="Example: crossdock console --site /srv/edi")
def console(site: SiteFolder = HERE) -> None:
    """Run only the web console and its API."""
    with opened(site) as running:
        announce_on_a_terminal(running)
        roles.serve(alone(running))
