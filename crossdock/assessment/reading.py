"""How a partner's files are read: within the site's limits, and their tables by the specs of its routes."""

from functools import cache, partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from crossdock.mapping.catalog import Catalog
from crossdock.syntax.envelope import ReadOptions

if TYPE_CHECKING:
    from crossdock.config.partners import Partner
    from crossdock.config.site import Config
    from crossdock.syntax.tables.layout import Layout


def read_options(config: Config | None, specs: Catalog, partner: str | None, *first: str) -> ReadOptions:
    """The specs named `first` come before those of the routes."""
    options = config.read_options(partner) if config else ReadOptions()
    known = config.partners.get(config.current_key(partner or "")) if config else None
    return replace(options, layouts=cache(partial(layouts_of, specs, known, *first)))


def layouts_of(specs: Catalog, partner: Partner | None, *first: str) -> list[Layout]:
    """One for each type of document, since its type is all that leads a document back to a route."""
    routed = [*first, *(route.spec for route in (partner.routes if partner else ()) if route.spec)]
    found: dict[str, Layout] = {}
    for name in (*routed, *(name for name in specs.names if name.startswith("csv/"))):
        if spec := specs.get(name):
            layout = (spec.with_formats(partner.date_format, partner.decimal_mark) if partner else spec).table_layout
            if layout and (name in routed or name == f"csv/{layout.document}"):
                found.setdefault(layout.document, layout)
    return list(found.values())
