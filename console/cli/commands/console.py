"""`console`: the web console as a process of its own."""

import typer

from console.cli.options import HERE, SiteFolder, opened

app = typer.Typer()


@app.command(rich_help_panel="Run a site", epilog="Example: crossdock console --site /srv/edi")
def console(site: SiteFolder = HERE) -> None:
    """Run only the web console and its API."""
    from console import roles
    from console.cli.first_operator import announce_on_a_terminal
    from console.web.server import alone

    with opened(site) as running:
        announce_on_a_terminal(running)
        roles.serve(alone(running))
