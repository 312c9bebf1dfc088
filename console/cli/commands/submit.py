"""`submit`: an operator hands in a file, and it goes the way of any other delivery."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from console.cli import output, progress
from console.cli.options import HERE, AsJson, SiteFolder, opened, require_partner
from crossdock.errors import CrossdockError

if TYPE_CHECKING:
    from crossdock.config.site import Config
    from crossdock.payload import Payload
    from crossdock.records.deliveries import Delivery
    from crossdock.site import Site

app = typer.Typer()

# Once its documents are recorded, a delivery gets this long to finish its sends before we report.
SENDS_SECONDS = 5


@app.command(rich_help_panel="Operate", epilog="Example: crossdock submit invoices.edi --partner abcd")
def submit(
    files: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False, help="The files.")],
    partner: Annotated[str | None, typer.Option(help="Whose file it is.", show_default="its sender")] = None,
    wait: Annotated[bool, typer.Option(help="Wait for the verdicts.")] = True,
    record_only: Annotated[
        bool, typer.Option("--record-only", help="It is history: claim its bills, and send nothing.")
    ] = False,
    as_json: AsJson = False,
    site: SiteFolder = HERE,
) -> None:
    """Hand files to the running site, as if the partner had sent them."""
    import asyncio
    import logging

    from console.views.dossiers import delivery_report
    from crossdock import logs
    from crossdock.records import documents

    logs.configure(level=logging.CRITICAL)
    clean = True
    with opened(site) as running:
        for delivery in asyncio.run(_submit(running, files, partner, wait, record_only)):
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


async def _submit(
    site: "Site", files: list[Path], partner: str | None, wait: bool, record_only: bool
) -> list["Delivery"]:
    import shutil

    from crossdock.payload import Payload
    from crossdock.records.deliveries import HISTORY
    from edge.gateway import Arrival, Gateway
    from workers.client import connect

    config = await site.config()
    require_partner(config, partner)
    gateway, taken = Gateway(site, await connect(config)), []
    for file in progress.through(files, "Submitting"):
        with Payload(config.limits.delivery_bytes) as payload, file.open("rb") as stream:
            shutil.copyfileobj(stream, payload)
            sender = partner or _sender(config, file, payload)
            arrival = Arrival(
                transport=HISTORY if record_only else "submit",
                partner=sender,
                key=payload.sha256,
                payload=payload,
                filename=file.name,
            )
            taken.append(await gateway.emit(arrival))
    return (
        [await _settled(site, delivery) for delivery in progress.through(taken, "Waiting for verdicts")]
        if wait
        else taken
    )


def _sender(config: "Config", file: Path, payload: "Payload") -> str:
    from crossdock.syntax.reader import read

    first = next(read(payload.rewound(), config.read_options(None)))
    interchange = getattr(first, "interchange", None)
    if found := interchange and interchange.sender and config.partner_with(interchange.sender):
        return str(found)
    why = f"no partner has the id {output.plain(interchange.sender)}" if interchange and interchange.sender else None
    raise CrossdockError(f"{file}: {why or 'it does not say who sent it'}, so name its partner with --partner")


async def _settled(site: "Site", delivery: "Delivery") -> "Delivery":
    import asyncio

    from crossdock.records import deliveries

    patience = SENDS_SECONDS * 20
    while not delivery.finished and patience:
        await asyncio.sleep(0.05)
        delivery = await site.records.read(deliveries.get, delivery.id)
        patience -= delivery.documents is not None
    return delivery
