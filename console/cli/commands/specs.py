"""`specs`: the document types that Crossdock knows, and what it maps each one to."""

from pathlib import Path
from typing import Annotated, Any

import typer
from msgspec import json

from console.cli import output
from console.cli.options import HERE, AsJson, SiteFolder
from crossdock.errors import CrossdockError
from crossdock.files.site_folder import CONFIG_FILE, SPECS
lazy from crossdock.mapping.catalog import BUILT_IN, Catalog, spec_files
lazy from crossdock.mapping.schema import json_schema

app = typer.Typer()


@app.command(rich_help_panel="Look at a file, offline", epilog="Example: crossdock specs x12/210 --schema")
def specs(
    name: Annotated[str | None, typer.Argument(help="A spec's name, such as x12/210.")] = None,
    schema: Annotated[bool, typer.Option("--schema", help="Print the JSON Schema of the mapped data.")] = False,
    as_json: AsJson = False,
    site: SiteFolder = HERE,
) -> None:
    """List the specs, or show one."""
    if schema and not name:
        raise typer.BadParameter("name a spec, as in `crossdock specs x12/210 --schema`", param_hint="--schema")
    is_site = (site / CONFIG_FILE).exists() or (site != HERE and (site / SPECS).is_dir())
    if site != HERE and not is_site:
        raise CrossdockError(f"{site} is not a site: it has neither {CONFIG_FILE} nor {SPECS}/")
    catalog = Catalog.of_site(site / SPECS).checked() if is_site else Catalog()
    if name is None:
        _list([_summary(catalog, known) for known in catalog.names], as_json)
    elif schema:
        if (spec := catalog.get(name)) is None:
            raise CrossdockError(f"spec {name!r} not found, or disabled: `crossdock specs` lists them")
        text = json.encode(json_schema(spec))
        output.write((text if as_json else json.format(text)) + b"\n")
    else:
        _show(catalog, name, spec_files(BUILT_IN) | (spec_files(site / SPECS) if is_site else {}), as_json)


def _list(summaries: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        output.json_lines(summaries)
        return
    rows = ((it["name"], it["origin"], "(disabled)" if it["disabled"] else it["title"]) for it in summaries)
    output.table(("name", "from", "title"), rows, "There are no specs.")


def _show(catalog: Catalog, name: str, files: dict[str, Path], as_json: bool) -> None:
    """Shared files can be shown too, since most of a spec's fields are in them."""
    if name not in files:
        raise CrossdockError(f"spec {name!r} not found: `crossdock specs` lists them")
    text = files[name].read_text("utf-8-sig", "replace")
    if as_json:
        output.json_lines([(_summary(catalog, name) if name in catalog.names else {"name": name}) | {"yaml": text}])
    else:
        output.say(*text.splitlines())


def _summary(catalog: Catalog, name: str) -> dict[str, Any]:
    spec = catalog.get(name)
    facts = {key: spec and getattr(spec.file, key) for key in ("title", "standard", "document")}
    return {"name": name, **facts, "origin": "site" if name in catalog.own else "built-in", "disabled": spec is None}
