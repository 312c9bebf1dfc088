"""`queues` and `pause`: what waits for each destination and partner, and holding it back."""

from getpass import getuser
from typing import Annotated
lazy import asyncio

import typer

from console.cli import output
from console.cli.options import HERE, AsJson, By, Note, SiteFolder, opened
lazy from console import pausing
lazy from console.views.queues import of_site
lazy from crossdock.records.schema import now

app = typer.Typer()


@app.command(rich_help_panel="Look things up", epilog="Example: crossdock queues")
def queues(as_json: AsJson = False, site: SiteFolder = HERE) -> None:
    """List what waits for each destination and partner, and the failed documents that hold others up."""
    with opened(site) as running:
        found = running.records.read_now(of_site, running.loaded.config, now())
    if as_json:
        output.json_lines(found)
        return
    names = ("kind", "name", "state", "waiting", "retrying", "failed", "error")
    output.table(names, [[getattr(queue, name) for name in names] for queue in found], "Nothing is sent anywhere.")
    for queue in found:
        for one in queue.blocking:
            output.say(
                "",
                f"{one.document} has failed at {queue.name}, and holds up {one.behind:,} more on {one.subject}.",
                f"  Send it again: {one.retry}",
                f"  Or give it up: {one.give_up}",
            )
        if more := queue.blocked_subjects - len(queue.blocking):
            output.say("", f"{more:,} more subjects are held up at {queue.name}.")


@app.command(rich_help_panel="Operate", epilog="Example: crossdock pause erp --note 'upgrade until Monday'")
def pause(
    name: Annotated[str, typer.Argument(help="A destination, or a partner that has an `outbound`.")],
    note: Note = "",
    by: By = "",
    site: SiteFolder = HERE,
) -> None:
    """Stop sending to a destination or partner until `resume`. Its sends wait in order, and use no attempts."""
    with opened(site) as running:
        output.say(asyncio.run(pausing.pause(running, name, by or getuser(), note)))
