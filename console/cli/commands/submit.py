"""`submit`: an operator hands in a file, and it goes the way of any other delivery."""

from pathlib import Path
from typing import Annotated
lazy import asyncio
lazy import logging

import typer

from console.cli import output, progress
from console.cli.folders import files_within
from console.cli.options import HERE, AsJson, SiteFolder, opened, require_partner
lazy from console.submitting import UnknownSenderError, hand_in, settled
lazy from console.views.dossiers import delivery_report
lazy from crossdock.records import documents
lazy from crossdock.records.deliveries import Delivery
lazy from crossdock.runtime import logs
lazy from crossdock.site import Site
lazy from edge.gateway import Gateway
lazy from workers.client import connect

app = typer.Typer()


@app.command(rich_help_panel="Operate", epilog="Example: crossdock submit invoices.edi --partner abcd")
def submit(
    files: Annotated[list[Path], typer.Argument(exists=True, help="Files or folders.")],
    partner: Annotated[str | None, typer.Option(help="Whose file it is.", show_default="its sender")] = None,
    wait: Annotated[bool, typer.Option(help="Wait for the verdicts.")] = True,
    record_only: Annotated[
        bool, typer.Option("--record-only", help="It is history: claim its bills, and send nothing.")
    ] = False,
    as_json: AsJson = False,
    site: SiteFolder = HERE,
) -> None:
    """Hand files to the running site, as if the partner had sent them."""
    logs.configure(level=logging.CRITICAL)
    files = [Path(file) for path in files for file in (files_within(str(path)) if path.is_dir() else [str(path)])]
    if not files:
        raise typer.BadParameter("there is no file in that folder")
    with opened(site) as running:
        taken = asyncio.run(_submit(running, files, partner, wait, record_only))
        clean = len(taken) == len(files)
        for delivery in taken:
            counts = running.records.read_now(documents.count_by_status, delivery.id)
            clean = clean and not delivery.error and "review" not in counts
            if as_json:
                output.json_lines([delivery_report(delivery) | {"statuses": counts}])
                continue
            verdicts = [f"{count} {status}" for status, count in counts.items()]
            verdicts += [f"failed: {delivery.error}"] if delivery.error else []
            again = " (submitted before, so nothing is done again)" if delivery.repeats else ""
            output.say(f"{delivery.filename}: delivery {delivery.id}: {', '.join(verdicts) or delivery.status}{again}")
    raise typer.Exit(0 if clean else 1)


async def _submit(site: Site, files: list[Path], partner: str | None, wait: bool, record_only: bool) -> list[Delivery]:
    config = await site.config()
    require_partner(config, partner)
    gateway = Gateway(site, await connect(config))
    taken = []
    for file in progress.through(files, "Submitting"):
        try:
            taken.append(await hand_in(gateway, file, partner, record_only=record_only))
        except UnknownSenderError as error:
            output.complain(f"error: {error}")
    if not wait:
        return taken
    return [await settled(site, delivery) for delivery in progress.through(taken, "Waiting for verdicts")]
