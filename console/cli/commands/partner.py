"""`partner`: taking one on, what to tell it, and how each is faring."""

from pathlib import Path
from typing import Annotated

import typer

from console.cli import output
from console.cli.options import HERE, AsJson, SiteFolder, configured, opened
lazy from console.new_partner import As2, Newcomer, add_partner
lazy from console.views import connection_sheet, overview
lazy from crossdock.records.schema import now
lazy from crossdock.syntax.envelope import Identity

app = typer.Typer()
partner = typer.Typer(
    help="Take on a trading partner, print its connection sheet, or list them.",
    epilog="Example: crossdock partner list",
    no_args_is_help=True,
)
app.add_typer(partner, name="partner", rich_help_panel="Run a site")

Key = Annotated[str, typer.Argument(help="Its name in crossdock.yaml and in its webhook's URL.")]
AS2 = "Over AS2, in place of SFTP and a webhook"


@partner.command(epilog="Example: crossdock partner add wxyz --sample their-invoice.edi --action audit")
def add(
    key: Key,
    sample: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A file that it has sent, which gives its ids and routes."),
    ] = None,
    ids: Annotated[
        list[str] | None, typer.Option("--id", help="An interchange id, such as 02/WXYZ.", metavar="QUALIFIER/ID")
    ] = None,
    documents: Annotated[
        list[str] | None,
        typer.Option("--document", help="A type to route, such as 210.", show_default="the sample's, or all"),
    ] = None,
    van: Annotated[
        bool | None,
        typer.Option(
            help="It carries others' files, and each sender becomes a partner.",
            show_default="if the sample has several",
        ),
    ] = None,
    name: Annotated[str | None, typer.Option(help="As people call it.")] = None,
    currency: Annotated[str | None, typer.Option(help="Of its invoices that state none, such as USD.")] = None,
    date_format: Annotated[str | None, typer.Option(help="In its tables, JSON or XML, such as MM/DD/YYYY.")] = None,
    decimal_mark: Annotated[str | None, typer.Option(help="In its tables, JSON or XML: . or ,")] = None,
    action: Annotated[str, typer.Option(help="A destination for its documents, or review.")] = "review",
    on_approve: Annotated[
        str | None, typer.Option(help="Where they go after review.", show_default="the site's only destination")
    ] = None,
    as2_id: Annotated[str | None, typer.Option(help="Its AS2 id.", rich_help_panel=AS2)] = None,
    as2_url: Annotated[str | None, typer.Option(help="Where it takes our answers.", rich_help_panel=AS2)] = None,
    as2_certificate: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="PEM, DER or .p7b.", rich_help_panel=AS2)
    ] = None,
    site: SiteFolder = HERE,
) -> None:
    """Add a partner to crossdock.yaml, with its ids, its routes and a way to connect."""
    as2 = As2(as2_id, as2_url, as2_certificate) if as2_id and as2_url and as2_certificate else None
    if not as2 and (as2_id or as2_url or as2_certificate):
        raise typer.BadParameter("--as2-id, --as2-url and --as2-certificate go together")
    if not all("/" in one for one in ids or ()):
        raise typer.BadParameter("give each --id with its qualifier, as in 02/WXYZ or ZZ/WXYZ")
    new = Newcomer(
        key=key,
        sample=sample,
        name=name,
        currency=currency,
        action=action,
        on_approve=on_approve,
        as2=as2,
        ids=tuple(Identity(*one.split("/", 1)) for one in ids or ()),
        documents=tuple(documents or ()),
        is_van=van,
        date_format=date_format,
        decimal_mark=decimal_mark,
    )
    draft, remarks = add_partner(site, new)
    output.say("Added to crossdock.yaml:", "", *draft.splitlines(), "", *remarks)


@partner.command(epilog="Example: crossdock partner sheet abcd --host edi.example.com")
def sheet(
    key: Key,
    host: Annotated[str | None, typer.Option(help="Our public name.", show_default="as under `listen`")] = None,
    as_json: AsJson = False,
    site: SiteFolder = HERE,
) -> None:
    """Print what a partner needs in order to connect. It holds no secret."""
    config = configured(site, key)
    parts = connection_sheet.sheet(config, site, key, host, now())
    if as_json:
        output.json_lines(parts)
        return
    output.say(f"Connecting to {config.organization.name}")
    for part in parts:
        output.say("", part.title, *(f"  {label:20}{value}" for label, value in part.facts))


@partner.command("list", epilog="Example: crossdock partner list --json")
def list_partners(as_json: AsJson = False, site: SiteFolder = HERE) -> None:
    """List the partners, with their last contact and their troubles."""
    with opened(site) as running:
        found = running.records.read_now(overview.of_partners, running.loaded.config, now())
    if as_json:
        output.json_lines(found)
        return
    rows = ((one.partner, one.name, one.last_heard, one.last_day, one.held, ", ".join(one.troubles)) for one in found)
    output.table(("partner", "name", "last heard", "last 24h", "held", "troubles"), rows, "There are no partners.")
