"""`schema`: what an editor needs to complete and check a site's YAML."""

from typing import Annotated, Literal

import typer

from console.cli import output
lazy from console import editor_schemas

app = typer.Typer()


@app.command(rich_help_panel="Look at a file, offline", epilog="Example: crossdock schema config > schemas/config.json")
def schema(
    of: Annotated[Literal["config", "spec"], typer.Argument(help="crossdock.yaml, or a file in specs/.")],
) -> None:
    """Print the JSON Schema of the configuration or of a spec file, for editors."""
    output.write(editor_schemas.as_text(editor_schemas.of_config() if of == "config" else editor_schemas.of_spec()))
