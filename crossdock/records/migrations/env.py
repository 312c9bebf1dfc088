"""Alembic's entry point. It runs in the caller's transaction."""

from typing import Any, Literal

from alembic import context

from crossdock.records.schema import TRIGRAMS, Moment, metadata
from crossdock.records.schema.columns import Compressed


def _render(kind: str, item: Any, _: object) -> str | Literal[False]:
    """A migration names plain types, so that it outlives changes to ours."""
    plain: dict[type, str] = {Moment: "sa.DateTime()", Compressed: "sa.LargeBinary()"}
    return plain.get(type(item), False) if kind == "type" else False


def _is_in_metadata(name: str | None, *_: object) -> bool:
    return not (name or "").startswith(TRIGRAMS)


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_item=_render,
    include_name=_is_in_metadata,
)
context.run_migrations()
