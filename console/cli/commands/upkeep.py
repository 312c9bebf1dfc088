"""Looking after a site: `backup`, `restore`, `resume` and `prune`."""

import time
from datetime import timedelta
from getpass import getuser
from pathlib import Path
from typing import Annotated
lazy import asyncio

import typer

from console.cli import output, progress
from console.cli.options import HERE, By, Note, SiteFolder, opened
lazy from console import pausing
lazy from crossdock.records import counters, pause, recipients
lazy from crossdock.records.schema import now
lazy from crossdock.site import Site
lazy from crossdock.upkeep import backup as backups
lazy from crossdock.upkeep import retention
lazy from workers.client import connect

app = typer.Typer()
PANEL = "Look after a site"


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock backup /backups/edi-monday")
def backup(
    folder: Annotated[Path, typer.Argument(help="A new folder.")],
    records_format: Annotated[
        int | None, typer.Option("--format", help="An earlier format, to go back to its release.", show_default=False)
    ] = None,
    site: SiteFolder = HERE,
) -> None:
    """Copy the site, while it runs: configuration, specs, keys, records and raw bytes."""
    with opened(site) as running:
        count = backups.back_up(running, folder, progress.note, records_format)
    output.say(f"Backed up {count:,} deliveries to {folder}. It holds your keys: keep it private.")


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock restore /backups/edi-monday --site /srv/edi")
def restore(folder: Annotated[Path, typer.Argument(help="A backup.")], site: SiteFolder = HERE) -> None:
    """Make a site from a backup. It receives at once, and sends nothing until `resume`."""
    count = backups.restore(folder, site, progress.note)
    output.say(
        f"Restored {count:,} deliveries to {site}. Sends are paused.",
        "Bills that came after the backup are unknown here. If one is sent again, it is dispatched again.",
        "Control numbers that were used after the backup would be used again, so look at `crossdock resume`.",
    )


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock resume erp")
def resume(
    name: Annotated[
        str | None, typer.Argument(help="A destination or partner that is paused.", show_default=False)
    ] = None,
    confirm: Annotated[bool, typer.Option("--confirm", help="The numbers are right as they stand.")] = False,
    advance: Annotated[int | None, typer.Option(min=1, help="Move every partner's numbers on by this many.")] = None,
    note: Note = "",
    by: By = "",
    site: SiteFolder = HERE,
) -> None:
    """Let sends to a destination or partner go on. With no name, after a restore: see to the control numbers."""
    if name and (confirm or advance):
        raise typer.BadParameter("--confirm and --advance are for after a restore, and take no name")
    with opened(site) as running:
        if name:
            output.say(asyncio.run(_resume(running, name, by or getuser(), note)))
            return
        records, partners = running.records, list(running.loaded.config.partners)
        if not records.read_now(pause.reason):
            paused = [one.name for one, state in records.read_now(recipients.states).items() if state.paused_at]
            output.say(f"Name what to resume: {', '.join(sorted(paused))}." if paused else "Sends are not paused.")
            return
        if confirm or advance:
            records.write_now(counters.resume, partners, advance or 0, getuser())
        numbers = [[partner, *records.read_now(counters.upcoming, partner).values()] for partner in partners]
    output.table(("partner", "next interchange", "next group"), numbers, "There are no partners.")
    if not (confirm or advance):
        output.say("", "Sends are paused. Set numbers with `crossdock counters`, then --confirm; or use --advance.")
        raise typer.Exit(1)
    output.say("", "Sends go on within a minute.")


async def _resume(site: Site, name: str, actor: str, note: str) -> str:
    return await pausing.resume(site, await connect(site.loaded.config, lazy=True), name, actor, note)


@app.command(rich_help_panel=PANEL, epilog="Example: crossdock prune --older-than 2555 --yes")
def prune(
    older_than: Annotated[int, typer.Option(min=0, metavar="DAYS", help="Of deliveries received before this.")],
    yes: Annotated[bool, typer.Option("--yes", help="Remove it. Without this, it is only counted.")] = False,
    site: SiteFolder = HERE,
) -> None:
    """Remove the content of old, settled deliveries. Their rows stay, and duplicates are still caught."""
    moment = now() - timedelta(days=min(older_than, 36500))
    with opened(site) as running:
        progress.note("Looking for settled deliveries")
        found = running.records.read_now(retention.settled_before, moment)
        for some in progress.through(retention.in_turns(found) if yes else [], "Pruning"):
            hashes = running.records.write_now(retention.prune, moment, some, getuser())
            running.records.write_now(retention.delete_unneeded, hashes, running.raw)
            time.sleep(retention.BETWEEN_TURNS_SECONDS)
    output.say(f"{'Removed' if yes else 'With --yes, this would remove'} the content of {len(found):,} deliveries.")
