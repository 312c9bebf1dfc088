"""`alerts`: everything that needs a person now."""

lazy import asyncio

import typer

from console.cli import output
from console.cli.options import HERE, AsJson, PartnerKey, SiteFolder, opened
lazy from crossdock.monitoring import conditions, stores
lazy from crossdock.records.schema import now

app = typer.Typer()


@app.command(rich_help_panel="Look things up", epilog="Example: crossdock alerts --partner abcd")
def alerts(partner: PartnerKey = None, as_json: AsJson = False, site: SiteFolder = HERE) -> None:
    """List what needs a person: held documents, failures, answers owed, silence. Exits with 1 if anything does."""
    with opened(site) as running:
        current = running.records.read_now(conditions.current, running.loaded.config, now())
        if partner:
            current = running.records.read_now(conditions.by_record, current)
        current = [*asyncio.run(stores.probed(running, stores.WriteProbe(running))), *current]
    names = ("kind", "partner", "subject", "text")
    rows = [[getattr(alert, name) for name in names] for alert in current if partner in (None, alert.partner)]
    if as_json:
        output.json_lines(dict(zip(names, row, strict=True)) for row in rows)
    else:
        output.table(names, rows, "Nothing needs a person.")
    raise typer.Exit(bool(rows))
