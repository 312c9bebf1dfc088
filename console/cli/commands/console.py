"""`console`: the web console as a process of its own."""

import typer

from console.cli import output
from console.cli.options import HERE, SiteFolder, opened

app = typer.Typer()


@app.command(rich_help_panel="Run a site", epilog="Example: crossdock console --site /srv/edi")
def console(site: SiteFolder = HERE) -> None:
    """Run only the web console and its API."""
    from console import roles
    from console.web.server import alone
    from crossdock.passwords import FIRST_USER, first_operator

    with opened(site) as running:
        if password := first_operator(running.records):
            output.complain(f"Sign in as {FIRST_USER} with the password {password} (it is shown only this once)")
        roles.serve(alone(running))
