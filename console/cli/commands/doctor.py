"""`crossdock doctor`."""

lazy import asyncio

import typer

from console.cli import output
from console.cli.options import HERE, AsJson, SiteFolder
lazy from console.doctor.checks import examine

app = typer.Typer()


@app.command(rich_help_panel="Look after a site", epilog="Example: crossdock doctor --site /srv/edi")
def doctor(site: SiteFolder = HERE, as_json: AsJson = False) -> None:
    """Check the configuration, stores, Temporal, keys, clock and each connection. No document is sent."""
    findings = asyncio.run(examine(site.resolve()))
    if as_json:
        output.json_lines(findings)
    else:
        for finding in findings:
            output.say(f"{finding.state:8} {finding.subject}: {finding.detail}")
            if finding.advice:
                output.say(f"{'':8} To do: {finding.advice}.")
    raise typer.Exit(any(finding.state == "failed" for finding in findings))
