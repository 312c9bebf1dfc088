"""The operator's five acts. Each goes through the delivery's review workflow, and reports what came of it."""

from getpass import getuser
from typing import TYPE_CHECKING, Annotated

import typer

from console.cli import output, progress
from console.cli.options import HERE, AsJson, By, Note, PartnerKey, SiteFolder, opened
from crossdock.review.commands import Act, Command, Request

if TYPE_CHECKING:
    from crossdock.site import Site

app = typer.Typer()

HELP: dict[Act, tuple[str, str]] = {
    "approve": ("Release held documents to their routes' destinations.", "--partner abcd --cause routed_to_review"),
    "reject": (
        "Refuse held documents for good, or dismiss an unreadable delivery.",
        "3f9a1c0b7e2d44aa01c5-1-2 --note 'not our load'",
    ),
    "replay": (
        "Decide again by the configuration as it is now. The partner is sent nothing.",
        "--cause unknown_sender",
    ),
    "retry": ("Try failed sends once more, or resume a delivery that has stopped.", "3f9a1c0b7e2d44aa01c5"),
    "answer": ("Send what a partner is owed after a replay or an approval.", "--partner abcd"),
}


def _add(act: Act) -> None:
    releases = act in ("approve", "replay")

    @app.command(act, help=HELP[act][0], rich_help_panel="Operate", epilog=f"Example: crossdock {act} {HELP[act][1]}")
    def command(
        ids: Annotated[
            list[str] | None, typer.Argument(help="Ids of documents or deliveries.", show_default=False)
        ] = None,
        everything: Annotated[
            bool, typer.Option("--all", help="All that waits: in these deliveries, or anywhere.")
        ] = False,
        partner: PartnerKey = None,
        kind: Annotated[str | None, typer.Option("--type", help="Such as 210 or INVOIC.")] = None,
        cause: Annotated[str | None, typer.Option(help="Why they are held, such as no_route.")] = None,
        delivery: Annotated[str | None, typer.Option(help="A delivery's id.")] = None,
        force: Annotated[
            bool, typer.Option("--force", help="Override a safeguard, for documents named by id.")
        ] = False,
        redispatch: Annotated[
            bool, typer.Option("--redispatch", help="Send again to destinations that have it.", hidden=not releases)
        ] = False,
        note: Note = "",
        by: By = "",
        as_json: AsJson = False,
        site: SiteFolder = HERE,
    ) -> None:
        import asyncio

        from console import operating
        from crossdock.records.documents import Filter

        which = Filter(partner=partner, type=kind, cause=cause, delivery=delivery)
        if bool(ids) == (which != Filter() or (everything and not ids)):
            raise typer.BadParameter("give ids, or a filter such as --partner, or --all")
        if (force or redispatch) and (everything or not ids):
            raise typer.BadParameter("--force and --redispatch need documents named by id, and no --all or filter")
        request = Request(
            all=everything, force=force, redispatch=redispatch, by=(by or getuser())[:200], note=note[:2000]
        )
        with opened(site) as running:
            read = running.records.read_now
            commands = (
                read(operating.by_ids, act, ids, request) if ids else read(operating.by_filter, act, which, request)
            )
            if not commands:
                output.complain(f"Nothing that matches waits for `{act}`.")
            raise typer.Exit(0 if not commands or asyncio.run(_report(running, commands, as_json)) else 1)


async def _report(site: "Site", commands: list[Command], as_json: bool) -> bool:
    from console import operating
    from workers.client import connect

    all_done, seen = True, 0
    what, total = f"Waiting for `{commands[0].act}`", sum(len(command.request.documents) for command in commands)
    progress.note(what, seen, total)
    async for event in operating.perform(site, await connect(await site.config()), commands):
        all_done = all_done and event.done
        name = event.document or event.delivery
        if as_json:
            output.json_lines([{"id": name, "act": event.action, "done": event.done, "outcome": event.detail}])
        else:
            output.say(f"{name}: {'' if event.done else 'not done: '}{event.detail}")
        seen += 1
        progress.note(what, seen, total if seen <= total else 0)
    return all_done


for _act in HELP:
    _add(_act)
